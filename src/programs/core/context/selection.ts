import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import type { ContextRequest } from "../../../services/domain/context/dossier.ts"
import type { Gap } from "../../../services/domain/context/packets.ts"
import { ContextIncomplete, InvalidInput } from "../../../services/domain/errors.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { findWork, workOf } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { type CallerInput, identify } from "../sessions/caller.ts"
import { holdingsOn } from "../sessions/holdings.ts"

const onlyActiveWork = Effect.fnUntraced(function* (branch: OnBranch) {
  const index = yield* SourceIndex
  const held = yield* index.work({ keys: [...(yield* holdingsOn(branch)).keys()] })
  const active = [
    ...held.filter(({ queue }) => queue !== "closed"),
    ...(yield* index.work({ queues: ["current"] }, { limit: 2 }))
  ]
  return active.every(({ id }) => id === active[0]?.id) ? active[0] : undefined
})

/** Work is the one named, else the session's, else the only one that is claimed or in progress. */
export const selectContext = Effect.fnUntraced(function* (
  input: CallerInput & { readonly work?: string; readonly detached?: boolean; readonly branch?: string }
) {
  if (input.detached && input.session) {
    return yield* new InvalidInput({
      message: "--detached means without a session.",
      hint: "Leave out one of the two flags."
    })
  }
  const who = yield* identify(input)
  const named = input.work === undefined ? undefined : yield* findWork(input.work)
  const elsewhere = named && who.session?.work && who.session.work !== named.external_key
  if (elsewhere && input.session) {
    return yield* new InvalidInput({
      message: `That session works on ${shortKey(who.session?.work ?? "")}, not on ${shortKey(named.external_key)}.`,
      hint: "Leave out --session or --work."
    })
  }
  const session = input.detached || elsewhere ? undefined : who.session
  const branch = yield* findBranch(input.branch ?? (session && (session.branch_id ?? "main")))
  const ofSession = named ? undefined : yield* workOf(session)
  const work = named ?? (session?.work ? ofSession : yield* onlyActiveWork(branch.id))
  return {
    work,
    selection_basis: named ? "explicit" : ofSession ? "session" : work ? "only_active_work" : "none",
    session,
    // A person or a conversation that merely looks has not said which agent the rules should be read for.
    agent: session?.agent_id ?? (who.caller.kind === "agent" ? who.agent_id : undefined),
    branch
  } satisfies Partial<ContextRequest>
})

export const gapFailure = (gaps: ReadonlyArray<Gap>) =>
  gaps[0] &&
  new ContextIncomplete({
    message: `The context has ${plural(gaps.length, "gap")}: ${gaps[0].reason}`,
    hint: "The text is still delivered. To see how to close the gaps: awr intake inspect",
    details: { issues: gaps }
  })
