import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import * as Scope from "effect/Scope"
import type { Launch } from "./Workspace.ts"
import type { Io, Unsupported } from "./domain/errors.ts"
import type { Execution, Observation, Processes, ResultReceipt } from "./domain/journal/executions.ts"

export interface Watcher<E, R> {
  /** Called before anything is spawned. If it fails, nothing is. */
  readonly starting: (processes: Processes) => Effect.Effect<unknown, E, R>
  readonly running: (processes: Processes) => Effect.Effect<unknown, never, R>
  /** Called once the command has ended and its receipt is written, even when the run is interrupted. */
  readonly ended: (receipt: ResultReceipt, tail: string) => Effect.Effect<unknown, E, R>
  readonly timeoutMs?: number | undefined
}

export type ProgramExit = Pick<ResultReceipt, "exit_code" | "signal" | "error">

export interface Program {
  readonly argv: ReadonlyArray<string>
  readonly cwd: string
  /** On top of this process's own. */
  readonly env?: Launch["env"]
  readonly timeoutMs?: number | undefined
  readonly input?: string
  readonly onOutput?: (chunk: Buffer, stream: "stdout" | "stderr") => void
  /** What it leaves running in the background is ended with it. */
  readonly endsGroup?: true
}

/** Runs commands and vouches for them. It never restarts or adopts a process. */
export class Supervisor extends Context.Tag("awr/Supervisor")<
  Supervisor,
  {
    /** Fails where a detached run would be killed with its caller, or could not be probed. */
    readonly canDetach: Effect.Effect<void, Unsupported>
    /** Starts a supervisor process for a registered execution. It outlives the caller and holds none of its pipes. */
    readonly detach: (execution: Execution) => Effect.Effect<void, Io>
    /** Runs the command under this process: argv unchanged, no stdin, capped logs. `tail` is the end of its output. */
    readonly run: <E, R>(
      execution: Execution,
      watcher: Watcher<E, R>
    ) => Effect.Effect<{ readonly receipt: ResultReceipt; readonly tail: string }, E | Io, R>
    /** Runs a program that is no execution, in a process group of its own. Of its output only the ends are kept. */
    readonly execute: (
      program: Program
    ) => Effect.Effect<ProgramExit & { readonly tail: string; readonly stdout: string }>
    /** A new log, capped like an execution's, that is complete once the scope closes. */
    readonly openLog: (path: string) => Effect.Effect<(chunk: Buffer) => void, Io, Scope.Scope>
    /** Whether this machine has a process with that ID. */
    readonly hasProcess: (pid: number) => Effect.Effect<boolean>
    /** What is true of each execution now. It changes nothing, and what takes longer than two seconds in all is unknown. */
    readonly inspect: (executions: ReadonlyArray<Execution>) => Effect.Effect<ReadonlyArray<Observation>>
  }
>() {}
