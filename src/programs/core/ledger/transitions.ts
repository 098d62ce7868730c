import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict, claimsReleased, sessionEnded } from "../../../services/domain/journal/claims.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { type Action, decideTransition, transitions } from "../../../services/domain/planning/transitions.ts"
import { isSelectable } from "../../../services/domain/readiness/standing.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { actingSession, type CallerInput, type CallerWrite, identify } from "../sessions/caller.ts"
import { commitToLedger } from "../writes/commit.ts"
import { planChange, situationOf, startsByClaim } from "./change-status.ts"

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
  return {
    session,
    isPerson: who.caller.kind === "person",
    actor: who.agent_id,
    branch: session ? session.branch_id : (yield* findBranch()).id
  }
})

export const changeStatus = (
  action: Exclude<Action, "complete">,
  input: CallerWrite & {
    readonly work: string
    readonly reason?: string
    readonly next_action?: string
    readonly summary?: string
    readonly blocker?: string
    readonly checklist?: boolean
  }
) =>
  commitToLedger({ name: `work ${action}`, input }, ({ project }) =>
    Effect.gen(function* () {
      const journal = yield* Journal
      const work = yield* findWork(input.work)
      const { session, isPerson, actor, branch } = yield* actorOf(action, input, work.external_key)
      // A script states its revision and is held to the letter. Without one, this is someone at a terminal.
      const isByHand = input.expected_revision === undefined
      const { reason = `${actor} asked to ${action} the work` } = input
      const isStarted = action === "block" && startsByClaim(project, work) && isSelectable(work.status)
      const situation = yield* situationOf(isStarted ? { ...work, status: "in_progress" } : work, session, branch)
      const rival = session ? undefined : situation.holding
      if (rival && !(isByHand && isPerson)) return yield* claimConflict(rival)
      const decided = yield* decideTransition(action, situation, { ...input, isByHand })
      // Nobody is at work on it yet.
      const changes =
        isByHand && action === "unblock" && !situation.holding ? { ...decided, status: "planned" as const } : decided
      const claims = action === "cancel" ? yield* journal.list("claim", { work: work.external_key, open: true }) : []
      const now = yield* journal.now
      const alongside =
        rival && action === "cancel"
          ? [sessionEnded(rival.session, claims, { status: "interrupted", why: `${actor} cancelled the work`, now })]
          : claimsReleased(claims, now)
      const { write, unwritten } = yield* planChange(project, {
        action,
        work,
        session,
        actor,
        reason,
        changes,
        alongside,
        whenReadOnly: isByHand || input.checklist ? "record" : undefined
      })
      return { write, result: { ...describeChange(action, work, reason, changes), ...unwritten } }
    })
  )
