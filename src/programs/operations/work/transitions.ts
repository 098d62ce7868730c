import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { claimConflict, claimsReleased } from "../../../services/domain/claims.ts"
import { type Action, decideTransition, transitions } from "../../../services/domain/transitions.ts"
import { Journal } from "../../../services/Journal.ts"
import { findBranch } from "../branches.ts"
import { actingSession, type CallerInput, identify } from "../caller.ts"
import { planChange, situationOf } from "../change-work.ts"
import { commitToLedger } from "../commit.ts"
import { callerFields, optional, reason, upTo, workKey, writeFields } from "../fields.ts"
import { findWork } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { describeChange, inView, renderTransition, responseView, TransitionResult } from "./transition-result.ts"

const TransitionInput = Schema.Struct({
  work: workKey,
  reason,
  next_action: optional(upTo(4096), "The next thing to do"),
  summary: optional(upTo(16_384), "A new summary of the work"),
  blocker: optional(upTo(4096), "What holds the work up"),
  response_view: responseView,
  ...callerFields,
  ...writeFields
})

/** An action that needs no claim can do without a session, but then leaves held work alone. */
const actorOf = Effect.fnUntraced(function* (action: Action, input: CallerInput, work: string) {
  const who = yield* identify(input)
  const needsClaim = transitions[action].needs.some((need) => need === "claim")
  const session =
    needsClaim || input.session || who.session?.work === work ? yield* actingSession(input, work) : undefined
  return { session, actor: who.agent_id, branch: session ? session.branch_id : (yield* findBranch()).id }
})

const transition = (action: Exclude<Action, "complete">, input: typeof TransitionInput.Type) =>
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
  ).pipe(Effect.map(inView(input.response_view)))

const define = (action: Exclude<Action, "complete">, description: string, flags: string) =>
  defineOperation({
    name: `work ${action}`,
    description,
    cli: { positionals: ["work"], example: `awr work ${action} CART-2 ${flags} --expected-revision 12` },
    input: TransitionInput,
    output: TransitionResult,
    handler: (input) => transition(action, input),
    render: renderTransition
  })

export const transitionOperations = [
  define(
    "progress",
    "Mark claimed work in progress, with its next action",
    '--reason "Test written" --next-action "Make it pass"'
  ),
  define("block", "Mark claimed work blocked", '--reason "Rate unknown" --blocker "Waiting for the tax rate"'),
  define("unblock", "Put blocked work back in progress", '--reason "Rate agreed" --next-action "Apply it"'),
  define("cancel", "Cancel work and release its claims", '--reason "No longer wanted"'),
  define("reopen", "Plan completed or cancelled work again", '--reason "Rounds wrongly" --next-action "Reproduce it"')
]
