// Each project has a schema of its own, so one database serves many, and their writers never wait for each other.
import * as Effect from "effect/Effect"
import { OnlyReadsJournal } from "../../../services/Journal.ts"
import { Storage } from "../../../services/domain/errors.ts"
import type { Database } from "../../sql/database.ts"
import { inMemory } from "../../sql/sqlite.ts"
import { type JournalDatabase, type Migrations, newerFormat, tableNames } from "./engine.ts"
import { connect } from "./postgres.ts"
import { serverTime } from "./postgres-memory.ts"
import type { Pool } from "./postgres-pool.ts"
import { openJournalFile } from "./sqlite-file.ts"

/** Keys sort by their bytes, as in SQLite. */
const key = 'TEXT COLLATE "C"'

/** Format N here holds the same rows as format N in a file. */
export const migrationsIn = (schema: string): Migrations => [
  [
    `CREATE TABLE ${schema}.events (
      revision BIGINT PRIMARY KEY, id ${key} NOT NULL UNIQUE, version INTEGER NOT NULL,
      type ${key} NOT NULL, summary TEXT NOT NULL, importance TEXT NOT NULL,
      work ${key}, session ${key}, branch TEXT NOT NULL,
      payload TEXT NOT NULL, puts TEXT NOT NULL, created_at BIGINT NOT NULL)`,
    ...["work", "session", "type"].map((column) => `CREATE INDEX ON ${schema}.events (${column}, revision)`),
    `CREATE INDEX ON ${schema}.events (revision) WHERE importance = 'critical'`,
    `CREATE FUNCTION ${schema}.refuse() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE ''events are immutable''; END'`,
    `CREATE TRIGGER events_stay BEFORE UPDATE OR DELETE ON ${schema}.events EXECUTE FUNCTION ${schema}.refuse()`,
    `CREATE TABLE ${schema}.records (
      kind ${key} NOT NULL, id ${key} NOT NULL,
      work ${key}, session ${key}, branch TEXT NOT NULL, lookup ${key}, open INTEGER NOT NULL,
      created BIGINT NOT NULL, changed BIGINT NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (kind, id))`,
    ...["changed", "created", "lookup, created", "work, created", "session, created", "open, created"].map(
      (columns) => `CREATE INDEX ON ${schema}.records (kind, ${columns})`
    ),
    `CREATE TABLE ${schema}.receipts (
      key ${key} PRIMARY KEY, content TEXT NOT NULL, result TEXT NOT NULL, proposal_id TEXT)`,
    `CREATE TABLE ${schema}.heartbeats (key ${key} PRIMARY KEY, name TEXT NOT NULL, at BIGINT NOT NULL)`
  ]
]

export const schemaOf = (projectId: string) => `awr_${projectId.toLowerCase()}`

/** A laptop that is closed in the middle of a write must not keep the team waiting for longer. */
const idleLimit = "30s"

export const openServerJournal = Effect.fnUntraced(function* (
  pool: Pool,
  schema: string,
  steps = migrationsIn(schema)
) {
  const qualify = (name: string) => `${schema}.${name}`
  const isCurrent = `SELECT 1 FROM ${schema}.journal WHERE format = ${steps.length}`
  const { query, execute, transaction, isInside, isChecked, patience } = yield* connect(pool, schema, isCurrent)
  const tables = tableNames.map(qualify).join(", ")
  const beginWriting = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = ${patience};
    SET LOCAL idle_in_transaction_session_timeout = '${idleLimit}'; SET LOCAL synchronous_commit = on`

  /** This table's one row is the write lock as well. */
  const readFormat = (lock: "" | "FOR UPDATE") =>
    query((sql) => sql.unsafe<{ format: number }>(`SELECT format FROM ${schema}.journal ${lock}`)).pipe(
      Effect.map(([row]) => row?.format ?? 0),
      Effect.filterOrFail(
        (found) => found <= steps.length,
        (found) => newerFormat(pool.place, found, steps)
      )
    )

  const migrate = Effect.gen(function* () {
    yield* execute(`SELECT pg_advisory_xact_lock(hashtext('${schema}')); CREATE SCHEMA IF NOT EXISTS ${schema};
      CREATE TABLE IF NOT EXISTS ${schema}.journal AS SELECT 0 AS format`)
    const found = yield* readFormat("FOR UPDATE")
    if (found === steps.length) return
    const backUp = tableNames.map(qualify).map((table) => `CREATE TABLE ${table}_format_${found} AS TABLE ${table}`)
    const statements = [...(found > 0 ? backUp : []), ...steps.slice(found).flat()]
    yield* Effect.forEach([...statements, `UPDATE ${schema}.journal SET format = ${steps.length}`], execute)
  })
  const format = isChecked
    ? steps.length
    : yield* Effect.catchIf(
        readFormat(""),
        ({ details }) => details?.cause === "42P01",
        () => Effect.succeed(0)
      )
  if (format < steps.length && (yield* OnlyReadsJournal)) {
    if (format === 0) return yield* openJournalFile(inMemory)
    return yield* new Storage({
      message: `The journal at ${pool.place} has an older format, and this command only reads.`,
      hint: "Run awr status to migrate it."
    })
  }
  if (format < steps.length) yield* transaction(beginWriting)(migrate)

  const transact: Database["transact"] = (body) =>
    Effect.flatMap(isInside, (nested) =>
      transaction(beginWriting)(nested ? body : Effect.zipRight(readFormat("FOR UPDATE"), body))
    )
  const journal: JournalDatabase = {
    query,
    transact,
    now: Effect.map(
      query((sql) => sql<{ now: number }>`SELECT ${sql.literal(serverTime)} AS now`),
      ([row]) => Number(row?.now)
    ),
    // TRUNCATE pays no heed to snapshots, so the tables are locked against it before this one is taken.
    snapshot: transaction(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; LOCK ${tables} IN ACCESS SHARE MODE`),
    clear: execute(`TRUNCATE ${tables}`),
    brokenPages: Effect.succeed([])
  }
  return journal
})
