// What a request must pass before its body is read.
import type { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { bearerOf, type RegisteredClient, type Registry } from "./registry.ts"

export const endpoint = "/mcp"

export interface HttpRefusal {
  readonly status: number
  readonly message: string
  readonly headers?: Readonly<Record<string, string>>
}

const windowMs = 60_000
const failuresPerMinute = 20
const loopback = ["localhost", "127.0.0.1", "[::1]"]

/** Counts a use, and refuses those over the limit. All counts are dropped each minute, which bounds their memory. */
const limiter = (limit: number, what: string, now: () => number) => {
  const counts = new Map<string, number>()
  let ends = -Infinity
  return (key: string): HttpRefusal | undefined => {
    if (now() >= ends) {
      counts.clear()
      ends = now() + windowMs
    }
    const count = (counts.get(key) ?? 0) + 1
    counts.set(key, count)
    if (count <= limit) return undefined
    const seconds = Math.max(1, Math.ceil((ends - now()) / 1000))
    const message = `Over the limit of ${limit} ${what} a minute. Try again in ${seconds} s.`
    return { status: 429, message, headers: { "Retry-After": String(seconds) } }
  }
}

export const makeGate = (registry: Registry, now: () => number) => {
  const hosts = registry.hosts.length > 0 ? registry.hosts : loopback
  const spend = limiter(registry.requestsPerMinute, "requests", now)
  const failed = limiter(failuresPerMinute, "failed authentications", now)

  const admit = (request: HttpServerRequest): Either.Either<RegisteredClient, HttpRefusal> => {
    const { headers, method, url, remoteAddress } = request
    const host = headers.host?.toLowerCase() ?? ""
    if (!hosts.includes(host) && !hosts.includes(host.replace(/:\d+$/, "")))
      return Either.left({ status: 403, message: "That Host is not in the registry's allowed_hosts." })
    if (headers.origin !== undefined && !registry.origins.includes(headers.origin.toLowerCase()))
      return Either.left({ status: 403, message: "That Origin is not in the registry's allowed_origins." })
    if (url.split("?")[0] !== endpoint) return Either.left({ status: 404, message: `MCP is served at ${endpoint}.` })

    // A right token passes however many wrong ones came from its address, since behind a proxy all share one.
    const client = bearerOf(registry.clients, headers.authorization)
    if (!client) {
      const message = "The token is missing or wrong. Send yours in the Authorization header, after the word Bearer."
      const challenge = { "WWW-Authenticate": 'Bearer realm="awr"' }
      return Either.left(
        failed(Option.getOrElse(remoteAddress, () => "")) ?? { status: 401, message, headers: challenge }
      )
    }
    const excess = spend(client.id)
    if (excess) return Either.left(excess)
    if (method === "POST") return Either.right(client)
    return Either.left({ status: 405, message: "Only POST is served.", headers: { Allow: "POST" } })
  }
  return { admit, spend }
}
