import * as Schema from "effect/Schema"
import { Host } from "../../../services/domain/hosts/known.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { CheckRun } from "../executions/run-once.ts"
import { FileChange } from "../hosts/steps.ts"
import { Preview } from "../setup/output.ts"

export const HostPlan = Schema.Struct({
  client: Host,
  /** Why it is in the plan. */
  reason: Schema.String,
  files: Schema.Array(FileChange),
  insist: Schema.Boolean,
  /** What the user must do before the host runs the hooks. */
  trust: Text,
  /** Why its settings cannot be edited. The rest of the plan goes ahead without it. */
  problem: Text
})
export type HostPlan = typeof HostPlan.Type

export const SetupOutput = Schema.Struct({
  ok: Schema.Boolean,
  state: Schema.Literal("preview", "needs_choice", "declined", "set_up", "unchanged"),
  root: Schema.String,
  /** The user was shown the plan, and answered. */
  asked: Schema.Boolean,
  ...Preview.pick("manifest", "generated_files", "choices", "sources", "passed_over", "passed_over_total", "notes")
    .fields,
  /** The sources that are new, or that AWR may write to from now on. */
  changed: Texts,
  /** The checks that were not required before. If there are any, every check is run once. */
  new_checks: Texts,
  runs: Schema.Array(CheckRun),
  hosts: Schema.Array(HostPlan),
  to_commit: Texts
})
export type SetupOutput = typeof SetupOutput.Type
