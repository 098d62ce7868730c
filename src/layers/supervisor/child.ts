// One child process: starting it, hearing it, and ending it.
import spawn from "cross-spawn"
import * as Deferred from "effect/Deferred"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Option from "effect/Option"
import ms from "ms"
import type { ChildProcess } from "node:child_process"
import { readFileSync } from "node:fs"
import type { Program, ProgramExit } from "../../services/Supervisor.ts"
import type { Launch } from "../../services/Workspace.ts"
import { codeOf } from "../../services/domain/causes.ts"
import { keepTail } from "./logs.ts"

/** Descendants that were left in the background may hold the pipes for ever, so they get only this long. */
const drainTime = "500 millis"
const patience = "2 seconds"

const unstartable = (cause: unknown): ProgramExit => {
  const code = codeOf(cause)
  return {
    exit_code: null,
    signal: null,
    error: code === "ENOENT" ? "command not found" : `cannot start: ${String(code ?? cause)}`
  }
}

const signalGroup = (pid: number, signal: NodeJS.Signals) =>
  Effect.ignore(
    Effect.try(() =>
      process.platform === "win32"
        ? spawn.sync("taskkill", ["/T", "/F", "/PID", String(pid)], { windowsHide: true })
        : process.kill(-pid, signal)
    )
  )

/** A group of its own would outlive this process, if that were killed. The guard ends it once its input closes unfed. */
const guardGroup = (pid: number) => {
  const guard = spawn("/bin/sh", ["-c", `read line || kill -s KILL -- -${pid}`], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
    env: {}
  })
  guard.on("error", () => {}).unref()
  guard.stdin?.on("error", () => {})
  return () => void guard.stdin?.end("\n")
}

export const hasProcess = (pid: number) =>
  Effect.match(Effect.try({ try: () => process.kill(pid, 0), catch: codeOf }), {
    onFailure: (code) => code === "EPERM",
    // A killed process that its parent has not yet waited for still answers.
    onSuccess: () =>
      !Either.getOrElse(
        Either.try(() => /\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))),
        () => false
      )
  })

interface ChildOptions {
  readonly cwd: string
  readonly env: Launch["env"]
  /** Stopping the child then stops all that it has started. */
  readonly ownGroup: boolean
  readonly timeoutMs?: number | undefined
  readonly input?: string | undefined
  readonly onOutput: (stream: "stdout" | "stderr", chunk: Buffer) => void
}

export const startChild = Effect.fnUntraced(function* (
  [program = "", ...args]: ReadonlyArray<string>,
  { cwd, env, ownGroup, timeoutMs, input, onOutput }: ChildOptions
) {
  const ended = yield* Deferred.make<ProgramExit>()
  const drained = yield* Deferred.make<boolean>()
  let cutShort: string | undefined
  // A command that is told to stop may well exit with 0, and that is no pass.
  const end = (result: ProgramExit) =>
    Deferred.unsafeDone(ended, Exit.succeed(cutShort ? { ...result, exit_code: null, error: cutShort } : result))
  const detached = ownGroup && process.platform !== "win32"
  let child: ChildProcess | undefined
  try {
    child = spawn(program, args, {
      cwd,
      env,
      detached,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe"],
      windowsHide: true
    })
    child.on("error", (cause) => end(unstartable(cause)))
    child.on("exit", (exit_code, signal) => end({ exit_code, signal, error: null }))
    child.on("close", () => Deferred.unsafeDone(drained, Exit.succeed(true)))
    child.stdin?.on("error", () => {}).end(input)
    for (const stream of ["stdout", "stderr"] as const)
      child[stream]?.on("data", (chunk: Buffer) => onOutput(stream, chunk))
  } catch (cause) {
    end(unstartable(cause))
  }
  const pid = child?.pid ?? null
  const dismissGuard = detached && pid !== null ? guardGroup(pid) : undefined

  const within = <A>(signal: Deferred.Deferred<A>, time: Duration.DurationInput) =>
    Effect.timeoutOption(Effect.interruptible(Deferred.await(signal)), time)
  const signalled = (signal: NodeJS.Signals) =>
    Effect.zipRight(
      ownGroup && pid !== null ? signalGroup(pid, signal) : Effect.sync(() => child?.kill(signal)),
      within(ended, patience)
    )
  const stopAs = (reason: string) =>
    Effect.sync(() => void (cutShort ??= ownGroup ? reason : undefined)).pipe(
      Effect.zipRight(signalled("SIGTERM")),
      Effect.zipRight(signalled("SIGKILL"))
    )
  const timeOut = Effect.flatMap(within(ended, timeoutMs ?? Duration.infinity), (result) =>
    Option.isSome(result) ? Effect.void : stopAs(`timed out after ${ms(timeoutMs ?? 0)}`)
  )

  return {
    pid,
    /** Waits for the end, and brings it about once the time is up. */
    wait: Effect.zipRight(timeOut, Deferred.await(ended)),
    ended: Deferred.await(ended),
    stop: stopAs("stopped"),
    drain: Effect.zipRight(
      within(drained, drainTime),
      Effect.sync(() => [child?.stdout?.destroy(), child?.stderr?.destroy(), dismissGuard?.()])
    )
  }
})

export const execute = Effect.fnUntraced(function* (
  { argv, cwd, env, timeoutMs, input, onOutput, endsGroup }: Program,
  inherited: Launch["env"]
) {
  const kept: Record<"tail" | "stdout", Buffer> = { tail: Buffer.alloc(0), stdout: Buffer.alloc(0) }
  const child = yield* Effect.acquireRelease(
    startChild(argv, {
      cwd,
      env: { ...inherited, ...env },
      ownGroup: true,
      timeoutMs,
      input,
      onOutput: (stream, chunk) => {
        kept.tail = keepTail(kept.tail, chunk)
        if (stream === "stdout") kept.stdout = keepTail(kept.stdout, chunk)
        onOutput?.(chunk, stream)
      }
    }),
    // The waits need a fiber that is not being interrupted.
    ({ stop, drain }, exit) =>
      Exit.isInterrupted(exit)
        ? Effect.flatMap(Effect.forkDaemon(Effect.zipRight(stop, drain)), (fiber) => fiber.await)
        : Effect.void
  )
  const ending = yield* child.wait
  if (endsGroup && child.pid !== null) yield* signalGroup(child.pid, "SIGKILL")
  yield* child.drain
  return { ...ending, tail: kept.tail.toString(), stdout: kept.stdout.toString() }
}, Effect.scoped)
