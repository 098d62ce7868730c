// The text that a YAML ledger had when it was last indexed, to compare the next edit with.
// Rewriting megabytes for each small edit would cost more than the edit, so a few are kept as splices.
import * as Effect from "effect/Effect"
import type { Database } from "../../sql/database.ts"
import { insert, remove } from "./rows.ts"

const mostSplices = 16

export interface Splice {
  readonly start: number
  readonly removed: number
  readonly bytes: Uint8Array
}

export const keptText = Effect.fnUntraced(function* (database: Database, sourceId: string) {
  const [whole, ...splices] = yield* database.query(
    (sql) =>
      sql<Splice & { bytes: Buffer }>`SELECT start, removed, bytes FROM texts WHERE source_id = ${sourceId} ORDER BY id`
  )
  const spliced = (text: Buffer, { start, removed, bytes }: Splice) =>
    Buffer.concat([text.subarray(0, start), bytes, text.subarray(start + removed)])
  return whole && splices.reduce<Buffer>(spliced, whole.bytes)
})

export const forgetText = (database: Database, sourceId: string) => remove(database, "texts", "source_id", [sourceId])

/** `splice` is how `bytes` differs from the kept text, if that is known. */
export const keepText = Effect.fnUntraced(function* (
  database: Database,
  source_id: string,
  bytes: Uint8Array,
  splice?: Splice
) {
  const kept = yield* database.query((sql) => sql`SELECT id FROM texts WHERE source_id = ${source_id}`)
  if (splice && kept.length <= mostSplices) return yield* insert(database, "texts", [{ source_id, ...splice }])
  yield* forgetText(database, source_id)
  return yield* insert(database, "texts", [{ source_id, start: 0, removed: 0, bytes }])
})
