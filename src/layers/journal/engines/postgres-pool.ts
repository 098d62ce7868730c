// Keeps connections to PostgreSQL between calls. A call has one to itself, so no call waits for another's.
import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as ExecutionStrategy from "effect/ExecutionStrategy"
import * as Exit from "effect/Exit"
import * as Redacted from "effect/Redacted"
import * as Scope from "effect/Scope"
import { Socket } from "node:net"
import { LockTimeout } from "../../../services/Call.ts"
import type { Launch } from "../../../services/Workspace.ts"
import { tableNames } from "./engine.ts"
import { storageError } from "./postgres-errors.ts"
import { driverUrl } from "./postgres-url.ts"
import type { Server } from "./setting.ts"

const connectMs = 3000
const idleMs = 30_000

// PostgreSQL's text cannot hold a NUL, so that travels escaped by a noncharacter.
export const escape = (value: unknown) =>
  typeof value === "string" ? value.replaceAll("\uffff", "\uffff1").replaceAll("\0", "\uffff0") : value
const unescape = (text: string) => text.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff")
const integerTypes = [20, 23]

/** The driver's own idle timer would keep the process alive, so the sockets keep the time. */
const makeSockets = (silenceMs: number) => {
  const open = new Set<Socket>()
  const allowSilence = (ms: number) => {
    silenceMs = ms
    for (const socket of open) socket.setTimeout(ms)
  }
  const create = () => {
    const socket = new Socket()
    open.add(socket.once("close", () => open.delete(socket)))
    // A server that vanishes without a word would otherwise be waited for without end.
    return socket.setTimeout(silenceMs).on("timeout", () => socket.destroy(new Error("the server stopped answering")))
  }
  return { open, allowSilence, create }
}

export const makePool = Effect.fnUntraced(function* (server: Server, env: Launch["env"] = {}) {
  const url = Redacted.make(yield* driverUrl(Redacted.value(server.url), env))
  const poolScope = yield* Effect.scope
  const toStorage = storageError(server.place)
  // Reading ~/.pgpass prints such a notice. The driver is bundled, so no user could act on it.
  process.noDeprecation ||= true

  const open = Effect.fnUntraced(function* (schema: string, patience: number) {
    const scope = yield* Scope.fork(poolScope, ExecutionStrategy.sequential)
    const sockets = makeSockets(patience + 500)
    const close = Scope.close(scope, Exit.void)
    const sql = yield* PgClient.make({
      url,
      applicationName: "awr",
      connectTimeout: Math.min(connectMs, patience),
      idleTimeout: Duration.zero,
      maxConnections: 2,
      stream: sockets.create,
      types: { getTypeParser: (type: number) => (integerTypes.includes(type) ? Number : unescape) },
      transformQueryNames: (name) => (tableNames.some((table) => table === name) ? `${schema}.${name}` : name)
    }).pipe(
      Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
      Scope.extend(scope),
      Effect.onError(() => close),
      Effect.catchAllCause(toStorage)
    )
    const use = (silenceMs: number) => {
      sockets.allowSilence(silenceMs)
      for (const socket of sockets.open) socket.ref()
    }
    // Closing waits for the server's answer, which the process must be alive to hear.
    yield* Scope.addFinalizer(
      scope,
      Effect.sync(() => use(connectMs))
    )
    return { sql, schema, sockets, use, close }
  })

  const spare: Array<Effect.Effect.Success<ReturnType<typeof open>>> = []

  /** The server may have restarted, or this machine have slept, since a spare connection was last used. */
  const takeSpare = Effect.fnUntraced(function* (schema: string, check: string, patience: number) {
    const client = spare.pop()
    if (!client) return undefined
    client.use(Math.min(connectMs, patience))
    const isOpen = client.schema === schema && client.sockets.open.size > 0
    const rows = isOpen ? yield* Effect.orElseSucceed(client.sql.unsafe(check).unprepared, () => []) : []
    if (rows.length === 0) return yield* Effect.as(client.close, undefined)
    client.use(patience + 500)
    return client
  })

  /**
   * A client that names the journal's tables in this schema. It goes back to the pool when the scope closes. A spare one
   * is used only if the query `check` gives a row on it.
   */
  const borrow = Effect.fnUntraced(function* (schema: string, check: string) {
    const patience = yield* LockTimeout
    const reused = yield* takeSpare(schema, check, patience)
    const client = reused ?? (yield* open(schema, patience))
    yield* Effect.addFinalizer(() =>
      Effect.sync(() => {
        client.sockets.allowSilence(idleMs)
        for (const socket of client.sockets.open) socket.unref()
        spare.push(client)
      })
    )
    return { sql: client.sql, isChecked: reused !== undefined }
  })
  return { place: server.place, borrow }
})

export type Pool = Effect.Effect.Success<ReturnType<typeof makePool>>
