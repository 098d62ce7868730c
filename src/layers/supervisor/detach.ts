import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { existsSync, readFileSync } from "node:fs"
import { type Launch, superviseWord, Workspace } from "../../services/Workspace.ts"
import { Io, Unsupported } from "../../services/domain/errors.ts"
import type { Execution } from "../../services/domain/journal/executions.ts"
import { hear, serveIdentity } from "./probe.ts"

/** Such a sandbox is the first process of its own PID namespace, and takes every other down when the command returns. */
const killsDetached = () => existsSync("/proc/1/comm") && /^(bwrap|codex)/.test(readFileSync("/proc/1/comm", "utf8"))

/** Listening proves nothing: it succeeds even where the interface is down. Slowness is no denial. */
const deniesLoopback = serveIdentity(() => null).pipe(
  Effect.flatMap((port) => (port === null ? Effect.succeed("") : hear(port))),
  Effect.timeoutTo({ duration: "2 seconds", onSuccess: (heard) => heard === "", onTimeout: () => false }),
  Effect.scoped
)

export const canDetach = Effect.gen(function* () {
  const obstacle = killsDetached()
    ? "kills background processes when a command returns"
    : (yield* deniesLoopback) && "denies loopback connections"
  if (!obstacle) return
  return yield* new Unsupported({
    message: `This sandbox ${obstacle}, so a detached run could not be followed. Nothing was run, and the key is unused.`,
    hint: "Add --wait to run and record it in the foreground, or run this command outside the sandbox.",
    details: { rule: "cannot_detach" }
  })
})

export const detach = Effect.fnUntraced(function* (execution: Execution, { env, program }: Launch) {
  const { root } = yield* Workspace
  const [node = "", ...script] = program
  yield* Effect.async<undefined, Io>((resume) => {
    const supervisor = spawn(node, [...script, superviseWord, execution.id], {
      cwd: root,
      env,
      detached: true,
      stdio: "ignore",
      windowsHide: true
    })
    const hint = "The key is spent and will not be retried. Run the command under a new key."
    supervisor.on("error", ({ message }) =>
      resume(new Io({ message: `The supervisor could not be started: ${message}.`, hint }))
    )
    supervisor.on("spawn", () => resume(Effect.succeed(undefined))).unref()
  })
})
