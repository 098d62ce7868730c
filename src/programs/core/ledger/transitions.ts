import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict, claimsReleased } from "../../../services/domain/journal/claims.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { type Action, decideTransition, transitions } from "../../../services/domain/planning/transitions.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession, type CallerInput, type CallerWrite, identify } from "../sessions/caller.ts"
import { commitToLedger } from "../writes/commit.ts"
import { planChange, situationOf } from "./change-status.ts"

export const describeChange = (action: Action, work: Work, intent: string, changes: WorkChanges) => ({
  target: { id: work.id, external_key: work.external_key, path: work.source_ref.path },
  transition: { action, from: work.status, to: changes.status ?? work.status },
  intent,
  changes
})

/** An action that needs no claim can do without a session, but then leaves held work alone. */
const actorOf = Effect.fnUntraced(function* (action: Action, input: CallerInput, work: WorkKey) {
  const who = yield* identify(input)
  const needsClaim = transitions[action].needs.some((need) => need === "claim")
  const session =
    needsClaim || input.session || who.session?.work === work ? yield* actingSession(input, work) : undefined
  return { session, actor: who.agent_id, branch: session ? session.branch_id : (yield* findBranch()).id }
})

export const changeStatus = (
  action: Exclude<Action, "complete">,
  input: CallerWrite & {
    readonly work: string
    readonly reason: string
    readonly next_action?: string
    readonly summary?: string
    readonly blocker?: string
  }
) =>
  commitToLedger({ name: `work ${action}`, input }, ({ project }) =>
    Effect.gen(function* () {
      const journal = yield* Journal
      const work = yield* findWork(input.work)
      const { session, actor, branch } = yield* actorOf(action, input, work.external_key)
      const situation = yield* situationOf(work, session, branch)
      if (!session && situation.holding) return yield* claimConflict(situation.holding)
      const changes = yield* decideTransition(action, situation, input)
      const claims = action === "cancel" ? yield* journal.list("claim", { work: work.external_key, open: true }) : []
      const alongside = claimsReleased(claims, yield* journal.now)
      const { write } = yield* planChange(project, {
        action,
        work,
        session,
        actor,
        reason: input.reason,
        changes,
        alongside
      })
      return { write, result: describeChange(action, work, input.reason, changes) }
    })
  )
