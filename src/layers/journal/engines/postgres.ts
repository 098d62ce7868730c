// A connection to PostgreSQL. No state stays in a session, so a pooler may stand in between and a restart is survived.
import * as Reactivity from "@effect/experimental/Reactivity"
import * as PgClient from "@effect/sql-pg/PgClient"
import type { Connection } from "@effect/sql/SqlConnection"
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Redacted from "effect/Redacted"
import * as Scope from "effect/Scope"
import { Socket } from "node:net"
import { LockTimeout } from "../../../services/Call.ts"
import { codeOf, messageOf } from "../../../services/domain/causes.ts"
import { Storage } from "../../../services/domain/errors.ts"
import type { Database } from "../../sql/database.ts"
import type { Server } from "./setting.ts"

const connectMs = 3000

/** Each is matched against "CODE message", since the driver's own errors have no code, and a pooler's all share one. */
const hints: ReadonlyArray<readonly [said: RegExp, hint: string]> = [
  [/^ERR_TLS_CERT_ALTNAME/, "In AWR_JOURNAL, call the server by a name that its certificate lists."],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, "Check this machine's clock, or have the server's certificate renewed."],
  [
    /^\w*(SELF_SIGNED|UNABLE_TO_(GET_ISSUER|VERIFY)|CERT_SIGNATURE)/,
    "To trust it, give the certificate of the authority that signed it in AWR_JOURNAL: sslrootcert=/PATH/ca.crt"
  ],
  [
    /^E[A-Z]+ .*, (open|read)\b/,
    "In AWR_JOURNAL, sslrootcert, sslcert and sslkey take the absolute path of a readable file."
  ],
  [/does not support SSL/, "Turn TLS on at the server. Only on a network that you trust, use sslmode=disable instead."],
  [
    /^(28000 .*no encryption|08P01 SSL required)/,
    "Add sslmode=verify-full to AWR_JOURNAL. If that is refused too, have the server admit this machine."
  ],
  [/^28|SASL|authentication failed/, "Check the user and the password in AWR_JOURNAL."],
  [/^3D|^08P01 no such database/, "Create that database, or correct its name in AWR_JOURNAL."],
  [/^42501/, "The user needs CREATE on the database, and the use of the project's schema."],
  [/^55P03/, "Another writer is holding the journal. Try again."],
  [/^53/, "The server is short of connections, memory or disk space. Try again, or tell whoever runs it."]
]

/** What the driver said. With several addresses for one name, that is what it said of the first. */
const driverError = (failure: unknown): unknown => {
  const cause = failure instanceof Error ? (failure.cause ?? failure) : failure
  return cause instanceof AggregateError ? cause.errors[0] : cause
}

const storageError = (place: string) => (failure: Cause.Cause<unknown>) => {
  if (Cause.isInterruptedOnly(failure)) return Effect.interrupt
  const cause = driverError(Cause.squash(failure))
  const code = codeOf(cause) ?? ""
  const said = messageOf(cause).replace(/[\s:.]+$/, "")
  return new Storage({
    message: `Cannot use the journal at ${place}: ${said}.`,
    hint:
      hints.find(([pattern]) => pattern.test(`${code} ${said}`))?.[1] ??
      "Check AWR_JOURNAL, the network and the server, then try again. AWR never falls back to a local journal.",
    details: { path: place, cause: code || null }
  })
}

const outcomeUnknown = ({ message, details }: Storage) =>
  new Storage({
    message: `${message} That was while committing, so the write may have taken effect.`,
    hint: "Repeat it with the same request key, or look before you do: awr event history",
    details: { ...details, write_outcome: "unknown" }
  })

// PostgreSQL's text cannot hold a NUL, so that travels escaped by a noncharacter.
const escape = (value: unknown) =>
  typeof value === "string" ? value.replaceAll("\uffff", "\uffff1").replaceAll("\0", "\uffff0") : value
const unescape = (text: string) => text.replaceAll("\uffff0", "\0").replaceAll("\uffff1", "\uffff")
const integerTypes = [20, 23]

/** The driver takes these modes for verify-full anyway, but says so at length on stderr, where errors go as JSON. */
const withPlainMode = (url: string) =>
  /[?&]uselibpqcompat=true/.test(url)
    ? url
    : url.replace(/(?<=[?&]sslmode=)(prefer|require|verify-ca)(?=&|$)/, "verify-full")

export const connect = Effect.fnUntraced(function* ({ url, place }: Server, qualify: (name: string) => string) {
  const patience = yield* LockTimeout
  const toStorage = storageError(place)
  // Reading ~/.pgpass prints such a notice. The driver is bundled, so no user could act on it.
  process.noDeprecation ||= true
  const sql = yield* PgClient.make({
    url: Redacted.make(withPlainMode(Redacted.value(url))),
    applicationName: "awr",
    connectTimeout: Math.min(connectMs, patience),
    maxConnections: 2,
    // A server that vanishes without a word would otherwise be waited for without end.
    stream: () => {
      const socket = new Socket()
      return socket.setTimeout(patience + 500, () => socket.destroy(new Error("the server stopped answering")))
    },
    types: { getTypeParser: (type: number) => (integerTypes.includes(type) ? Number : unescape) },
    transformQueryNames: qualify
  }).pipe(Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make), Effect.catchAllCause(toStorage))

  const Open = Context.GenericTag<{ readonly transaction: true }, Connection>(`awr/transaction/${place}`)
  const reserve = Effect.catchAllCause(sql.reserve, toStorage)
  const send = (connection: Connection, text: string, values: ReadonlyArray<unknown> = []) =>
    Effect.catchAllCause(connection.executeUnprepared(text, values.map(escape), undefined), toStorage)

  const query: Database["query"] = (statement) =>
    Effect.flatMap(Effect.serviceOption(Open), (open) => {
      const on = (connection: Connection) => send(connection, ...statement(sql).compile())
      return Option.isSome(open) ? on(open.value) : Effect.scoped(Effect.flatMap(reserve, on))
    })

  const bracket = <A, E, R>(
    connection: Connection,
    body: Effect.Effect<A, E, R>,
    [begin, undo]: readonly [string, string],
    commit: Effect.Effect<unknown, Storage>
  ) =>
    Effect.uninterruptibleMask((restore) =>
      restore(Effect.zipRight(send(connection, begin), Effect.provideService(body, Open, connection))).pipe(
        Effect.tap(() => commit),
        Effect.onExit((exit) => (Exit.isFailure(exit) ? Effect.ignore(send(connection, undo)) : Effect.void))
      )
    )

  /** A transaction that opens with these statements. Inside another it is a savepoint. */
  const transaction =
    (begin: string): Database["transact"] =>
    (body) =>
      Effect.flatMap(Effect.serviceOption(Open), (open) => {
        if (Option.isSome(open)) {
          const steps = ["SAVEPOINT step", "ROLLBACK TO step; RELEASE step"] as const
          return bracket(open.value, body, steps, send(open.value, "RELEASE step"))
        }
        return Effect.scopedWith((scope) =>
          Effect.flatMap(Scope.extend(reserve, scope), (connection) => {
            // After a failed statement a bare COMMIT would roll back and report success. The SELECT fails instead.
            const commit = Effect.mapError(send(connection, "SELECT 1; COMMIT"), outcomeUnknown)
            return bracket(connection, body, [begin, "ROLLBACK"], commit)
          })
        )
      })

  const execute = (text: string) => query(() => sql.unsafe(text))
  const isInside = Effect.map(Effect.serviceOption(Open), Option.isSome)
  return { query, execute, transaction, isInside, patience }
})
