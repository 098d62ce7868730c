// Team writes on PostgreSQL: this build against release 0.1.0, turn about, on one server. See docs/performance.md.
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join, resolve } from "node:path"
import { parseArgs } from "node:util"
import { makePostgres } from "../test/support/postgres.ts"

const releasedCommit = "6b872e3"
const { values: options } = parseArgs({
  options: {
    // A checkout of the release that is built already. Without it, one is installed and built, which takes minutes.
    released: { type: "string" },
    clients: { type: "string", default: "32" },
    clones: { type: "string", default: "4" },
    // For each build, in all.
    writes: { type: "string", default: "10000" },
    rounds: { type: "string", default: "4" }
  }
})
const [clientCount, cloneCount, writes, rounds] = ["clients", "clones", "writes", "rounds"].map((name) =>
  Number(options[name])
)

const repository = resolve(import.meta.dirname, "..")
const folder = mkdtempSync(join(tmpdir(), "awr-team-"))
const env = { PATH: process.env.PATH, HOME: folder, USER: "bench" }
const git = (cwd, ...words) =>
  execFileSync("git", ["-c", "user.name=bench", "-c", "user.email=bench@example.test", ...words], {
    cwd,
    env,
    stdio: "pipe"
  })

const buildRelease = () => {
  const root = join(folder, "release")
  git(folder, "clone", "--no-checkout", repository, root)
  git(root, "checkout", releasedCommit)
  for (const words of [["ci"], ["run", "build"]]) execFileSync("npm", words, { cwd: root, stdio: ["ignore", 2, 2] })
  return root
}

const call = async (client, name, args) => {
  // AWR waits a minute for each of two locks, which is longer than the SDK's client would.
  const { structuredContent } = await client.callTool({ name, arguments: args }, undefined, { timeout: 150_000 })
  if (!structuredContent.ok) throw new Error(`${name} failed: ${structuredContent.message}`)
}

const connected = []

/** A project of the build's own, with one MCP server process for each agent, and a task that each has started. */
const teamOf = async (name, root, AWR_JOURNAL) => {
  const origin = join(folder, name)
  const agents = Array.from({ length: clientCount }, (_, at) => `agent-${at}`)
  const work_items = agents.map((id) => ({
    id,
    title: `Task of ${id}`,
    status: "ready",
    goal: "G",
    acceptance: ["It works"]
  }))
  mkdirSync(origin)
  writeFileSync(
    join(origin, "work-ledger.yaml"),
    JSON.stringify({ goals: [{ id: "G", title: "Ship", status: "active" }], work_items }, null, 2)
  )
  execFileSync(process.execPath, [join(root, "bin/awr.cjs"), "init", "--accept"], { cwd: origin, env })
  for (const words of [["init"], ["add", "-A"], ["commit", "-m", "Plan"]]) git(origin, ...words)

  const members = []
  for (const [at, agent] of agents.entries()) {
    const AWR_MACHINE = `machine-${at % cloneCount}`
    const cwd = `${origin}-${AWR_MACHINE}`
    if (at < cloneCount) git(folder, "clone", origin, cwd)
    const client = new Client({ name: "bench", version: "1" })
    const args = [join(root, "bin/awr-mcp.cjs")]
    connected.push(client)
    await client.connect(
      new StdioClientTransport({ command: process.execPath, args, cwd, env: { ...env, AWR_JOURNAL, AWR_MACHINE } })
    )
    await call(client, "awr_start", { agent, work: agent })
    members.push({ agent, client })
  }
  return { name, members, sent: 0, times: [], seconds: 0 }
}

const writeUpTo = async (team, total) => {
  const began = performance.now()
  await Promise.all(
    team.members.map(async ({ agent, client }) => {
      while (team.sent < total) {
        const [did, asked] = [`Write ${++team.sent}`, performance.now()]
        await call(client, "awr_save", { agent, did, next: "More", request_key: did })
        team.times.push(performance.now() - asked)
      }
    })
  )
  team.seconds += (performance.now() - began) / 1000
}

const server = makePostgres()
try {
  const released = options.released ? resolve(options.released) : buildRelease()
  await server.create()
  const teams = [await teamOf("0.1.0", released, server.url), await teamOf("this", repository, server.url)]
  for (let round = 1; round <= rounds; round++)
    for (const team of teams) await writeUpTo(team, (writes * round) / rounds)

  console.log("| Build | Writes a second | Median | p95 | Slowest |\n|---|---|---|---|---|")
  for (const { name, times, seconds } of teams) {
    const sorted = times.toSorted((a, b) => a - b)
    const marks = [0.5, 0.95, 1].map((share) => `${Math.round(sorted[Math.ceil(sorted.length * share) - 1])} ms`)
    console.log(`| ${[name, (times.length / seconds).toFixed(1), ...marks].join(" | ")} |`)
  }
  console.log(`\nThis build writes at ${(teams[0].seconds / teams[1].seconds).toFixed(2)} times the release's rate.`)
} finally {
  await Promise.all(connected.map((client) => client.close()))
  if (server.url) await server.remove()
  rmSync(folder, { recursive: true, force: true })
}
