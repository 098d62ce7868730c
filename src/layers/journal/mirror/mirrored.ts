// A journal's file that is restored from its mirror when it is empty, and mirrors each transaction before that returns.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import { existsSync, statSync } from "node:fs"
import { DefersMirror, StartsJournalAnew } from "../../../services/Journal.ts"
import type { JournalDatabase } from "../engines/engine.ts"
import { openJournalFile } from "../engines/sqlite-file.ts"
import { lastEventOf } from "./append.ts"
import { hasMark, writeMark } from "./marks.ts"
import { isHiddenWithoutManifest, isReadable, type MirrorPlace } from "./place.ts"
import { updateMirror } from "./update.ts"

const restoreModule = Effect.promise(() => import("./restore.ts"))

const inodeOf = (path: string) => Either.getOrUndefined(Either.try(() => statSync(path, { bigint: true }).ino))

const connect = Effect.fnUntraced(function* (place: MirrorPlace) {
  const database = yield* openJournalFile(place.journal, { withoutIgnoreFile: isHiddenWithoutManifest(place) })
  const inode = inodeOf(place.journal)
  const isInPlace = () => inodeOf(place.journal) === inode
  const update = updateMirror(database, place, isInPlace)

  // Damage is for the command to meet and report.
  const isEmpty = yield* Effect.match(lastEventOf(database), { onSuccess: (last) => !last, onFailure: () => false })
  if (!isEmpty) {
    if (hasMark(place, "unmirrored") || !existsSync(place.file)) yield* update
  } else if (isReadable(place.file) && !hasMark(place, "replaced")) {
    if (yield* StartsJournalAnew) writeMark(place, "replaced")
    else yield* (yield* restoreModule).restoreFromMirror(database, place)
  }
  return { database, isInPlace, update }
})

export const openMirrored = Effect.fnUntraced(function* (place: MirrorPlace) {
  const scope = yield* Effect.scope
  const inside = Context.GenericTag<{ readonly mirrored: true }, true>(`awr/call/mirrored/${place.journal}`)
  const turn = yield* Effect.makeSemaphore(1)
  let current = yield* connect(place)

  const outermost = Effect.fnUntraced(function* <A, E, R>(body: Effect.Effect<A, E, R>) {
    // A long run keeps the file open, and its result must not go into one that Git has deleted meanwhile.
    if (!current.isInPlace()) current = yield* Scope.extend(connect(place), scope)
    const result = yield* current.database.transact(Effect.provideService(body, inside, true))
    // Also when nothing changed: a retry acknowledges a write whose first process may have been killed just here.
    if (!(yield* DefersMirror)) yield* current.update
    return result
  })

  const journal: JournalDatabase = {
    now: current.database.now,
    query: (statement) => Effect.suspend(() => current.database.query(statement)),
    snapshot: (body) => Effect.suspend(() => current.database.snapshot(body)),
    clear: Effect.suspend(() => current.database.clear),
    brokenPages: Effect.suspend(() => current.database.brokenPages),
    transact: (body) =>
      Effect.flatMap(Effect.serviceOption(inside), (nested) =>
        Option.isSome(nested) ? current.database.transact(body) : turn.withPermits(1)(outermost(body))
      )
  }
  return journal
})
