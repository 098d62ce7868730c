// Adds and removes many rows of any of the index's tables.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import type { Database } from "../../sql/database.ts"

export type TableRow = Record<string, string | number | Uint8Array | null>

export const insert = (database: Database, table: string, rows: ReadonlyArray<TableRow>) =>
  Effect.forEach(Arr.chunksOf(rows, 500), (batch) =>
    database.query((sql) => sql`INSERT OR REPLACE INTO ${sql(table)} ${sql.insert(batch)}`)
  )

export const remove = (database: Database, table: string, column: string, values: ReadonlyArray<string | number>) =>
  database.query(
    (sql) =>
      sql`DELETE FROM ${sql(table)} WHERE ${sql(column)} IN (SELECT value FROM json_each(${JSON.stringify(values)}))`
  )
