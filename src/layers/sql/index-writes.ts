// Brings the index's tables in line with new facts, touching only the rows that differ.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { type Facts, noFacts, type WorkFact } from "../../services/domain/facts.ts"
import {
  type GoalOutline,
  outlineGoal,
  type Outlines,
  outlineWork,
  type WorkOutline
} from "../../services/domain/outline.ts"
import { FactKind } from "../../services/domain/projection.ts"
import type { Overview, Surveyed } from "../../services/domain/survey.ts"
import { bodyOf, byKind } from "../index/reading.ts"
import type { Database } from "./database.ts"
import { spaced } from "./search-words.ts"

type Row = Record<string, string | number | Uint8Array | null>
type Fact = ReturnType<typeof byKind>[FactKind][number]

export const insert = (database: Database, table: string, rows: ReadonlyArray<Row>) =>
  Effect.forEach(Arr.chunksOf(rows, 500), (batch) =>
    database.query((sql) => sql`INSERT OR REPLACE INTO ${sql(table)} ${sql.insert(batch)}`)
  )

export const remove = (database: Database, table: string, column: string, values: ReadonlyArray<string | number>) =>
  database.query(
    (sql) =>
      sql`DELETE FROM ${sql(table)} WHERE ${sql(column)} IN (SELECT value FROM json_each(${JSON.stringify(values)}))`
  )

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
  const added: Array<{ fact: Fact; row: Row & { id: number } }> = []
  for (const kind of FactKind.literals) {
    byKind(facts)[kind].forEach((fact: Fact, at) => {
      const position = (from ?? 0) + at
      const name = `${kind}:${fact.external_key}`
      const { body, hash } = bodyOf(fact)
      const place = JSON.stringify(fact.place)
      const old = gone.get(name)
      gone.delete(name)
      if (old?.hash === hash) {
        if (old.position !== position || old.place !== place) moved.push([old.id, position, place])
        return
      }
      if (old) rewritten.push(old.id)
      changes.push(name)
      const outline = outlineOf(fact)
      added.push({
        fact,
        row: {
          id: old?.id ?? ++lastId,
          source_id: sourceId,
          kind,
          key: fact.external_key,
          position,
          place,
          hash,
          title: fact.title,
          status: "status" in fact ? fact.status : null,
          outline: outline && JSON.stringify(outline),
          body
        }
      })
    })
  }

  // One item rewritten where it stood may leave the survey nearly as it is.
  const [only] = added.length === 1 && rewritten.length === 1 && gone.size + moved.length === 0 ? added : []
  const [before] = only
    ? yield* database.query(
        (sql) => sql<{ outline: string; place: string }>`SELECT outline, place FROM facts WHERE id = ${only.row.id}`
      )
    : []
  const inPlace =
    only && before && "depends_on" in only.fact && JSON.parse(before.place).pointer === only.fact.place.pointer
  const loneEdit = inPlace ? { outlineBefore: before.outline, fact: only.fact as WorkFact } : undefined

  const outdated = [...rewritten, ...[...gone.values()].map(({ id }) => id)]
  yield* remove(database, "facts", "id", outdated)
  yield* remove(database, "links", "fact", outdated)
  yield* remove(database, "words", "rowid", outdated)
  for (const batch of Arr.chunksOf(added, 2000)) {
    const links = batch.flatMap(({ fact, row }) => linksOf(fact).map((link) => ({ fact: row.id, ...link })))
    const words = batch.map(({ fact, row }) => ({ rowid: row.id, ...wordsOf(fact) }))
    yield* insert(
      database,
      "facts",
      Arr.map(batch, ({ row }) => row)
    )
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

/** In the order of the manifest, then of the file. SQLite joins them into one text, which parses faster than many. */
export const loadOutlines = Effect.fnUntraced(function* (database: Database, sourceIds: ReadonlyArray<string>) {
  const load = <Outline>(kind: FactKind) =>
    Effect.forEach(sourceIds, (sourceId) =>
      database.query(
        (sql) => sql<{ all: string | null }>`
          SELECT group_concat(outline) AS "all" FROM (
            SELECT '{"origin":{"source_id":"' || source_id || '","place":' || place || ',"hash":"' || hash || '"},'
              || '"fact":' || id || ',' || substr(coalesce(outline, json_object('key', key)), 2) AS outline
            FROM facts WHERE source_id = ${sourceId} AND kind = ${kind} ORDER BY position)`
      )
    ).pipe(
      Effect.map((rows) =>
        rows.flatMap(([row]): Array<Outline & { fact: number }> => JSON.parse(`[${row?.all ?? ""}]`))
      )
    )
  return {
    work: yield* load<WorkOutline>("work"),
    goals: (yield* load<GoalOutline>("goal")).map(({ fact, ...goal }) => goal),
    planKeys: (yield* load<{ key: string }>("plan")).map(({ key }) => key)
  } satisfies Outlines
})

export const storeSurvey = Effect.fnUntraced(function* (
  database: Database,
  result: { readonly surveyed: ReadonlyArray<Surveyed<WorkOutline & { fact: number }>>; readonly overview: Overview },
  basis: string
) {
  const [stored] = yield* database.query(
    (sql) => sql<{ rows: string }>`
      SELECT json_group_array(json_array(key, fact, rank, score, position, milestone, standing)) AS rows FROM work`
  )
  const rows: ReadonlyArray<readonly [string, ...Array<unknown>]> = JSON.parse(stored?.rows ?? "[]")
  const gone = new Map(rows.map((row) => [row[0], row]))
  const changed = result.surveyed.flatMap(({ work, standing: whole }, position) => {
    const { status, queue, executable } = whole
    const { key, fact, rank, milestone } = work
    const [score, standing] = [work.score ?? 0, JSON.stringify(whole)]
    const old = gone.get(key)
    gone.delete(key)
    const same = [key, fact, rank, score, position, milestone, standing].every((value, at) => value === old?.[at])
    return same
      ? []
      : { key, fact, rank, score, position, milestone, standing, status, queue, executable: Number(executable) }
  })
  yield* remove(database, "work", "key", [...gone.keys()])
  yield* insert(database, "work", changed)
  yield* insert(database, "survey", [{ id: 1, basis, overview: JSON.stringify(result.overview) }])
})
