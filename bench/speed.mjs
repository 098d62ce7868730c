// usage: npm run bench -- [--sizes 150,1500] [--formats yaml,md] [--rows tick,edited] [--events N]
//        [--rounds N] [--peers | --only-peers]
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { buildSync } from "esbuild"
import assert from "node:assert/strict"
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { fileURLToPath } from "node:url"
import { parseArgs } from "node:util"
import { loader } from "../scripts/bundle.mjs"
import { emptyNode, median, memoryProbe, ratio, timed } from "./measure.mjs"
import { measurePeers } from "./peers.mjs"

const text = (usual) => ({ type: "string", default: usual })
const { values: options } = parseArgs({
  options: {
    ...{ sizes: text("150,1500,15000,100000"), formats: text("yaml,md"), events: text("100000"), rounds: text("9") },
    ...{ rows: text(""), peers: { type: "boolean" }, "only-peers": { type: "boolean" } }
  }
})
const sizes = options.sizes.split(",").map(Number)
const rounds = Number(options.rounds)
const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url))
const scratch = mkdtempSync(join(tmpdir(), "awr-bench-"))
const env = { PATH: process.env.PATH, HOME: scratch }

const results = new Map()
const report = (row, column, cell) => {
  if (!isChosen(row)) return
  results.set(row, (results.get(row) ?? new Map()).set(column, cell))
  console.error(`${column.padEnd(12)} ${row}: ${cell}`)
}
/** `--rows` takes parts of the rows' names. */
const isChosen = (row) => options.rows.split(",").some((part) => row.toLowerCase().includes(part.toLowerCase()))
const times = (value) => `${value.toFixed(value < 1 ? 2 : value < 10 ? 1 : 0)}×`

const generate = (format, size) => {
  const cwd = mkdtempSync(join(scratch, `${format}-${size}-`))
  timed([process.execPath, inRepository("bench/generate.mjs"), format, `${size}`, cwd], { env })
  return { place: { cwd, env }, expected: JSON.parse(readFileSync(join(cwd, "expected.json"), "utf8")) }
}

const awr = (place, ...args) => timed([process.execPath, inRepository("bin/awr.cjs"), ...args], place)
const json = (place, ...args) => JSON.parse(awr(place, ...args, "--json").stdout)

/** A file that was changed in the last two seconds is hashed, not trusted. A warm run comes after that. */
const warm = async (place) => {
  await setTimeout(2100)
  awr(place, "ready")
}

/** The manifest comes from a small project of the same kind, so that the first index can be timed alone. */
const projectOf = (format, size) => {
  const [small, project] = [150, size].map((count) => generate(`awr-${format}`, count))
  awr(small.place, "init", "--accept", "--allow-writes")
  mkdirSync(join(project.place.cwd, ".awr"))
  cpSync(join(small.place.cwd, ".awr/project.toml"), join(project.place.cwd, ".awr/project.toml"))
  return project
}

const measureMcp = async (place, column, work) => {
  const row = "A read on a running MCP server"
  if (!isChosen(row)) return
  const client = new Client({ name: "bench", version: "1" })
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [inRepository("bin/awr-mcp.cjs")], ...place })
  )
  const read = async () => {
    const start = performance.now()
    const { structuredContent } = await client.callTool({ name: "awr_work_get", arguments: { work } })
    assert.equal(structuredContent.work.external_key, work)
    return performance.now() - start
  }
  for (let call = 0; call < 50; call++) await read()
  report(row, column, times(await ratio(place, rounds * 2, read)))
  await client.close()
}

const measureEveryday = async (shell, column) => {
  const place = { ...shell, env: { ...env, CODEX_THREAD_ID: "bench" } }
  const work = json(place, "start").work.external_key
  await warm(place)
  const hook = (hook_event_name) => JSON.stringify({ session_id: "bench", cwd: place.cwd, hook_event_name })
  for (const [row, args, expected, input] of [
    ["`ready`", ["ready"], / ready, /],
    ["`status`", ["status"], new RegExp(`Under way \\(1\\)\n +${work} `)],
    ["`work show`", ["work", "show", work], /The test suite passes/],
    ["`search`", ["search", "login flow"], /login flow/],
    ["`save`", ["save", "--did", "A step", "--next", "The next step"], /^Saved/],
    ["`context compile`", ["context", "compile"], /Next action: The next step/],
    ["`start`, continuing", ["start"], /^Continuing[^]*Next action: The next step/],
    ["Hook: `SessionStart`", ["client", "hook"], /The next step/, hook("SessionStart")],
    ["Hook: `Stop`", ["client", "hook"], /^$/, hook("Stop")]
  ]) {
    // Later rows show what `save` saved.
    if (!isChosen(row) && args[0] === "save") awr(place, ...args)
    if (!isChosen(row)) continue
    const probe = memoryProbe({ ...place, input })
    assert.match(awr(probe.place, ...args).stdout, expected)
    report(
      row,
      column,
      `${times(await ratio(place, rounds, () => awr({ ...place, input }, ...args).ms))} ${probe.peak()}`
    )
  }
  await measureMcp(place, column, work)
}

const measureEdits = async (place, column, format, ready) => {
  const ledger = join(place.cwd, `work-ledger.${format}`)
  const edited = (change) => (round) => {
    const key = `W-${ready.at(-1 - round - (change === "done" ? 5 : 0))}`
    const [from, to] = change === "done" ? [/\bready\b/, "completed"] : ["failing test", "passing test"]
    const before = readFileSync(ledger, "utf8")
    const at = before.indexOf(format === "yaml" ? `- id: ${key}\n` : `\n| ${key} |`)
    writeFileSync(ledger, before.slice(0, at) + before.slice(at).replace(from, to))
    const { ms, stdout } = awr(place, "work", "show", key)
    assert.match(stdout, change === "done" ? /Status +completed/ : /passing test/)
    return ms
  }
  const write = (round) => {
    const { ms, stdout } = awr(place, "start", "--agent", `writer-${round}`)
    assert.match(stdout, /Status: in_progress/)
    return ms
  }
  const tick = (round) => {
    const [key, agent] = [`W-${ready.at(-11 - round)}`, ["--agent", `ticker-${round}`]]
    awr(place, "start", key, ...agent)
    awr(place, "verify", ...agent, "--", process.execPath, "-e", "0")
    const { ms } = awr(place, "done", "--check", "1=Seen", ...agent)
    assert.match(readFileSync(ledger, "utf8"), new RegExp(`\\n\\| ${key} \\|[^|]+\\| completed \\|`))
    return ms
  }
  for (const [row, step] of [
    ["The next read after an item's text was edited", edited("text")],
    ["The next read after an item was completed", edited("done")],
    format === "yaml" ? ["A ledger write (`start`)", write] : ["A tick (`done`, with writes allowed)", tick]
  ])
    if (isChosen(row)) report(row, column, times(await ratio(place, 3, step)))
}

const measureSize = async (format, size) => {
  const { place, expected } = projectOf(format, size)
  const column = `${format} ${size}`
  const probe = memoryProbe(place)
  report(
    "First index",
    column,
    `${times(await ratio(place, 1, () => awr(probe.place, "source", "reindex").ms))} ${probe.peak()}`
  )
  const { ready, ready_total } = json(place, "ready", "--limit", "100")
  assert.equal(ready_total, expected.ready.length)
  assert(ready.every(({ external_key }) => expected.ready.includes(Number(external_key.slice(2)))))
  await measureEveryday(place, column)
  if (size === 15_000) await measureEdits(place, column, format, expected.ready)
  rmSync(place.cwd, { recursive: true })
}

const measureLongJournal = async () => {
  const { place } = projectOf("yaml", 1500)
  // It must lie where it can find the SQLite binding.
  const outfile = inRepository("node_modules/.cache/awr-fill-journal.cjs")
  const external = ["better-sqlite3", "gpt-tokenizer"]
  buildSync({
    entryPoints: [inRepository("bench/fill-journal.ts")],
    outfile,
    bundle: true,
    platform: "node",
    external,
    loader,
    logLevel: "error"
  })
  timed([process.execPath, outfile, options.events], place)
  assert(json(place, "status").project_revision >= Number(options.events))
  await measureEveryday(place, "long journal")
}

try {
  for (const format of options["only-peers"] ? [] : options.formats.split(","))
    for (const size of sizes) await measureSize(format, size)
  if (!options["only-peers"] && !options.rows && Number(options.events) > 0) await measureLongJournal()
  if (options.peers || options["only-peers"]) await measurePeers(scratch, sizes, generate, report)
} finally {
  const base = median(Array.from({ length: 15 }, () => emptyNode({ env })))
  rmSync(scratch, { recursive: true, force: true })
  const columns = [...new Set([...results.values()].flatMap((row) => [...row.keys()]))]
  console.log(
    `Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model}; \`node -e 0\` takes ${base.toFixed(0)} ms. A second figure is peak MiB.\n`
  )
  console.log(`| Work | ${columns.join(" | ")} |\n|${"---|".repeat(columns.length + 1)}`)
  for (const [row, cells] of results)
    console.log(`| ${row} | ${columns.map((column) => cells.get(column) ?? "").join(" | ")} |`)
}
