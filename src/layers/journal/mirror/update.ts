// Writes the mirror. That happens after the journal's commit, so the mirror never holds what the journal refused,
// and under the journal's write lock, so one process at a time does it.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { notify } from "../../../services/Call.ts"
import { reasonOf } from "../../../services/domain/causes.ts"
import { Storage } from "../../../services/domain/errors.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { keepSetup } from "../../git/kept-setup.ts"
import type { Database } from "../../sql/database.ts"
import { isCorruption } from "../../sql/sqlite.ts"
import { openJournalFile } from "../engines/sqlite-file.ts"
import { appendNewRows, lastEventOf } from "./append.ts"
import { hasMark, removeMark, writeLag, writeMark } from "./marks.ts"
import { type MirrorPlace, prepareFolder, setAside } from "./place.ts"

const onDisk = <A>({ folder }: MirrorPlace, step: () => A) =>
  Effect.try({
    try: step,
    catch: (cause) => new Storage({ message: `Cannot write ${folder}: ${reasonOf(cause)}.`, hint: "Run awr doctor." })
  })

/** Closing the file makes it durable, so its commit need not wait for the disk as well. */
const appendToMirror = (journal: Database, { file }: MirrorPlace) =>
  Effect.scoped(
    Effect.flatMap(openJournalFile(file, { synchronous: "NORMAL" }), (mirror) =>
      mirror.transact(appendNewRows(journal, mirror))
    )
  )

/** Takes the mirror of a history that was given up on purpose out of use. */
export const retireMirror = (place: MirrorPlace) =>
  onDisk(place, () => {
    setAside(place, "replaced")
    removeMark(place, "replaced")
  })

const follow = Effect.fnUntraced(function* (journal: Database, place: MirrorPlace, isInPlace: () => boolean) {
  if (hasMark(place, "replaced")) yield* retireMirror(place)
  // The first copy takes longest, and a kill must not leave it looking finished.
  if (!existsSync(place.file)) writeMark(place, "unmirrored")
  const outcome = yield* appendToMirror(journal, place).pipe(
    Effect.map((appended) => (appended ? undefined : ("diverged" as const))),
    Effect.catchIf(
      (error) => isCorruption(error) && error.details?.path === place.file,
      () => Effect.succeed("damaged" as const)
    )
  )
  if (outcome) {
    // A journal that was deleted a moment ago, or is yet to be restored, has no say.
    if (!isInPlace() || !(yield* lastEventOf(journal))) return
    const kept = (yield* onDisk(place, () => setAside(place, outcome))) ?? place.file
    if (outcome === "diverged") {
      yield* notify(
        `The journal lacks events that its mirror held, so the mirror was set aside. To go back to it: awr runtime restore-preview ${shellWord(kept)}`
      )
    }
    writeMark(place, "unmirrored")
    yield* appendToMirror(journal, place)
  }
  yield* onDisk(place, () => keepSetup(place.root, place.repository, place.folder))
  removeMark(place, "unmirrored")
})

/** Never fails. What it could not write is marked, and the next call that can write does it. */
export const updateMirror = (journal: Database, place: MirrorPlace, isInPlace: () => boolean) =>
  onDisk(place, () => prepareFolder(place)).pipe(
    Effect.zipRight(journal.transact(follow(journal, place, isInPlace))),
    Effect.catchAll(({ message }) =>
      Effect.map(lastEventOf(journal), (last) => writeLag(place, last?.revision ?? 0, message))
    ),
    Effect.ignore
  )
