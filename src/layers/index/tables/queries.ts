// Index rows are parsed, not validated: this program wrote them, and an index of another format is rebuilt.
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Effect from "effect/Effect"
import type { IndexError, SourceIndex, WorkFilter } from "../../../services/SourceIndex.ts"
import { derivedId } from "../../../services/domain/hash.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import { sourceRefOf, type FactKind, type SourceState } from "../../../services/domain/sources/projection.ts"
import type { Database } from "../../sql/database.ts"
import { matchExpression } from "./search-words.ts"

interface FactRow {
  readonly source_id: string
  readonly kind: FactKind
  readonly key: string
  readonly place: string
  readonly hash: string
  readonly body: string
  readonly standing?: string | null
}

export interface IndexView {
  readonly database: Database
  readonly project: Project
  readonly sources: ReadonlyArray<SourceState>
}

const projected = (
  { project, sources }: IndexView,
  { source_id, kind, key, place, hash, body, standing }: FactRow
) => ({
  id: derivedId(project.key, kind, key),
  ...JSON.parse(body),
  ...JSON.parse(standing ?? "{}"),
  source_ref: sourceRefOf(sources, { source_id, place: JSON.parse(place), hash })
})

const among = (sql: SqlClient, values: ReadonlyArray<string>) =>
  sql`(SELECT value FROM json_each(${JSON.stringify(values)}))`

const linkedTo = (sql: SqlClient, relation: string, target: string) =>
  sql`work.key IN (SELECT key FROM links JOIN facts ON facts.id = links.fact
    WHERE relation = ${relation} AND target = ${target})`

const noOwner = ["", "-", "none", "nobody", "unassigned", "tbd", "any", "anyone"]

/** People write a name or a tag in any letter case, and with or without its sign. */
const bare = (word: string) => word.replace(/[@#\s]/g, "").replace(/[A-Z]/g, (letter) => letter.toLowerCase())

const ownedBy = (sql: SqlClient, names: ReadonlyArray<string>) =>
  sql`EXISTS (SELECT 1 FROM facts, json_each(${JSON.stringify([...noOwner, ...names].map(bare))}) WHERE facts.id = work.fact
    AND instr(',' || lower(replace(replace(coalesce(body ->> 'owner', ''), '@', ''), ' ', '')) || ',', ',' || value || ','))`

const taggedWith = (sql: SqlClient, tags: ReadonlyArray<string>) =>
  sql`EXISTS (SELECT 1 FROM facts, json_each(body, '$.tags') WHERE facts.id = work.fact
    AND lower(replace(replace(replace(value, '#', ''), '@', ''), ' ', '')) IN ${among(sql, tags.map(bare))})`

const workWhere = (sql: SqlClient, filter: WorkFilter) => {
  const { keys, except, status, queues, executable, exceptKind, goal, milestone, parent, dependsOn, resembling } =
    filter
  return sql.and(
    [
      sql`1`,
      keys && sql`work.key IN ${among(sql, keys)}`,
      filter.keyPrefix && sql`instr(work.key, ${filter.keyPrefix}) = 1`,
      filter.spelledId &&
        sql`lower(substr('/' || work.key, -1 - length(${filter.spelledId}))) = lower('/' || ${filter.spelledId})`,
      except && sql`work.key NOT IN ${among(sql, except)}`,
      status && sql`work.status = ${status}`,
      queues && sql.in("queue", queues),
      filter.unwritten && sql`standing ->> 'pending' = 'not_in_ledger'`,
      filter.inReview && sql`standing ->> '$.review.state' = 'waiting'`,
      filter.archived !== undefined &&
        sql`(SELECT outline ->> 'archived' FROM facts WHERE id = work.fact) = ${Number(filter.archived)}`,
      filter.proofs && sql`standing ->> 'proof_id' IN ${among(sql, filter.proofs)}`,
      executable && sql`executable = 1`,
      filter.rankBelow && sql`rank < ${filter.rankBelow}`,
      exceptKind && sql`(SELECT outline ->> 'kind' FROM facts WHERE id = work.fact) IS NOT ${exceptKind}`,
      filter.tags && taggedWith(sql, filter.tags),
      filter.freeFor && ownedBy(sql, filter.freeFor),
      goal && sql`${goal} IN (SELECT value FROM json_each(standing, '$.goal_keys'))`,
      milestone && sql`milestone = ${milestone}`,
      parent && linkedTo(sql, "part_of", parent),
      dependsOn && linkedTo(sql, "depends_on", dependsOn),
      resembling &&
        sql`(instr(lower(work.key), lower(${resembling})) = 1
          OR instr(lower((SELECT title FROM facts WHERE id = work.fact)), lower(${resembling})))`
    ].filter((condition) => typeof condition === "object")
  )
}

/** Ranking reads every match. Past this many the words tell little apart, and the matches come in the order of indexing. */
const mostRanked = 500

type Queries = Pick<SourceIndex["Type"], "work" | "workKeys" | "countWork" | "facts" | "search">

export const indexQueries = (open: Effect.Effect<IndexView, IndexError>): Queries => ({
  work: Effect.fnUntraced(function* (filter, page) {
    const view = yield* open
    const order = page?.inFileOrder ? "work.position" : "rank, score DESC, work.position"
    const rows = yield* view.database.query(
      (sql) => sql<FactRow>`
        SELECT source_id, kind, work.key, place, hash, body, standing
        FROM work CROSS JOIN facts ON facts.id = work.fact WHERE ${workWhere(sql, filter)}
        ORDER BY ${sql.literal(order)} LIMIT ${page?.limit ?? -1} OFFSET ${page?.offset ?? 0}`
    )
    return rows.map((row) => projected(view, row))
  }),

  workKeys: Effect.gen(function* () {
    const rows = yield* (yield* open).database.query(
      (sql) => sql<{ key: string }>`SELECT key FROM work ORDER BY position`
    )
    return rows.map(({ key }) => key)
  }),

  countWork: Effect.fnUntraced(function* (filter) {
    const [row] = yield* (yield* open).database.query(
      (sql) => sql<{ total: number }>`SELECT count(*) AS total FROM work WHERE ${workWhere(sql, filter)}`
    )
    return row?.total ?? 0
  }),

  facts: Effect.fnUntraced(function* (kind, keys) {
    const view = yield* open
    const rows = yield* view.database.query(
      (sql) => sql<FactRow & { position: number }>`
        SELECT source_id, kind, key, place, hash, body, position FROM facts
        WHERE kind = ${kind} AND ${keys ? sql`key IN ${among(sql, keys)}` : sql`1`}`
    )
    const sourceOrder = ({ source_id }: FactRow) => view.sources.findIndex(({ id }) => id === source_id)
    return rows
      .toSorted((a, b) => sourceOrder(a) - sourceOrder(b) || a.position - b.position)
      .map((row) => projected(view, row))
  }),

  search: Effect.fnUntraced(function* ({ text, kind, status, work, limit, offset = 0 }) {
    const view = yield* open
    const match = text === undefined ? undefined : matchExpression(text)
    if (match === "") return { hits: [], total: 0 }
    const matches = (sql: SqlClient) => sql`
      FROM ${sql.literal(match ? "words CROSS JOIN facts ON facts.id = words.rowid" : "facts")}
      LEFT JOIN work ON facts.kind = 'work' AND work.key = facts.key
      WHERE ${sql.and(
        [
          match ? sql`words MATCH ${match}` : sql`1`,
          kind && sql`facts.kind = ${kind}`,
          status && sql`lower(coalesce(work.status, facts.status)) = lower(${status})`,
          work && sql`work.key = ${work}`
        ].filter((condition) => typeof condition === "object")
      )}`
    const [counted] = yield* view.database.query((sql) =>
      match && !kind && !status && !work
        ? sql<{ total: number }>`SELECT count(*) AS total FROM words WHERE words MATCH ${match}`
        : sql<{ total: number }>`SELECT count(*) AS total ${matches(sql)}`
    )
    const order = !match
      ? "facts.id"
      : (counted?.total ?? 0) > mostRanked
        ? "words.rowid"
        : "bm25(words, 5, 1), facts.position"
    const rows = yield* view.database.query(
      (sql) => sql<Omit<FactRow, "body"> & { title: string; status: string | null }>`
        SELECT source_id, kind, facts.key, place, hash, facts.title, coalesce(work.status, facts.status) AS status
        ${matches(sql)} ORDER BY ${sql.literal(order)} LIMIT ${limit} OFFSET ${offset}`
    )
    const hits = rows.map(({ source_id, kind, key, place, hash, title, status }) => ({
      kind,
      external_key: key,
      title,
      status,
      source_ref: sourceRefOf(view.sources, { source_id, place: JSON.parse(place), hash })
    }))
    return { hits, total: counted?.total ?? 0 }
  })
})
