import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { SourceConflict } from "../../../services/domain/errors.ts"
import { shortKey, Work } from "../../../services/domain/projection.ts"
import { Evidence, type Session } from "../../../services/domain/records.ts"
import { clip } from "../../../services/domain/wording.ts"
import { editByHand } from "../change-work.ts"
import { commitToLedger } from "../commit.ts"
import { type Closing, completeOnConfirmation, completeOnEvidence, stateGate } from "../completion/complete.ts"
import { catchUpOn } from "../execution/lifecycle.ts"
import { callerFields, optional, upTo, writtenFields } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import type { Snapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { firstFree } from "./choice.ts"
import { callersWork } from "./held-work.ts"
import { prove } from "./proof.ts"
import { unwrittenFields, unwrittenNote } from "./unwritten.ts"

const Check = upTo(4096).pipe(
  Schema.filter((check) => /^\d+\s*=\s*\S/.test(check) || 'must read N=DETAILS, as in 1="3 cases pass"')
)

const Input = Schema.Struct({
  checks: optional(Schema.Array(Check), "N=DETAILS: what you saw that meets criterion N; one for each"),
  confirm: optional(
    upTo(4096),
    "Close work that has nothing to run, on this confirmation; it never counts as verified"
  ),
  ...callerFields
}).pipe(Schema.filter(({ checks, confirm }) => !(checks && confirm) || "Give checks or a confirmation, not both"))

const refuseChangedTerms = Effect.fnUntraced(function* (work: Work, session: Session) {
  const terms = yield* (yield* ContextCompiler).terms({ work, agent: session.agent_id })
  if (session.delivered?.terms === terms) return
  return yield* new SourceConflict({
    message: session.delivered
      ? "The criteria or the hard rules have changed since you read them."
      : "This session has not been shown the criteria and the rules.",
    hint: "Read them as they are now: awr start"
  })
})

const decide = Effect.fnUntraced(function* (input: typeof Input.Type, { project }: Snapshot) {
  const { session, work } = yield* callersWork(input)
  const reason = input.confirm ?? `${session.agent_id} verified the work and checked each criterion`
  const closing: Closing = { project, work, session, reason, endSession: true, orJournalAlone: true }
  yield* stateGate(closing)
  yield* refuseChangedTerms(work, session)
  yield* catchUpOn(work.external_key, session.branch_id)

  const proof = input.confirm ? undefined : yield* prove(work, session, input.checks ?? [])
  const { write, unwritten } = proof
    ? yield* completeOnEvidence(closing, proof.input, proof.criteria)
    : yield* completeOnConfirmation(closing, "user_confirmation")
  const result = {
    work: { external_key: work.external_key, title: work.title },
    branch_id: session.branch_id,
    completion: proof ? ("verified" as const) : ("user_confirmation" as const),
    evidence: proof ? Struct.pick(proof.evidence, "external_key", "locator", "command", "source_sha") : null,
    title_is_criterion: work.acceptance.length === 0,
    ledger_edit: unwritten && work.status !== "completed" ? editByHand(work, "completed") : null
  }
  return { write, result }
})

const Brief = Work.pick("external_key", "title")

const done = defineOperation({
  name: "done",
  description: "Complete your work, on a passing verify and a check of each criterion",
  cli: {
    flags: { checks: "check" },
    example: 'awr done --check 1="2 apples cost 214" --check 2="An empty basket costs 0"'
  },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    work: Brief,
    completion: Schema.Literal("verified", "user_confirmation"),
    evidence: Schema.NullOr(Evidence.pick("external_key", "locator", "command", "source_sha")),
    title_is_criterion: Schema.Boolean,
    ...unwrittenFields,
    next_work: Schema.NullOr(Brief)
  }),
  handler: Effect.fnUntraced(function* (input) {
    const { proposal, event, branch_id, ...output } = yield* commitToLedger({ name: "done", input }, (snapshot) =>
      decide(input, snapshot)
    )
    const free = yield* firstFree(branch_id)
    return { ...output, next_work: free ? { external_key: free.external_key, title: free.title } : null }
  }),
  render: ({ work, evidence, title_is_criterion, ledger_edit, next_work }) =>
    lines(
      `${shortKey(work.external_key)} is completed, ${evidence ? `verified by: ${clip(evidence.command ?? "")}` : "on a confirmation; that does not count as verified."}`,
      evidence && title_is_criterion && "It has no criteria, so its title served as the one.",
      unwrittenNote(ledger_edit),
      next(
        next_work
          ? `awr start takes ${shortKey(next_work.external_key)}, ${clip(next_work.title, 60)}`
          : "awr status; no more work is free"
      )
    )
})

export const operations = [done]
