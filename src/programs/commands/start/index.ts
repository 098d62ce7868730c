import * as Schema from "effect/Schema"
import { CompiledContext } from "../../../services/domain/context/packets.ts"
import {
  budget,
  callerFields,
  flag,
  optional,
  text,
  texts,
  upTo,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Observation } from "../../../services/domain/journal/executions.ts"
import { Claim, Session } from "../../../services/domain/journal/records.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey, Work } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { SinceSave, sinceSaveLines } from "../../core/context/since-save.ts"
import { observationLines } from "../../core/executions/observe.ts"
import { startWork } from "../../core/sessions/start/start.ts"
import { defineOperation } from "../../runtime/operation.ts"

const Input = Schema.Struct({
  work: text("The work item (default: yours, else parked work, else the first that is free)"),
  take_over: flag("Take it from its holder, and carry on from their checkpoint"),
  redo: flag("Take up work that is completed, cancelled or blocked"),
  new: optional(upTo(4096), "File a new item with this title, and start it"),
  carry_over: flag("Give it the history of the held item whose line was reworded"),
  tags: texts("Take only work that has this tag"),
  ...callerFields,
  budget
}).pipe(
  Schema.filter((input) => !(input.new && input.work) || "Name existing work or give --new, not both"),
  Schema.filter(
    (input) =>
      !(input.redo || input.carry_over) || input.work !== undefined || "--redo and --carry-over need the work's key"
  )
)

const start = defineOperation({
  name: "start",
  description: "Take work, or come back to yours, and print all you need for it",
  cli: { positionals: ["work"], flags: { tags: "tag" }, example: "awr start CART-2" },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    resumed: Schema.Boolean,
    session: Session,
    claim: Claim,
    work: Work,
    context: CompiledContext,
    observations: Schema.Array(Observation),
    since_save: Schema.NullOr(SinceSave),
    notes: Texts,
    /** The commands that the project requires. */
    checks: Texts
  }),
  handler: startWork,
  render: ({ work, resumed, notes, checks, context, observations, since_save }) =>
    lines(
      `${resumed ? "Continuing" : "Started"} ${shortKey(work.external_key)}.`,
      notes,
      "",
      context.work_context?.rendered_context.trimEnd(),
      sinceSaveLines(since_save, context.work_context?.rendered_context),
      observationLines(observations),
      next(
        `do the work, with awr save --did "…" --next "…" after each step; then awr verify${checks.length > 0 ? `, which runs: ${clip(checks.join("; "))}` : " -- COMMAND"}`
      )
    )
})

export const operations = [start]
