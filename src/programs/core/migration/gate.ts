// No real project is migrated until this version of AWR has passed the drill for it.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { version } from "../../version.ts"
import { commit } from "../writes/commit.ts"

/** Set only by the drill, around the commands that it runs on its fixture. */
export class OnFixture extends Context.Reference<OnFixture>()("awr/call/OnFixture", {
  defaultValue: (): boolean => false
}) {}

const type = "migration.fixture_drill_ok"

export const drillHolds = Effect.gen(function* () {
  const passes = yield* (yield* Journal).events({ type })
  return passes.some(({ payload }) => payload["awr_version"] === version)
})

export const recordDrill = Effect.gen(function* () {
  if (yield* drillHolds) return
  yield* (yield* Journal).record({
    event_type: type,
    summary: `AWR ${version} passed the migration drill`,
    payload: { fixture_drill_ok: true, awr_version: version }
  })
})

export const requireDrill = Effect.gen(function* () {
  // A folder that is no project is told so, and gets no journal.
  yield* (yield* SourceIndex).project
  if ((yield* OnFixture) || (yield* drillHolds)) return
  return yield* new InvalidTransition({
    message: `AWR ${version} has not passed the migration drill for this project. Nothing was read or written.`,
    hint: "Rehearse on a built-in fixture first: awr migrate drill",
    details: { rule: "fixture_drill_required", fixture_drill_ok: false }
  })
})

export const recordPassedDrill = commit({ name: "migrate drill", input: {}, despiteFaults: true }, () =>
  Effect.as(recordDrill, {})
)
