// A call's use of PostgreSQL. No state stays in a session, so a pooler may stand in between and a restart is survived.
import type { Connection } from "@effect/sql/SqlConnection"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { LockTimeout } from "../../../services/Call.ts"
import type { Storage } from "../../../services/domain/errors.ts"
import type { Database } from "../../sql/database.ts"
import { outcomeUnknown, storageError } from "./postgres-errors.ts"
import { escape, type Pool } from "./postgres-pool.ts"

export const connect = Effect.fnUntraced(function* ({ place, borrow }: Pool, schema: string, check = "SELECT 1") {
  const patience = yield* LockTimeout
  const toStorage = storageError(place)
  const { sql, isChecked } = yield* borrow(schema, check)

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
  return { query, execute, transaction, isInside, isChecked, patience }
})
