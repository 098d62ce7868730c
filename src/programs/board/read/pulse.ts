import * as Effect from "effect/Effect"
import { placeOf } from "../../../services/domain/errors.ts"
import { Journal } from "../../../services/Journal.ts"
import { queryResult } from "../../operations/snapshot.ts"
import type { Pulse } from "../model.ts"
import { liveCards } from "./cards.ts"
import type { Moment } from "./moment.ts"
import { readNeeds } from "./needs.ts"

export const readPulse = Effect.fnUntraced(function* (moment: Moment) {
  const { snapshot, branch } = moment
  const cards = yield* liveCards(moment)
  return {
    version: moment.version,
    plan_version: moment.planVersion,
    project: snapshot.project.name,
    branch: branch.id === null ? null : branch.name,
    now: yield* (yield* Journal).now,
    problems: queryResult(snapshot).source_issues.map((issue) => ({
      message: `${placeOf(issue.path, issue)}: ${issue.message}`,
      hint: `${issue.repair} Until then the board has what was last read from it, and counts its open work as blocked.`
    })),
    needs: yield* readNeeds(moment, cards),
    cards
  } satisfies Pulse
})
