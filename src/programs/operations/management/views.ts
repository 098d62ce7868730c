// A prepared work item in full, and with less repetition. No view touches the context's text or hash.
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { CompiledContext, WorkContext } from "../../../services/domain/context/packets.ts"
import { Texts } from "../../../services/domain/facts.ts"
import { Management } from "../../../services/domain/management/decision.ts"
import { Guidance } from "../../../services/domain/management/guidance.ts"
import { Obstacle } from "../../../services/domain/projection.ts"
import { Wait } from "../../../services/domain/records.ts"
import { ClaimView } from "../holdings.ts"
import { queryFields } from "../snapshot.ts"
import { WorkRow } from "../work/rows.ts"
import { explanationField } from "./report.ts"

export const View = Schema.Literal("full", "summary", "action")
type View = typeof View.Type

const Item = WorkRow.omit("ready", "diagnostics", "claim")
const { selected_chunks, selected_entities } = WorkContext.fields

/** The optional fields are those that some view leaves out or adds. */
export const Prepared = Schema.Struct({
  ...queryFields,
  snapshot: Schema.optional(queryFields.snapshot),
  stage: Schema.Literal("prepared"),
  work: Schema.Struct({ ...Item.fields, source_ref: Schema.optional(Item.fields.source_ref) }),
  ready: Schema.Boolean,
  diagnostics: Schema.Array(Obstacle),
  active_claims: Schema.Array(ClaimView),
  context: Schema.Struct({
    ...CompiledContext.fields,
    omitted_refs: Schema.optional(Texts),
    work_context: Schema.NullOr(
      Schema.Struct({
        ...WorkContext.fields,
        selected_chunks: Schema.optional(selected_chunks),
        selected_entities: Schema.optional(selected_entities)
      })
    )
  }),
  management: Management,
  ...explanationField,
  continuity: Schema.Struct({ state: Schema.Literal("available", "waiting_user"), waits: Schema.Array(Wait) }),
  next_action: Schema.optional(Schema.String),
  guidance: Schema.optional(Guidance),
  response_view: Schema.Struct({ view: View, requested: View, omitted_fields: Texts })
})
export type Prepared = typeof Prepared.Type

const indexes = ["selected_chunks", "selected_entities"] as const
const indexPaths = indexes.map((name) => `context.work_context.${name}`)

export const inView = (
  requested: View,
  full: Omit<Prepared, "next_action" | "guidance" | "response_view">,
  guidance: Guidance
): Prepared => {
  const { next_action } = guidance
  const { work_context, completeness } = full.context
  // Whoever has to repair a context needs all of it.
  if (requested === "full" || !completeness.complete || !work_context) {
    const response_view = { view: "full", requested, omitted_fields: [] } as const
    return { ...full, next_action, ...(requested === "action" && { guidance }), response_view }
  }
  const context = { ...full.context, work_context: Struct.omit(work_context, ...indexes) }
  const omitting = (...paths: ReadonlyArray<string>) => ({
    view: requested,
    requested,
    omitted_fields: [...indexPaths, ...paths]
  })
  if (requested === "summary") return { ...full, context, next_action, response_view: omitting() }
  // The context's identity, source versions and omitted chunks already say what these three do.
  return {
    ...Struct.omit(full, "snapshot"),
    work: Struct.omit(full.work, "source_ref"),
    context: Struct.omit(context, "omitted_refs"),
    guidance,
    response_view: omitting("snapshot", "work.source_ref", "context.omitted_refs", "next_action")
  }
}
