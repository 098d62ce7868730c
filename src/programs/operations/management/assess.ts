import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { assess, Management } from "../../../services/domain/management/decision.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { findBranch } from "../branches.ts"
import { branch, workKey } from "../fields.ts"
import { findWork, keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, sourceNotes, takeSnapshot, unreadableSource } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { gatherFacts } from "./facts.ts"
import { explain, explained, explanationField, explanationText, managementText } from "./report.ts"

export const workAssess = defineOperation({
  name: "work assess",
  description: "Show how much coordination a work item needs, without recording anything",
  cli: { positionals: ["work"], example: "awr work assess CART-2" },
  input: Schema.Struct({ work: workKey, branch, explain }),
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
