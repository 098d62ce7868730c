// Opens the journal's file for a call that must leave it, and its mirror, exactly as they are.
import * as Effect from "effect/Effect"
import { statSync } from "node:fs"
import { notify } from "../../services/Call.ts"
import { inMemory } from "../sql/sqlite.ts"
import { openCopy } from "./copies.ts"
import { openJournalFile } from "./engines/sqlite-file.ts"
import { hasMark } from "./mirror/marks.ts"
import { isReadable, type MirrorPlace } from "./mirror/place.ts"

const isMissingOrEmpty = (path: string) =>
  Effect.orElseSucceed(
    Effect.try(() => !statSync(path, { throwIfNoEntry: false })?.size),
    () => false
  )

export const openForReading = Effect.fnUntraced(function* (path: string, mirror: MirrorPlace | undefined) {
  if (!(yield* isMissingOrEmpty(path)))
    // SQLite cannot read the file in a folder that is read-only, and an older format has to be migrated.
    return yield* Effect.catchIf(
      openJournalFile(path, { isReadOnly: true }),
      ({ details }) => /^SQLITE_(READONLY|CANTOPEN)/.test(String(details?.cause)),
      (refusal) => Effect.orElseFail(openCopy(path), () => refusal)
    )
  if (!mirror || !isReadable(mirror.file) || hasMark(mirror, "replaced")) return yield* openJournalFile(inMemory)
  yield* notify("The journal is missing, so its mirror was read. Run awr status to restore it.")
  return yield* openCopy(mirror.file)
})
