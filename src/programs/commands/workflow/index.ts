// The host workflow for a shell: the steps and the state of the package's `Workflow`, one command each.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { CallerIdentity } from "../../../services/Call.ts"
import type { Services } from "../../../services/Services.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { explain } from "../../../services/domain/errors.ts"
import { loopFlags } from "../../../services/domain/fields.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { invokeOperation } from "../../runtime/nested.ts"
import { defineOperation } from "../../runtime/operation.ts"
import * as Input from "../../workflow/inputs.ts"
import { finishWorkflow, recordProgress, submitEvidence } from "../../workflow/lifecycle.ts"
import { acknowledgeContext, beginWorkflow, fetchContext, prepareContext } from "../../workflow/preparation.ts"
import { Program } from "../../workflow/program.ts"
import { reconcile } from "../../workflow/reconcile.ts"
import { ContextReply, ManagementReply, Observed, openStruct, WriteReceipt } from "../../workflow/replies.ts"
import { finishReport, prepareReport } from "../../workflow/reports.ts"
import { collectRun, dispatchRun } from "../../workflow/runs.ts"
import { openStore, type Store, WorkflowPhase } from "../../workflow/state.ts"

/** On the command line the workflow calls this very program, so it needs no other process. */
const inProcess = Effect.gen(function* () {
  const workspace = yield* Workspace
  const identity = yield* CallerIdentity
  // A pinned program is started in the project's root, and a step must act the same on both.
  const services = Context.add(yield* Effect.context<Services>(), Workspace, { ...workspace, cwd: workspace.root })
  return Program.of({
    send: ({ operation, input, guard }) =>
      invokeOperation(Layer.succeedContext(services), identity, { operation, input: { ...input, ...guard } }).pipe(
        Effect.match({
          onFailure: ({ failure }) => ({ failure }),
          onSuccess: ({ output, summary = output, failure }) => ({
            output: summary,
            failure: failure && explain(failure)
          })
        })
      )
  })
})

const step =
  <Input, A, E, R>(run: (store: Store, input: Input) => Effect.Effect<A, E, R>) =>
  (input: Input & { readonly workflow?: string }) =>
    openStore(input.workflow).pipe(
      Effect.flatMap((store) => run(store, input)),
      Effect.provideServiceEffect(Program, inProcess)
    )

const named = Input.Open.fields

const Standing = Schema.Struct({
  workflow: Schema.String,
  work: Schema.String,
  session_id: Text,
  phase: WorkflowPhase,
  project_revision: Schema.Number
})

const Dispatched = Schema.Struct({
  key: Schema.String,
  source_sha: Schema.String,
  status: Observed.fields.observation.fields.status,
  execution: Observed.fields.execution,
  observation: Observed.fields.observation
})

const Finished = Schema.Struct({ ...Standing.fields, completion: Schema.NullOr(Input.Json) })

const renderStanding = ({ workflow, phase, project_revision }: typeof Standing.Type) =>
  `Workflow ${workflow} is ${phase} (revision ${project_revision})`

const nextStep = (command: string, { workflow }: typeof Input.Open.Type) =>
  next(`awr workflow ${command}${workflow ? ` --workflow ${workflow}` : ""}`)

const renderContext = ({ work_context }: typeof ContextReply.Type, input: typeof Input.Open.Type) =>
  lines(work_context.rendered_context, nextStep(`acknowledge ${work_context.context_hash}`, input))

export const operations = [
  defineOperation({
    name: "workflow begin",
    description: "Claim work for a host that keeps its session, revision and runs in a state file",
    cli: { positionals: ["work"], example: "awr workflow begin CART-2 --agent backend" },
    input: Input.Begin,
    output: Standing,
    handler: (input) => Effect.provideServiceEffect(beginWorkflow(input), Program, inProcess),
    render: (output, input) => lines(renderStanding(output), nextStep("prepare", input))
  }),
  defineOperation({
    name: "workflow prepare",
    description: "Deliver a fresh context, and record an observation if one is given or due",
    cli: { inputFile: {}, flags: { goals: "goal" }, example: "awr workflow prepare --response-view summary" },
    input: Schema.Struct({ ...Input.Prepare.fields, ...named }),
    output: openStruct({
      context: ContextReply,
      management: Schema.NullOr(ManagementReply),
      management_recorded: Schema.Boolean
    }),
    handler: step(prepareContext),
    render: ({ context }, input) => renderContext(context, input)
  }),
  defineOperation({
    name: "workflow context",
    description: "Deliver a fresh context, without readiness or management",
    cli: { flags: { goals: "goal" }, example: "awr workflow context" },
    input: Schema.Struct({ ...Input.Compile.fields, ...named }),
    output: ContextReply,
    handler: step(fetchContext),
    render: renderContext
  }),
  defineOperation({
    name: "workflow acknowledge",
    description: "State that the prepared context was read",
    cli: { positionals: ["context_hash"], example: "awr workflow acknowledge HASH" },
    input: Schema.Struct({ ...Input.Acknowledge.fields, ...named }),
    output: Standing,
    handler: step(acknowledgeContext),
    render: (output, input) =>
      lines(renderStanding(output), nextStep("progress --digest TEXT --next-action TEXT", input))
  }),
  defineOperation({
    name: "workflow progress",
    description: "Checkpoint, and mark the work in progress",
    cli: { flags: loopFlags, example: 'awr workflow progress --digest "Wrote the test" --next-action "Make it pass"' },
    input: Schema.Struct({ ...Input.Progress.fields, ...named }),
    output: WriteReceipt,
    handler: step(recordProgress),
    render: ({ project_revision }, input) =>
      lines(`Saved (revision ${project_revision})`, nextStep("run --input RUN.json", input))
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
    handler: step(dispatchRun),
    render: ({ key, status }, input) =>
      lines(`${key}: ${status}`, nextStep(`collect-run --key ${shellWord(key)}`, input))
  }),
  defineOperation({
    name: "workflow collect-run",
    description: "Observe a run, and bind its logs and artifacts if it can back a report",
    cli: { example: "awr workflow collect-run --key tax-1" },
    input: Schema.Struct({ ...Input.Collect.fields, ...named }),
    output: Schema.Struct({ ...Dispatched.fields, eligible: Schema.Boolean, problems: Texts }),
    handler: step(collectRun),
    render: ({ key, status, eligible, problems, execution }, input) => {
      const otherwise = status === "running" ? `collect-run --key ${shellWord(key)}` : "run --key NEW_KEY …"
      return lines(
        `${key} ${eligible ? "can" : "cannot"} back a report.`,
        problems,
        `Logs: ${execution.stdout_path} and stderr.log`,
        nextStep(eligible ? "prepare-report --input REVIEW.json" : otherwise, input)
      )
    }
  }),
  defineOperation({
    name: "workflow prepare-report",
    description: "Write a report from a run and your checks, and test it against the criteria",
    cli: { inputFile: {}, example: "awr workflow prepare-report --input REVIEW.json" },
    input: Schema.Struct({ ...Input.Review.fields, ...named }),
    output: Schema.Struct({
      report: Schema.Struct({ id: Schema.String, path: Schema.String, sha256: Schema.String }),
      evidence: Input.Json,
      completion: Input.Json
    }),
    handler: step(prepareReport),
    render: ({ report }, input) =>
      lines(
        `${report.path} covers every criterion.`,
        nextStep(`finish-report --report-id ${report.id} --reason TEXT`, input)
      )
  }),
  defineOperation({
    name: "workflow finish-report",
    description: "Record a report as evidence, complete the work and end the session",
    cli: { example: 'awr workflow finish-report --report-id ID --reason "Reviewed the run"' },
    input: Schema.Struct({ ...Input.FinishReport.fields, ...named }),
    output: Finished,
    handler: step(finishReport),
    render: (output) => lines(renderStanding(output), next("awr status"))
  }),
  defineOperation({
    name: "workflow evidence",
    description: "Record evidence that you assembled yourself",
    cli: {
      flags: { evidence: "input" },
      files: { evidence: "cwd" },
      example: "awr workflow evidence --input evidence.json"
    },
    input: Schema.Struct({ ...Input.AddEvidence.fields, ...named }),
    output: WriteReceipt,
    handler: step(submitEvidence),
    render: ({ project_revision }, input) =>
      lines(`Recorded (revision ${project_revision})`, nextStep("finish --input COMPLETION.json --reason TEXT", input))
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
    handler: step(finishWorkflow),
    render: (output) => lines(renderStanding(output), next("awr status"))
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
        renderStanding(output),
        next(output.phase === "finished" ? "awr status" : "go on from the step that was interrupted")
      )
  })
]
