import * as Effect from "effect/Effect"
import { sha256 } from "../../../services/domain/hash.ts"
import type { PieceCache } from "../../formats/adapter.ts"
import type { Database } from "../../sql/database.ts"
import { insert, remove } from "./rows.ts"

/** Keeps the parsed pieces that the last reading used, by the hash of their text. */
export const pieceCache = Effect.fnUntraced(function* (database: Database, sourceId: string) {
  const rows = yield* database.query(
    (sql) => sql<{ name: string; parsed: string }>`SELECT name, parsed FROM pieces WHERE source_id = ${sourceId}`
  )
  const stored = new Map(rows.map(({ name, parsed }) => [name, parsed]))
  const used = new Map<string, string>()
  const cached: PieceCache = (parse) => (text) => {
    const name = sourceId + sha256(text)
    const parsed = stored.get(name) ?? JSON.stringify(parse(text))
    used.set(name, parsed)
    return JSON.parse(parsed)
  }
  const keep = Effect.suspend(() =>
    Effect.zipRight(
      remove(
        database,
        "pieces",
        "name",
        [...stored.keys()].filter((name) => !used.has(name))
      ),
      insert(
        database,
        "pieces",
        [...used].flatMap(([name, parsed]) => (stored.has(name) ? [] : { name, source_id: sourceId, parsed }))
      )
    )
  )
  return { cached, keep }
})
