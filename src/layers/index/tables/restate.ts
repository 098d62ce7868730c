import * as Effect from "effect/Effect"
import { outlineWork } from "../../../services/domain/readiness/outline.ts"
import { restate } from "../../../services/domain/readiness/restate.ts"
import type { Overview } from "../../../services/domain/readiness/survey.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import type { Origin } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"

/** The report's samples point at lines and hashes, which the edit may have changed. Their pointers stay. */
const withCurrentOrigins = Effect.fnUntraced(function* (database: Database, overview: Overview) {
  const { gaps, goals } = overview
  const keys = JSON.stringify([...gaps.sample.map(({ target }) => target), ...goals.sample.map(({ key }) => key)])
  const rows = yield* database.query(
    (sql) => sql<{ source_id: string; place: string; hash: string }>`
      SELECT source_id, place, hash FROM facts
      WHERE kind IN ('work', 'goal') AND key IN (SELECT value FROM json_each(${keys}))`
  )
  const nameOf = ({ source_id, place }: Origin) => `${source_id}${place.file ?? ""}${place.pointer}`
  const origins = new Map(
    rows.map((row): Origin => ({ ...row, place: JSON.parse(row.place) })).map((it) => [nameOf(it), it])
  )
  const current = <Sampled extends { readonly origin?: Origin }>(it: Sampled) => ({
    ...it,
    origin: it.origin && (origins.get(nameOf(it.origin)) ?? it.origin)
  })
  return {
    ...overview,
    gaps: { ...gaps, sample: gaps.sample.map(current) },
    goals: { ...goals, sample: goals.sample.map(current) }
  }
})

/** Updates the survey for one stored edit, given the item's outline before it. False if a new survey is needed. */
export const restateSurvey = Effect.fnUntraced(function* (database: Database, outlineBefore: string, fact: WorkFact) {
  const key = fact.external_key
  const [row] = yield* database.query(
    (sql) =>
      sql<{
        standing: string
        overview: string
      }>`SELECT standing, overview FROM work, survey WHERE key = ${key} AND basis <> ''`
  )
  const restated =
    row && restate(JSON.parse(outlineBefore), outlineWork(fact), JSON.parse(row.standing), JSON.parse(row.overview))
  if (!restated) return false
  const { standing } = restated
  const overview = JSON.stringify(yield* withCurrentOrigins(database, restated.overview))
  yield* database.query(
    (sql) =>
      sql`UPDATE work SET status = ${standing.status}, queue = ${standing.queue}, standing = ${JSON.stringify(standing)} WHERE key = ${key}`
  )
  yield* database.query((sql) => sql`UPDATE survey SET overview = ${overview}`)
  return true
})
