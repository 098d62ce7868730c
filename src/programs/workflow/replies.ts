// The parts of the program's output that the workflow relies on. Other fields pass through, as versions differ.
import * as Schema from "effect/Schema"
import { Text, Texts } from "../../services/domain/sources/facts.ts"
import { Json } from "./inputs.ts"

export const having = <Fields extends Schema.Struct.Fields>(fields: Fields) => Schema.Struct(fields, Json)

const revised = { project_revision: Schema.Number }
const MaybeNumber = Schema.NullOr(Schema.Number)

export const Revised = having(revised)
export type Revised = typeof Revised.Type

export const Refusal = Schema.Struct({
  code: Schema.String,
  message: Schema.String,
  hint: Schema.optionalWith(Schema.String, { default: () => "See: awr --help" }),
  details: Schema.optionalWith(Json, { default: () => ({}) })
})

export const Catalog = Schema.Struct({
  capabilities: Schema.Array(Schema.Struct({ id: Schema.String, available: Schema.Boolean }))
})

export const WorkShown = having({ ...revised, work: having({ external_key: Schema.String, status: Schema.String }) })

export const SessionStarted = having({ ...revised, session: having({ id: Schema.String }) })

export const Context = having({
  ...revised,
  work_context: having({ rendered_context: Schema.String, context_hash: Schema.String })
})

export const Management = having({
  contract_fingerprint: Schema.String,
  observation: Schema.NullOr(Json),
  record_required: Schema.Boolean,
  decision: having({ mode: Schema.String })
})

/** What `work prepare` says even of a context with gaps. */
export const WorkAssessed = having({ ...revised, management: Management })
export const WorkPrepared = having({ ...WorkAssessed.fields, context: Context })
export const WorkManaged = having({ ...revised, ...Management.fields })

export const Status = Schema.Literal("running", "succeeded", "failed", "unknown")

export const Observed = having({
  ...revised,
  execution: having({
    id: Schema.String,
    session_id: Schema.String,
    command: Texts,
    status: Schema.String,
    stdout_path: Schema.String,
    stderr_path: Schema.String,
    receipt_path: Schema.String
  }),
  observation: having({
    status: Status,
    reason: Text,
    exit_code: MaybeNumber,
    started_at: MaybeNumber,
    finished_at: MaybeNumber,
    logs_truncated: Schema.Boolean
  })
})
export type Observed = typeof Observed.Type

export const Preflight = having({ ...revised, report_sha256: Schema.String, evidence: Json, completion: Json })

export const EvidenceShown = having({ ...revised, evidence: Json })
