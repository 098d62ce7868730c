// awr-mcp over HTTP: the process that listens, and the one that it starts for each project.
import * as Effect from "effect/Effect"
import { fork } from "node:child_process"
import { Live } from "../layers/Live.ts"
import { printText, type Terminal } from "../programs/cli/output.ts"
import { listen } from "../programs/mcp/http/listen.ts"
import { inOwnProcess } from "../programs/mcp/http/processes.ts"
import { openProject, type RemoteCall } from "../programs/mcp/http/project.ts"
import { loadRegistry, type ServedProject } from "../programs/mcp/http/registry.ts"
import { projectWord } from "../programs/mcp/options.ts"
import type { ServerOptions } from "../programs/mcp/server.ts"
import type { Address } from "../programs/runtime/http.ts"

type Settings = Omit<ServerOptions, "env">

interface Assignment {
  readonly project: ServedProject
  readonly settings: Settings
}

const signals = ["SIGINT", "SIGTERM"] as const

/** Waits for a signal. A second one ends the process at once. */
const firstSignal = Effect.async<undefined>((resume) => {
  const heard = () => {
    for (const signal of signals) process.off(signal, heard)
    resume(Effect.succeed(undefined))
  }
  for (const signal of signals) process.on(signal, heard)
})

export const serveRegistry = Effect.fnUntraced(function* (
  http: Address & { readonly registry: string },
  settings: Settings,
  script: string,
  terminal: Terminal
) {
  const say = (text: string) => Effect.sync(() => printText({ ...terminal, out: terminal.error }, text))
  const launch = { ...settings, env: process.env } as const
  const registry = yield* loadRegistry(http.registry, launch, Live)
  for (const name of registry.secretVariables) Reflect.deleteProperty(process.env, name)

  const routes = yield* Effect.forEach(registry.projects, (project) => {
    const args = [projectWord, JSON.stringify({ project, settings } satisfies Assignment)]
    // Detached, so that a terminal's Ctrl-C reaches only the listener, which lets the calls finish.
    const start = () => fork(script, args, { detached: true, stdio: ["ignore", "ignore", "inherit", "ipc"] })
    return Effect.map(inOwnProcess(start), (run) => ({ ...project, run }))
  })
  const url = yield* listen(http, registry, routes, settings)
  // In this order, so that whoever acts on the announcement finds the signals handled.
  yield* Effect.all([firstSignal, say(`Listening on ${url}`)], { concurrency: "unbounded" })
  yield* say("Stopping, once the calls under way are answered.")
}, Effect.scoped)

/** Only the channel to the listener keeps this process alive, so it does not outlast a listener that was killed. */
export const serveProject = Effect.fnUntraced(function* (assignment: string) {
  // A service manager signals every process of the service.
  for (const signal of signals) process.on(signal, () => {})
  const { project, settings }: Assignment = JSON.parse(assignment)
  const run = yield* openProject(project, { ...settings, env: process.env }, Live)
  process.on("message", async (call: RemoteCall) => {
    const result = await Effect.runPromise(Effect.withTracerEnabled(run(call), false))
    if (process.connected) process.send?.(result)
  })
})
