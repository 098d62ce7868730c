// The HTTP server. It keeps no MCP session: each request stands alone, so a restart costs a client nothing.
import * as NodeHttpServerRequest from "@effect/platform-node/NodeHttpServerRequest"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js"
import { CancelledNotificationSchema, McpError, type RequestId } from "@modelcontextprotocol/sdk/types.js"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { createServer, type ServerResponse } from "node:http"
import { limits } from "../../../services/domain/limits.ts"
import { type Address, serveHttp } from "../../runtime/http.ts"
import { verifyingRemotely } from "../hints.ts"
import { instructionsFor, serverOf, type ServerOptions } from "../server.ts"
import { loadTools } from "../tools.ts"
import { endpoint, makeGate, type HttpRefusal } from "./gate.ts"
import { dispatch, listingsFor, type Route } from "./grants.ts"
import type { RegisteredClient, Registry } from "./registry.ts"

/** Room for the largest arguments, and for the message around them. */
const maxRequestBodySize = 2 * limits.inputBytes
const arrival = { headersTimeout: 10_000, requestTimeout: 30_000, connectionsCheckingInterval: 1000 }
/** Longer than any call can wait and run. */
const silenceMs = 180_000
/** JSON-RPC's first code for a server's own errors. */
const refusedCode = -32_000

const addressing = `awr_projects_list gives the keys that every other tool takes as project. Give each write a new request_id, and repeat it only to retry. ${verifyingRemotely}`

const refuse = ({ status, message, headers }: HttpRefusal) =>
  HttpServerResponse.unsafeJson(
    { jsonrpc: "2.0", error: { code: refusedCode, message }, id: null },
    // Closing spares the server the rest of a body that it will not read.
    { status, headers: { Connection: "close", ...headers } }
  )

const closed = (response: ServerResponse) => new Promise((resolve) => response.once("close", resolve))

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

  // A cancellation comes in a request of its own. A connection that merely closes cancels nothing.
  const unanswered = new Map<AbortController, { readonly client: string; readonly id: RequestId }>()
  const cancel = (client: string, id: RequestId | undefined) => {
    const [only, ...others] = [...unanswered].filter(([, call]) => call.client === client && call.id === id)
    // Two programs that share a token may number their requests alike.
    if (others.length === 0) only?.[0].abort()
  }

  const answer = async (client: RegisteredClient, response: ServerResponse) => {
    let calls = 0
    const mcp = serverOf(instructions, listingsFor(client, tools), (params, { requestId }) => {
      // The request paid for one call. A batch pays for each further one.
      const excess = calls++ > 0 && gate.spend(client.id)
      if (excess) throw new McpError(refusedCode, excess.message)
      const cancellation = new AbortController()
      const call = dispatch(client, tools, routes, params, cancellation.signal)
      unanswered.set(cancellation, { client: client.id, id: requestId })
      return Effect.ensuring(
        call,
        Effect.sync(() => unanswered.delete(cancellation))
      )
    })
    mcp.setNotificationHandler(CancelledNotificationSchema, ({ params }) => cancel(client.id, params.requestId))
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true, maxRequestBodySize })
    response.once("close", () => void mcp.close())
    await mcp.connect(transport)
    await transport.handleRequest(response.req, response)
  }

  const server = createServer(arrival).setTimeout(silenceMs)
  const underWay = new Set<ServerResponse>()

  const app = Effect.gen(function* () {
    if (!server.listening) return refuse({ status: 503, message: "The server is shutting down." })
    const request = yield* HttpServerRequest
    const client = gate.admit(request)
    if (Either.isLeft(client)) return refuse(client.left)
    // The SDK's transport reads the body and writes the response itself. Effect sends nothing once that has ended.
    const response = NodeHttpServerRequest.toServerResponse(request)
    underWay.add(response.once("close", () => underWay.delete(response)))
    const sent = closed(response)
    answer(client.right, response).catch(() => response.destroy())
    yield* Effect.promise(() => sent)
    return HttpServerResponse.empty({ status: response.statusCode })
  })

  // Only the requests that have arrived whole are owed an answer.
  const drain = () => Promise.all([...underWay].filter(({ req }) => req.complete).map(closed))
  const hint = "Give --listen an address of this machine and a free port. Port 0 takes any free one."
  return `${yield* serveHttp({ server, address, app, hint, drain })}${endpoint}`
})
