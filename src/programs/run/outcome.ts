// What a run ends with.
import * as Schema from "effect/Schema"
import { Attempt } from "../../services/domain/journal/attempts.ts"
import { Text, Texts } from "../../services/domain/sources/facts.ts"
import { plural } from "../../services/domain/text/wording.ts"
import { Outlook } from "../core/sessions/start/choice.ts"

const Task = Schema.Struct({ external_key: Schema.String, title: Schema.String })

const Taken = Schema.Struct({
  ...Task.fields,
  ...Attempt.pick("agent_id", "branch", "worktree", "log", "reason", "commit").fields,
  attempts: Schema.Number,
  /** Those of landed work, which held nothing up. */
  concerns: Texts
})
export type Taken = typeof Taken.Type

const common = {
  ok: Schema.Boolean,
  into: Schema.String,
  command: Texts,
  /** Open tasks that are not committed, and so are not on the integration branch. */
  skipped: Schema.Array(Task)
}

export const RunPreview = Schema.Struct({
  ...common,
  dry_run: Schema.Literal(true),
  order: Schema.Array(Task),
  env: Schema.Record({ key: Schema.String, value: Schema.String }),
  checks: Texts,
  prepare: Text,
  worktrees: Schema.String,
  warning: Schema.String
})

export const RunOutcome = Schema.Struct({
  ...common,
  dry_run: Schema.Literal(false),
  run_id: Schema.String,
  landed: Schema.Array(Taken),
  /** For an answer or a review. */
  waiting: Schema.Array(Taken),
  stuck: Schema.Array(Taken),
  /** Put down when the run stopped. The next one goes on with them. */
  parked: Schema.Array(Taken),
  /** Whether open work is left among the tasks that the run may take. Null if it ended before it could look. */
  state: Schema.NullOr(Outlook),
  stopped_by: Schema.NullOr(Schema.Literal("failures", "max", "max_tokens", "signal", "error")),
  ...Attempt.pick("tokens", "cost_usd").fields,
  /** Null if the user's HEAD has all of the integration branch. */
  merge_command: Text
})
export type RunOutcome = typeof RunOutcome.Type

export const headline = ({ into, landed, waiting, stuck, parked }: RunOutcome): string =>
  `${[
    `${plural(landed.length, "task")} landed on ${into}`,
    ...Object.entries({ "waiting for you": waiting, stuck, parked }).flatMap(([state, { length }]) =>
      length > 0 ? `${length} ${state}` : []
    )
  ].join(", ")}.`
