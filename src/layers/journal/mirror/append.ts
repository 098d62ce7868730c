// Brings one SQLite journal up to another that continues it, at a cost that depends only on what is new.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { recordKinds } from "../../../services/domain/journal/records.ts"
import type { Database } from "../../sql/database.ts"

const batchSize = 200

export const lastEventOf = (database: Database) =>
  Effect.map(
    database.query(
      (sql) => sql<{ revision: number; id: string; created_at: number }>`
        SELECT revision, id, created_at FROM events ORDER BY revision DESC LIMIT 1`
    ),
    ([event]) => event
  )

const store = (to: Database, table: string, rows: ReadonlyArray<Record<string, unknown>>) =>
  to.query((sql) => sql`INSERT OR REPLACE INTO ${sql(table)} ${sql.insert(rows)}`)

/** Rows keep their row IDs, so the copy's highest says how far it has come. */
const copyAfter = Effect.fnUntraced(function* (from: Database, to: Database, table: string, start: number) {
  const columns = table === "events" ? "*" : "rowid, *"
  for (let after: number | undefined = start; after !== undefined;) {
    const rows: ReadonlyArray<{ rowid?: number; revision?: number }> = yield* from.query(
      (sql) => sql`
        SELECT ${sql.literal(columns)} FROM ${sql(table)} WHERE rowid > ${after} ORDER BY rowid LIMIT ${batchSize}`
    )
    if (rows.length > 0) yield* store(to, table, rows)
    const last = rows[batchSize - 1]
    after = last?.rowid ?? last?.revision
  }
})

const copyRecords = Effect.fnUntraced(function* (from: Database, to: Database, revision: number) {
  if (revision === 0) return yield* copyAfter(from, to, "records", 0)
  // Naming the kinds lets SQLite use its index.
  const changed = yield* from.query(
    (sql) => sql`SELECT * FROM records WHERE ${sql.in("kind", Object.keys(recordKinds))} AND changed > ${revision}`
  )
  for (const rows of Arr.chunksOf(changed, batchSize)) yield* store(to, "records", rows)
})

/** Receipts and heartbeats have no revision. The store gives each the highest row ID whenever it writes one. */
const copyKeyed = Effect.fnUntraced(function* (from: Database, to: Database, table: "receipts" | "heartbeats") {
  const [last] = yield* to.query(
    (sql) => sql<{ rowid: number; key: string }>`SELECT rowid, key FROM ${sql(table)} ORDER BY rowid DESC LIMIT 1`
  )
  if (!last) return yield* copyAfter(from, to, table, 0)
  const found = yield* from.query(
    (sql) => sql`SELECT 1 FROM ${sql(table)} WHERE key = ${last.key} AND rowid >= ${last.rowid}`
  )
  // Otherwise the rows were numbered anew, as in a backup that was copied into place.
  if (found.length === 0) yield* to.query((sql) => sql`DELETE FROM ${sql(table)}`)
  yield* copyAfter(from, to, table, found.length === 0 ? 0 : last.rowid)
})

/** Call it in a transaction of `to`. False, with nothing changed, if `to` holds events that `from` lacks. */
export const appendNewRows = Effect.fnUntraced(function* (from: Database, to: Database) {
  const last = yield* lastEventOf(to)
  if (last) {
    const same = yield* from.query(
      (sql) => sql`SELECT 1 FROM events WHERE revision = ${last.revision} AND id = ${last.id}`
    )
    if (same.length === 0) return false
  }
  yield* copyAfter(from, to, "events", last?.revision ?? 0)
  yield* copyRecords(from, to, last?.revision ?? 0)
  yield* copyKeyed(from, to, "receipts")
  yield* copyKeyed(from, to, "heartbeats")
  return true
})
