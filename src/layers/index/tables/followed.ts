// The lists that tasks are followed through: as they are, and as they were the last time.

import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import type { Followed } from "../../../services/SourceIndex.ts"
import { hasTrustedKey, type Listed } from "../../../services/domain/identity/placements.ts"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import { adapterTraits, type Project, type Source } from "../../../services/domain/sources/manifest.ts"
import { isClosed } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"
import { insert } from "./rows.ts"

type Row = readonly [
  key: string,
  title: string,
  file: string | null,
  section: string | null,
  status: WorkStatus,
  archived: number,
  trusted: number | null
]
type Stored = ReadonlyArray<readonly [Pick<Source, "adapter" | "path">, ReadonlyArray<Row>]>

const listedIn = (text: string) => {
  const stored: Stored = JSON.parse(text)
  return stored.flatMap(([{ adapter, path }, rows]) =>
    rows.map(([key, title, file, section, status, archived, trusted]): Listed => ({
      key,
      title,
      section,
      path: adapterTraits[adapter].folder ? path : (file ?? path),
      closed: isClosed(status),
      archived: archived === 1,
      trusted: trusted === 1 || hasTrustedKey(adapter, { key, title })
    }))
  )
}

/** Most YAML ledgers give every item an ID, and then there is nothing to follow. */
const rowsOf = (database: Database, { id, adapter }: Source) =>
  database.query(
    (sql) => sql<{ rows: string }>`
SELECT json_group_array(json_array(key, title, place ->> 'file', body ->> 'section', status, body ->> 'archived', body ->> 'trusted_id')) AS rows
FROM (SELECT * FROM facts WHERE source_id = ${id} AND kind = 'work' ORDER BY position)
WHERE ${
      adapter === "yaml-ledger-v1"
        ? sql`EXISTS (SELECT 1 FROM facts WHERE source_id = ${id} AND kind = 'work' AND (instr(key, 'md-') OR substr(key, -length(title)) = title))`
        : sql`1`
    }`
  )

export const readLists = Effect.fnUntraced(function* (database: Database, { sources }: Project) {
  const ledgers = sources.filter(({ domain, adapter }) => domain === "ledger" && adapter !== "beads-jsonl-v1")
  const parts = yield* Effect.forEach(ledgers, (source) =>
    Effect.map(
      rowsOf(database, source),
      ([row]) => `[${JSON.stringify(Struct.pick(source, "adapter", "path"))},${row?.rows ?? "[]"}]`
    )
  )
  const list = `[${parts.join()}]`
  const [kept] = yield* database.query((sql) => sql<{ list: string }>`SELECT list FROM followed`)
  const now = listedIn(list)
  return {
    before: kept && (kept.list === list ? now : listedIn(kept.list)),
    now,
    keep: (followed: Followed) => Effect.asVoid(insert(database, "followed", [{ id: 1, ...followed, list }]))
  }
})
