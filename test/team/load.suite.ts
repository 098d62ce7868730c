// `WRITES=10000 npm run test:team -- -t clients` is the run that docs/teams.md reports.
import * as Effect from "effect/Effect"
import { setTimeout } from "node:timers/promises"
import { expect, it } from "vitest"
import { Journal } from "../../src/services/Journal.ts"
import { connectToProcess } from "../support/mcp.ts"
import { cloneOf, originOf, usePostgres } from "./server.ts"

const server = usePostgres()
const writes = Number(process.env.WRITES ?? 640)

it(
  `32 clients over 4 clones lose and double none of ${writes} writes while the server crashes once`,
  { timeout: 0 },
  async () => {
    const agents = Array.from({ length: 32 }, (_, at) => `agent-${at}`)
    const origin = await originOf(...agents.map((id) => ({ id })))
    const clones = [1, 2, 3, 4].map((number) => cloneOf(origin, server, `machine-${number}`))
    const clients = []
    for (const [at, agent] of agents.entries()) {
      const client = await connectToProcess(clones[at % 4])
      await client.ok("start", { agent, work: agent })
      clients.push({ agent, client: client.client })
    }

    const acknowledged = []
    const failures = []
    let sent = 0
    let restart
    const write = async ({ agent, client }, did) => {
      const began = performance.now()
      for (;;) {
        const call = { name: "awr_save", arguments: { agent, did, next: "More", request_key: did } }
        // AWR waits a minute for each of two locks, which is longer than the SDK's client would.
        const result = (await client.callTool(call, undefined, { timeout: 150_000 })).structuredContent
        if (result.ok) return acknowledged.push({ id: result.checkpoint.id, did, ms: performance.now() - began })
        expect([result.code, restart !== undefined]).toEqual(["Storage", true])
        failures.push(result)
        await setTimeout(200)
      }
    }
    const began = performance.now()
    await Promise.all(
      clients.map(async (client) => {
        while (sent < writes) {
          if (++sent === writes / 2) restart = server.crash().then(server.start)
          await write(client, `Write ${sent}`)
        }
      })
    )
    const seconds = (performance.now() - began) / 1000
    await restart

    const stored = await clones[0].use(Effect.flatMap(Journal, (journal) => journal.list("checkpoint")))
    expect(stored.map(({ id, digest }) => `${digest} ${id}`).sort()).toEqual(
      acknowledged.map(({ id, did }) => `${did} ${id}`).sort()
    )
    expect([stored.length, failures.length > 0]).toEqual([writes, true])
    expect((await clones[0].json("doctor", "--database-only")).ok).toBe(true)

    const times = acknowledged.map(({ ms }) => ms).sort((a, b) => a - b)
    const [median, p95] = [0.5, 0.95].map((share) => Math.round(times[Math.floor(times.length * share)]))
    const unknown = failures.filter(({ details }) => details.write_outcome === "unknown").length
    console.log(
      `${(writes / seconds).toFixed(1)} writes a second, median ${median} ms, p95 ${p95} ms, at most ${Math.round(times.at(-1))} ms;`,
      `${failures.length} calls retried, ${unknown} of unknown outcome`
    )
  }
)
