// The package's entry point: the host workflow behind Promises. Its declarations name no Effect type.
import * as Cause from "effect/Cause"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import type * as Schema from "effect/Schema"
import { spawn } from "node:child_process"
import { createRequire } from "node:module"
import { dirname, join, resolve } from "node:path"
import { FilesLive } from "../layers/files/Files.ts"
import { WorkspaceLive } from "../layers/workspace/Workspace.ts"
import type * as Api from "../programs/workflow/api.ts"
import { WorkflowError } from "../programs/workflow/api.ts"
import * as Input from "../programs/workflow/inputs.ts"
import { finishWorkflow, recordProgress, submitEvidence } from "../programs/workflow/lifecycle.ts"
import { acknowledgeContext, beginWorkflow, fetchContext, prepareContext } from "../programs/workflow/preparation.ts"
import { Program, programBehind } from "../programs/workflow/program.ts"
import { reconcile } from "../programs/workflow/reconcile.ts"
import { finishReport, prepareReport } from "../programs/workflow/reports.ts"
import { collectRun, dispatchRun } from "../programs/workflow/runs.ts"
import { openStore, standingOf, type Store } from "../programs/workflow/state.ts"
import type { Files } from "../services/Files.ts"
import type { Workspace } from "../services/Workspace.ts"
import { decodeInput, describeMismatch } from "../services/domain/decode.ts"
import { type AwrError, explain, internalFailure, InvalidInput } from "../services/domain/errors.ts"

export * from "../programs/workflow/api.ts"

const ownProgram = () => {
  const manifest = createRequire(import.meta.url).resolve("agent-work-runtime/package.json")
  return [process.execPath, join(dirname(manifest), "bin/awr.cjs")]
}

/** Starts `program` (by default this package's) for each call, with `env` (by default this process's). */
export function programTransport(
  options: {
    readonly program?: ReadonlyArray<string>
    readonly env?: Readonly<Record<string, string | undefined>>
  } = {}
): Api.Transport {
  const [file = "", ...leading] = options.program ?? ownProgram()
  return ({ args, cwd, stdin }) =>
    new Promise((resolve, reject) => {
      const child = spawn(file, [...leading, ...args], { cwd, env: options.env, windowsHide: true })
      const printed = { stdout: "", stderr: "" }
      for (const stream of ["stdout", "stderr"] as const) {
        child[stream].setEncoding("utf8").on("data", (text: string) => (printed[stream] += text))
      }
      child.on("error", reject).on("close", (exitCode) => resolve({ exitCode, ...printed }))
      // A program that refuses before reading its input closes the pipe; its output says why.
      child.stdin.on("error", () => {}).end(stdin)
    })
}

type Step<A> = Effect.Effect<A, AwrError, Files | Workspace | Program>

/** Runs steps one at a time, as each reads the state that the last one left. */
const connect = (project: string, transport = programTransport()) => {
  const cwd = process.cwd()
  const launch = { project: resolve(cwd, project), cwd, env: {}, program: [] } as const
  const services = Layer.provideMerge(FilesLive, WorkspaceLive(launch))
  const program = programBehind(transport)
  const oneAtATime = Effect.unsafeMakeSemaphore(1).withPermits(1)
  return async <A>(step: Step<A>) => {
    const exit = await step.pipe(
      Effect.provideService(Program, program),
      Effect.provide(services),
      oneAtATime,
      Effect.runPromiseExit
    )
    if (Exit.isSuccess(exit)) return exit.value
    const failure = Option.map(Cause.failureOption(exit.cause), explain)
    throw new WorkflowError(Option.getOrElse(failure, () => internalFailure(Cause.squash(exit.cause))))
  }
}

const decoded = <A>(schema: Schema.Schema<A>, given: unknown) =>
  Either.mapLeft(
    decodeInput(schema, given),
    (mismatch) => new InvalidInput({ message: `${describeMismatch(mismatch)}.`, hint: "Correct that argument." })
  )

/** One work item, from its claim to its completion. Every rejection is a `WorkflowError`. */
export class Workflow {
  /** What `open` finds it by. */
  readonly name: string
  readonly #perform: ReturnType<typeof connect>

  private constructor(name: string, perform: ReturnType<typeof connect>) {
    this.name = name
    this.#perform = perform
  }

  /** Negotiates capabilities, opens a session and claims the work. */
  static async begin({ project, transport, ...options }: Api.BeginOptions): Promise<Workflow> {
    const perform = connect(project, transport)
    return new Workflow((await perform(Effect.flatMap(decoded(Input.Begin, options), beginWorkflow))).workflow, perform)
  }

  /** Takes up a workflow from its state file, as after a restart of the host. */
  static async open({ project, transport, ...options }: Api.OpenOptions): Promise<Workflow> {
    const perform = connect(project, transport)
    const store = await perform(Effect.flatMap(decoded(Input.Open, options), ({ workflow }) => openStore(workflow)))
    return new Workflow(store.name, perform)
  }

  #runStep<In, Out>(step: (store: Store, input: In) => Step<Out>, schema: Schema.Schema<In>, given: NoInfer<In>) {
    const both = Effect.all([openStore(this.name), decoded(schema, given)])
    return this.#perform(Effect.flatMap(both, ([store, input]) => step(store, input)))
  }

  /** What the state file says; the program is not asked. */
  standing(): Promise<Api.Standing> {
    return this.#perform(Effect.map(openStore(this.name), standingOf))
  }

  /** Fetches a fresh context, which must then be acknowledged. */
  prepare(options: Api.PrepareOptions = {}): Promise<Api.Prepared> {
    return this.#runStep(prepareContext, Input.Prepare, options)
  }

  /** The same without readiness or management: only the context, which must then be acknowledged. */
  context(options: Api.ContextOptions = {}): Promise<Api.Context> {
    return this.#runStep(fetchContext, Input.Compile, options)
  }

  /** States that the agent was given the context with this hash. */
  acknowledge(context_hash: string): Promise<Api.Standing> {
    return this.#runStep(acknowledgeContext, Input.Acknowledge, { context_hash })
  }

  /** Checkpoints, and marks the work in progress. Gives the transition's receipt. */
  progress(digest: string, next_action: string, options: Api.ProgressOptions = {}): Promise<Api.Json> {
    return this.#runStep(recordProgress, Input.Progress, { ...options, digest, next_action })
  }

  /** Records evidence that the host assembled itself, in the fields of `awr evidence add`. */
  evidence(record: Api.Json, options: Api.WriteOptions = {}): Promise<Api.Json> {
    return this.#runStep(submitEvidence, Input.AddEvidence, { ...options, evidence: record })
  }

  /** Completes the work on recorded evidence, and ends the session. */
  finish(completion: Api.Json, reason: string, options: Api.TransitionOptions = {}): Promise<Api.Finished> {
    return this.#runStep(finishWorkflow, Input.Finish, { ...options, completion, reason })
  }

  /** Hashes the sources and dispatches the command. A repeat of the key only asks after it. */
  run(options: Api.RunOptions): Promise<Api.Dispatched> {
    return this.#runStep(dispatchRun, Input.Run, options)
  }

  /** Observes a run, and binds its logs and artifacts the first time that it is eligible. */
  collectRun(key: string): Promise<Api.Collected> {
    return this.#runStep(collectRun, Input.Collect, { key })
  }

  /** Writes a report from an eligible run and the given checks, and has it tested against the criteria. */
  prepareReport(review: Api.Review): Promise<Api.Reviewed> {
    return this.#runStep(prepareReport, Input.Review, review)
  }

  /** Rechecks every bound file, records the evidence and finishes. It skips what has already taken effect. */
  finishReport(report_id: string, reason: string, options: Api.TransitionOptions = {}): Promise<Api.Finished> {
    return this.#runStep(finishReport, Input.FinishReport, { ...options, report_id, reason })
  }

  /** The answer to `OutcomeUnknown` and `RevisionConflict`. It runs nothing and repeats no write. */
  reconcile(): Promise<Api.Reconciled> {
    return this.#perform(Effect.flatMap(openStore(this.name), reconcile))
  }
}
