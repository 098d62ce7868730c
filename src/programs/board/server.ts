// The HTTP server, and who may ask it.
import type * as HttpApp from "@effect/platform/HttpApp"
import type { RouteNotFound } from "@effect/platform/HttpServerError"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as HttpServerResponse from "@effect/platform/HttpServerResponse"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { randomBytes, timingSafeEqual } from "node:crypto"
import { createServer } from "node:http"
import { sha256 } from "../../services/domain/hash.ts"
import { serveHttp } from "../runtime/http.ts"

/** Each is served under a secret of its own. Without `acting`, nobody can act. */
export interface BoardRoutes {
  readonly reading: HttpApp.Default<RouteNotFound>
  readonly acting?: HttpApp.Default<RouteNotFound>
}

const host = "127.0.0.1"
/** Another name means that some site has pointed its own at this machine. Any port will do, as a tunnel changes it. */
const loopbackHost = /^(127\.0\.0\.1|localhost)(:\d+)?$/i

const headers = {
  "Cache-Control": "no-store",
  // The document carries the rest of the policy, since a saved board needs it too.
  "Content-Security-Policy": "frame-ancestors 'none'",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff"
}

const refusal = (status: number, message: string) =>
  HttpServerResponse.text(`${message}\n`, { status, contentType: "text/plain; charset=utf-8" })

const notFound = refusal(404, "Open the whole address that awr board printed. It is new each time the board starts.")

const newSecret = () => randomBytes(16).toString("hex")

const isSame = (a: string, b: string) => timingSafeEqual(Buffer.from(sha256(a)), Buffer.from(sha256(b)))

/** A browser names the page that asks. Another port of this machine is another origin too. */
const strangerRefusal = ({ headers: { host: name = "", origin } }: HttpServerRequest) => {
  if (!loopbackHost.test(name)) return refusal(403, `The board answers only to ${host} and localhost.`)
  return origin === undefined || origin === `http://${name}`
    ? undefined
    : refusal(403, "The board answers only its own page.")
}

/** Serves until the scope closes, and gives the addresses. Their random paths keep this machine's other users out. */
export const serveBoard = Effect.fnUntraced(function* (port: number, { reading, acting }: BoardRoutes) {
  const scope = yield* Effect.scope
  const secrets = { reading: newSecret(), acting: newSecret() }

  const app = Effect.gen(function* () {
    const request = yield* HttpServerRequest
    // The router would compare the secret in variable time, and forgives case, escapes and extra slashes.
    const [, given = "", url] = /^\/(\w+)(\/[a-z]*(?:\?.*)?)$/.exec(request.url) ?? []
    const routes = isSame(given, secrets.acting) ? acting : isSame(given, secrets.reading) ? reading : undefined
    const stranger = strangerRefusal(request)
    if (stranger || !routes) return stranger ?? notFound
    const method = routes === acting && url === "/act" ? "POST" : "GET"
    if (request.method !== method) {
      const why = routes === reading ? "This address of the board can only read." : `That takes a ${method}.`
      return HttpServerResponse.setHeader(refusal(405, why), "Allow", method)
    }
    // No form of another site can send JSON.
    if (method === "POST" && !request.headers["content-type"]?.startsWith("application/json"))
      return refusal(415, "An action is JSON.")
    const answer = Effect.provideService(routes, HttpServerRequest, request.modify({ url }))
    // A call may be writing, so it ends with the board and not with the page that asked.
    return yield* Fiber.join(yield* Effect.forkIn(answer, scope))
  }).pipe(
    Effect.catchTag("RouteNotFound", () => notFound),
    Effect.map(HttpServerResponse.setHeaders(headers))
  )

  const hint = "Give --port a free port, or leave it out to take any."
  const origin = yield* serveHttp({ server: createServer(), address: { host, port }, app, hint })
  return { url: `${origin}/${secrets.reading}/`, ...(acting && { control_url: `${origin}/${secrets.acting}/` }) }
})
