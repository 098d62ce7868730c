// What each step takes. The package's class and the command line decode with the same Schemas.
import * as Schema from "effect/Schema"
import {
  commandField,
  flag,
  lenientWriteFields,
  loopFields,
  optional,
  reason,
  required,
  scopeFields,
  texts,
  upTo,
  Words,
  workKey
} from "../../services/domain/fields.ts"
import { WorkObservation } from "../../services/domain/management/observation.ts"

/** It becomes a file name. */
const Name = Schema.String.pipe(
  Schema.filter((name) => /^\w[\w.-]{0,99}$/.test(name) || "takes up to 100 letters, digits, dots and dashes")
)

export const Open = Schema.Struct({ workflow: optional(Name, "The workflow (default: the only unfinished one)") })

export const Begin = Schema.Struct({
  work: workKey,
  agent: required(upTo(256), "The agent's name"),
  provider: optional(upTo(256), "Its provider; only a label"),
  model: optional(upTo(256), "Its model; only a label"),
  retry_unrelated: flag("Repeat a write that is refused only because other tasks have changed"),
  workflow: optional(Name, "A name for the workflow (default: the work's key)")
})

const response_view = optional(Schema.Literal("full", "summary"), "How much to return (full)")

export const Compile = Schema.Struct({ goals: scopeFields.goals })

export const Prepare = Schema.Struct({
  observation: optional(WorkObservation, "What you checked about the work; leave out what you do not know"),
  ...Compile.fields,
  response_view
})

export const Acknowledge = Schema.Struct({ context_hash: required(Words, "The hash of the context that was read") })

const Write = Schema.Struct({ expected_revision: lenientWriteFields.expected_revision })
const Transition = Schema.Struct({ ...Write.fields, response_view })

export const Progress = Schema.Struct({
  digest: required(upTo(4096), "What was finished"),
  next_action: required(upTo(4096), "The very next thing to do"),
  ...loopFields,
  ...Transition.fields
})

/** The program judges these two documents; the workflow only carries them. */
export const Json = Schema.Record({ key: Schema.String, value: Schema.Unknown })
export const AddEvidence = Schema.Struct({ evidence: required(Json, "The evidence record"), ...Write.fields })
export const Finish = Schema.Struct({
  completion: required(Json, "The completion input"),
  reason,
  ...Transition.fields
})

const key = required(upTo(200), "Names the run within this workflow")

export const Run = Schema.Struct({
  key,
  purpose: required(upTo(4096), "What it is for"),
  command: commandField,
  source_paths: required(
    Schema.Array(Words).pipe(Schema.filter((paths) => paths.length > 0 || "must name a file")),
    "A file that the result rests on, from the project's root"
  ),
  artifact_paths: texts("A new file that the command must write"),
  wait: flag("Run it in the foreground")
})

export const Collect = Schema.Struct({ key })

const Check = Schema.Struct({
  name: required(Words, "A name that no other check has"),
  passed: required(Schema.Boolean, "Whether it passed"),
  details: required(Words, "What was looked at, and what was seen"),
  criteria: required(Schema.Array(Words), "The exact text of each criterion that it covers")
})

export const Review = Schema.Struct({
  key,
  reviewer: required(upTo(256), "Who made the checks"),
  checks: required(Schema.Array(Check), "The checks, which together must cover every criterion"),
  evidence_key: required(upTo(256), "The key that the evidence will have")
})

export const FinishReport = Schema.Struct({
  report_id: required(Words, "The ID that prepare-report gave"),
  reason,
  ...Transition.fields
})
