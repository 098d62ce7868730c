// What a survey reads from the index, and what it leaves there.
import * as Effect from "effect/Effect"
import type { GoalOutline, Outlines, WorkOutline } from "../../../services/domain/readiness/outline.ts"
import type { Overview, Surveyed } from "../../../services/domain/readiness/survey.ts"
import type { FactKind } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"
import { insert, remove } from "./rows.ts"

const pageSize = 5000

/** In the order of the file. SQLite joins each page of them into one text, which parses faster than many. */
const outlinesIn = Effect.fnUntraced(function* <Outline>(database: Database, sourceId: string, kind: FactKind) {
  const outlines: Array<Outline & { fact: number }> = []
  for (let from = 0; outlines.length === from; from += pageSize) {
    const [page] = yield* database.query(
      (sql) => sql<{ all: string | null }>`
        SELECT group_concat(outline) AS "all" FROM (
          SELECT '{"origin":{"source_id":"' || source_id || '","place":' || place || ',"hash":"' || hash || '"},'
            || '"fact":' || id || ',' || substr(coalesce(outline, json_object('key', key)), 2) AS outline
          FROM facts WHERE source_id = ${sourceId} AND kind = ${kind} AND position >= ${from}
          ORDER BY position LIMIT ${pageSize})`
    )
    outlines.push(...JSON.parse(`[${page?.all ?? ""}]`))
  }
  return outlines
})

export const loadOutlines = Effect.fnUntraced(function* (database: Database, sourceIds: ReadonlyArray<string>) {
  const load = <Outline>(kind: FactKind) =>
    Effect.map(
      Effect.forEach(sourceIds, (id) => outlinesIn<Outline>(database, id, kind)),
      (lists) => lists.flat()
    )
  return {
    work: yield* load<WorkOutline>("work"),
    goals: (yield* load<GoalOutline>("goal")).map(({ fact, ...goal }) => goal),
    planKeys: (yield* load<{ key: string }>("plan")).map(({ key }) => key)
  } satisfies Outlines
})

export const storeSurvey = Effect.fnUntraced(function* (
  database: Database,
  result: {
    readonly surveyed: ReadonlyArray<Surveyed<WorkOutline & { fact: number }>>
    readonly overview: Overview
    readonly expires: number
  },
  basis: string
) {
  const [stored] = yield* database.query(
    (sql) => sql<{ rows: string }>`
      SELECT json_group_array(json_array(key, fact, rank, score, position, milestone, standing)) AS rows FROM work`
  )
  const rows: ReadonlyArray<readonly [string, ...Array<unknown>]> = JSON.parse(stored?.rows ?? "[]")
  const gone = new Map(rows.map((row) => [row[0], row]))
  const changed = result.surveyed.flatMap(({ work, rank, standing: whole }, position) => {
    const { status, queue, executable } = whole
    const { key, fact, milestone } = work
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
  yield* insert(database, "survey", [
    { id: 1, basis, expires: result.expires, overview: JSON.stringify(result.overview) }
  ])
})
