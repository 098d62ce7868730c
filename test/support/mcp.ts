// The SDK's own client, connected to a project: in this process on the test Layer, or to the built program.
import { Client } from "@modelcontextprotocol/sdk/client/index.js"
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js"
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import { expect, onTestFinished } from "vitest"
import { Test } from "../../src/layers/Test.ts"
import { makeServer } from "../../src/programs/mcp/server.ts"
import { builtAwr, repository } from "./project.ts"

export const builtMcp = join(repository, "bin/awr-mcp.cjs")

export const clientOn = async (transport, name) => {
  const client = new Client({ name, version: "1" })
  await client.connect(transport)
  onTestFinished(() => client.close())
  const succeeded = new Set()

  const call = async (tool, args = {}, _meta = undefined) => {
    const result = await client.callTool({ name: `awr_${tool}`, arguments: args, _meta })
    expect(result.content).toEqual([{ type: "text", text: JSON.stringify(result.structuredContent) }])
    if (!result.isError) succeeded.add(`awr_${tool}`)
    return result
  }
  /** The result of a call that must succeed. */
  const ok = async (...args) => {
    const { isError, structuredContent } = await call(...args)
    expect(isError ? structuredContent : undefined).toBeUndefined()
    return structuredContent
  }
  /** The result of a call that must fail. */
  const refusal = async (...args) => {
    const { isError, structuredContent } = await call(...args)
    expect(isError).toBe(true)
    expect(structuredContent).toMatchObject({ ok: false, message: expect.any(String), hint: expect.any(String) })
    return structuredContent
  }
  const revision = async () => (await ok("operation_get", { request_id: "none" })).project_revision
  /** A write at the current revision. */
  const write = async (tool, args = {}) => ok(tool, { ...args, expected_revision: await revision() })
  return { client, succeeded, call, ok, refusal, revision, write }
}

export const connect = async (project, { name = "test", tools = "all", refresh = false, edges = {} } = {}) => {
  const options = { cwd: project.root, env: project.env, program: [process.execPath, builtAwr], tools, refresh }
  const layers = []
  const servicesFor = (launch) => (layers.push(launch), Test(launch, { clock: project.time.clock, ...edges }))
  const [near, far] = InMemoryTransport.createLinkedPair()
  await (await Effect.runPromise(makeServer(options, servicesFor))).connect(far)
  return { ...(await clientOn(near, name)), layersMade: () => layers.length }
}

export const connectToProcess = (project, ...flags) =>
  clientOn(
    new StdioClientTransport({
      command: process.execPath,
      args: [builtMcp, ...flags],
      cwd: project.root,
      env: project.env
    }),
    "test"
  )
