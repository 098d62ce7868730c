import { LATEST_PROTOCOL_VERSION } from "@modelcontextprotocol/sdk/types.js"
import Sqlite from "better-sqlite3"
import { execFile } from "node:child_process"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { fakeClock } from "../src/layers/Test.ts"
import { builtMcp, connectToProcess } from "./support/mcp.ts"
import { folderWith, minutes, projectOf } from "./support/project.ts"

/** Sends the messages, closes standard input at once, and waits for the process to end. */
const session = ({ root, env }, flags, messages = []) =>
  new Promise((resolve) => {
    const child = execFile(process.execPath, [builtMcp, ...flags], { cwd: root, env }, (_, stdout, stderr) =>
      resolve({ code: child.exitCode, stdout, stderr })
    )
    child.stdin.end(messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join(""))
  })

it("answers what it was asked, prints nothing else, and ends when standard input closes", async () => {
  const project = await projectOf({ id: "A" })
  const hello = {
    protocolVersion: LATEST_PROTOCOL_VERSION,
    capabilities: {},
    clientInfo: { name: "test", version: "1" }
  }
  const { code, stdout, stderr } = await session(
    folderWith(),
    ["--project", project.root, "--tools", "core"],
    [
      { id: 1, method: "server/discover" },
      { id: 2, method: "initialize", params: hello },
      { method: "notifications/initialized" },
      { id: 3, method: "tools/call", params: { name: "awr_start" } }
    ]
  )
  expect([code, stderr]).toEqual([0, ""])
  const answers = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line))
  expect(answers.sort((a, b) => a.id - b.id)).toMatchObject([
    { error: { code: -32601 } },
    { result: { protocolVersion: LATEST_PROTOCOL_VERSION, serverInfo: { name: "awr" } } },
    { result: { structuredContent: { ok: true, work: "A" } } }
  ])
})

it("answers a message that is too large to hold under its own ID, and goes on", async () => {
  const params = { name: "awr_save", arguments: { id: 9, next: `"}\\${"x".repeat(11 << 20)}` } }
  const { code, stdout } = await session(
    await projectOf({ id: "A" }),
    ["--tools", "core"],
    [
      { method: "tools/call", params, id: "última" },
      { id: 2, method: "ping", params },
      { method: "notifications/progress", params },
      { id: 3, method: "ping" }
    ]
  )
  expect(code).toBe(0)
  expect(
    stdout
      .trimEnd()
      .split("\n")
      .map((line) => JSON.parse(line))
  ).toMatchObject([
    { id: "última", result: { isError: true, structuredContent: { code: "InvalidInput" } } },
    { id: 2, error: { code: -32600 } },
    { id: 3, result: {} }
  ])
})

it("does nothing for a call that is cancelled while an earlier one blocks the server", async () => {
  const project = await projectOf({ id: "A" }, { id: "B" })
  const { client, ok } = await connectToProcess(project)
  await ok("start", { agent: "ada" })
  const lock = new Sqlite(join(project.root, ".awr/journal.db")).exec("BEGIN IMMEDIATE")
  onTestFinished(() => void lock.close())
  const blocked = ok("save", { agent: "ada", next: "Go on" })
  const cancellation = new AbortController()
  const queued = client.callTool({ name: "awr_start", arguments: { agent: "bob" } }, undefined, cancellation)
  await setTimeout(300)
  cancellation.abort()
  await expect(queued).rejects.toThrow("aborted")
  lock.exec("ROLLBACK")
  await blocked
  expect((await ok("start", { agent: "cy" })).work.external_key).toBe("B")
})

it("refuses a wrong flag on standard error", async () => {
  const stderr = expect.stringContaining("core or all")
  expect(await session(folderWith(), ["--tools", "few"])).toEqual({ code: 2, stdout: "", stderr })
})

it("leaves a claim that can be taken over once it is killed, and that its holder has then lost", async () => {
  const project = (await projectOf({ id: "A" })).with({ time: fakeClock(Date.now()) })
  const { client, ok } = await connectToProcess(project)
  await ok("start", { agent: "ada" })
  process.kill(client.transport.pid, "SIGKILL")
  project.time.advance(minutes(60))
  expect((await project.json("status")).current[0].claim.silent).toBe(true)
  await project.as("bob").json("start", "A", "--take-over")
  expect((await project.as("ada").refusal("save", "--next", "Mine")).details.holder).toBe("bob")
})
