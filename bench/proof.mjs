// usage: npm run bench:proof -- [--files 50000] [--proofs 1000] [--rounds 5]
// Times `verify` and `done` in a large repository, recovery in a small one, and the everyday reads among many proofs.
// A size of 0 leaves that part out.
import assert from "node:assert/strict"
import { createHash } from "node:crypto"
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { emptyNode, median, ratio, timed } from "./measure.mjs"

const text = (usual) => ({ type: "string", default: usual })
const { values } = parseArgs({ options: { files: text("50000"), proofs: text("1000"), rounds: text("5") } })
const [files, proofs, rounds] = [values.files, values.proofs, values.rounds].map(Number)
const scratch = mkdtempSync(join(tmpdir(), "awr-bench-"))
const program = fileURLToPath(new URL("../bin/awr.cjs", import.meta.url))
const range = (count) => Array.from({ length: count }, (_, at) => at)

const projectIn = (name) => {
  const place = { cwd: join(scratch, name), env: { PATH: process.env.PATH, HOME: scratch, AWR_AGENT: "bench" } }
  const identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.test", "-c", "gc.auto=0"]
  const git = (...words) => timed(["git", ...identity, ...words], place)
  const awr = (...words) => timed([process.execPath, program, ...words], place)
  const write = (path, content) => {
    mkdirSync(dirname(join(place.cwd, path)), { recursive: true })
    writeFileSync(join(place.cwd, path), content)
  }
  const commit = () => [git("add", "-A"), git("commit", "-qm", "Work")]
  const tasks = (count, done) =>
    write(
      "TODO.md",
      range(count).reduce((list, n) => `${list}- [${n < done ? "x" : " "}] T${n} Task ${n}\n`, "")
    )
  const setUp = (...flags) => {
    git("init", "-q")
    commit()
    awr("init", "--accept", "--allow-writes", "--goal", "Ship", ...flags)
    commit()
  }
  return { place, git, awr, write, commit, tasks, setUp }
}

const bytesUnder = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => statSync(join(folder, path)))
    .reduce((sum, stats) => sum + (stats.isFile() ? stats.size : 0), 0)

const largeRepository = async () => {
  const { place, git, awr, write, commit, tasks, setUp } = projectIn("large")
  for (const n of range(files))
    write(`packages/p${n % 100}/src/m${n % 2300}/file-${n}.ts`, `export const value = ${n}\n`)
  tasks(rounds + 1, 0)
  setUp()
  // Git reads again each file that is as new as its index.
  await setTimeout(1100)
  git("status")

  const runs = range(rounds + 1).map((n) => {
    awr("start", `T${n}`)
    write(`packages/p0/src/m0/file-0.ts`, `export const value = "task ${n}"\n`)
    const size = () => bytesUnder(join(place.cwd, ".awr"))
    const [before, status, node] = [size(), git("status").ms, emptyNode(place)]
    const verify = awr("verify", "--", "true").ms
    const between = size()
    const done = awr("done", "--check", "1=It works").ms
    const run = { status, node, verify, done, "verify bytes": between - before, "done bytes": size() - between }
    commit()
    return run
  })
  // The first run makes the folders and tables that the others use.
  const usual = (name) => median(runs.slice(1).map((run) => run[name]))
  console.log(`${files} files: git status ${usual("status").toFixed(0)} ms, empty Node ${usual("node").toFixed(0)} ms`)
  for (const name of ["verify", "done"]) {
    const stored = (usual(`${name} bytes`) / 1024).toFixed(1)
    console.log(`awr ${name}: ${(usual(name) / usual("status")).toFixed(1)}× git status, stores ${stored} KiB`)
  }
}

const manyProofs = async () => {
  const { place, git, awr, write, commit, tasks, setUp } = projectIn("proven")
  const hashOf = (kind, content) => createHash(kind).update(content).digest("hex")
  const blobOf = (content) => hashOf("sha1", `blob ${content.length}\0${content}`)
  tasks(proofs + 20, 0)
  setUp("--verify", "true")
  awr("start", "T0")
  write("src/first.js", "export const first = 0\n")
  awr("verify")
  const { file } = JSON.parse(awr("done", "--check", "1=It works", "--json").stdout).proof
  const model = JSON.parse(readFileSync(join(place.cwd, file), "utf8"))

  // The others are copies of that proof. Ten tasks share each file, and one in ten has had its line rewritten since.
  const sources = new Map()
  for (const n of range(proofs).slice(1)) {
    const [path, line] = [`src/part-${Math.floor(n / 10)}.js`, `export const value${n} = ${n}`]
    const [before, renamed] = [
      sources.get(path),
      (it) => JSON.parse(JSON.stringify(it).replace(/(T|Task )0/g, `$1${n}`))
    ]
    sources.set(path, `${before ?? ""}${line}\n`)
    const marks = `+${hashOf("sha256", line.replaceAll(" ", "")).slice(0, 8)}`
    const changes = [{ path, before: before ? blobOf(before) : null, after: blobOf(sources.get(path)), marks }]
    const proof = { ...model, id: `copy-${n}`, task: renamed(model.task), criteria: renamed(model.criteria), changes }
    write(`.awr/proofs/t${n}.json`, JSON.stringify(proof, null, 2))
  }
  for (const [path, source] of sources) write(path, source.replace(/value\d*5 =/g, "rewritten ="))
  tasks(proofs + 20, proofs)
  commit()
  const { organization } = JSON.parse(awr("status", "--json").stdout)
  assert.equal(organization.verified_completed, proofs)

  const report = async (name, count, step) => console.log(`${name}: ${(await ratio(place, count, step)).toFixed(1)}×`)
  console.log(`${proofs} proofs, as multiples of an empty Node process`)
  // A file that has only just been written is read again, whatever its time says.
  await setTimeout(2500)
  awr("ready")
  for (const name of ["ready", "status"]) await report(`awr ${name}`, rounds * 3, () => awr(name).ms)
  await report("awr ready after a commit", rounds, (round) => {
    write("src/part-1.js", `${sources.get("src/part-1.js")}// Round ${round}\n`)
    commit()
    return awr("ready").ms
  })
  await report("awr ready in a fresh clone", rounds, (round) => {
    git("clone", "-q", ".", join(scratch, `clone-${round}`))
    return projectIn(`clone-${round}`).awr("ready").ms
  })
}

/** An agent has saved, then committed and edited, and now needs its context back. */
const recovery = async () => {
  const { place, awr, write, commit, tasks, setUp } = projectIn("recovered")
  for (const n of range(1000)) write(`src/m${n % 50}/file-${n}.ts`, `export const value = ${n}\n`)
  tasks(20, 0)
  setUp("--verify", "true")
  place.env = { ...place.env, AWR_AGENT: undefined, CODEX_THREAD_ID: "bench" }
  awr("start", "T0")
  awr("save", "--did", "Read the code", "--next", "Write the feature")
  write("src/feature.ts", "export const feature = 1\n")
  commit()
  for (const n of range(3)) write(`src/m${n}/file-${n}.ts`, "export const value = 0.5\n")
  await setTimeout(2500)
  const input = JSON.stringify({ session_id: "bench", cwd: place.cwd, hook_event_name: "SessionStart" })
  const hook = () => timed([process.execPath, program, "client", "hook"], { ...place, input })
  for (const [name, step] of Object.entries({ "awr start": () => awr("start"), SessionStart: hook })) {
    assert.match(step().stdout, /Changed: src\/feature/)
    console.log(`${name} among 1,000 files: ${(await ratio(place, rounds * 3, () => step().ms)).toFixed(1)}×`)
  }
}

try {
  await recovery()
  if (files > 0) await largeRepository()
  if (proofs > 0) await manyProofs()
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
