// Brings the index's tables in line with new facts, touching only the rows that differ.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { outlineGoal, outlineWork } from "../../../services/domain/readiness/outline.ts"
import { type Facts, noFacts, type WorkFact } from "../../../services/domain/sources/facts.ts"
import { FactKind } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"
import { bodyOf, byKind } from "../reading/reading.ts"
import { insert, remove, type TableRow } from "./rows.ts"
import { spaced } from "./search-words.ts"

type Fact = ReturnType<typeof byKind>[FactKind][number]

const prose = ["summary", "next_action", "blocker", "acceptance", "success_criteria", "text", "decision", "rationale"]
const searchable = new Set([...prose, "tags", "section", "owner"])

const wordsOf = (fact: Fact) => ({
  title: spaced(`${fact.external_key} ${fact.title}`),
  body: spaced(
    Object.entries(fact)
      .flatMap(([field, value]) => (searchable.has(field) ? (value ?? []) : []))
      .join("\n")
  )
})

const linksOf = (fact: Fact) =>
  "depends_on" in fact
    ? [
        ...fact.depends_on.map(({ key }) => ({ relation: "depends_on", target: key })),
        ...(fact.parent === null ? [] : [{ relation: "part_of", target: fact.parent }])
      ]
    : []

const outlineOf = (fact: Fact) =>
  "depends_on" in fact ? outlineWork(fact) : "success_criteria" in fact ? outlineGoal(fact) : null

interface Added {
  readonly id: number
  readonly kind: FactKind
  readonly position: number
  readonly fact: Fact
}

const rowOf = (source_id: string, { id, kind, position, fact }: Added): TableRow => {
  const outline = outlineOf(fact)
  const { body, hash } = bodyOf(fact)
  const { external_key: key, title } = fact
  const [place, status] = [JSON.stringify(fact.place), "status" in fact ? fact.status : null]
  return {
    id,
    source_id,
    kind,
    key,
    position,
    place,
    hash,
    title,
    status,
    outline: outline && JSON.stringify(outline),
    body
  }
}

/**
 * `changes` names the facts that were added, changed or removed, as `kind:key`.
 * With `from`, the facts are only the work from that position on, and replace just the item that stood there.
 */
export const storeFacts = Effect.fnUntraced(function* (
  database: Database,
  sourceId: string,
  facts: Facts,
  from?: number
) {
  const stored = yield* database.query(
    (sql) => sql<{ id: number; name: string; hash: string; position: number; place: string }>`
      SELECT id, kind || ':' || key AS name, hash, position, place FROM facts WHERE source_id = ${sourceId}
        AND ${from === undefined ? sql`1` : sql`kind = 'work' AND position = ${from}`}`
  )
  const [last] = yield* database.query((sql) => sql<{ id: number | null }>`SELECT max(id) AS id FROM facts`)
  let lastId = last?.id ?? 0

  const gone = new Map(stored.map((row) => [row.name, row]))
  const moved: Array<readonly [id: number, position: number, place: string]> = []
  const rewritten: Array<number> = []
  const changes: Array<string> = []
  const added: Array<Added> = []
  for (const kind of FactKind.literals) {
    byKind(facts)[kind].forEach((fact: Fact, at) => {
      const position = (from ?? 0) + at
      const name = `${kind}:${fact.external_key}`
      const old = gone.get(name)
      gone.delete(name)
      if (old && old.hash === bodyOf(fact).hash) {
        const place = JSON.stringify(fact.place)
        if (old.position !== position || old.place !== place) moved.push([old.id, position, place])
        return
      }
      if (old) rewritten.push(old.id)
      changes.push(name)
      added.push({ id: old?.id ?? ++lastId, kind, position, fact })
    })
  }

  // One item rewritten where it stood may leave the survey nearly as it is.
  const [only] = added.length === 1 && rewritten.length === 1 && gone.size + moved.length === 0 ? added : []
  const [before] = only
    ? yield* database.query(
        (sql) => sql<{ outline: string; place: string }>`SELECT outline, place FROM facts WHERE id = ${only.id}`
      )
    : []
  const inPlace =
    only && before && "depends_on" in only.fact && JSON.parse(before.place).pointer === only.fact.place.pointer
  const loneEdit = inPlace ? { outlineBefore: before.outline, fact: only.fact as WorkFact } : undefined

  const outdated = [...rewritten, ...[...gone.values()].map(({ id }) => id)]
  yield* remove(database, "facts", "id", outdated)
  yield* remove(database, "links", "fact", outdated)
  yield* remove(database, "words", "rowid", outdated)
  // Rows are made a batch at a time, since together they are larger than the facts.
  for (const batch of Arr.chunksOf(added, 500)) {
    const rows = batch.map((it) => rowOf(sourceId, it))
    const links = batch.flatMap(({ fact, id }) => linksOf(fact).map((link) => ({ fact: id, ...link })))
    const words = batch.map(({ fact, id }) => ({ rowid: id, ...wordsOf(fact) }))
    yield* insert(database, "facts", rows)
    yield* insert(database, "links", links)
    yield* insert(database, "words", words)
  }
  yield* database.query(
    (sql) => sql`
      UPDATE facts SET position = moved.value ->> 1, place = moved.value ->> 2
      FROM json_each(${JSON.stringify(moved)}) AS moved WHERE facts.id = moved.value ->> 0`
  )
  return { changes: [...changes, ...gone.keys()], loneEdit }
})

export const dropSource = Effect.fnUntraced(function* (database: Database, sourceId: string) {
  yield* storeFacts(database, sourceId, noFacts)
  yield* remove(database, "sources", "id", [sourceId])
  for (const table of ["texts", "pieces"]) yield* remove(database, table, "source_id", [sourceId])
})
