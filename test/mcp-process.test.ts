import { execFile } from "node:child_process"
import { expect, it } from "vitest"
import { builtMcp, connectToProcess } from "./support/mcp.ts"
import { folderWith, projectOf } from "./support/project.ts"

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

it("gives one winner when CLI and MCP claimers race, and the losers its name", async () => {
  const keys = ["A", "B"]
  const project = await projectOf(...keys.map((id) => ({ id })))
  const servers = await Promise.all([connectToProcess(project), connectToProcess(project)])
  for (const work of keys) {
    const results = await Promise.all([
      ...["ann", "bob"].map(async (name) => {
        const { out, error } = await project.as(`${name}-${work}`).spawn("start", work, "--json")
        return out ?? error
      }),
      ...servers.map(
        async ({ call }, at) => (await call("start", { work, agent: `mcp${at}-${work}` })).structuredContent
      )
    ])
    const winners = results.filter(({ ok }) => ok).map(({ session }) => session.agent_id)
    expect(winners).toHaveLength(1)
    const told = results.filter(({ ok }) => !ok).map(({ code, details }) => [code, details.holder])
    expect(told).toEqual(Array(3).fill(["ClaimConflict", winners[0]]))
  }
})
