import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { type JournalCopy, Transaction, type Upkeep } from "../../services/Journal.ts"
import type { Workspace } from "../../services/Workspace.ts"
import type { Storage } from "../../services/domain/errors.ts"
import { onFirstUse } from "../lifetimes.ts"
import type { JournalDatabase } from "./engines/engine.ts"
import type { MirrorPlace } from "./mirror/place.ts"

const copiesModule = Effect.promise(() => import("./copies.ts"))
const mirrorModule = Effect.promise(() => import("./mirror/upkeep.ts"))

/** Only a journal in a file can be found broken, or has a mirror. */
export const upkeepOf = (
  open: Effect.Effect<JournalDatabase, Storage>,
  { journal, journalFile: file }: Workspace["Type"],
  mirrorOfFile: Effect.Effect<MirrorPlace | undefined>
): Upkeep => {
  const mirror = journal === file ? mirrorOfFile : Effect.succeed(undefined)
  const openCopy = Effect.fnUntraced(function* (path: string) {
    const copies = yield* copiesModule
    const opened = yield* onFirstUse(copies.openCopy(path))
    const restore: JournalCopy["restore"] = Effect.fnUntraced(function* ({ faults }, keepAt, check) {
      if (faults.some(({ part }) => part === "storage")) yield* copies.replaceFile(file, yield* opened, keepAt)
      else yield* copies.restoreRows(yield* open, yield* opened, keepAt, check)
      const place = yield* mirror
      if (place) yield* (yield* mirrorModule).followRestore(place)
    })
    return { ...(yield* copies.examineOpened(opened)), restore }
  })
  const followMove = Effect.gen(function* () {
    const place = yield* mirrorOfFile
    if (place) yield* (yield* mirrorModule).followMove(place)
  })
  return {
    openCopy,
    examine: (copy) =>
      copy ? Effect.scoped(openCopy(copy)) : Effect.flatMap(copiesModule, ({ examineOpened }) => examineOpened(open)),
    tryWriting: Effect.flatMap(open, ({ query, transact }) =>
      transact(query((sql) => sql`UPDATE ${sql("heartbeats")} SET at = at WHERE 1 = 0`))
    ),
    backup: Effect.fnUntraced(function* (path) {
      yield* (yield* copiesModule).backUp(yield* open, path)
    }),
    adopt: (path, take) =>
      Effect.scopedWith((scope) =>
        Effect.flatMap(Effect.all([copiesModule, open]), ([copies, live]) =>
          Scope.extend(
            copies.adopt(live, path, (local, copy) => Effect.provideService(take(local, copy), Transaction, true)),
            scope
          )
        )
      ).pipe(Effect.zipLeft(path === file ? followMove : Effect.void)),
    mirrorFile: Effect.map(mirror, (place) => place?.file),
    examineMirror: Effect.gen(function* () {
      const place = yield* mirror
      return place && (yield* (yield* mirrorModule).examineMirror(open, place))
    }),
    rebuildRecords: Effect.gen(function* () {
      yield* (yield* copiesModule).rebuildRecords(yield* open)
    })
  }
}
