import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import { type JournalCopy, Transaction, type Upkeep } from "../../services/Journal.ts"
import type { Storage } from "../../services/domain/errors.ts"
import { onFirstUse } from "../lifetimes.ts"
import type { JournalDatabase } from "./engines/engine.ts"

const copiesModule = Effect.promise(() => import("./copies.ts"))

/** Only a journal in a file can be found broken, and `file` is its path. */
export const upkeepOf = (open: Effect.Effect<JournalDatabase, Storage>, file: string): Upkeep => {
  const openCopy = Effect.fnUntraced(function* (path: string) {
    const copies = yield* copiesModule
    const opened = yield* onFirstUse(copies.openCopy(path))
    const restore: JournalCopy["restore"] = Effect.fnUntraced(function* ({ faults }, keepAt, check) {
      if (faults.some(({ part }) => part === "storage")) yield* copies.replaceFile(file, yield* opened, keepAt)
      else yield* copies.restoreRows(yield* open, yield* opened, keepAt, check)
    })
    return { ...(yield* copies.examineOpened(opened)), restore }
  })
  return {
    openCopy,
    examine: (copy) =>
      copy ? Effect.scoped(openCopy(copy)) : Effect.flatMap(copiesModule, ({ examineOpened }) => examineOpened(open)),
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
      ),
    rebuildRecords: Effect.gen(function* () {
      yield* (yield* copiesModule).rebuildRecords(yield* open)
    })
  }
}
