// Fills an empty journal from its mirror.
import * as Effect from "effect/Effect"
import { notify } from "../../../services/Call.ts"
import type { Examination } from "../../../services/Journal.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { onFirstUse } from "../../lifetimes.ts"
import { examineOpened, openCopy, rebuildRecords } from "../copies.ts"
import type { JournalDatabase } from "../engines/engine.ts"
import { appendNewRows, lastEventOf } from "./append.ts"
import { readLag, removeMark, writeMark } from "./marks.ts"
import type { MirrorPlace } from "./place.ts"

/** Reads a scratch copy, since SQLite cannot open the file itself in a folder that is read-only. */
const fill = Effect.fnUntraced(function* (journal: JournalDatabase, place: MirrorPlace) {
  // Another command may have restored it while this one waited for the lock.
  if (yield* lastEventOf(journal)) return undefined
  const copy = yield* onFirstUse(openCopy(place.file))
  // A kill during the first copy leaves a file without tables.
  const { faults, event_ids } = yield* Effect.catchIf(
    examineOpened(copy),
    ({ details }) => details?.cause === "no_journal",
    () => Effect.succeed<Examination>({ event_ids: [], faults: [] })
  )
  const grave = faults.filter(({ part }) => part !== "records").map(({ detail }) => detail)
  if (grave.length > 0) {
    yield* notify(`The journal is empty, and its mirror ${place.file} is too damaged to restore: ${someOf(grave, 1)}.`)
    return undefined
  }
  if (event_ids.length === 0) return undefined
  yield* journal.clear
  yield* appendNewRows(yield* copy, journal)
  if (faults.length > 0) yield* rebuildRecords(journal)
  return yield* lastEventOf(journal)
}, Effect.scoped)

export const restoreFromMirror = Effect.fnUntraced(function* (journal: JournalDatabase, place: MirrorPlace) {
  const known = readLag(place)?.revision ?? 0
  const last = yield* journal.transact(fill(journal, place))
  if (!last) return
  const reached = `revision ${last.revision} of ${new Date(last.created_at).toISOString()}`
  const lost =
    known > last.revision
      ? ` The mirror was behind: the journal had reached revision ${known}, and what came after ${last.revision} is lost.`
      : ""
  removeMark(place, "unmirrored")
  writeMark(place, "restored", `Last restored up to ${reached}.${lost}`)
  yield* notify(
    `The journal was missing or empty. It was restored from its mirror in Git's folder, up to ${reached}.${lost}`
  )
})
