// The parts of the program's output that the workflow relies on. Other fields pass through, as versions differ.
import * as Schema from "effect/Schema"
import { Text, Texts } from "../../services/domain/sources/facts.ts"
import { Json } from "./inputs.ts"

export const openStruct = <Fields extends Schema.Struct.Fields>(fields: Fields) => Schema.Struct(fields, Json)

const revised = { project_revision: Schema.Number }
const MaybeNumber = Schema.NullOr(Schema.Number)

export const WriteReceipt = openStruct(revised)
export type WriteReceipt = typeof WriteReceipt.Type

export const PrintedFailure = Schema.Struct({
  code: Schema.String,
  message: Schema.String,
  hint: Schema.optionalWith(Schema.String, { default: () => "See: awr --help" }),
  details: Schema.optionalWith(Json, { default: () => ({}) })
})

export const CapabilityList = Schema.Struct({
  capabilities: Schema.Array(Schema.Struct({ id: Schema.String, available: Schema.Boolean }))
})

export const WorkShown = openStruct({
  ...revised,
  work: openStruct({
    external_key: Schema.String,
    status: Schema.String,
    source_ref: Schema.optional(openStruct({ path: Schema.String }))
  })
})

export const Changes = openStruct({
  ...revised,
  changed_entities: Texts,
  entity_total: Schema.Number,
  event_total: Schema.Number
})

export const Gaps = openStruct({ issues: Schema.Array(openStruct({ code: Schema.String })) })

export const SessionStarted = openStruct({ ...revised, session: openStruct({ id: Schema.String }) })

export const ContextReply = openStruct({
  ...revised,
  work_context: openStruct({ rendered_context: Schema.String, context_hash: Schema.String })
})

export const ManagementReply = openStruct({
  contract_fingerprint: Schema.String,
  observation: Schema.NullOr(Json),
  record_required: Schema.Boolean,
  decision: openStruct({ mode: Schema.String })
})

/** What `work prepare` says even of a context with gaps. */
export const WorkAssessed = openStruct({ ...revised, management: ManagementReply })
export const WorkPrepared = openStruct({ ...WorkAssessed.fields, context: ContextReply })
export const WorkManaged = openStruct({ ...revised, ...ManagementReply.fields })

export const Observed = openStruct({
  ...revised,
  execution: openStruct({
    id: Schema.String,
    session_id: Schema.String,
    command: Texts,
    status: Schema.String,
    stdout_path: Schema.String,
    stderr_path: Schema.String,
    receipt_path: Schema.String
  }),
  observation: openStruct({
    status: Schema.Literal("running", "succeeded", "failed", "unknown"),
    reason: Text,
    exit_code: MaybeNumber,
    started_at: MaybeNumber,
    finished_at: MaybeNumber,
    logs_truncated: Schema.Boolean
  })
})
export type Observed = typeof Observed.Type

export const Preflight = openStruct({ ...revised, report_sha256: Schema.String, evidence: Json, completion: Json })

export const EvidenceShown = openStruct({ ...revised, evidence: Json })
