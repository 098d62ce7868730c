import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Exit from "effect/Exit"
import { join } from "node:path"
import { Files } from "../../services/Files.ts"
import type { Watcher } from "../../services/Supervisor.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import {
  type Execution,
  filesOf,
  type Processes,
  type ResultReceipt
} from "../../services/domain/journal/executions.ts"
import { limits } from "../../services/domain/limits.ts"
import { startChild } from "./child.ts"
import { keepTail, openLog } from "./logs.ts"
import { serveIdentity } from "./probe.ts"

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
  const child = yield* startChild(execution.command, {
    cwd: join(workspace.root, execution.cwd),
    env,
    // Other executions may leave a server running on purpose.
    ownGroup: execution.verifies !== null,
    timeoutMs: watcher.timeoutMs,
    onOutput: (stream, chunk) => {
      logs[stream].add(chunk)
      tail = keepTail(tail, chunk)
    }
  })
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
      yield* watcher.ended(receipt, tail.toString())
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
  yield* child.wait
  return { receipt: yield* conclude, tail: tail.toString() }
}, Effect.scoped)
