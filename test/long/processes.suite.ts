import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { readdirSync, readlinkSync } from "node:fs"
import { createInterface } from "node:readline"
import { expect, it, onTestFinished } from "vitest"
import { Journal } from "../../src/services/Journal.ts"
import { backUp, wipe } from "../support/backups.ts"
import { builtMcp, connectToProcess } from "../support/mcp.ts"
import { eventually, projectOf } from "../support/project.ts"
import { describeRaces } from "../support/races.ts"

describeRaces({ claim: 2, mixed: 2, bare: 1, write: 1, checklist: 1 })

it("backup and restore keep every acknowledged event through kills during 100 writes, a wipe and a restore", async () => {
  const project = await projectOf({ id: "A" })
  await project.as("writer").json("start")
  const acknowledged = []
  for (let sent = 0; acknowledged.length < 100;) {
    const server = spawn(process.execPath, [builtMcp, "--tools", "core"], { cwd: project.root, env: project.env })
    onTestFinished(() => server.kill("SIGKILL"))
    const closed = once(server, "close")
    // More is always on its way when the kill comes.
    for (const id of Array.from({ length: 60 }, () => ++sent)) {
      const params = { name: "awr_save", arguments: { agent: "writer", did: `Step ${id}`, next: "More" } }
      server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method: "tools/call", params })}\n`)
    }
    for await (const line of createInterface(server.stdout)) {
      const { id, result } = JSON.parse(line)
      expect(result.isError).toBe(false)
      if (acknowledged.push(`Step ${id}`) % 34 === 0) server.kill("SIGKILL")
    }
    await closed
  }
  const backup = await backUp(project)
  wipe(project)
  await project.json("runtime", "restore", backup)
  const saved = await project.use(Effect.flatMap(Journal, (journal) => journal.list("checkpoint")))
  expect(saved.map(({ digest }) => digest)).toEqual(expect.arrayContaining(acknowledged))
})

it("an MCP server leaves no process behind after 20 executions and a closed input", async () => {
  const project = await projectOf({ id: "A" })
  const { client, ok } = await connectToProcess(project)
  await ok("start")
  const keys = Array.from({ length: 20 }, (_, at) => `job-${at}`)
  for (const key of keys) await project.json("execution", "run", "--key", key, "--purpose", "Nothing", "--", "true")
  await client.close()
  const worksHere = (pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`) === project.root
    } catch {
      return false
    }
  }
  await eventually(() => readdirSync("/proc").filter(worksHere)).toEqual([])
  expect((await project.json("execution", "list")).executions.map(({ status }) => status)).toEqual(
    keys.map(() => "succeeded")
  )
})
