import type { SqlClient } from "@effect/sql/SqlClient"
import type { Statement } from "@effect/sql/Statement"
import * as Effect from "effect/Effect"
import type { Storage } from "../../services/domain/errors.ts"

/** An open database, whatever its engine. */
export interface Database {
  readonly query: <Row extends object>(
    statement: (sql: SqlClient) => Statement<Row>
  ) => Effect.Effect<ReadonlyArray<Row>, Storage>
  /** Takes the write lock at once. Inside another transaction it is a savepoint. */
  readonly transact: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, R>
}
