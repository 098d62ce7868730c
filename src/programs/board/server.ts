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

const host = "127.0.0.1"
/** Another name means that some site has pointed its own at this machine. Any port will do, as a tunnel changes it. */
const loopbackHost = /^(127\.0\.0\.1|localhost)(:\d+)?$/i

const headers = {
  Allow: "GET",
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

/** Serves until the scope closes, and gives the URL. Its random path keeps this machine's other users out. */
export const serveBoard = Effect.fnUntraced(function* (port: number, routes: HttpApp.Default<RouteNotFound>) {
  const scope = yield* Effect.scope
  const secret = randomBytes(16).toString("hex")
  const isSecret = (text: string) => timingSafeEqual(Buffer.from(sha256(text)), Buffer.from(sha256(secret)))

  const app = Effect.gen(function* () {
    const request = yield* HttpServerRequest
    if (!loopbackHost.test(request.headers["host"] ?? ""))
      return refusal(403, `The board answers only to ${host} and localhost.`)
    if (request.method !== "GET") return refusal(405, "The board is read-only.")
    // The router would compare the secret in variable time, and forgives case, escapes and extra slashes.
    const [, given = "", url] = /^\/(\w+)(\/[a-z]*(?:\?.*)?)$/.exec(request.url) ?? []
    if (!isSecret(given)) return notFound
    const answer = Effect.provideService(routes, HttpServerRequest, request.modify({ url }))
    // A read may be updating the index, so it ends with the board and not with the page that asked.
    return yield* Fiber.join(yield* Effect.forkIn(answer, scope))
  }).pipe(
    Effect.catchTag("RouteNotFound", () => notFound),
    Effect.map(HttpServerResponse.setHeaders(headers))
  )

  const hint = "Give --port a free port, or leave it out to take any."
  return `${yield* serveHttp({ server: createServer(), address: { host, port }, app, hint })}/${secret}/`
})
