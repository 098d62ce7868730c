// The README's commands, run by a real shell. Its install lines are run by the install suite.
import { spawn, spawnSync } from "node:child_process"
import { once } from "node:events"
import { symlinkSync } from "node:fs"
import { delimiter, join } from "node:path"
import { expect, it, onTestFinished } from "vitest"
import { builtAwr, eventually, folderWith, orchard, temporaryFolder } from "./support/project.ts"
import { readmeBlock } from "./support/readme.ts"

const shellIn = ({ root, env }) => {
  const bin = temporaryFolder()
  symlinkSync(builtAwr, join(bin, "awr"))
  const PATH = [bin, env.PATH].join(delimiter)
  return {
    cwd: root,
    env: { PATH, HOME: temporaryFolder(), USER: "dev", npm_config_update_notifier: "false" },
    encoding: "utf8"
  }
}

it("takes a newcomer from a TODO.md to a finished task on the board", async () => {
  const project = folderWith({
    "TODO.md": "- [ ] Add tax\n- [ ] Print a receipt\n",
    "package.json": '{ "scripts": { "test": "echo passed" } }'
  })
  const shell = shellIn(project)
  const lines = readmeBlock("Use it in your project")
  const steps = spawnSync("sh", ["-ec", lines.slice(0, -1).join("\n")], shell)
  expect([steps.status, steps.stderr]).toEqual([0, ""])
  expect((await project.json("work", "show", "Add tax")).work.completion).toBe("verified")

  const board = spawn("sh", ["-c", `exec ${lines.at(-1)}`], shell)
  onTestFinished(() => void board.kill("SIGKILL"))
  let printed = ""
  board.stdout.on("data", (chunk) => (printed += chunk))
  await eventually(() => printed).toMatch(/http:\/\/127\.0\.0\.1:\S+\s/)
  expect((await fetch(/http\S+/.exec(printed)[0])).status).toBe(200)
  board.kill("SIGINT")
  await once(board, "close")
})

it("shows the session as it is, where … stands for lines left out", async () => {
  const shell = shellIn(await orchard())
  const exchanges = readmeBlock("A session").join("\n").split(/^\$ /m).slice(1)
  expect(exchanges.length).toBeGreaterThan(5)
  for (const exchange of exchanges) {
    const [command, ...shown] = exchange.trimEnd().split("\n")
    const pattern = shown.map((line) => (line === "…" ? "[^]*" : `${line.replace(/\W/g, "\\$&")}\n`)).join("")
    expect(spawnSync("sh", ["-c", `${command} 2>&1`], shell).stdout).toMatch(new RegExp(`^${pattern}$`))
  }
})
