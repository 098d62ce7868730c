import { execFile } from "node:child_process"
import { expect, it } from "vitest"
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
  const hello = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } }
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
    { result: { serverInfo: { name: "awr" } } },
    { result: { structuredContent: { ok: true, work: "A" } } }
  ])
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
