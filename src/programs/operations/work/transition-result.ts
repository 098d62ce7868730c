// What every change of status answers, in full or in summary.
import * as Schema from "effect/Schema"
import { JournalEvent } from "../../../services/domain/events.ts"
import { Texts, WorkStatus } from "../../../services/domain/facts.ts"
import type { WorkChanges } from "../../../services/domain/ledger-edit.ts"
import { shortKey, type Work } from "../../../services/domain/projection.ts"
import { Proposal } from "../../../services/domain/records.ts"
import type { Action } from "../../../services/domain/transitions.ts"
import { rewrittenFields } from "../commit.ts"
import { optional } from "../fields.ts"
import { lines, next } from "../text.ts"

export const responseView = optional(
  Schema.Literal("full", "summary"),
  "summary leaves out the patch and the event's payload"
)

const changeFields = {
  target: Schema.Struct({ id: Schema.String, external_key: Schema.String, path: Schema.String }),
  transition: Schema.Struct({ action: Schema.String, from: WorkStatus, to: WorkStatus }),
  intent: Schema.String,
  changes: Schema.Unknown
}

const Full = Schema.Struct({ ...rewrittenFields, ...changeFields })

const Summary = Schema.Struct({
  ...Full.fields,
  proposal: Schema.NullOr(Proposal.omit("edit", "sequel")),
  event: Schema.NullOr(JournalEvent.omit("payload")),
  response_view: Schema.Struct({ view: Schema.Literal("summary"), omitted_fields: Texts, full_receipt: Texts })
})

export const TransitionResult = Schema.Union(Full, Summary)

export const describeChange = (action: Action, work: Work, intent: string, changes: WorkChanges) => ({
  target: { id: work.id, external_key: work.external_key, path: work.source_ref.path },
  transition: { action, from: work.status, to: changes.status ?? work.status },
  intent,
  changes
})

export const inView =
  (view: "full" | "summary" | undefined) =>
  (full: typeof Full.Type): typeof TransitionResult.Type => {
    if (view !== "summary" || !full.proposal || !full.event) return full
    const { edit, sequel, ...proposal } = full.proposal
    const { payload, ...event } = full.event
    const full_receipt = [`awr proposal show ${proposal.id} --full`, `awr event show ${event.id} --full`]
    const omitted_fields = ["proposal.edit", "proposal.sequel", "event.payload"]
    return { ...full, proposal, event, response_view: { view, omitted_fields, full_receipt } }
  }

export const renderTransition = ({ target, transition, project_revision }: typeof TransitionResult.Type) =>
  lines(
    `${shortKey(target.external_key)}: ${transition.from} → ${transition.to} in ${target.path} (revision ${project_revision})`,
    next("awr status")
  )
