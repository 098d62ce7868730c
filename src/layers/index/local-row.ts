// The usual edit of a long Markdown table changes one cell. Then only that row is parsed, screened and stored again.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { decodeText } from "../../services/domain/decode.ts"
import { findCredentials, findSecrets } from "../../services/domain/secrets/screen.ts"
import { noFacts, type WorkFact } from "../../services/domain/sources/facts.ts"
import type { Source } from "../../services/domain/sources/manifest.ts"
import type { SourceState } from "../../services/domain/sources/projection.ts"
import { rereadRow, tableAround } from "../formats/markdown/one-row.ts"
import type { Database } from "../sql/database.ts"
import type { Content } from "./reading/source-files.ts"
import { keptText, lineStarts, sharedStart } from "./tables/texts.ts"
import { storeFacts } from "./tables/writes.ts"

/** Gives the new state and what was stored, or nothing if the edit is not of that kind. */
export const applyLocalEdit = Effect.fnUntraced(function* (
  database: Database,
  source: Source,
  state: SourceState,
  content: Content
) {
  const [file] = content.files
  const old = yield* keptText(database, source.id)
  if (!file || !old || state.freshness !== "fresh" || state.warning_total > 0) return undefined
  const now = Buffer.from(file.bytes.buffer, file.bytes.byteOffset, file.bytes.length)
  const from = old.subarray(0, sharedStart(old, now)).lastIndexOf("\n") + 1
  const [to, end] = [old.indexOf("\n", from), now.indexOf("\n", from)]
  if (to < 0 || end < 0 || !old.subarray(to).equals(now.subarray(end))) return undefined
  const [before = "", after = ""] = [old.subarray(from, to), now.subarray(from, end)].map((bytes) =>
    Either.getOrElse(decodeText(file.path, bytes), () => "")
  )
  if (/\r./.test(after) || findSecrets(after).length > 0) return undefined

  const line = lineStarts(old).indexOf(from) + 1
  const table = tableAround(old.toString().split("\n"), line - 1, source)
  if (!table) return undefined
  // An item that surrounds the row, such as a task's section, may quote it.
  const [row, around] = yield* database.query(
    (sql) => sql<{ position: number; place: string; body: string }>`
      SELECT position, place, body FROM facts WHERE source_id = ${source.id} AND kind = 'work'
        AND place ->> 'end_line' >= ${line} AND place ->> 'start_line' <= ${line}`
  )
  if (!row || around) return undefined
  const stored: WorkFact = { ...JSON.parse(row.body), place: JSON.parse(row.place) }
  const { domain, options } = source
  const work = rereadRow({ path: file.path, domain, options }, table.head, stored, before, after)
  if (!work || stored.place.start_line !== line || findCredentials(JSON.stringify(work)).length > 0) return undefined
  return {
    ...(yield* storeFacts(database, source.id, { ...noFacts, work: [work] }, row.position)),
    splice: { start: from, removed: to - from, bytes: now.subarray(from, end) },
    state: { ...state, fingerprint: content.fingerprint }
  }
})
