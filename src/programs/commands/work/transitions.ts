import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import {
  callerFields,
  flag,
  lenientWriteFields,
  optional,
  reason,
  upTo,
  workKey,
  writeFields
} from "../../../services/domain/fields.ts"
import { JournalEvent } from "../../../services/domain/journal/events.ts"
import { Proposal } from "../../../services/domain/journal/records.ts"
import type { Action } from "../../../services/domain/planning/transitions.ts"
import { BriefProof } from "../../../services/domain/proof/proof.ts"
import { Texts, WorkStatus } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { unwrittenFields } from "../../core/ledger/change-status.ts"
import { changeStatus } from "../../core/ledger/transitions.ts"
import { rewrittenFields } from "../../core/writes/commit.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { completionLines } from "../../views/proofs.ts"
import { unwrittenNote } from "../../views/work-rows.ts"

export const responseView = optional(
  Schema.Literal("full", "summary"),
  "summary leaves out the patch and the event's payload"
)

export const checklistFlag = flag(
  "Let the title stand in for missing criteria, and the journal for a ledger that is read-only"
)

const changeFields = {
  target: Schema.Struct({ id: Schema.String, external_key: Schema.String, path: Schema.String }),
  transition: Schema.Struct({ action: Schema.String, from: WorkStatus, to: WorkStatus }),
  intent: Schema.String,
  changes: Schema.Unknown,
  // A receipt that an earlier release kept has neither.
  ledger_edit: Schema.optional(unwrittenFields.ledger_edit),
  ledger_note: Schema.optional(unwrittenFields.ledger_note),
  proof: Schema.optional(BriefProof)
}

const Full = Schema.Struct({ ...rewrittenFields, ...changeFields })

const Summary = Schema.Struct({
  ...Full.fields,
  proposal: Schema.NullOr(Proposal.omit("edit", "sequel")),
  event: Schema.NullOr(JournalEvent.omit("payload")),
  response_view: Schema.Struct({ view: Schema.Literal("summary"), omitted_fields: Texts, full_receipt: Texts })
})

export const TransitionResult = Schema.Union(Full, Summary)

export const transitionInView =
  (view: "full" | "summary" | undefined) =>
  (full: typeof Full.Type): typeof TransitionResult.Type => {
    if (view !== "summary" || !full.proposal || !full.event) return full
    const { edit, sequel, ...proposal } = full.proposal
    const { payload, ...event } = full.event
    const full_receipt = [`awr proposal show ${proposal.id} --full`, `awr event show ${event.id} --full`]
    const omitted_fields = ["proposal.edit", "proposal.sequel", "event.payload"]
    return { ...full, proposal, event, response_view: { view, omitted_fields, full_receipt } }
  }

export const renderTransition = ({
  target,
  transition,
  project_revision,
  proposal,
  ...output
}: typeof TransitionResult.Type) =>
  lines(
    `${shortKey(target.external_key)}: ${transition.from} → ${transition.to} in ${proposal && proposal.before !== proposal.after ? target.path : "the journal"} (revision ${project_revision})`,
    output.proof?.review && "It is held for review, and does not count as verified yet.",
    output.proof ? completionLines(target.external_key, output.proof) : [],
    output.proof?.file && `Still to commit: ${output.proof.file}`,
    unwrittenNote(output),
    next("awr status")
  )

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

/** A person gives no revision, and need give no reason. */
const ByHandInput = Schema.Struct({
  ...TransitionInput.fields,
  reason: optional(upTo(4096), "Why this is done"),
  ...lenientWriteFields
})

const define = <Input extends typeof ByHandInput.Type>(
  action: Exclude<Action, "complete">,
  input: Schema.Schema<Input>,
  description: string,
  flags: string
) =>
  defineOperation({
    name: `work ${action}`,
    description,
    cli: { positionals: ["work"], example: `awr work ${action} CART-2 ${flags} --expected-revision 12` },
    input,
    output: TransitionResult,
    handler: (input) => Effect.map(changeStatus(action, input), transitionInView(input.response_view)),
    render: renderTransition
  })

export const transitionOperations = [
  define(
    "progress",
    Schema.Struct({ ...TransitionInput.fields, checklist: checklistFlag }),
    "Mark claimed work in progress, with its next action",
    '--reason "Test written" --next-action "Make it pass"'
  ),
  define(
    "block",
    TransitionInput,
    "Mark claimed work blocked",
    '--reason "Rate unknown" --blocker "Waiting for the tax rate"'
  ),
  define(
    "unblock",
    ByHandInput,
    "Put blocked work back in progress",
    '--reason "Rate agreed" --next-action "Apply it"'
  ),
  define("cancel", ByHandInput, "Cancel work and release its claims", '--reason "No longer wanted"'),
  define(
    "reopen",
    ByHandInput,
    "Plan completed or cancelled work again",
    '--reason "Rounds wrongly" --next-action "Reproduce it"'
  )
]
