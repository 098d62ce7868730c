// Takes one task of the example from start to done, on a copy that is thrown away.
import { spawnSync } from "node:child_process"
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"

const root = fileURLToPath(new URL("..", import.meta.url))
const cwd = mkdtempSync(join(tmpdir(), "awr-demo-"))
// Neither the user's agent nor their team's journal has a part in this.
const env = { PATH: process.env.PATH, SystemRoot: process.env.SystemRoot, USER: "dev" }

const say = (text) => console.log(`\n## ${text}`)

const runAwr = (args, exitCode) => {
  console.log(`\n$ awr ${args.map((word) => (word.includes(" ") ? `"${word}"` : word)).join(" ")}`)
  const { status } = spawnSync(process.execPath, [join(root, "bin/awr.cjs"), ...args], { cwd, env, stdio: [0, 1, 1] })
  if (status !== exitCode) throw new Error(`awr ${args[0]} ended with ${status}, not ${exitCode}.`)
}
const awr = (...args) => runAwr(args, 0)
const refused = (...args) => runAwr(args, 1)

const done = ["done", "--check", "1=Two apples cost 107 cents", "--check", "2=An empty basket costs 0"]
try {
  cpSync(join(root, "examples/orchard"), cwd, { recursive: true })
  say("Set AWR up in a copy of examples/orchard.")
  awr("setup", "--verify", "node check.js", "--skip", "hosts", "--yes")

  say("An agent takes the next task, and is told all that it needs.")
  awr("start")
  const code = join(cwd, "src/total.js")
  writeFileSync(code, `// Agreed with the accountant.\n${readFileSync(code, "utf8")}`)
  awr("save", "--did", "Checked the tax rate", "--next", "Run the checks")

  say("Its conversation is compacted. The same command brings back the task and the checkpoint.")
  awr("start")

  say("Nobody else can take the task, and the agent's word alone does not complete it.")
  refused("start", "CART-2", "--agent", "other")
  refused(...done)

  say("Once the checks have passed, AWR ticks the task in the project's own list.")
  awr("verify")
  awr(...done)

  say("To use it in your own project, install it as the README says, and run: awr setup")
} finally {
  rmSync(cwd, { recursive: true, force: true })
}
