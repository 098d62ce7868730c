// usage: npm run bench:run -- [--tasks 20]
// What `awr run` itself costs for a task, and how near to the ideal it keeps four agents busy.
import assert from "node:assert/strict"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { emptyNode, median, timed } from "./measure.mjs"

const { values } = parseArgs({ options: { tasks: { type: "string", default: "20" } } })
const scratch = mkdtempSync(join(tmpdir(), "awr-bench-"))
const env = { PATH: `${scratch}:${process.env.PATH}`, HOME: scratch }
symlinkSync(fileURLToPath(new URL("../bin/awr.cjs", import.meta.url)), join(scratch, "awr"))

/** The agent takes `seconds` in all, its own calls included, and notes how many nanoseconds it really took. */
const agent = (seconds, notes) => `begun=$(date +%s%N); sleep ${seconds} &
echo "export const part = '$AWR_WORK'" > "$AWR_WORK.js"
awr verify && awr done --check 1=Seen
wait; echo $(($(date +%s%N) - begun)) >> '${notes}'`

const run = (name, count, jobs, seconds) => {
  const place = { cwd: join(scratch, name), env }
  mkdirSync(place.cwd)
  const git = (...words) =>
    timed(["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.test", ...words], place)
  writeFileSync(join(place.cwd, "TODO.md"), Array.from({ length: count }, (_, n) => `- [ ] T${n} Task ${n}\n`).join(""))
  git("init", "-q")
  timed(["awr", "init", "--accept", "--allow-writes", "--goal", "Ship", "--verify", "true"], place)
  git("add", "-A")
  git("commit", "-qm", "Begin")
  const notes = join(scratch, `${name}.times`)
  const { ms, stdout } = timed(
    ["awr", "run", "--json", "--jobs", `${jobs}`, "--", "sh", "-c", agent(seconds, notes)],
    place
  )
  assert.equal(JSON.parse(stdout).landed.length, count)
  return {
    ms,
    agentsMs: readFileSync(notes, "utf8")
      .split("\n")
      .reduce((sum, line) => sum + Number(line) / 1e6, 0)
  }
}

try {
  const node = () => Array.from({ length: 7 }, () => emptyNode({ env }))
  const count = Number(values.tasks)
  const [before, { ms, agentsMs }] = [node(), run("cost", count, 1, 0)]
  const base = median([...before, ...node()])
  console.log(
    `The runner's own cost: ${((ms - agentsMs) / count / base).toFixed(0)}× an empty Node process (${base.toFixed(0)} ms) a task`
  )
  console.log(
    `Eight tasks of ten seconds, four at a time: ${(run("jobs", 8, 4, 10).ms / 20_000).toFixed(2)}× the ideal`
  )
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
