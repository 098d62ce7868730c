// The host workflow for a shell: the steps and the state of the package's `Workflow`, one command each.
import * as Schema from "effect/Schema"
import { loopFlags } from "../../../services/domain/fields.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { defineOperation } from "../../runtime/operation.ts"
import * as Input from "../../workflow/inputs.ts"
import { evidence, finish, progress } from "../../workflow/lifecycle.ts"
import { acknowledge, begin, context, prepare } from "../../workflow/preparation.ts"
import { reconcile } from "../../workflow/reconcile.ts"
import { Context, having, Management, Revised } from "../../workflow/replies.ts"
import { finishReport, prepareReport, Reviewed } from "../../workflow/reports.ts"
import { Collected, collectRun, Dispatched, run } from "../../workflow/runs.ts"
import { Standing } from "../../workflow/state.ts"
import { onThisProgram, step } from "./this-program.ts"

const named = Input.Open.fields

const Finished = Schema.Struct({ ...Standing.fields, completion: Schema.NullOr(Input.Json) })

const standing = ({ workflow, phase, project_revision }: typeof Standing.Type) =>
  `Workflow ${workflow} is ${phase} (revision ${project_revision})`

const onward = (command: string, { workflow }: typeof Input.Open.Type) =>
  next(`awr workflow ${command}${workflow ? ` --workflow ${workflow}` : ""}`)

const toAcknowledge = ({ work_context }: typeof Context.Type, input: typeof Input.Open.Type) =>
  lines(work_context.rendered_context, onward(`acknowledge ${work_context.context_hash}`, input))

export const operations = [
  defineOperation({
    name: "workflow begin",
    description: "Claim work for a host that keeps its session, revision and runs in a state file",
    cli: { positionals: ["work"], example: "awr workflow begin CART-2 --agent backend" },
    input: Input.Begin,
    output: Standing,
    handler: (input) => onThisProgram(begin(input)),
    render: (output, input) => lines(standing(output), onward("prepare", input))
  }),
  defineOperation({
    name: "workflow prepare",
    description: "Deliver a fresh context, and record an observation if one is given or due",
    cli: { inputFile: {}, flags: { goals: "goal" }, example: "awr workflow prepare --response-view summary" },
    input: Schema.Struct({ ...Input.Prepare.fields, ...named }),
    output: having({ context: Context, management: Schema.NullOr(Management), management_recorded: Schema.Boolean }),
    handler: step(prepare),
    render: ({ context }, input) => toAcknowledge(context, input)
  }),
  defineOperation({
    name: "workflow context",
    description: "Deliver a fresh context, without readiness or management",
    cli: { flags: { goals: "goal" }, example: "awr workflow context" },
    input: Schema.Struct({ ...Input.Compile.fields, ...named }),
    output: Context,
    handler: step(context),
    render: toAcknowledge
  }),
  defineOperation({
    name: "workflow acknowledge",
    description: "State that the prepared context was read",
    cli: { positionals: ["context_hash"], example: "awr workflow acknowledge HASH" },
    input: Schema.Struct({ ...Input.Acknowledge.fields, ...named }),
    output: Standing,
    handler: step(acknowledge),
    render: (output, input) => lines(standing(output), onward("progress --digest TEXT --next-action TEXT", input))
  }),
  defineOperation({
    name: "workflow progress",
    description: "Checkpoint, and mark the work in progress",
    cli: { flags: loopFlags, example: 'awr workflow progress --digest "Wrote the test" --next-action "Make it pass"' },
    input: Schema.Struct({ ...Input.Progress.fields, ...named }),
    output: Revised,
    handler: step(progress),
    render: ({ project_revision }, input) =>
      lines(`Saved (revision ${project_revision})`, onward("run --input RUN.json", input))
  }),
  defineOperation({
    name: "workflow run",
    description: "Bind a command to its source files and dispatch it, once per key",
    cli: {
      inputFile: {},
      positionals: ["command"],
      flags: { source_paths: "source", artifact_paths: "artifact" },
      example: 'awr workflow run --key tax-1 --purpose "Test the tax" --source src/total.js -- npm test'
    },
    input: Schema.Struct({ ...Input.Run.fields, ...named }),
    output: Dispatched,
    handler: step(run),
    render: ({ key, status }, input) => lines(`${key}: ${status}`, onward(`collect-run --key ${shellWord(key)}`, input))
  }),
  defineOperation({
    name: "workflow collect-run",
    description: "Observe a run, and bind its logs and artifacts if it can back a report",
    cli: { example: "awr workflow collect-run --key tax-1" },
    input: Schema.Struct({ ...Input.Collect.fields, ...named }),
    output: Collected,
    handler: step(collectRun),
    render: ({ key, status, eligible, problems, execution }, input) => {
      const otherwise = status === "running" ? `collect-run --key ${shellWord(key)}` : "run --key NEW_KEY …"
      return lines(
        `${key} ${eligible ? "can" : "cannot"} back a report.`,
        problems,
        `Logs: ${execution.stdout_path} and stderr.log`,
        onward(eligible ? "prepare-report --input REVIEW.json" : otherwise, input)
      )
    }
  }),
  defineOperation({
    name: "workflow prepare-report",
    description: "Write a report from a run and your checks, and test it against the criteria",
    cli: { inputFile: {}, example: "awr workflow prepare-report --input REVIEW.json" },
    input: Schema.Struct({ ...Input.Review.fields, ...named }),
    output: Reviewed,
    handler: step(prepareReport),
    render: ({ report }, input) =>
      lines(
        `${report.path} covers every criterion.`,
        onward(`finish-report --report-id ${report.id} --reason TEXT`, input)
      )
  }),
  defineOperation({
    name: "workflow finish-report",
    description: "Record a report as evidence, complete the work and end the session",
    cli: { example: 'awr workflow finish-report --report-id ID --reason "Reviewed the run"' },
    input: Schema.Struct({ ...Input.FinishReport.fields, ...named }),
    output: Finished,
    handler: step(finishReport),
    render: (output) => lines(standing(output), next("awr status"))
  }),
  defineOperation({
    name: "workflow evidence",
    description: "Record evidence that you assembled yourself",
    cli: {
      flags: { evidence: "input" },
      files: { evidence: "cwd" },
      example: "awr workflow evidence --input evidence.json"
    },
    input: Schema.Struct({ ...Input.Evidence.fields, ...named }),
    output: Revised,
    handler: step(evidence),
    render: ({ project_revision }, input) =>
      lines(`Recorded (revision ${project_revision})`, onward("finish --input COMPLETION.json --reason TEXT", input))
  }),
  defineOperation({
    name: "workflow finish",
    description: "Complete the work on recorded evidence, and end the session",
    cli: {
      flags: { completion: "input" },
      files: { completion: "cwd" },
      example: 'awr workflow finish --input completion.json --reason "Tests pass"'
    },
    input: Schema.Struct({ ...Input.Finish.fields, ...named }),
    output: Finished,
    handler: step(finish),
    render: (output) => lines(standing(output), next("awr status"))
  }),
  defineOperation({
    name: "workflow reconcile",
    description: "Settle a step whose response was lost, and take up the present revision",
    cli: { example: "awr workflow reconcile" },
    input: Input.Open,
    output: Schema.Struct({
      ...Standing.fields,
      recovered: Schema.NullOr(Schema.Struct({ step: Schema.String, applied: Schema.Boolean }))
    }),
    handler: step(reconcile),
    render: ({ recovered, ...output }) =>
      lines(
        recovered && `The ${recovered.step} step ${recovered.applied ? "took" : "did not take"} effect.`,
        standing(output),
        next(output.phase === "finished" ? "awr status" : "go on from the step that was interrupted")
      )
  })
]
