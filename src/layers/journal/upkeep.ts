import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Scope from "effect/Scope"
import type { Storage } from "../../services/domain/errors.ts"
import type { Examination, Upkeep } from "../../services/Journal.ts"
import type { JournalDatabase } from "./engine.ts"

const copiesModule = Effect.promise(() => import("./copies.ts"))

/** In the caller's scope if it has one, so that what is opened here outlasts the call. */
const inCallersScope = <A, E, R>(effect: Effect.Effect<A, E, R>) =>
  Effect.flatMap(
    Effect.serviceOption(Scope.Scope),
    Option.match({ onNone: () => Effect.scoped(effect), onSome: (scope) => Scope.extend(effect, scope) })
  )

const untilClosed =
  <A>(known: Map<string, A>, path: string) =>
  (found: A) =>
    Effect.acquireRelease(
      Effect.sync(() => known.set(path, found)),
      () => Effect.sync(() => known.delete(path))
    )

/**
 * Only a journal in a file can be found broken, and `file` is its path. A restore builds on the examinations made in
 * its caller's scope: it reads neither journal through again, and the copy that was checked is the one restored.
 */
export const upkeepOf = (open: Effect.Effect<JournalDatabase, Storage>, file: string): Upkeep => {
  const opened = new Map<string, JournalDatabase>()
  const examined = new Map<string, Examination>()
  const examine = Effect.fnUntraced(function* (path?: string) {
    const { examineOpened, openCopy } = yield* copiesModule
    return yield* path
      ? examineOpened(Effect.tap(openCopy(path), untilClosed(opened, path)))
      : Effect.tap(examineOpened(open), untilClosed(examined, file))
  }, inCallersScope)
  return {
    examine,
    backup: Effect.fnUntraced(function* (path) {
      yield* (yield* copiesModule).backUp(yield* open, path)
    }),
    restore: Effect.fnUntraced(function* (path, keepAt, check) {
      const copies = yield* copiesModule
      const { faults } = examined.get(file) ?? (yield* examine())
      yield* Effect.scopedWith(
        Effect.fnUntraced(function* (scope) {
          const copy = opened.get(path) ?? (yield* Scope.extend(copies.openCopy(path), scope))
          if (faults.some(({ part }) => part === "storage")) yield* copies.replaceFile(file, copy, keepAt)
          else yield* copies.restoreRows(yield* open, copy, keepAt, check)
        })
      )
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
