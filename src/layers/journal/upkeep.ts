import * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { Storage } from "../../services/domain/errors.ts"
import type { Upkeep } from "../../services/Journal.ts"
import { isCorruption } from "../sql/sqlite.ts"
import type { JournalDatabase } from "./engine.ts"

const copiesModule = Effect.promise(() => import("./copies.ts"))

/** Only a journal in a file can be found broken, and `file` is its path. */
export const upkeepOf = (open: Effect.Effect<JournalDatabase, Storage>, file: string): Upkeep => {
  const isBroken = Effect.flatMap(open, ({ brokenPages }) => brokenPages).pipe(
    Effect.map((pages) => pages.length > 0),
    Effect.catchIf(isCorruption, () => Effect.succeed(true))
  )
  return {
    examine: (copy) =>
      Effect.flatMap(copiesModule, (copies) => (copy ? copies.examineCopy(copy) : copies.examineOpened(open))),
    backup: Effect.fnUntraced(function* (path) {
      yield* (yield* copiesModule).backUp(yield* open, path)
    }),
    restore: Effect.fnUntraced(function* (copy, keepAt, check) {
      const copies = yield* copiesModule
      if (yield* isBroken) yield* copies.replaceFile(file, copy, keepAt)
      else yield* copies.restoreRows(yield* open, copy, keepAt, check)
    }),
    adopt: (path, take) =>
      Effect.scopedWith((scope) =>
        Effect.flatMap(Effect.all([copiesModule, open]), ([copies, live]) =>
          Scope.extend(copies.adopt(live, path, take), scope)
        )
      ),
    rebuildRecords: Effect.gen(function* () {
      yield* (yield* copiesModule).rebuildRecords(yield* open)
    })
  }
}
