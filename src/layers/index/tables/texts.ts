// The text that a ledger had when it was last indexed, to compare the next edit with.
// Rewriting megabytes for each small edit would cost more than the edit, so a few are kept as splices.
import * as Effect from "effect/Effect"
import type { Database } from "../../sql/database.ts"
import { insert, remove } from "./rows.ts"

const mostSplices = 16
/** SQLite copies a value twice as it stores it, so a large text is kept as splices that each append a part. */
const partBytes = 8 * 1024 * 1024

export interface Splice {
  readonly start: number
  readonly removed: number
  readonly bytes: Uint8Array
}

/** How many bytes two texts begin with alike. It is found by halving, since comparing buffers is far quicker than a loop. */
export const sharedStart = (a: Buffer, b: Buffer) => {
  let [low, high] = [0, Math.min(a.length, b.length)]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (a.compare(b, low, middle, low, middle) === 0) low = middle
    else high = middle - 1
  }
  return low
}

export const lineFeed = 10

export const lineStarts = (bytes: Buffer) => {
  const starts = [0]
  for (let at = bytes.indexOf(lineFeed); at !== -1; at = bytes.indexOf(lineFeed, at + 1)) starts.push(at + 1)
  return starts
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
  if (splice && kept.length <= mostSplices) return void (yield* insert(database, "texts", [{ source_id, ...splice }]))
  yield* forgetText(database, source_id)
  for (let start = 0; start === 0 || start < bytes.length; start += partBytes)
    yield* insert(database, "texts", [
      { source_id, start, removed: 0, bytes: bytes.subarray(start, start + partBytes) }
    ])
})
