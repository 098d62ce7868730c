// A registry of two projects, served on loopback: in this process on the test Layer, or by the built program.
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Scope from "effect/Scope"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { request } from "node:http"
import { text } from "node:stream/consumers"
import { onTestFinished } from "vitest"
import { Test } from "../../src/layers/Test.ts"
import { listen } from "../../src/programs/mcp/http/listen.ts"
import { openProject } from "../../src/programs/mcp/http/project.ts"
import { loadRegistry } from "../../src/programs/mcp/http/registry.ts"
import { builtMcp, clientOn } from "./mcp.ts"
import { builtAwr, eventually, folderWith, projectOf } from "./project.ts"

export const tokens = { ada: "a1".repeat(16), bob: "b2".repeat(16), viewer: "c3".repeat(16) }

/** ada writes both projects, bob writes only the shop, and the viewer reads it. */
export const team = async (top = "") => {
  const [shop, lab] = [await projectOf({ id: "A" }, { id: "B" }, { id: "C" }), await projectOf({ id: "L" })]
  const entry = async (key, project) =>
    `[[projects]]\nkey = "${key}"\nroot = '${project.root}'\nproject_id = "${(await project.json("ready")).snapshot.project_id}"`
  const registry = [
    `version = 1\n${top}`,
    await entry("shop", shop),
    await entry("lab", lab),
    '[[clients]]\nid = "ada"\ntoken_env = "ADA_TOKEN"\nwrite = ["shop", "lab"]',
    '[[clients]]\nid = "bob"\ntoken_env = "BOB_TOKEN"\nread = ["shop"]\nwrite = ["shop"]',
    '[[clients]]\nid = "viewer"\ntoken_env = "VIEWER_TOKEN"\nread = ["shop"]\n'
  ].join("\n")
  const home = folderWith({ "registry.toml": registry })
  const env = { ...home.env, ADA_TOKEN: tokens.ada, BOB_TOKEN: tokens.bob, VIEWER_TOKEN: tokens.viewer }
  return { shop, lab, home, env }
}

export const registryOf = ({ home, env }) =>
  loadRegistry("registry.toml", { cwd: home.root, env }, (launch) => Test(launch, { clock: home.time.clock }))

const reaching = (url) => {
  const withToken = (token) => {
    const headers = token ? { Authorization: `Bearer ${token}` } : {}
    return clientOn(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }), "test")
  }
  /** One plain request as ada, with whatever the SDK's client would not send. */
  const post = async (headers = {}, body = { jsonrpc: "2.0", id: 1, method: "ping" }) => {
    const usual = { authorization: `Bearer ${tokens.ada}`, accept: "application/json, text/event-stream" }
    const sent = request(url, { method: "POST", headers: { ...usual, "content-type": "application/json", ...headers } })
    if (body === null) sent.flushHeaders()
    else sent.end(JSON.stringify(body))
    const [response] = await once(sent, "response")
    return { status: response.statusCode, headers: response.headers, body: JSON.parse(await text(response)) }
  }
  return { url, withToken, post, as: (name) => withToken(tokens[name]) }
}

export const serve = async (team, { tools = "all", refresh = false, edges = {}, now = undefined } = {}) => {
  const scope = Effect.runSync(Scope.make())
  const stop = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(stop)
  const settings = { tools, refresh, env: team.env, program: [process.execPath, builtAwr] }
  const servicesFor = (launch) => Test(launch, { clock: team.shop.time.clock, ...edges })
  const serving = Effect.gen(function* () {
    const registry = yield* registryOf(team)
    const routes = yield* Effect.forEach(registry.projects, (project) =>
      Effect.map(openProject(project, settings, servicesFor), (run) => ({ ...project, run }))
    )
    return yield* listen({ host: "127.0.0.1", port: 0 }, registry, routes, settings, now)
  })
  return { ...reaching(await Effect.runPromise(Scope.extend(serving, scope))), stop }
}

export const serveBuilt = async ({ home, env }) => {
  const args = [builtMcp, "--registry", "registry.toml", "--listen", "127.0.0.1:0"]
  const child = spawn(process.execPath, args, { cwd: home.root, env })
  onTestFinished(() => void child.kill("SIGKILL"))
  let printed = ""
  child.stderr.on("data", (chunk) => (printed += chunk))
  // The projects' processes share its standard error, so this waits for them too.
  const ended = once(child, "close")
  await eventually(() => printed).toMatch(/^Listening on \S+\n/)
  return { ...reaching(/http\S+/.exec(printed)[0]), child, ended, printed: () => printed }
}
