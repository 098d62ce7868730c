import * as Effect from "effect/Effect"
import { Storage } from "../../services/domain/errors.ts"
import { openSqlite } from "./sqlite.ts"

/** Format N is reached by running the first N entries. A released entry never changes. */
const migrations: ReadonlyArray<ReadonlyArray<string>> = [
  [
    `CREATE TABLE events (
      revision INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, version INTEGER NOT NULL,
      type TEXT NOT NULL, summary TEXT NOT NULL, importance TEXT NOT NULL,
      work TEXT, session TEXT, branch TEXT NOT NULL,
      payload TEXT NOT NULL, puts TEXT NOT NULL, created_at INTEGER NOT NULL)`,
    "CREATE INDEX events_by_work ON events (work, revision)",
    "CREATE INDEX events_by_session ON events (session, revision)",
    "CREATE INDEX events_by_type ON events (type, revision)",
    "CREATE INDEX events_critical ON events (revision) WHERE importance = 'critical'",
    "CREATE TRIGGER events_stay BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'events are immutable'); END",
    "CREATE TRIGGER events_remain BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'events are immutable'); END",
    `CREATE TABLE records (
      kind TEXT NOT NULL, id TEXT NOT NULL,
      work TEXT, session TEXT, branch TEXT NOT NULL, lookup TEXT, open INTEGER NOT NULL,
      created INTEGER NOT NULL, changed INTEGER NOT NULL, body TEXT NOT NULL,
      PRIMARY KEY (kind, id))`,
    "CREATE INDEX records_by_change ON records (kind, changed)",
    "CREATE INDEX records_by_creation ON records (kind, created)",
    "CREATE INDEX records_by_lookup ON records (kind, lookup, created)",
    "CREATE INDEX records_by_work ON records (kind, work, created)",
    "CREATE INDEX records_by_session ON records (kind, session, created)",
    "CREATE INDEX records_open ON records (kind, open, created)",
    "CREATE TABLE receipts (key TEXT PRIMARY KEY, content TEXT NOT NULL, result TEXT NOT NULL, proposal_id TEXT)",
    "CREATE TABLE heartbeats (key TEXT PRIMARY KEY, name TEXT NOT NULL, at INTEGER NOT NULL)"
  ]
]

export const openJournalFile = Effect.fnUntraced(function* (path: string) {
  const database = yield* openSqlite({
    name: "journal",
    path,
    synchronous: "FULL",
    hint: "Make that file and its folder writable, or set AWR_JOURNAL to the path of the journal to use."
  })
  if ((yield* database.format) === migrations.length) return database

  yield* database.transact(
    Effect.gen(function* () {
      const format = yield* database.format
      if (format > migrations.length) {
        return yield* new Storage({
          message: `The journal at ${path} has format ${format}, and this AWR reads up to ${migrations.length}.`,
          hint: "Upgrade AWR. The journal was left untouched."
        })
      }
      yield* Effect.forEach(migrations.slice(format).flat(), database.execute)
      yield* database.execute(`PRAGMA user_version = ${migrations.length}`)
    })
  )
  return database
})
