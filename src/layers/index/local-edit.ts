// The usual edit touches one item of a YAML ledger. Then only that item is parsed, screened and stored again.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { decodeText } from "../../services/domain/decode.ts"
import { limits } from "../../services/domain/limits.ts"
import { findCredentials, findSecrets } from "../../services/domain/secrets/screen.ts"
import { noFacts, type Place } from "../../services/domain/sources/facts.ts"
import type { Source } from "../../services/domain/sources/manifest.ts"
import type { SourceState } from "../../services/domain/sources/projection.ts"
import { rereadItem } from "../formats/yaml/one-item.ts"
import type { Database } from "../sql/database.ts"
import type { Content } from "./reading/source-files.ts"
import { keptText, lineFeed, lineStarts, sharedStart } from "./tables/texts.ts"
import { storeFacts } from "./tables/writes.ts"

interface ItemRow {
  readonly key: string
  readonly position: number
  readonly place: string
}

/** The last item to start on or before `line`, and the one after it. */
const itemsAround = Effect.fnUntraced(function* (database: Database, sourceId: string, line: number, total: number) {
  const at = (position: number) =>
    database
      .query(
        (sql) => sql<ItemRow>`
        SELECT key, position, place FROM facts WHERE source_id = ${sourceId} AND kind = 'work' AND position = ${position}`
      )
      .pipe(Effect.map(([row]) => row && { ...row, place: JSON.parse(row.place) as Place }))
  let [low, high] = [-1, total - 1]
  while (low < high) {
    const middle = Math.ceil((low + high) / 2)
    if (((yield* at(middle))?.place.start_line ?? Infinity) <= line) low = middle
    else high = middle - 1
  }
  return [yield* at(low), yield* at(low + 1)] as const
})

/** Gives the new state and what was stored, or nothing if the edit is not of that kind. */
export const applyLocalEdit = Effect.fnUntraced(function* (
  database: Database,
  source: Source,
  state: SourceState,
  content: Content
) {
  const [file] = content.files
  const old = yield* keptText(database, source.id)
  // Warnings are given once for the whole file, and carry line numbers.
  if (!file || !old || state.freshness !== "fresh" || state.warning_total > 0) return undefined
  const now = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length)
  const head = sharedStart(old, now)

  const starts = lineStarts(old)
  const total = state.counts["work"] ?? 0
  // Lines added at the end of an item look like an edit at the start of the next one.
  const [item, following] = yield* itemsAround(
    database,
    source.id,
    starts.findLastIndex((start) => start < head) + 1,
    total
  )
  const growth = now.length - old.length
  const endsAt = (next: typeof item) => (next ? (starts[next.place.start_line - 1] ?? 0) : old.length)
  const restIsSame = (next: typeof item) =>
    endsAt(next) + growth >= 0 && old.subarray(endsAt(next)).equals(now.subarray(endsAt(next) + growth))
  const [first, next] =
    restIsSame(following) || !following
      ? [item, following]
      : yield* itemsAround(database, source.id, following.place.start_line, total)
  if (!first || first.place.pointer !== `/work_items/${first.position}` || !restIsSame(next)) return undefined

  const [from, to] = [starts[first.place.start_line - 1] ?? 0, endsAt(next)]
  if (head < from || (next && now[to + growth - 1] !== lineFeed)) return undefined
  const [before = "", after = ""] = [old.subarray(from, to), now.subarray(from, to + growth)].map((bytes) =>
    Either.getOrElse(decodeText(file.path, bytes), () => "")
  )
  const read = rereadItem({ path: file.path, domain: source.domain, options: source.options }, before, after)
  // Items may be added at the end. Anywhere else they would renumber the rest.
  if (read?.[0]?.external_key !== first.key || (next && read.length > 1) || total + read.length > limits.workItems)
    return undefined
  const added = JSON.stringify(read.slice(1).map(({ external_key }) => external_key))
  const taken = yield* database.query(
    (sql) => sql`SELECT 1 FROM facts WHERE kind = 'work' AND key IN (SELECT value FROM json_each(${added}))`
  )
  if (taken.length > 0 || findSecrets(after).length + findCredentials(JSON.stringify(read)).length > 0) return undefined

  const line = first.place.start_line - 1
  const shift = after.split("\n").length - before.split("\n").length
  if (shift !== 0 && next) {
    yield* database.query(
      (sql) => sql`
        UPDATE facts SET place = json_set(place,
          '$.start_line', CAST((place ->> 'start_line') + ${shift} AS INTEGER),
          '$.end_line', CAST((place ->> 'end_line') + ${shift} AS INTEGER))
        WHERE source_id = ${source.id}
          AND iif(kind = 'work', position > ${first.position}, place ->> 'start_line' > ${line})`
    )
  }
  const work = read.map((fact, at) => ({
    ...fact,
    place: {
      pointer: `/work_items/${first.position + at}`,
      start_line: fact.place.start_line + line,
      end_line: fact.place.end_line + line
    }
  }))
  return {
    ...(yield* storeFacts(database, source.id, { ...noFacts, work }, first.position)),
    splice: { start: from, removed: to - from, bytes: now.subarray(from, to + growth) },
    state: { ...state, fingerprint: content.fingerprint, counts: { ...state.counts, work: total + read.length - 1 } }
  }
})
