// A running supervisor answers on loopback with who it is. It reads nothing, so there is nothing to ask it to do.
import * as Effect from "effect/Effect"
import { connect, createServer, type Server } from "node:net"
import { KiB } from "../../services/domain/limits.ts"

const loopback = "127.0.0.1"

/** Gives the port, or nothing where listening is denied. */
export const serveIdentity = (identity: () => unknown) =>
  Effect.acquireRelease(
    Effect.async<Server>((resume) => {
      const server = createServer((socket) =>
        socket.on("error", () => {}).end(JSON.stringify(identity()), () => socket.destroy())
      )
      server.on("error", () => resume(Effect.succeed(server))).listen(0, loopback, () => resume(Effect.succeed(server)))
    }),
    (server) => Effect.sync(() => server.close())
  ).pipe(
    Effect.map((server) => {
      const address = server.address()
      return typeof address === "object" && address ? address.port : null
    })
  )

/** Whatever is said on the port, up to a small limit. */
export const hear = (port: number) =>
  Effect.async<string>((resume) => {
    let heard = ""
    const socket = connect(port, loopback).setEncoding("utf8")
    socket.on("data", (text: string) => (heard += text).length > 4 * KiB && socket.destroy())
    socket.on("error", () => {}).on("close", () => resume(Effect.succeed(heard)))
    return Effect.sync(() => socket.destroy())
  })
