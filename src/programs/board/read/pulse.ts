import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { placeOf } from "../../../services/domain/errors.ts"
import { queryResult } from "../../core/project/snapshot.ts"
import type { Pulse } from "../model.ts"
import { liveCards } from "./cards.ts"
import { readNeeds } from "./needs.ts"
import type { BoardState } from "./state.ts"

export const readPulse = Effect.fnUntraced(function* (state: BoardState) {
  const { snapshot, branch } = state
  const cards = yield* liveCards(state)
  return {
    version: state.version,
    plan_version: state.planVersion,
    project: snapshot.project.name,
    branch: branch.id === null ? null : branch.name,
    now: yield* (yield* Journal).now,
    problems: queryResult(snapshot).source_issues.map((issue) => ({
      message: `${placeOf(issue.path, issue)}: ${issue.message}`,
      hint: `${issue.repair} Until then the board has what was last read from it, and counts its open work as blocked.`
    })),
    needs: yield* readNeeds(state, cards),
    cards,
    jobs: state.jobs,
    ledgers: snapshot.sources.flatMap(({ domain, path }) => (domain === "ledger" ? path : []))
  } satisfies Pulse
})
