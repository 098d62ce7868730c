// The mirror's part in a journal's upkeep.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { dirname, join } from "node:path"
import type { MirrorState } from "../../../services/Journal.ts"
import type { Storage } from "../../../services/domain/errors.ts"
import { namesIn } from "../../git/repository.ts"
import type { Database } from "../../sql/database.ts"
import { examineOpened, openCopy } from "../copies.ts"
import { hasMark, readLag, readMark, writeMark } from "./marks.ts"
import { openMirrored } from "./mirrored.ts"
import type { MirrorPlace } from "./place.ts"
import { retireMirror } from "./update.ts"

/** Opening the journal again acts on the marks. Where a sandbox denies that, they wait for the next free command. */
export const followRestore = Effect.fnUntraced(function* (place: MirrorPlace) {
  writeMark(place, "replaced")
  writeMark(place, "unmirrored")
  yield* Effect.ignore(Effect.scoped(openMirrored(place)))
})

export const followMove = Effect.fnUntraced(function* (place: MirrorPlace) {
  writeMark(place, "replaced")
  yield* Effect.ignore(retireMirror(place))
})

export const examineMirror = Effect.fnUntraced(function* (open: Effect.Effect<Database, Storage>, place: MirrorPlace) {
  const read = Effect.suspend(() =>
    existsSync(place.file) && !hasMark(place, "replaced")
      ? Effect.match(Effect.scoped(examineOpened(openCopy(place.file))), {
          onSuccess: ({ event_ids, faults }) => ({
            revision: event_ids.length,
            // A restore rebuilds the records.
            faults: faults.filter(({ part }) => part !== "records").map(({ detail }) => detail)
          }),
          onFailure: ({ message }) => ({ revision: 0, faults: [message.replace(/\.$/, "")] })
        })
      : Effect.succeed({ revision: 0, faults: [] })
  )
  // The journal's lock keeps writers out of the mirror. A journal that cannot be locked has no writers.
  const underLock = Effect.flatMap(open, (journal) =>
    // Any transaction ends by catching the mirror up.
    Effect.zipRight(journal.transact(Effect.void), journal.transact(read))
  )
  const found = yield* Effect.orElse(underLock, () => read)
  const diverged = namesIn(place.folder).filter((name) => /^diverged-.*\.db$/.test(name))
  const ofOthers = namesIn(dirname(place.folder)).map((id) => join(dirname(place.folder), id, "journal.db"))
  return {
    ...found,
    path: place.file,
    unwritten: readLag(place)?.reason ?? null,
    last_restore: readMark(place, "restored") ?? null,
    others: [
      ...diverged.map((name) => join(place.folder, name)),
      ...ofOthers.filter((file) => file !== place.file && existsSync(file))
    ]
  } satisfies MirrorState
})
