// A copy of a journal is a SQLite file, whatever engine the journal is on.
import * as Effect from "effect/Effect"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import type { Examination } from "../../services/Journal.ts"
import { reasonOf } from "../../services/domain/causes.ts"
import { Storage } from "../../services/domain/errors.ts"
import { refuseLinks } from "../files/own-files.ts"
import { syncFolder } from "../files/staging.ts"
import type { Database } from "../sql/database.ts"
import { isCorruption } from "../sql/sqlite.ts"
import type { JournalDatabase } from "./engines/engine.ts"
import { openJournalFile } from "./engines/sqlite-file.ts"
import { examine } from "./examine.ts"
import { copyRows } from "./rows.ts"

export { rebuildRecords } from "./rows.ts"

const onDisk = <A>(path: string, step: () => A) =>
  Effect.try({
    try: step,
    catch: (cause) =>
      new Storage({
        message: `Cannot copy the journal by way of ${path}: ${reasonOf(cause)}.`,
        hint: "Check the path, its permissions and the free space there.",
        details: { path }
      })
  })

const scratchFile = (parent: string) =>
  Effect.acquireRelease(
    onDisk(parent, () => {
      fs.mkdirSync(refuseLinks(parent), { recursive: true, mode: 0o700 })
      return fs.mkdtempSync(join(parent, ".awr-copy-"))
    }),
    (folder) => Effect.sync(() => fs.rmSync(folder, { recursive: true, force: true }))
  ).pipe(Effect.map((folder) => join(folder, "journal.db")))

/** A file that is in use has its latest writes in a log, which lies beside the file itself and not beside a link to it. */
const copyWithLog = (path: string, to: string) =>
  onDisk(path, () => {
    const from = fs.realpathSync(path)
    for (const suffix of ["", ...(fs.existsSync(`${from}-wal`) ? ["-wal"] : [])]) {
      fs.copyFileSync(from + suffix, to + suffix)
      fs.chmodSync(to + suffix, 0o600)
    }
  })

/** The file appears whole or not at all. */
const writeFile = Effect.fnUntraced(function* (from: Database, path: string, beforeRename = () => {}) {
  const staged = yield* scratchFile(dirname(path))
  yield* Effect.scoped(Effect.flatMap(openJournalFile(staged), (to) => to.transact(copyRows(from, to))))
  yield* onDisk(path, () => {
    // Closing moves the rows from the log into the file. When the disk has no room for that, SQLite says nothing.
    if (fs.existsSync(`${staged}-wal`)) throw new Error("the copy could not be written in full")
    beforeRename()
    fs.renameSync(staged, path)
    syncFolder(dirname(path))
  })
}, Effect.scoped)

export const backUp = (live: JournalDatabase, path: string) => live.snapshot(writeFile(live, path))

/** Opens a scratch copy, so that the file itself is not migrated or touched in any other way. */
export const openCopy = Effect.fnUntraced(function* (path: string) {
  const scratch = yield* scratchFile(tmpdir())
  yield* copyWithLog(path, scratch)
  return yield* openJournalFile(scratch, { copyOf: path })
})

export const examineOpened = <R>(open: Effect.Effect<JournalDatabase, Storage, R>) =>
  Effect.catchIf(Effect.flatMap(open, examine), isCorruption, ({ message }) =>
    Effect.succeed<Examination>({
      event_ids: [],
      faults: [{ part: "storage", detail: message.replace(/^.*: |\.$/g, "") }]
    })
  )

/** Rows are replaced in one transaction, so other processes may keep the journal open throughout. */
export const restoreRows = <E, R>(
  live: JournalDatabase,
  copy: Database,
  keepAt: string,
  check: Effect.Effect<void, E, R>
) => live.transact(Effect.all([check, writeFile(live, keepAt), live.clear, copyRows(copy, live)], { discard: true }))

/** The file stays locked from the examination to the mark, so no write to it is left behind. */
export const adopt = Effect.fnUntraced(function* <E, R>(
  live: JournalDatabase,
  path: string,
  take: (local: Examination, copy: Effect.Effect<void, Storage>) => Effect.Effect<unknown, E, R>
) {
  const local = yield* openJournalFile(path)
  return yield* local.transact(
    Effect.tap(examine({ ...local, snapshot: (body) => body }), (examination) =>
      Effect.zipRight(
        live.transact(take(examination, Effect.zipRight(live.clear, copyRows(local, live)))),
        local.markMoved
      )
    )
  )
})

/** A file with broken pages cannot be written through SQLite. Its bytes are kept, and a new file takes its place. */
export const replaceFile = Effect.fnUntraced(function* (file: string, copy: Database, keepAt: string) {
  const journal = yield* onDisk(file, () => fs.realpathSync(file))
  yield* onDisk(keepAt, () => fs.mkdirSync(refuseLinks(dirname(keepAt)), { recursive: true, mode: 0o700 }))
  yield* copyWithLog(journal, keepAt)
  yield* writeFile(copy, journal, () => {
    for (const suffix of ["-wal", "-shm"]) fs.rmSync(journal + suffix, { force: true })
  })
})
