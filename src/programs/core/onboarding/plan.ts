// What `awr setup` would do: the flags that it gives `init`, and an install for each host. Planning writes and runs nothing.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { explain, InvalidInput } from "../../../services/domain/errors.ts"
import { Host } from "../../../services/domain/hosts/known.ts"
import { type Manifest, manifestPath } from "../../../services/domain/sources/manifest.ts"
import { signOfHost } from "../hosts/detect.ts"
import { earlierInstall } from "../hosts/installed.ts"
import { connectHost } from "../hosts/settings.ts"
import { isWritten } from "../hosts/steps.ts"
import { exists, manifestOnDisk } from "../project/files.ts"
import { suggestedChecks, suggestedPrepare } from "../setup/checks.ts"
import { initialize } from "../setup/initialize.ts"
import type { InitInput } from "../setup/input.ts"
import { InitOutput } from "../setup/output.ts"
import type { SetupInput } from "./input.ts"
import type { HostPlan, SetupOutput } from "./output.ts"

/** A [verify] table that is there already is the user's choice, so only flags add to it. */
const checksFor = Effect.fnUntraced(function* ({ verify, prepare, skip }: SetupInput, existing: Manifest | undefined) {
  if (existing?.verify || skip?.includes("checks")) return { verify, prepare }
  const commands = verify?.length ? verify : yield* suggestedChecks
  return { verify: commands, prepare: prepare ?? (commands.length > 0 ? yield* suggestedPrepare : undefined) }
})

const initFlags = Effect.fnUntraced(function* (input: SetupInput, existing: Manifest | undefined) {
  const { goal, ledger, decisions, status_map, local, skip } = input
  const isLocal = local === true || existing?.project.local === true
  if (existing && local && !existing.project.local) {
    return yield* new InvalidInput({
      message: "This project is set up already, and is not local.",
      hint: "Leave out --local, or begin again after: awr uninstall"
    })
  }
  const flags: InitInput = {
    ...(existing ? { update: true } : { goal, local }),
    ...{ ledger, decisions, status_map },
    allow_writes: !isLocal && !skip?.includes("writes"),
    ...(yield* checksFor(input, existing))
  }
  return flags
})

/** A host that is connected already keeps the choices that were made for it. */
const planHost = Effect.fnUntraced(function* (client: Host, { skip }: SetupInput, local: boolean) {
  const { isSetUp, ...earlier } = yield* earlierInstall(client)
  const request = { client, ...(isSetUp ? earlier : { insist: !skip?.includes("insist") }) }
  return { request, ...(yield* connectHost(request, local)) }
})

const planHosts = Effect.fnUntraced(function* (input: SetupInput, local: boolean, home: string | undefined) {
  const named = input.client ?? []
  const shown: Array<HostPlan> = []
  const installs = []
  for (const client of input.skip?.includes("hosts") ? [] : Host.literals) {
    const isNamed = named.includes(client)
    const reason = isNamed ? "you named it" : named.length > 0 ? undefined : yield* signOfHost(client, home)
    if (reason === undefined) continue
    const planned = yield* Effect.either(planHost(client, input, local))
    if (Either.isRight(planned)) {
      const { files, trust, request } = planned.right
      shown.push({ client, reason, files, insist: request.insist, trust, problem: null })
      installs.push(planned.right)
    } else if (isNamed) return yield* Effect.fail(planned.left)
    else {
      const { message, hint } = explain(planned.left)
      shown.push({ client, reason, files: [], insist: false, trust: null, problem: `${message} ${hint}` })
    }
  }
  return { shown, installs }
})

export const planSetup = Effect.fnUntraced(function* (input: SetupInput, home: string | undefined) {
  const existing = (yield* exists(manifestPath)) ? yield* manifestOnDisk : undefined
  const flags = yield* initFlags(input, existing)
  const { root, state, preview, organization }: InitOutput = yield* initialize(flags)
  if (preview === null) return yield* Effect.dieMessage("init gave no preview.")
  const { manifest, generated_files, choices, sources, passed_over, passed_over_total } = preview
  const { shown: hosts, installs } = yield* planHosts(input, manifest.project.local === true, home)

  const changesManifest = state !== "already_initialized"
  const changesHosts = hosts.some(({ files }) => files.some(isWritten))
  const goalIsUnused =
    existing && input.goal !== undefined && !organization.goals.some(({ title }) => title === input.goal)
  const output: SetupOutput = {
    ok: true,
    state: choices.length > 0 ? "needs_choice" : changesManifest || changesHosts ? "preview" : "unchanged",
    root,
    asked: false,
    ...{ manifest, generated_files, choices, sources, passed_over, passed_over_total },
    notes: [
      ...preview.notes,
      ...(goalIsUnused
        ? ["--goal is not used, since the project is set up already. Edit the file that holds its goals."]
        : []),
      ...new Set(installs.flatMap(({ files, notes }) => (files.some(isWritten) ? notes : [])))
    ],
    changed: preview.changed ?? sources.map(({ path }) => path),
    new_checks: manifest.verify?.commands.filter((command) => !existing?.verify?.commands.includes(command)) ?? [],
    runs: [],
    hosts,
    to_commit: []
  }
  // What is accepted must be what was shown.
  return { output, flags: { ...flags, expected_preview: preview.fingerprint }, changesManifest, installs }
})
export type SetupPlan = Effect.Effect.Success<ReturnType<typeof planSetup>>
