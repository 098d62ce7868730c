// The HTTP server, and who may ask it.
import * as Effect from "effect/Effect"
import * as FiberSet from "effect/FiberSet"
import { randomBytes, timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { createServer, type IncomingMessage } from "node:http"
import type { AddressInfo } from "node:net"
import { messageOf } from "../../services/domain/causes.ts"
import { Io } from "../../services/domain/errors.ts"
import { sha256 } from "../../services/domain/hash.ts"
import type { Answer, answersFrom } from "./answers.ts"

const address = "127.0.0.1"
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

const refusal = (status: number, body: string) => Effect.succeed<Answer>({ status, body: `${body}\n` })

/** Serves until the scope closes, and gives the URL. Its random path keeps this machine's other users out. */
export const serve = Effect.fnUntraced(function* (port: number, answer: ReturnType<typeof answersFrom>) {
  const secret = randomBytes(16).toString("hex")
  const isSecret = (text: string) => timingSafeEqual(Buffer.from(sha256(text)), Buffer.from(sha256(secret)))

  const route = ({ method, url = "", headers: { host = "" } }: IncomingMessage) => {
    if (!loopbackHost.test(host)) return refusal(403, `The board answers only to ${address} and localhost.`)
    if (method !== "GET") return refusal(405, "The board is read-only.")
    const [, given = "", name = "", query] = /^\/(\w+)\/(\w*)(?:\?(.*))?$/.exec(url) ?? []
    const found = isSecret(given) ? answer(name, new URLSearchParams(query)) : undefined
    return found ?? refusal(404, "Open the whole address that awr board printed. It is new each time the board starts.")
  }

  const run = yield* FiberSet.makeRuntime<never>()
  const server = createServer((request, response) => {
    const reply = ({ status, type = "text/plain", body }: Answer) =>
      response.writeHead(status, { ...headers, "Content-Type": `${type}; charset=utf-8` }).end(body)
    run(Effect.map(route(request), reply))
  })
  yield* Effect.acquireRelease(
    Effect.tryPromise({
      try: () => once(server.listen(port, address), "listening"),
      catch: (cause) =>
        new Io({
          message: `Cannot listen on ${address}:${port}: ${messageOf(cause)}.`,
          hint: "Give --port a free port, or leave it out to take any."
        })
    }),
    () => Effect.sync(() => server.close().closeAllConnections())
  )
  return `http://${address}:${(server.address() as AddressInfo).port}/${secret}/`
})
