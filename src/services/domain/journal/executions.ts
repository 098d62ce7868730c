// A command's run: what is recorded of it, and what can be observed now.
import * as Schema from "effect/Schema"
import { ExecutionId, MaybeBranch, MaybeWork, SessionId } from "../ids.ts"
import { Text, Texts } from "../sources/facts.ts"
import { shellWord, someOf } from "../text/wording.ts"

const Count = Schema.NullOr(Schema.Number)

/** The two processes of a run, and the loopback port on which the first vouches for the second. */
export const Processes = Schema.Struct({ supervisor_pid: Schema.Number, child_pid: Count, port: Count })
export type Processes = typeof Processes.Type

const ending = {
  exit_code: Count,
  signal: Text,
  /** Why the command could not be started. */
  error: Text,
  started_at: Count,
  finished_at: Count,
  logs_truncated: Schema.Boolean
}

export const Execution = Schema.Struct({
  id: ExecutionId,
  key: Schema.String,
  work: MaybeWork,
  session_id: SessionId,
  branch_id: MaybeBranch,
  executor: Schema.Literal("managed_local", "external"),
  purpose: Schema.String,
  command: Texts,
  reference: Text,
  checkout: Schema.String,
  /** Recorded when the journal is on a server. */
  machine: Schema.optional(Schema.String),
  /** The checkout's root when it was registered, and the command's folder below it. */
  root: Schema.String,
  cwd: Schema.String,
  nonce: Schema.String,
  status: Schema.Literal("registered", "starting", "running", "succeeded", "failed"),
  processes: Schema.NullOr(Processes),
  ...ending,
  /** For `verify`: the digest of the sources that it began on, and the paths that they were taken from. */
  verifies: Schema.NullOr(Schema.Struct({ source_sha: Schema.String, scope: Texts })),
  /** For `verify`: some of the sources that it changed as it ran. It then verifies nothing, whatever its exit code. */
  rewritten: Schema.optional(Texts),
  /** Somebody gave up waiting for its result. That is no result: `status` stays as it was last recorded. */
  abandoned: Schema.optional(Schema.Struct({ by: Schema.String, reason: Schema.String, at: Schema.Number })),
  created_at: Schema.Number
})
export type Execution = typeof Execution.Type

/** Written atomically when the command ends, before the journal is told. */
export const ResultReceipt = Schema.Struct({
  version: Schema.Literal(1),
  execution_id: ExecutionId,
  nonce: Schema.String,
  processes: Processes,
  ...ending
})
export type ResultReceipt = typeof ResultReceipt.Type

export const Observation = Schema.Struct({
  execution_id: ExecutionId,
  key: Schema.String,
  status: Schema.Literal("running", "succeeded", "failed", "unknown"),
  basis: Schema.Literal("completion_event", "result_receipt", "loopback_probe", "none"),
  /** Why the status is unknown, and what to do about it. */
  reason: Text,
  rewritten: Execution.fields.rewritten,
  ...ending,
  observed_at: Schema.Number
})
export type Observation = typeof Observation.Type

export const isSettled = ({ status }: Pick<Execution | Observation, "status">) =>
  status === "succeeded" || status === "failed"

export const isAwaited = (execution: Execution) => !isSettled(execution) && !execution.abandoned

export const endingOf = ({
  exit_code,
  signal,
  error,
  started_at,
  finished_at,
  logs_truncated
}: Schema.Struct.Type<typeof ending>) => ({
  status: exit_code === 0 ? ("succeeded" as const) : ("failed" as const),
  ...{ exit_code, signal, error, started_at, finished_at, logs_truncated }
})

/** A PID alone proves nothing: the nonce must match too, and so must every PID that the journal knows. */
export const isOwn = (execution: Execution, claim: Pick<ResultReceipt, "execution_id" | "nonce" | "processes">) => {
  const known = execution.processes
  return (
    claim.execution_id === execution.id &&
    claim.nonce === execution.nonce &&
    claim.processes.supervisor_pid === known?.supervisor_pid &&
    (known.child_pid === null || claim.processes.child_pid === known.child_pid)
  )
}

export const commandLine = (command: ReadonlyArray<string>) => command.map(shellWord).join(" ")

export const outcomeWords = ({
  status,
  exit_code,
  signal,
  error,
  abandoned,
  rewritten
}: Pick<Execution | Observation, "status" | "exit_code" | "signal" | "error"> &
  Pick<Execution, "abandoned" | "rewritten">) => {
  if (abandoned) return "abandoned, outcome unknown"
  if (status === "succeeded" && rewritten) return `does not count (it rewrote ${someOf(rewritten, 3)})`
  return status === "failed" ? `failed (${error ?? signal ?? `exit ${exit_code}`})` : status
}

/** Where a run keeps its files. In its own checkout they follow the project if that is moved. */
export const filesOf = (execution: Execution, here: { readonly root: string; readonly checkout: string }) => {
  const folder = `${execution.checkout === here.checkout ? here.root : execution.root}/.awr/executions/${execution.id}`
  return {
    folder,
    stdout_path: `${folder}/stdout.log`,
    stderr_path: `${folder}/stderr.log`,
    receipt_path: `${folder}/result.json`
  }
}
