import spawn from "cross-spawn"
import * as Clock from "effect/Clock"
import * as Deferred from "effect/Deferred"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import type { ChildProcess } from "node:child_process"
import { join } from "node:path"
import { Files } from "../../services/Files.ts"
import type { Watcher } from "../../services/Supervisor.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { codeOf } from "../../services/domain/causes.ts"
import {
  type Execution,
  filesOf,
  type Processes,
  type ResultReceipt
} from "../../services/domain/journal/executions.ts"
import { limits } from "../../services/domain/limits.ts"
import { keepTail, openLog } from "./logs.ts"
import { serveIdentity } from "./probe.ts"

type Ended = Pick<ResultReceipt, "exit_code" | "signal" | "error">

/** Descendants that were left in the background may hold the pipes for ever, so they get only this long. */
const drainTime = "500 millis"
const patience = "2 seconds"

const unstartable = (cause: unknown): Ended => {
  const code = codeOf(cause)
  return {
    exit_code: null,
    signal: null,
    error: code === "ENOENT" ? "command not found" : `cannot start: ${String(code ?? cause)}`
  }
}

const startChild = Effect.fnUntraced(function* (
  [program = "", ...args]: ReadonlyArray<string>,
  options: { cwd: string; env: Launch["env"] },
  onOutput: (stream: "stdout" | "stderr", chunk: Buffer) => void
) {
  const ended = yield* Deferred.make<Ended>()
  const drained = yield* Deferred.make<boolean>()
  const end = (result: Ended) => Deferred.unsafeDone(ended, Exit.succeed(result))
  let child: ChildProcess | undefined
  try {
    child = spawn(program, args, { ...options, stdio: ["ignore", "pipe", "pipe"], windowsHide: true })
    child.on("error", (cause) => end(unstartable(cause)))
    child.on("exit", (exit_code, signal) => end({ exit_code, signal, error: null }))
    child.on("close", () => Deferred.unsafeDone(drained, Exit.succeed(true)))
    for (const stream of ["stdout", "stderr"] as const)
      child[stream]?.on("data", (chunk: Buffer) => onOutput(stream, chunk))
  } catch (cause) {
    end(unstartable(cause))
  }

  const within = <A>(signal: Deferred.Deferred<A>, time: typeof patience | typeof drainTime) =>
    Effect.timeoutOption(Effect.interruptible(Deferred.await(signal)), time)
  const signalled = (signal: NodeJS.Signals) =>
    Effect.zipRight(
      Effect.sync(() => child?.kill(signal)),
      within(ended, patience)
    )
  return {
    pid: child?.pid ?? null,
    ended: Deferred.await(ended),
    stop: Effect.zipRight(signalled("SIGTERM"), signalled("SIGKILL")),
    drain: Effect.zipRight(
      within(drained, drainTime),
      Effect.sync(() => [child?.stdout?.destroy(), child?.stderr?.destroy()])
    )
  }
})

export const runCommand = Effect.fnUntraced(function* <E, R>(
  execution: Execution,
  watcher: Watcher<E, R>,
  env: Launch["env"]
) {
  const workspace = yield* Workspace
  const files = yield* Files
  const paths = filesOf(execution, workspace)
  const identity = { execution_id: execution.id, nonce: execution.nonce }
  let processes: Processes = { supervisor_pid: process.pid, child_pid: null, port: null }
  processes = { ...processes, port: yield* serveIdentity(() => ({ ...identity, processes })) }
  yield* watcher.starting(processes)
  const logs = {
    stdout: yield* openLog(paths.stdout_path, limits.logBytes),
    stderr: yield* openLog(paths.stderr_path, limits.logBytes)
  }

  let tail: Buffer = Buffer.alloc(0)
  const started_at = yield* Clock.currentTimeMillis
  const child = yield* startChild(
    execution.command,
    { cwd: join(workspace.root, execution.cwd), env },
    (stream, chunk) => {
      logs[stream].add(chunk)
      tail = keepTail(tail, chunk)
    }
  )
  processes = { ...processes, child_pid: child.pid }

  const conclude = yield* Effect.cached(
    Effect.gen(function* () {
      const ended = yield* child.ended
      yield* child.drain
      const logs_truncated = [logs.stdout.finish(), logs.stderr.finish()].includes(true)
      const finished_at = yield* Clock.currentTimeMillis
      const receipt: ResultReceipt = {
        version: 1,
        ...identity,
        processes,
        ...ended,
        started_at,
        finished_at,
        logs_truncated
      }
      // Either record is enough to know the result, so the loss of one does not stop the other.
      yield* Effect.ignore(files.create(paths.receipt_path, JSON.stringify(receipt)))
      yield* watcher.ended(receipt)
      return receipt
    }).pipe(Effect.uninterruptible)
  )
  // An interrupted run takes its command with it, and still says how that ended. The wait needs a fiber of its own.
  yield* Effect.addFinalizer((exit) =>
    Exit.isInterrupted(exit)
      ? Effect.flatMap(Effect.forkDaemon(Effect.zipRight(child.stop, conclude)), (fiber) => fiber.await)
      : Effect.void
  )
  if (child.pid !== null) yield* watcher.running(processes)
  yield* child.ended
  return { receipt: yield* conclude, tail: tail.toString() }
}, Effect.scoped)
