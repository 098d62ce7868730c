// What the three management commands show alike.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import {
  branch,
  callerFields,
  flag,
  required,
  upTo,
  Words,
  workKey,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { JournalEvent } from "../../../services/domain/journal/events.ts"
import { assess, Management } from "../../../services/domain/management/decision.ts"
import { findingsOf, PropertyFinding, WorkObservation } from "../../../services/domain/management/observation.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { gatherFacts, manageWork } from "../../core/project/management.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { findBranch } from "../../core/sessions/branches.ts"
import { defineOperation } from "../../runtime/operation.ts"

export const explainFlag = flag("Also show how each observed property was judged")

export const explanationField = { explanation: Schema.optional(Schema.Array(PropertyFinding)) }

export const explained = (input: { readonly explain?: boolean }, { observation }: Management) =>
  input.explain ? { explanation: findingsOf(observation) } : {}

export const explanationText = (findings: ReadonlyArray<PropertyFinding> = []) =>
  section("Observed", table(findings.map(({ property, value, verdict }) => [property, String(value ?? "-"), verdict])))

export const managementText = ({ decision, ...management }: Management) =>
  details({
    Because: [...new Set(decision.reasons.map(({ code }) => code))].join(", "),
    Unknown: decision.unknown_observations.join(", "),
    Reassess: decision.reevaluation_signals.join(", "),
    Lacks: management.admission_gaps.join(", "),
    Required: decision.required_actions.join(", "),
    Record: management.record_required && "due",
    Contract: management.contract_fingerprint
  })

export const workAssess = defineOperation({
  name: "work assess",
  description: "Show how much coordination a work item needs, without recording anything",
  cli: { positionals: ["work"], example: "awr work assess CART-2" },
  input: Schema.Struct({ work: workKey, branch, explain: explainFlag }),
  output: Schema.Struct({ ...queryFields, work: Schema.String, ...Management.fields, ...explanationField }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const work = yield* findWork(input.work)
    const management = assess(yield* gatherFacts(snapshot, work, (yield* findBranch(input.branch)).id))
    return { ...queryResult(snapshot), work: work.external_key, ...management, ...explained(input, management) }
  }),
  render: (output) =>
    lines(
      `${shortKey(output.work)} is ${output.decision.mode}, at revision ${output.project_revision}.`,
      managementText(output),
      explanationText(output.explanation),
      sourceNotes(output),
      next(output.record_required ? "awr work manage --input FILE" : `awr work prepare ${keyWord(output.work)}`)
    ),
  failure: unreadableSource
})

const Input = Schema.Struct({
  work: workKey,
  ...callerFields,
  ...writeFields,
  request_key: required(upTo(256), "Names this record, so that a repeat returns the first result"),
  contract_fingerprint: required(Words, "The contract that was observed, from work prepare or work assess"),
  observation: required(WorkObservation, "What you checked about the work; leave out what you do not know")
})

export const workManage = defineOperation({
  name: "work manage",
  description: "Record what you observed about your work, and the coordination that follows from it",
  cli: { inputFile: {}, example: "awr work manage --input assessment.json" },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    work: Schema.String,
    ...Management.fields,
    assessment_id: Schema.String,
    event: JournalEvent
  }),
  handler: manageWork,
  render: (output) =>
    lines(
      `Recorded ${shortKey(output.work)} as ${output.decision.mode}.`,
      managementText(output),
      next(`awr work prepare ${keyWord(output.work)}`)
    )
})
