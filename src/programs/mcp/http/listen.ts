// The HTTP server. It keeps no MCP session: each request stands alone, so a restart costs a client nothing.
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js"
import { McpError } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { once } from "node:events"
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import type { AddressInfo } from "node:net"
import { messageOf } from "../../../services/domain/causes.ts"
import { Io } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { verifyingRemotely } from "../hints.ts"
import { instructionsFor, serverOf, type ServerOptions } from "../server.ts"
import { loadTools } from "../tools.ts"
import { endpoint, makeGate, type Refusal } from "./gate.ts"
import { dispatch, listingsFor, type Route } from "./grants.ts"
import type { RegisteredClient, Registry } from "./registry.ts"

export interface Address {
  /** An IPv6 address is in brackets. */
  readonly host: string
  readonly port: number
}

/** Room for the largest arguments, and for the message around them. */
const maxRequestBodySize = 2 * limits.inputBytes
const arrival = { headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 1000 }
/** Longer than any call can wait and run. */
const silenceMs = 180_000
/** JSON-RPC's first code for a server's own errors. */
const refusedCode = -32_000

const addressing = `awr_projects_list gives the keys that every other tool takes as project. Give each write a new request_id, and repeat it only to retry. ${verifyingRemotely}`

const refuse = (response: ServerResponse, { status, message, headers }: Refusal) =>
  response
    // Closing spares the server the rest of a body that it will not read.
    .writeHead(status, { "Content-Type": "application/json", Connection: "close", ...headers })
    .end(JSON.stringify({ jsonrpc: "2.0", error: { code: refusedCode, message }, id: null }))

const bind = (server: Server, { host, port }: Address) =>
  Effect.tryPromise({
    try: () => once(server.listen(port, host.replace(/^\[|\]$/g, "")), "listening"),
    catch: (cause) =>
      new Io({
        message: `Cannot listen on ${host}:${port}: ${messageOf(cause)}.`,
        hint: "Give --listen an address of this machine and a free port. Port 0 takes any free one."
      })
  })

/** Answers the requests that have arrived whole, and drops every other connection. */
const drain = async (server: Server, underWay: ReadonlySet<ServerResponse>) => {
  server.close()
  const owed = [...underWay].filter(({ req }) => req.complete)
  await Promise.all(owed.map((response) => new Promise((closed) => response.once("close", closed))))
  server.closeAllConnections()
}

/** Serves until the scope closes, and gives the URL. */
export const listen = Effect.fnUntraced(function* (
  address: Address,
  registry: Registry,
  routes: ReadonlyArray<Route>,
  settings: Pick<ServerOptions, "tools" | "refresh">,
  now: () => number = () => performance.now()
) {
  const tools = yield* loadTools(settings.tools, "http")
  const instructions = instructionsFor(settings, addressing)
  const gate = makeGate(registry, now)

  const answer = async (client: RegisteredClient, request: IncomingMessage, response: ServerResponse) => {
    let calls = 0
    const mcp = serverOf(instructions, listingsFor(client, tools), (params) => {
      // The request paid for one call. A batch pays for each further one.
      const excess = calls++ > 0 && gate.spend(client.id)
      if (excess) throw new McpError(refusedCode, excess.message)
      return dispatch(client, tools, routes, params)
    })
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true, maxRequestBodySize })
    response.once("close", () => void mcp.close())
    await mcp.connect(transport)
    await transport.handleRequest(request, response)
  }

  const underWay = new Set<ServerResponse>()
  const server = createServer(arrival, (request, response) => {
    if (!server.listening) return refuse(response, { status: 503, message: "The server is shutting down." })
    const client = gate.admit(request)
    if (Either.isLeft(client)) return refuse(response, client.left)
    underWay.add(response.once("close", () => underWay.delete(response)))
    return answer(client.right, request, response).catch(() => response.destroy())
  }).setTimeout(silenceMs)

  yield* Effect.acquireRelease(bind(server, address), () => Effect.promise(() => drain(server, underWay)))
  return `http://${address.host}:${(server.address() as AddressInfo).port}${endpoint}`
})
