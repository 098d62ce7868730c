import * as Effect from "effect/Effect"
import { Files } from "../../../services/Files.ts"
import { isCorruption, openSqlite, type Sqlite } from "../../sql/sqlite.ts"

/** Raise this when a table, an adapter's reading or the survey changes: an index of another format is rebuilt. */
const format = 9

const tables = {
  // `trusted` is the stat signature that may stand in for a hash; `seen` is the fingerprint last tried.
  sources: `TABLE sources (id TEXT PRIMARY KEY, config TEXT NOT NULL, trusted TEXT, seen TEXT,
    state TEXT NOT NULL, changes TEXT NOT NULL)`,
  facts: `TABLE facts (id INTEGER PRIMARY KEY, source_id TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL,
    position INTEGER NOT NULL, place TEXT NOT NULL, hash TEXT NOT NULL, title TEXT NOT NULL, status TEXT,
    outline TEXT, body TEXT NOT NULL)`,
  links: `TABLE links (fact INTEGER NOT NULL, relation TEXT NOT NULL, target TEXT NOT NULL,
    PRIMARY KEY (fact, relation, target)) WITHOUT ROWID`,
  words: "VIRTUAL TABLE words USING fts5 (title, body, content = '', contentless_delete = 1)",
  work: `TABLE work (key TEXT PRIMARY KEY COLLATE BINARY, fact INTEGER NOT NULL, rank REAL NOT NULL,
    score REAL NOT NULL, position INTEGER NOT NULL, status TEXT NOT NULL, queue TEXT NOT NULL,
    executable INTEGER NOT NULL, milestone TEXT, standing TEXT NOT NULL)`,
  survey:
    "TABLE survey (id INTEGER PRIMARY KEY, basis TEXT NOT NULL, expires INTEGER NOT NULL, overview TEXT NOT NULL)",
  texts: `TABLE texts (id INTEGER PRIMARY KEY, source_id TEXT NOT NULL, start INTEGER NOT NULL,
    removed INTEGER NOT NULL, bytes BLOB NOT NULL)`,
  pieces: "TABLE pieces (name TEXT PRIMARY KEY, source_id TEXT NOT NULL, parsed TEXT NOT NULL)",
  tokens: "TABLE tokens (hash TEXT PRIMARY KEY, count INTEGER NOT NULL) WITHOUT ROWID",
  // The lists as they were when tasks were last followed through them.
  followed:
    "TABLE followed (id INTEGER PRIMARY KEY, sources TEXT NOT NULL, revision INTEGER NOT NULL, list TEXT NOT NULL)",
  memos: "TABLE memos (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
  journals: "TABLE journals (place TEXT PRIMARY KEY) WITHOUT ROWID"
}

const indexes = [
  "facts_by_key ON facts (kind, key)",
  "facts_by_source ON facts (source_id, kind, position)",
  "links_by_target ON links (relation, target)",
  "work_by_queue ON work (queue, rank, score DESC, position)",
  "work_executable ON work (executable, rank, score DESC, position)",
  "work_by_position ON work (position)",
  "work_by_status ON work (status, position)"
]

const ensureFormat = Effect.fnUntraced(function* (database: Sqlite) {
  const isCurrent = Effect.map(database.format, (found) => found === format)
  if (yield* isCurrent) return
  const statements = [
    ...Object.entries(tables).flatMap(([name, table]) => [`DROP TABLE IF EXISTS ${name}`, `CREATE ${table}`]),
    ...indexes.map((index) => `CREATE INDEX ${index}`),
    `PRAGMA user_version = ${format}`
  ]
  yield* database.transact(Effect.unlessEffect(Effect.forEach(statements, database.execute), isCurrent))
})

export const indexPath = ".awr/index.db"

export const discardIndexFile = (path: string) =>
  Effect.flatMap(Files, (files) => Effect.forEach(["-wal", "-shm", ""], (suffix) => files.remove(path + suffix)))

export const openIndexFile = Effect.fnUntraced(function* (path: string) {
  const open = openSqlite({
    name: "index",
    path,
    synchronous: "NORMAL",
    hint: "Make the .awr folder writable. The index itself is disposable: delete it and AWR rebuilds it."
  }).pipe(Effect.tap(ensureFormat))
  return yield* Effect.catchIf(open, isCorruption, () => Effect.zipRight(discardIndexFile(path), open))
})
