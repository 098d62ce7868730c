// The package's public types. This file imports nothing, so that its declarations stand alone.

/** One call of the program. `args` never pass through a shell. */
export interface Request {
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly stdin: string
}

export interface Response {
  /** `null` if a signal ended the program. */
  readonly exitCode: number | null
  readonly stdout: string
  readonly stderr: string
}

/** A rejection means that the response was lost: the call may or may not have taken effect. */
export type Transport = (request: Request) => Promise<Response>

/** The program's JSON, as it was printed. */
export type Json = Readonly<Record<string, unknown>>

export interface OpenOptions {
  /** The project's folder. */
  readonly project: string
  /** Names the state file. `begin` defaults to the work's key, `open` to the only unfinished workflow. */
  readonly workflow?: string
  /** By default, this package's own program. */
  readonly transport?: Transport
}

export interface BeginOptions extends OpenOptions {
  readonly work: string
  readonly agent: string
  readonly provider?: string
  readonly model?: string
  /** Repeat a write that was refused only because other tasks have changed. An `expected_revision` of your own still holds. */
  readonly retry_unrelated?: boolean
}

/** What the host has checked. A property that is left out or null stays unknown. */
export interface Observation {
  readonly observed_at: number
  readonly note: string
  readonly single_outcome?: boolean | null
  readonly bounded_scope?: boolean | null
  readonly single_executor?: boolean | null
  readonly no_deferred_wait?: boolean | null
  readonly independently_schedulable_units?: number | null
  readonly plan_valid?: boolean | null
  readonly outcome_known?: boolean | null
  readonly active_elapsed_ms?: number | null
  readonly completed_rework_cycles?: number | null
}

export interface ContextOptions {
  readonly goals?: ReadonlyArray<string>
}

export interface Context extends Json {
  readonly work_context: Json & { readonly rendered_context: string; readonly context_hash: string }
}

export interface PrepareOptions extends ContextOptions {
  readonly observation?: Observation
  readonly response_view?: "full" | "summary"
}

export interface Prepared extends Json {
  readonly context: Context
  /** `null` from a program that has only `context compile`. */
  readonly management: (Json & { readonly decision: Json & { readonly mode: string } }) | null
  readonly management_recorded: boolean
}

export interface WriteOptions {
  /** By default, the revision that the workflow last observed. */
  readonly expected_revision?: number
}

export interface TransitionOptions extends WriteOptions {
  readonly response_view?: "full" | "summary"
}

export interface ProgressOptions extends TransitionOptions {
  readonly open_loops?: ReadonlyArray<string>
  readonly close_loops?: ReadonlyArray<number>
}

export interface RunOptions {
  readonly key: string
  readonly purpose: string
  readonly command: ReadonlyArray<string>
  /** Every file that the result rests on, from the project's root. */
  readonly source_paths: ReadonlyArray<string>
  /** Files that the command must create. None may exist yet. */
  readonly artifact_paths?: ReadonlyArray<string>
  /** Run in the foreground, as where a sandbox forbids detaching. */
  readonly wait?: boolean
}

export interface Dispatched {
  readonly key: string
  readonly source_sha: string
  readonly status: "running" | "succeeded" | "failed" | "unknown"
  readonly execution: Json & {
    readonly id: string
    readonly stdout_path: string
    readonly stderr_path: string
    readonly receipt_path: string
  }
  readonly observation: Json
}

export interface Collected extends Dispatched {
  /** Whether a report may rest on this run. If not, `problems` says why. */
  readonly eligible: boolean
  readonly problems: ReadonlyArray<string>
}

export interface Check {
  readonly name: string
  readonly passed: boolean
  readonly details: string
  /** The exact text of each criterion that the check covers. */
  readonly criteria: ReadonlyArray<string>
}

export interface Review {
  /** The run's key. */
  readonly key: string
  readonly reviewer: string
  readonly checks: ReadonlyArray<Check>
  readonly evidence_key: string
}

export interface Reviewed {
  readonly report: { readonly id: string; readonly path: string; readonly sha256: string }
  readonly evidence: Json
  readonly completion: Json
}

export interface Standing {
  readonly workflow: string
  readonly work: string
  readonly session_id: string | null
  /** `completed` means that only the session is left to end. */
  readonly phase: "opening" | "active" | "completed" | "finished"
  readonly project_revision: number
}

export interface Finished extends Standing {
  /** The receipt of `work complete`. */
  readonly completion: Json | null
}

export interface Reconciled extends Standing {
  /** The write whose response was lost, if there was one. */
  readonly recovered: { readonly step: string; readonly applied: boolean } | null
}

/** Every rejection of the workflow. `OutcomeUnknown` asks for `reconcile`; other codes are the program's own. */
export class WorkflowError extends Error {
  override readonly name: string = "WorkflowError"
  readonly code: string
  readonly hint: string
  readonly details: Json

  constructor(failure: Pick<WorkflowError, "code" | "message" | "hint" | "details">) {
    super(failure.message)
    this.code = failure.code
    this.hint = failure.hint
    this.details = failure.details
  }
}
