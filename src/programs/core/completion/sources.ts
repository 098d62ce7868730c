// The files that a run is bound to, for `verify` and for every completion.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Git, type CheckoutState, type Versions } from "../../../services/Git.ts"
import { Scanner } from "../../../services/Scanner.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isByProduct } from "../../../services/domain/completion/by-products.ts"
import {
  Binding,
  bindingOf,
  captureOf,
  Hashes,
  isOutput,
  isWithin,
  isWorkFile
} from "../../../services/domain/completion/source-binding.ts"
import { filesOf, type Execution } from "../../../services/domain/journal/executions.ts"
import { limits } from "../../../services/domain/limits.ts"
import { changesBetween } from "../../../services/domain/proof/capture.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { hashFiles } from "./hashing.ts"

const outputsPath = ".awr/executions/outputs.json"

/** A checkout's files now. Without `versions`, each was hashed. */
export interface PresentFiles extends CheckoutState {
  readonly versions?: Versions
}

export const presentByGit = Effect.gen(function* () {
  const versions = yield* (yield* Git).versions
  const state = versions && (yield* versions.observe)
  const present: PresentFiles | undefined = state && { ...state, versions }
  return present
})

const presentByHash = Effect.fnUntraced(function* (scope: ReadonlyArray<string>) {
  const isSource = isWorkFile(yield* (yield* SourceIndex).project)
  const listed = yield* (yield* Scanner).sourceFiles((path) => isWithin(path, scope) && isSource(path))
  const sources = yield* hashFiles(listed, "hashLink")
  const present: PresentFiles = {
    ...captureOf({ sources }),
    branch: null,
    untracked: new Set(sources.keys()),
    paths: () => [...sources.keys()]
  }
  return present
})

/** Where Git cannot say, each file in scope is hashed instead. */
export const presentFiles = (scope: ReadonlyArray<string>) =>
  Effect.flatMap(
    Effect.orElseSucceed(presentByGit, () => undefined),
    (present) => (present ? Effect.succeed(present) : presentByHash(scope))
  )

const load = <A, I>(path: string, schema: Schema.Schema<A, I>) =>
  Effect.flatMap(Files, (files) => files.readText(path, limits.sourceBytes)).pipe(
    Effect.flatMap(Schema.decode(Schema.parseJson(schema)))
  )

const store = <A, I>(path: string, schema: Schema.Schema<A, I>, value: A) =>
  Effect.flatMap(Files, (files) => files.overwrite(path, Schema.encodeSync(Schema.parseJson(schema))(value)))

/** Without this record every file counts as a source, which errs on the safe side. */
export const knownOutputs = Effect.orElseSucceed(load(outputsPath, Hashes), (): Hashes => new Map())

/** What a run created stays an output until Git tracks it or it changes outside a run. */
export const bindSources = Effect.fnUntraced(function* (present: PresentFiles, scope: ReadonlyArray<string>) {
  const isSource = isWorkFile(yield* (yield* SourceIndex).project)
  const isKnown = isOutput(yield* knownOutputs)
  const outputs = new Set(
    present.files.flatMap((file) => (isKnown(file) && present.untracked.has(file.path) ? file.path : []))
  )
  const isBound = (path: string) => isWithin(path, scope) && isSource(path) && !outputs.has(path)
  const files = present.files.filter(({ path }) => isBound(path))
  return {
    binding: bindingOf({ commit: present.commit, files }, present.versions !== undefined),
    paths: present.paths().filter(isBound)
  }
})

/** The files in scope that are not as they were bound. */
export const changesSince = Effect.fnUntraced(function* (
  binding: Binding,
  scope: ReadonlyArray<string>,
  present?: PresentFiles
) {
  const isSource = isWorkFile(yield* (yield* SourceIndex).project)
  const now = Boolean(binding.git) === Boolean(present?.versions) && present ? present : yield* presentByHash(scope)
  const bound = captureOf(binding)
  const committed = now.versions ? yield* now.versions.diff(bound.commit, now.commit) : []
  return changesBetween(bound, now, committed).filter(({ path }) => isWithin(path, scope) && isSource(path))
})

const bindingPath = (execution: Execution) =>
  Effect.map(Workspace, (here) => `${filesOf(execution, here).folder}/sources.json`)

export const keepBinding = (execution: Execution, binding: Binding) =>
  Effect.flatMap(bindingPath(execution), (path) => store(path, Binding, binding))

export const keepOutputs = Effect.fnUntraced(function* (outputs: Hashes, scope: ReadonlyArray<string>) {
  const known = yield* knownOutputs
  const elsewhere = [...known].filter(([path]) => !isWithin(path, scope))
  if (known.size + outputs.size > 0) yield* store(outputsPath, Hashes, new Map([...elsewhere, ...outputs]))
})

export const keptBinding = (execution: Execution) =>
  Effect.flatMap(bindingPath(execution), (path) => Effect.orElseSucceed(load(path, Binding), () => undefined))

/** A hint for files that are plainly written by the checks or their caller, and are no sources. */
export const byProductHint = (paths: ReadonlyArray<string>) => {
  const products = paths.filter(isByProduct)
  return products.length === 0
    ? ""
    : `${someOf(products, 3)} ${products.length > 1 ? "look" : "looks"} like output. Add that to .gitignore, or write it outside the project. `
}
