// The journal's tables as plain rows, a batch at a time, so that a journal of any length fits in memory.
import * as Effect from "effect/Effect"
import type { Put } from "../../services/domain/journal/records.ts"
import type { Database } from "../sql/database.ts"
import { tableNames } from "./engines/engine.ts"
import { storeRecords } from "./store.ts"

export interface Rows {
  readonly events: { revision: number; id: string; version: number; payload: string; puts: string }
  readonly records: { kind: string; id: string; changed: number; body: string }
  readonly receipts: { key: string }
  readonly heartbeats: { key: string }
}

const primaryKeys: { readonly [Table in keyof Rows]: ReadonlyArray<keyof Rows[Table] & string> } = {
  events: ["revision"],
  records: ["kind", "id"],
  receipts: ["key"],
  heartbeats: ["key"]
}

const batchSize = 200

export const eachBatch = Effect.fnUntraced(function* <Table extends keyof Rows, E>(
  database: Database,
  table: Table,
  use: (rows: ReadonlyArray<Rows[Table]>) => Effect.Effect<unknown, E>
) {
  const columns = primaryKeys[table]
  const after = (last: Rows[Table] | undefined) =>
    database.query((sql) => {
      const key = sql.literal(columns.join(", "))
      const further = last
        ? sql`(${key}) > (${sql.csv(columns.map((column) => sql`${String(last[column])}`))})`
        : sql`TRUE`
      return sql<Rows[Table]>`SELECT * FROM ${sql(table)} WHERE ${further} ORDER BY ${key} LIMIT ${batchSize}`
    })
  for (let rows = yield* after(undefined); rows.length > 0; rows = yield* after(rows.at(-1))) yield* use(rows)
})

/** Into empty tables, of the same engine or another. */
export const copyRows = (from: Database, to: Database) =>
  Effect.forEach(tableNames, (table) =>
    eachBatch(from, table, (rows) => to.query((sql) => sql`INSERT INTO ${sql(table)} ${sql.insert(rows)}`))
  )

export const rebuildRecords = (database: Database) =>
  database.transact(
    Effect.zipRight(
      database.query((sql) => sql`DELETE FROM ${sql("records")}`),
      eachBatch(database, "events", (events) =>
        Effect.forEach(events, ({ puts, revision }) => storeRecords(database, JSON.parse(puts) as Array<Put>, revision))
      )
    )
  )
