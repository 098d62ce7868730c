// What the board and the MCP server share. Import it only when serving, since it is slow to load.
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import type * as HttpApp from "@effect/platform/HttpApp"
import * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Server } from "node:http"
import type { AddressInfo } from "node:net"
import { messageOf } from "../../services/domain/causes.ts"
import { Io } from "../../services/domain/errors.ts"

export interface Address {
  /** An IPv6 address is in brackets. */
  readonly host: string
  readonly port: number
}

interface Serving {
  readonly server: Server
  readonly address: Address
  readonly app: HttpApp.Default
  /** What to do if the address cannot be had. */
  readonly hint: string
  /** Resolves once the requests that must still be answered at shutdown have been. */
  readonly drain?: () => Promise<unknown>
}

/** Serves until the scope closes, and gives the origin, with the port that was taken. */
export const serveHttp = ({ server, address, app, hint, drain }: Serving): Effect.Effect<string, Io, Scope.Scope> =>
  Effect.gen(function* () {
    const { host, port } = address
    const http = yield* Effect.mapError(
      NodeHttpServer.make(() => server, { host: host.replace(/^\[|\]$/g, ""), port }),
      ({ cause }) => new Io({ message: `Cannot listen on ${host}:${port}: ${messageOf(cause)}.`, hint })
    )
    // Effect makes a request uninterruptible, and would then wait for ever to send to a client that has left.
    yield* http.serve(Effect.interruptible(app))
    // With Effect's WebSocket listener, Node would not read the body of a request that offers an upgrade to HTTP/2.
    server.removeAllListeners("upgrade")
    // This runs before Effect's own finalizers, which stop answering and then wait for every open connection.
    yield* Effect.addFinalizer(() =>
      Effect.promise(async () => {
        server.close()
        await drain?.()
        server.closeAllConnections()
      })
    )
    return `http://${host}:${(server.address() as AddressInfo).port}`
  }).pipe(Effect.uninterruptible)
