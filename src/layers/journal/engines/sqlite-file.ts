import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { basename, dirname, join } from "node:path"
import { Storage } from "../../../services/domain/errors.ts"
import { brokenPages, openSqlite, type Sqlite, type SqliteFile } from "../../sql/sqlite.ts"
import { type JournalDatabase, type Migrations, newerFormat } from "./engine.ts"

export const migrations: Migrations = [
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

type FileSettings = Partial<Pick<SqliteFile, "synchronous" | "withoutIgnoreFile" | "isReadOnly">>

const open = (path: string, settings?: FileSettings) =>
  openSqlite({
    name: "journal",
    path,
    synchronous: "FULL",
    hint: "Make that file, any -wal and -shm files beside it, and its folder writable, or set AWR_JOURNAL to the path of the journal to use.",
    ...settings
  })

/** A second connection takes the copy while the first holds the write lock, so the copy lacks no write. */
const backUpBeforeMigrating = Effect.fnUntraced(function* (path: string, format: number) {
  const folder = join(dirname(path), "backups", `format-${format}-${yield* Clock.currentTimeMillis}`)
  yield* (yield* open(path)).copyTo(join(folder, basename(path)))
}, Effect.scoped)

const build = (database: Sqlite, steps: Migrations, from: number) =>
  Effect.forEach([...steps.slice(from).flat(), `PRAGMA user_version = ${steps.length}`], database.execute)

const moved = (path: string) =>
  new Storage({
    message: `The journal at ${path} has been moved to a server.`,
    hint: "Set AWR_JOURNAL to the team's postgres:// URL, wherever this command runs.",
    details: { path, cause: "moved" }
  })

interface Opening extends FileSettings {
  /** The file is a scratch copy of this one, which must be a journal already. */
  readonly copyOf?: string
  readonly steps?: Migrations
}

export const openJournalFile = Effect.fnUntraced(function* (
  path: string,
  { copyOf, steps = migrations, ...settings }: Opening = {}
) {
  const database = yield* open(path, settings)
  const { query, execute } = database
  const format = Effect.flatMap(database.format, (found) => {
    if (found < 0 && copyOf === undefined) return moved(path)
    return Math.abs(found) <= steps.length ? Effect.succeed(Math.abs(found)) : newerFormat(copyOf ?? path, found, steps)
  })
  const tables = query((sql) => sql<{ name: string }>`SELECT name FROM sqlite_schema WHERE type = 'table'`)

  const migrate = Effect.gen(function* () {
    const found = yield* format
    if (found === steps.length) return
    if (found === 0 && (copyOf !== undefined || (yield* tables).length > 0)) {
      return yield* new Storage({
        message: `${copyOf ?? path} is not an AWR journal. It was left untouched.`,
        hint: copyOf ? "Name a folder that awr runtime backup wrote." : "Set AWR_JOURNAL to another path.",
        details: { cause: "no_journal" }
      })
    }
    if (found > 0 && copyOf === undefined) yield* backUpBeforeMigrating(path, found)
    yield* build(database, steps, found)
  })
  if ((yield* format) < steps.length) yield* database.transact(migrate)

  const journal: JournalDatabase = {
    query,
    now: Clock.currentTimeMillis,
    // A newer AWR may migrate the file while a long run keeps it open.
    transact: (body) => database.transact(Effect.zipRight(format, body)),
    snapshot: (body) =>
      Effect.acquireUseRelease(
        execute("BEGIN"),
        () => body,
        () => Effect.ignore(execute("ROLLBACK"))
      ),
    clear: Effect.gen(function* () {
      for (const { name } of yield* tables) yield* query((sql) => sql`DROP TABLE ${sql(name)}`)
      yield* build(database, steps, 0)
    }),
    brokenPages: brokenPages(database)
  }
  // A negative format marks a journal that has moved. Its rows stay, and an older AWR cannot use it either.
  return { ...journal, markMoved: execute(`PRAGMA user_version = ${-steps.length}`) }
})
