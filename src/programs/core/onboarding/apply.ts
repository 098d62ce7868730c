// Carries a plan out. Each step stands alone, so running `awr setup` again finishes one that was interrupted.
import * as Effect from "effect/Effect"
import { notify } from "../../../services/Call.ts"
import { Git } from "../../../services/Git.ts"
import { runOnce } from "../executions/run-once.ts"
import { connectHost } from "../hosts/settings.ts"
import { initialize } from "../setup/initialize.ts"
import type { SetupOutput } from "./output.ts"
import type { SetupPlan } from "./plan.ts"

/** A check that watches for changes never ends, and must not hold up a setup that nobody attends. */
const usualTimeout = "10m"

/** Leaves out what Git ignores or already has, and hosts' settings that name this machine's paths. */
const filesToCommit = Effect.fnUntraced(function* ({ output, installs }: SetupPlan) {
  const versions = output.manifest.project.local ? undefined : yield* (yield* Git).versions
  const present = versions && (yield* Effect.orElseSucceed(versions.observe, () => undefined))
  if (!present) return []
  const uncommitted = present.files.map(({ path }) => path)
  const settings = installs
    .filter(({ commands }) => commands.awr.length + commands.mcp.length === 2)
    .flatMap(({ files }) => files.map(({ path }) => path))
  const newLists = output.sources.filter(({ path, domain }) => domain === "ledger" && present.untracked.has(path))
  return [
    ...(uncommitted.some((path) => path.startsWith(".awr/")) ? [".awr"] : []),
    ...new Set(
      [...newLists.map(({ path }) => path), ...settings].filter(
        (path) => uncommitted.includes(path) && !path.startsWith(".awr/")
      )
    )
  ]
})

export const applySetup = Effect.fnUntraced(function* (plan: SetupPlan) {
  const { output, flags, changesManifest, installs } = plan
  const accepted = changesManifest ? (yield* initialize({ ...flags, accept: true })).preview : null
  const manifest = accepted?.manifest ?? output.manifest
  for (const { request } of installs) yield* connectHost({ ...request, accept: true }, manifest.project.local === true)
  const to_commit = yield* filesToCommit(plan)
  // The checks come last. They may take long, and a formatter among them has to see the new files.
  const runs = yield* Effect.onInterrupt(
    // An older check that still fails would stop all work just the same.
    Effect.forEach(output.new_checks.length > 0 ? (manifest.verify?.commands ?? []) : [], (command) =>
      runOnce(command, output.root, manifest.verify?.timeout ?? usualTimeout)
    ),
    () => notify("The project is set up, but its checks were stopped before they ended. Go on with: awr start")
  )
  return { ...output, state: "set_up", manifest, runs, to_commit } satisfies SetupOutput
})
