// How often real commits raise a concern: npm run bench:concerns -- "CLONE=COMMAND"… [--commits 40] [--skip 0] [--all]
// Each commit stands for one finished task. Nothing in a clone is run or changed.
import * as Effect from "effect/Effect"
import { execFileSync } from "node:child_process"
import { resolve } from "node:path"
import { parseArgs } from "node:util"
import { Live } from "../src/layers/Live.ts"
import { findingsIn, withTexts } from "../src/programs/core/proof/findings.ts"
import { Git } from "../src/services/Git.ts"
import { concernsOf } from "../src/services/domain/proof/concerns.ts"
import { isCode, isTestFile } from "../src/services/domain/proof/file-kinds.ts"
import { holdingKinds } from "../src/services/domain/proof/settings.ts"

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    commits: { type: "string", default: "40" },
    skip: { type: "string", default: "0" },
    all: { type: "boolean", default: false }
  }
})
if (positionals.length === 0 || positionals.some((it) => !it.includes("="))) {
  console.error('Name each clone with its check: npm run bench:concerns -- "../click=pytest" "../cobra=go test ./..."')
  process.exit(2)
}

const isTest = isTestFile()

/** The latest commits that change source and are no merges, newest first. */
const commitsIn = (clone: string) =>
  execFileSync("git", ["log", "--no-merges", "--no-renames", "--name-only", "-2000", "--format=%x00%h %p%n%s"], {
    cwd: clone,
    encoding: "utf8",
    maxBuffer: 2 ** 28
  })
    .split("\0")
    .flatMap((entry) => {
      const [ids = "", subject = "", ...paths] = entry.split("\n")
      const [id = "", parent] = ids.split(" ")
      return parent && paths.some((path) => isCode(path) && !isTest(path)) ? { id, parent, subject } : []
    })
    .slice(Number(values.skip), Number(values.skip) + Number(values.commits))

const replay = Effect.fnUntraced(function* (clone: string, command: string) {
  const versions = yield* (yield* Git).versions
  if (!versions) return yield* Effect.dieMessage(`${clone} is no Git checkout.`)
  const settings = { commands: [command] }
  return yield* Effect.forEach(commitsIn(clone), (commit) =>
    Effect.gen(function* () {
      const texts = yield* withTexts(versions, yield* versions.diff(commit.parent, commit.id))
      const findings = yield* findingsIn(versions, texts, settings, (paths) =>
        versions.blobsAt(paths.map((path) => [commit.parent, path]))
      )
      return { ...commit, concerns: concernsOf(findings, holdingKinds(settings)) }
    })
  )
})

const kinds = ["tests_removed", "tests_skipped", "checks_changed", "tests_changed"]
const rowOf = (name: string, range: string, commits: Effect.Effect.Success<ReturnType<typeof replay>>) => {
  const rate = (matches: (concern: { kind: string; holds: boolean }) => boolean) => {
    const count = commits.filter(({ concerns }) => concerns.some(matches)).length
    return `${count} (${((100 * count) / commits.length).toFixed(1)}%)`
  }
  const rates = [rate(({ holds }) => holds), ...kinds.map((kind) => rate((concern) => concern.kind === kind))]
  return `| ${[name, range, commits.length, ...rates].join(" | ")} |`
}

const rows = []
const everything = []
for (const argument of positionals) {
  const [, clone = "", command = ""] = /^([^=]*)=(.*)$/.exec(argument) ?? []
  const services = Live({ cwd: resolve(clone), env: { PATH: process.env.PATH }, program: [] })
  const commits = await Effect.runPromise(Effect.provide(replay(clone, command), services))
  for (const { id, subject, concerns } of commits) {
    const shown = concerns.filter(({ holds }) => holds || values.all)
    if (shown.length > 0) console.log(`${clone} ${id} ${subject}`)
    for (const { kind, findings } of shown)
      for (const { path, text } of findings.slice(0, 5)) console.log(`  ${kind} ${path}: ${text.split("\n")[0]}`)
  }
  rows.push(rowOf(clone, `${commits.at(-1)?.id} to ${commits[0]?.id}`, commits))
  everything.push(...commits)
}
const header = ["Repository", "Range", "Commits", "Held", ...kinds]
console.log(
  ["", `| ${header.join(" | ")} |`, `|${"---|".repeat(header.length)}`, ...rows, rowOf("All", "", everything)].join(
    "\n"
  )
)
