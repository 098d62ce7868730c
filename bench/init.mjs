// usage: npm run bench:init -- [--files 50000] [--documents 2000] [--rounds 3]
// Times `awr init` on a large repository, and how soon a signal ends it.
import assert from "node:assert/strict"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { memoryProbe, ratio, timed } from "./measure.mjs"

const text = (usual) => ({ type: "string", default: usual })
const { values } = parseArgs({ options: { files: text("50000"), documents: text("2000"), rounds: text("3") } })
const [files, documents, rounds] = [values.files, values.documents, values.rounds].map(Number)
const scratch = mkdtempSync(join(tmpdir(), "awr-bench-"))
const place = { cwd: join(scratch, "project"), env: { PATH: process.env.PATH, HOME: scratch } }
const awr = [process.execPath, fileURLToPath(new URL("../bin/awr.cjs", import.meta.url))]

const write = (path, content) => {
  mkdirSync(dirname(join(place.cwd, path)), { recursive: true })
  writeFileSync(join(place.cwd, path), content)
}
const repeat = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("\n")
const prose = (n) =>
  repeat(8, (at) => `## Part ${at}\n\n${`Module ${n} keeps its [state](a.md) in **one** place. `.repeat(12)}\n`)

/** Three documents in five hold something that looks like work. */
const extras = [
  (n) => repeat(15, (at) => `- [${at % 3 ? " " : "x"}] Check point ${at} of module ${n}`),
  (n) => `| Item | Status |\n|---|---|\n${repeat(15, (at) => `| Part ${at} of ${n} | ${at % 3 ? "todo" : "done"} |`)}`,
  () => repeat(5, (at) => `### Option ${at}\n\nStatus: open\n`),
  () => "",
  () => ""
]

try {
  for (let n = 0; n < documents; n++) {
    write(
      `docs/area-${n % 80}/${n.toString(26).replace(/\d/g, (digit) => "qrstuvwxyz"[digit])}.md`,
      `# Module ${n}\n\n${prose(n)}\n${extras[n % 5](n)}\n`
    )
  }
  for (let n = documents + 1; n < files; n++) {
    const [ending, content] = n % 50 ? ["ts", `export const value = ${n}\n`] : ["json", `{ "name": "part-${n}" }\n`]
    write(`packages/p${n % 100}/src/m${n % 2300}/file-${n}.${ending}`, content)
  }
  write(
    "TODO.md",
    repeat(200, (at) => `- [${at < 50 ? "x" : " "}] Task ${at}`)
  )
  const git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"]
  for (const words of ["init -q", "add -A", "commit -qm All"]) timed([...git, ...words.split(" ")], place)

  const probe = memoryProbe(place)
  for (const flags of [[], ["--accept"]]) {
    const multiple = await ratio(place, rounds, () => {
      const { ms, stdout } = timed([...awr, "init", ...flags, "--json"], probe.place)
      assert.equal(JSON.parse(stdout).preview.sources[0].path, "TODO.md")
      rmSync(join(place.cwd, ".awr"), { recursive: true, force: true })
      return ms
    })
    console.log(`${["awr init", ...flags].join(" ")}: ${multiple.toFixed(0)}×, ${probe.peak()} MiB`)
  }

  for (const signal of ["SIGINT", "SIGTERM"]) {
    const waits = []
    for (const delay of [200, 600, 1200, 2000]) {
      const child = spawn(awr[0], [awr[1], "init"], { ...place, stdio: "ignore" })
      const ended = once(child, "exit")
      await setTimeout(delay)
      const start = performance.now()
      if (child.kill(signal)) waits.push(await ended.then(() => performance.now() - start))
    }
    console.log(`${signal}: ended within ${Math.max(...waits).toFixed(0)} ms, in ${waits.length} runs`)
  }
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
