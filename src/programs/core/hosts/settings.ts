// Which settings files an install or an uninstall visits.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { dirname, isAbsolute, join, posix } from "node:path"
import { ClientHooks } from "../../../services/ClientHooks.ts"
import { Git } from "../../../services/Git.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Host } from "../../../services/domain/hosts/known.ts"
import { exclusionEdit, type Wiring } from "../../../services/domain/setup/managed-files.ts"
import { exists, isLocal, pathFrom } from "../project/files.ts"
import { findWork } from "../project/lookup.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { hostCommands } from "./commands.ts"
import { applyAddition, applyRemoval, confineTarget, planAddition, planRemoval, type Target } from "./steps.ts"

/** A host's entries are known by their form, so a removal needs no commands. */
const setupOf = (host: Host, wiring: Wiring = { awr: [], mcp: [] }) =>
  Effect.flatMap(ClientHooks, (hooks) => hooks.setup(host, wiring))
const checkoutsFor = Effect.fnUntraced(function* (host: Host) {
  const { root } = yield* Workspace
  const main = (yield* setupOf(host)).readsMainCheckout ? (yield* (yield* Git).repository)?.mainRoot : undefined
  return main !== undefined && (yield* exists(main)) ? [root, main] : [root]
})

const exclusions = Effect.fnUntraced(function* (targets: ReadonlyArray<Target>) {
  const git = yield* (yield* Git).repository
  if (!git || targets.length === 0) return []
  const { root } = yield* Workspace
  const edit = exclusionEdit(targets.map(({ path }) => posix.join(git.prefix, path)))
  return [{ root, path: pathFrom(root, join(git.common, "info/exclude")), edit, spareTracked: false }]
})

interface Request {
  readonly client: Host
  readonly work?: string | undefined
  readonly writable_root?: boolean | undefined
  readonly insist?: boolean | undefined
  readonly absolute?: boolean | undefined
  readonly accept?: boolean | undefined
}

/** Needs no manifest, so that it can be previewed for a project that is about to get one. */
export const connectHost = Effect.fnUntraced(function* ({ client, accept, ...input }: Request, local: boolean) {
  const { root, journalFile } = yield* Workspace
  const work = input.work && (yield* Effect.zipRight(takeSnapshot(), findWork(input.work))).external_key
  const { awr, mcp, notes, pathWarning } = yield* hostCommands(input.absolute)
  const folder = dirname(journalFile)
  const way = pathFrom(root, folder)
  const written = input.writable_root === true || way.split("/")[0] === ".." || isAbsolute(way)

  const { files, trust } = yield* setupOf(client, {
    awr,
    mcp,
    work,
    insist: input.insist,
    writableRoot: written ? folder : undefined
  })
  const targets = (yield* checkoutsFor(client)).flatMap((root) =>
    files.map(({ path, privatePath = path, edit }) => ({
      root,
      path: local ? privatePath : path,
      edit,
      spareTracked: local
    }))
  )
  yield* Effect.forEach(targets, confineTarget)
  const settings = yield* Effect.forEach(targets, planAddition)
  const hidden = yield* exclusions(settings.filter(({ change }) => local && change.action === "create"))
  // Hidden first, so that Git never sees the files.
  const steps = [...(yield* Effect.forEach(hidden, planAddition)), ...settings]
  if (accept) yield* Effect.forEach(steps, applyAddition)
  return {
    files: steps.map(({ change }) => change),
    commands: { awr, mcp },
    writable_root: client === "codex" ? { path: folder, written } : null,
    notes: [
      ...notes,
      ...(pathWarning ? [`${pathWarning} --absolute writes this machine's paths instead.`] : []),
      ...steps.flatMap(({ note }) => note ?? [])
    ],
    trust
  }
})

export const install = Effect.fnUntraced(function* (request: Request) {
  yield* (yield* SourceIndex).project
  return yield* connectHost(request, yield* isLocal)
})

/** The steps that take AWR's entries out of these checkouts. They are known by their form, wherever AWR was installed. */
export const planUninstall = Effect.fnUntraced(function* (host: Host, roots: ReadonlyArray<string>) {
  const spareTracked = yield* isLocal
  const { files } = yield* setupOf(host)
  const targets = roots.flatMap((root) =>
    files.flatMap(({ path, privatePath, edit }) =>
      [path, ...(privatePath ? [privatePath] : [])].map((path) => ({ root, path, edit, spareTracked }))
    )
  )
  const steps = (yield* Effect.forEach(targets, planRemoval)).filter(({ change }) => change.action !== "none")
  yield* Effect.forEach(steps, confineTarget)
  const [own] = files
  return { steps, targets, isSetUp: steps.some(({ path }) => path === own?.path || path === own?.privatePath) }
})

/** Each file once, although several hosts may share it. */
export const planUninstallOfAll = Effect.fnUntraced(function* (roots: ReadonlyArray<string>) {
  const plans = yield* Effect.forEach(Host.literals, (host) => planUninstall(host, roots))
  const once = <A extends Target>(targets: ReadonlyArray<A>) =>
    Arr.dedupeWith(targets, (a, b) => a.root === b.root && a.path === b.path)
  return [
    ...once(plans.flatMap(({ steps }) => steps)),
    ...(yield* planUnhiding(once(plans.flatMap(({ targets }) => targets))))
  ]
})

/** All checkouts share one list of exclusions, so a line stays while another still has its file. */
export const planUnhiding = Effect.fnUntraced(function* (targets: ReadonlyArray<Target>) {
  const git = yield* (yield* Git).repository
  const others = [...(yield* (yield* Git).linkedProjects), ...(git?.mainRoot ? [git.mainRoot] : [])].filter((other) =>
    targets.every(({ root }) => root !== other)
  )
  const unused = yield* Effect.filter(targets, ({ path }) =>
    Effect.negate(Effect.exists(others, (other) => exists(join(other, path))))
  )
  const steps = yield* Effect.forEach(yield* exclusions(unused), planRemoval)
  return steps.filter(({ change }) => change.action !== "none")
})

export const uninstall = Effect.fnUntraced(function* ({ client, accept }: Request) {
  const roots = yield* checkoutsFor(client)
  const settings = yield* planUninstall(client, roots)
  // A file stays while another host that is set up reads it too.
  const others = yield* Effect.forEach(
    Host.literals.filter((host) => host !== client),
    (host) => Effect.option(planUninstall(host, roots))
  )
  const shared = new Set(
    Arr.getSomes(others).flatMap(({ isSetUp, targets }) => (isSetUp ? targets.map(({ path }) => path) : []))
  )
  const isOwn = ({ path }: Target) => !shared.has(path)
  const steps = [...settings.steps.filter(isOwn), ...(yield* planUnhiding(settings.targets.filter(isOwn)))]
  if (accept) yield* Effect.forEach(steps, applyRemoval)
  return { files: steps.map(({ change }) => change) }
})
