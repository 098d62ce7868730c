// The Journal in plain SQL. Tables are named through `sql()`, so that an engine can put them in a schema.
import type { SqlClient } from "@effect/sql/SqlClient"
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Journal, Transaction, type EventFilter, type Heartbeat, type RecordFilter } from "../../services/Journal.ts"
import { decodeInput, describeMismatch } from "../../services/domain/decode.ts"
import { Storage } from "../../services/domain/errors.ts"
import { taskNamesOf } from "../../services/domain/identity/placements.ts"
import type { OnBranch } from "../../services/domain/ids.ts"
import { eventVersion, JournalEvent, type EventDraft } from "../../services/domain/journal/events.ts"
import { recordKinds, type Put, type RecordKind } from "../../services/domain/journal/records.ts"
import type { Database } from "../sql/database.ts"

const unlimited = 2 ** 31 - 1

const ReceiptRow = Schema.Struct({
  key: Schema.String,
  content: Schema.String,
  result: Schema.Unknown,
  proposal_id: Schema.NullOr(Schema.String)
})

/** Text that is no JSON stays text, and the Schema then reports it. */
const parsed = (text: string): unknown =>
  Either.getOrElse(
    Either.try(() => JSON.parse(text)),
    () => text
  )

const decodeRows = <A, I>(what: string, schema: Schema.Schema<A, I>, rows: ReadonlyArray<unknown>) =>
  Either.mapLeft(
    Either.all(rows.map((row) => decodeInput(schema, row, "ignore"))),
    (mismatch) =>
      new Storage({
        message: `The journal holds a damaged ${what}: ${describeMismatch(mismatch)}.`,
        hint: "Find the repair: awr doctor"
      })
  )

/** The main branch is stored as the empty string, so that one equality serves for every branch. */
const storedBranch = (branch: OnBranch | undefined) => (branch === undefined ? undefined : (branch ?? ""))

const equalities = (sql: SqlClient, columns: Record<string, string | number | null | undefined>) =>
  Object.entries(columns).flatMap(([column, value]) => (value === undefined ? [] : sql`${sql(column)} = ${value}`))

/** SQLite folds only A to Z, and so does PostgreSQL under this collation, whatever the database's locale. */
const contains = (sql: SqlClient, column: string, text: string) =>
  sql`${sql(column)} ${sql.literal(sql.onDialectOrElse({ pg: () => 'COLLATE "C" ILIKE', orElse: () => "LIKE" }))}
    ${`%${text.replace(/[!%_]/g, "!$&")}%`} ESCAPE '!'`

const recordsWhere = (sql: SqlClient, kind: RecordKind, filter: RecordFilter) =>
  sql.and([
    ...equalities(sql, {
      kind,
      work: filter.work,
      session: filter.session,
      branch: storedBranch(filter.branch),
      lookup: filter.key,
      open: filter.open === undefined ? undefined : Number(filter.open)
    }),
    ...(filter.ids ? [sql.in("id", filter.ids)] : []),
    ...(filter.mentioning === undefined ? [] : [contains(sql, "body", filter.mentioning)]),
    ...(filter.before === undefined ? [] : [sql`created < ${filter.before}`]),
    ...(filter.changedAfter === undefined ? [] : [sql`changed > ${filter.changedAfter}`])
  ])

const eventsWhere = (sql: SqlClient, { id, work, session, type, importance, branch, ...range }: EventFilter) =>
  sql.and([
    sql`revision > ${range.after ?? 0}`,
    ...equalities(sql, { id, work, session, type, importance, branch: storedBranch(branch) }),
    ...(range.before === undefined ? [] : [sql`revision < ${range.before}`]),
    ...(range.containing === undefined ? [] : [contains(sql, "summary", range.containing)])
  ])

const recordRow = <Kind extends RecordKind>({ kind, record }: Put<Kind>, revision: number) => {
  const facets = recordKinds[kind].facets(record)
  return {
    kind,
    id: record.id,
    work: facets.work ?? null,
    session: facets.session ?? null,
    branch: facets.branch ?? "",
    lookup: facets.key ?? null,
    open: Number(facets.open ?? false),
    created: revision,
    changed: revision,
    body: JSON.stringify(record)
  }
}

/** PostgreSQL refuses a statement that would change one row twice. */
const lastOfEach = (puts: ReadonlyArray<Put>) =>
  new Map(puts.map((put) => [`${put.kind} ${put.record.id}`, put])).values()

/** In SQLite a rewritten row gets the highest row ID, by which the mirror finds it. */
const asNewest = (sql: SqlClient, table: string) =>
  sql.literal(sql.onDialectOrElse({ pg: () => "", orElse: () => `, rowid = (SELECT max(rowid) + 1 FROM ${table})` }))

export const storeRecords = (database: Database, puts: ReadonlyArray<Put>, revision: number) =>
  Effect.forEach(Arr.chunksOf(lastOfEach(puts), 500), (batch) =>
    database.query(
      (sql) => sql`
        INSERT INTO ${sql("records")} ${sql.insert(batch.map((put) => recordRow(put, revision)))}
        ON CONFLICT (kind, id) DO UPDATE SET work = excluded.work, session = excluded.session,
          branch = excluded.branch, lookup = excluded.lookup, open = excluded.open,
          changed = excluded.changed, body = excluded.body`
    )
  )

export const makeJournal = <E extends Storage>(
  open: Effect.Effect<Database, E>,
  { now, newId, upkeep }: Pick<Journal["Type"], "now" | "newId" | "upkeep">,
  knownRevision = (ask: Effect.Effect<number, Storage>) => ask
) => {
  const query: Database["query"] = (statement) => Effect.flatMap(open, (database) => database.query(statement))
  const transact: Database["transact"] = (body) => Effect.flatMap(open, (database) => database.transact(body))

  const revision = knownRevision(
    Effect.map(
      query((sql) => sql<{ revision: number | null }>`SELECT max(revision) AS revision FROM ${sql("events")}`),
      ([row]) => row?.revision ?? 0
    )
  )

  const select: Journal["Type"]["list"] = (kind, filter = {}) =>
    query(
      (sql) => sql<{ body: string }>`
        SELECT body FROM ${sql("records")} WHERE ${recordsWhere(sql, kind, filter)}
        ORDER BY ${sql.literal(filter.ids ? "+created" : "created")} DESC, id DESC LIMIT ${filter.limit ?? unlimited}`
    ).pipe(
      Effect.flatMap((rows) =>
        decodeRows(
          kind,
          recordKinds[kind].schema,
          rows.map(({ body }) => parsed(body))
        )
      )
    )

  // A statement takes only so many parameters.
  const list: Journal["Type"]["list"] = (kind, filter = {}) =>
    filter.ids
      ? Effect.map(
          Effect.forEach(Arr.chunksOf(filter.ids, 10_000), (ids) => select(kind, { ...filter, ids })),
          Arr.flatten
        )
      : select(kind, filter)

  const record = Effect.fnUntraced(function* ({ puts = [], ...draft }: EventDraft) {
    const event: JournalEvent = {
      id: draft.id ?? (yield* newId),
      version: eventVersion,
      project_revision: (yield* revision) + 1,
      event_type: draft.event_type,
      summary: draft.summary,
      importance: draft.importance ?? "normal",
      work: draft.work ?? null,
      session_id: draft.session_id ?? null,
      branch_id: draft.branch_id ?? null,
      payload: draft.payload ?? {},
      created_at: yield* now
    }
    const { project_revision, event_type, session_id, branch_id, payload, ...columns } = event
    const row = {
      ...columns,
      revision: project_revision,
      type: event_type,
      session: session_id,
      branch: branch_id ?? "",
      payload: JSON.stringify(payload),
      puts: JSON.stringify(puts)
    }
    yield* query((sql) => sql`INSERT INTO ${sql("events")} ${sql.insert(row)}`)
    yield* storeRecords(yield* open, puts, project_revision)
    return event
  }, transact)

  return Journal.of({
    revision,
    now,
    newId,
    upkeep,
    transact: (body) => transact(Effect.provideService(body, Transaction, true)),
    atOneMoment: (body) => body,
    record,
    list,
    get: (kind, id) => Effect.map(list(kind, { ids: [id] }), Arr.head),

    receipt: (key) =>
      query((sql) => sql<{ result: string }>`SELECT * FROM ${sql("receipts")} WHERE key = ${key}`).pipe(
        Effect.flatMap((rows) =>
          decodeRows(
            "receipt",
            ReceiptRow,
            rows.map((row) => ({ ...row, result: parsed(row.result) }))
          )
        ),
        Effect.map(Arr.head)
      ),

    keepReceipt: (receipt) =>
      query(
        (sql) => sql`
          INSERT INTO ${sql("receipts")} ${sql.insert({ ...receipt, result: JSON.stringify(receipt.result) })}
          ON CONFLICT (key) DO UPDATE SET result = excluded.result, proposal_id = excluded.proposal_id ${asNewest(sql, "receipts")}`
      ),

    beat: (key, name) =>
      Effect.flatMap(now, (at) =>
        query(
          (sql) => sql`
            INSERT INTO ${sql("heartbeats")} ${sql.insert({ key, name, at })}
            ON CONFLICT (key) DO UPDATE SET name = excluded.name, at = excluded.at ${asNewest(sql, "heartbeats")}`
        )
      ),

    lastBeat: (key) =>
      Effect.map(
        query((sql) => sql<Heartbeat>`SELECT name, at FROM ${sql("heartbeats")} WHERE key = ${key}`),
        Arr.head
      ),

    count: (kind, filter = {}) =>
      query(
        (sql) =>
          sql<{
            total: number
          }>`SELECT count(*) AS total FROM ${sql("records")} WHERE ${recordsWhere(sql, kind, filter)}`
      ).pipe(Effect.map(([row]) => row?.total ?? 0)),

    stamp: (kind) =>
      query(
        (sql) => sql<{ id: string }>`
          SELECT id FROM ${sql("events")} WHERE revision = (SELECT max(changed) FROM ${sql("records")} WHERE kind = ${kind})`
      ).pipe(Effect.map(([row]) => row?.id ?? "")),

    events: (filter) =>
      query(
        (sql) => sql<{ payload: string }>`
          SELECT id, version, revision AS project_revision, type AS event_type, summary, importance, work,
            session AS session_id, nullif(branch, '') AS branch_id, payload, created_at
          FROM ${sql("events")} WHERE ${eventsWhere(sql, filter)} ORDER BY revision DESC LIMIT ${filter.limit ?? unlimited}`
      ).pipe(
        Effect.flatMap((rows) =>
          decodeRows(
            "event",
            JournalEvent,
            rows.map((row) => ({ ...row, payload: parsed(row.payload) }))
          )
        )
      ),

    taskNames: Effect.succeed(taskNamesOf([])),
    tasks: query(
      (sql) => sql<{ work: string }>`SELECT DISTINCT work FROM ${sql("events")} WHERE work IS NOT NULL`
    ).pipe(Effect.map((rows) => rows.map(({ work }) => work))),
    tally: (filter) =>
      query(
        (sql) => sql<{ type: string; total: number }>`
          SELECT type, count(*) AS total FROM ${sql("events")} WHERE ${eventsWhere(sql, filter)} GROUP BY type ORDER BY type`
      ).pipe(Effect.map((rows) => Object.fromEntries(rows.map(({ type, total }) => [type, total]))))
  })
}
