import * as Reactivity from "@effect/experimental/Reactivity"
import * as SqliteClient from "@effect/sql-sqlite-node/SqliteClient"
import * as Cause from "effect/Cause"
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import { closeSync, existsSync, openSync, statSync, writeFileSync } from "node:fs"
import { basename, dirname, join } from "node:path"
import { LockTimeout } from "../../services/Call.ts"
import { codeOf, messageOf } from "../../services/domain/causes.ts"
import { Storage } from "../../services/domain/errors.ts"
import { runtimePatterns } from "../../services/domain/sources/manifest.ts"
import { makeRoomFor, RefusedLink, refuseLinks } from "../files/own-files.ts"
import { missingBinding } from "./binding.ts"
import type { Database } from "./database.ts"

const runtimeFiles = `# Runtime files. The manifest and intake/ are yours to commit.\n${runtimePatterns.join("\n")}\n`

const rootCause = (cause: unknown): unknown =>
  cause instanceof Error && cause.cause !== undefined ? rootCause(cause.cause) : cause

const meansDamage = (code: unknown) => /^SQLITE_(CORRUPT|NOTADB)/.test(String(code))
export const isCorruption = (error: Storage) => meansDamage(error.details?.cause)

const hintFor = (code: string, file: SqliteFile) => {
  if (code.startsWith("SQLITE_BUSY")) return "Another process is holding it. Try again."
  if (code === "SQLITE_FULL" || code === "ENOSPC") return "Free some disk space and try again."
  // SQLite reports a full disk this way too, as when it cannot grow its shared memory file.
  if (code.startsWith("SQLITE_IOERR")) return `The disk may be full: free some disk space. Otherwise: ${file.hint}`
  if (!meansDamage(code)) return file.hint
  return "It is damaged. Keep the file, see what is wrong with `awr doctor`, then: awr runtime restore BACKUP"
}

const storageError = (file: SqliteFile) => (failure: unknown) => {
  const cause = rootCause(failure)
  const reason = messageOf(cause)
  if (/better_sqlite3\.node|NODE_MODULE_VERSION/.test(reason)) return missingBinding()
  const code = codeOf(cause) ?? null
  return new Storage({
    message: `Cannot use the ${file.name} at ${file.path}: ${reason}.`,
    hint: cause instanceof RefusedLink ? cause.hint : hintFor(code ?? "", file),
    details: { path: file.path, cause: code }
  })
}

const createPrivately = (path: string, withoutIgnoreFile = false) => {
  if (existsSync(refuseLinks(path))) return
  const folder = dirname(path)
  makeRoomFor(path)
  const ignore = join(folder, ".gitignore")
  // An empty one is what a full disk or a kill left of an earlier attempt.
  const unwritten = !withoutIgnoreFile && !statSync(ignore, { throwIfNoEntry: false })?.size
  if (basename(folder) === ".awr" && unwritten) writeFileSync(refuseLinks(ignore), runtimeFiles)
  closeSync(openSync(path, "a", 0o600))
}

/** In place of a path: a database that ends with its connection. */
export const inMemory = ":memory:"

export interface SqliteFile {
  readonly name: string
  readonly path: string
  readonly synchronous: "FULL" | "NORMAL"
  /** The file must exist, and SQLite refuses every write to it. */
  readonly isReadOnly?: boolean
  /** Git is kept from seeing the file in another way. */
  readonly withoutIgnoreFile?: boolean
  /** The way out when the file cannot be used. */
  readonly hint: string
}

/** Stands between each statement and SQLite, so that a test can make any one of them fail. */
export class AroundStatement extends Context.Reference<AroundStatement>()("awr/AroundStatement", {
  defaultValue:
    () =>
    <Rows>(run: Effect.Effect<Rows, unknown>, _statement: { readonly database: string; readonly text: string }) =>
      run
}) {}

export const openSqlite = Effect.fnUntraced(function* (file: SqliteFile) {
  const toStorage = storageError(file)
  const prepare = file.isReadOnly ? refuseLinks : (path: string) => createPrivately(path, file.withoutIgnoreFile)
  if (file.path !== inMemory) yield* Effect.try({ try: () => void prepare(file.path), catch: toStorage })
  const sql = yield* SqliteClient.make({ filename: file.path, disableWAL: true, readonly: file.isReadOnly }).pipe(
    Effect.provideServiceEffect(Reactivity.Reactivity, Reactivity.make),
    Effect.catchAllDefect((defect) => toStorage(defect))
  )

  // There is one connection, and it is synchronous. Holding it spares each statement a scope, a lock and a cache lookup.
  const connection = yield* Effect.mapError(sql.reserve, toStorage)
  const around = yield* AroundStatement
  const query: Database["query"] = (statement) =>
    Effect.suspend(() => {
      const [text, parameters] = statement(sql).compile()
      return around(connection.executeUnprepared(text, parameters, undefined), { database: file.name, text })
    }).pipe(
      Effect.catchAllCause((cause) =>
        Cause.isInterruptedOnly(cause) ? Effect.interrupt : toStorage(Cause.squash(cause))
      )
    )
  const execute = (text: string) => query(() => sql.unsafe(text))

  yield* execute(`PRAGMA busy_timeout = ${yield* LockTimeout}`)
  // Two processes that switch a new file to WAL at once do not wait for each other: one is refused.
  if (!file.isReadOnly)
    yield* Effect.retry(execute("PRAGMA journal_mode = WAL"), {
      times: 200,
      while: (error) => error.details?.cause === "SQLITE_BUSY"
    })
  yield* execute(`PRAGMA synchronous = ${file.synchronous}`)

  // The client's own withTransaction begins deferred, and then a read followed by a write fails under a second writer.
  const inside = Context.GenericTag<{ readonly transaction: true }, true>(`awr/transaction/${file.path}`)
  const turn = yield* Effect.makeSemaphore(1)
  const bracket = <A, E, R>(body: Effect.Effect<A, E, R>, begin: string, commit: string, undo: ReadonlyArray<string>) =>
    Effect.uninterruptibleMask((restore) =>
      Effect.zipRight(
        execute(begin),
        restore(Effect.provideService(body, inside, true)).pipe(
          Effect.tap(() => execute(commit)),
          // After some failures SQLite has rolled back by itself.
          Effect.onExit((exit) => (Exit.isFailure(exit) ? Effect.ignore(Effect.forEach(undo, execute)) : Effect.void))
        )
      )
    )
  const transact: Database["transact"] = (body) =>
    Effect.flatMap(Effect.serviceOption(inside), (nested) =>
      Option.isSome(nested)
        ? bracket(body, "SAVEPOINT step", "RELEASE step", ["ROLLBACK TO step", "RELEASE step"])
        : turn.withPermits(1)(bracket(body, "BEGIN IMMEDIATE", "COMMIT", ["ROLLBACK"]))
    )

  const format = Effect.map(
    query(() => sql<{ user_version: number }>`PRAGMA user_version`),
    ([row]) => row?.user_version ?? 0
  )
  const copyTo = (path: string) =>
    Effect.try({ try: () => createPrivately(path), catch: toStorage }).pipe(
      Effect.zipRight(query(() => sql`VACUUM INTO ${path}`))
    )
  return { query, transact, execute, format, copyTo }
})

export type Sqlite = Effect.Effect.Success<ReturnType<typeof openSqlite>>

/** The first few faults that SQLite finds in a file. Some are too grave for it to list, and it fails instead. */
export const brokenPages = (database: Database) =>
  database
    .query((sql) => sql<{ integrity_check: string }>`PRAGMA integrity_check(5)`)
    .pipe(
      Effect.map((rows) => rows.flatMap((row) => row.integrity_check.split("\n"))),
      Effect.map((verdicts) => verdicts.filter((verdict) => verdict !== "ok" && !verdict.startsWith("***"))),
      Effect.catchIf(isCorruption, () => Effect.succeed(["its file is malformed"]))
    )
