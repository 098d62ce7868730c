// The files that a run is bound to, for `verify`, `done` and the host workflow.
// The package's workflow bundle includes this module, so it must reach for no database.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { isAbsolute, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Scanner } from "../../../services/Scanner.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Binding, Hashes, isWithin } from "../../../services/domain/completion/source-binding.ts"
import type { AwrError } from "../../../services/domain/errors.ts"
import { type Execution, filesOf } from "../../../services/domain/journal/executions.ts"
import { limits } from "../../../services/domain/limits.ts"
import { covers } from "../../../services/domain/sources/source-paths.ts"

const outputsPath = ".awr/executions/outputs.json"

/** Which files a binding covers. These two options are all that differs between `verify` and the workflow. */
interface FileSelection<E, R> {
  /** Listed anew for each comparison, so a file that joins the list counts as a change. */
  readonly list: Effect.Effect<ReadonlyArray<{ readonly path: string; readonly tracked: boolean }>, E, R>
  /** Whether a symlink is bound by where it points, or a path with one anywhere in it counts as missing. */
  readonly symlinks: "hashLink" | "treatAsMissing"
}

/** Everything in scope that is not ignored, except AWR's own files and the ledgers, which completing changes. */
export const filesInScope = (scope: ReadonlyArray<string>): FileSelection<AwrError, SourceIndex | Scanner> => ({
  list: Effect.gen(function* () {
    const { sources } = yield* (yield* SourceIndex).project
    const except = [".awr", ...sources.filter(({ domain }) => domain === "ledger").map(({ path }) => path)]
    const isExcepted = (path: string) => except.some((place) => covers(place, path))
    return yield* (yield* Scanner).sourceFiles((path) => isWithin(path, scope) && !isExcepted(path))
  }),
  symlinks: "hashLink"
})

/** Exactly these files, whatever Git says of them. */
export const namedFiles = (paths: ReadonlyArray<string>): FileSelection<never, never> => ({
  list: Effect.succeed(paths.map((path) => ({ path, tracked: false }))),
  symlinks: "treatAsMissing"
})

/** Leaves out whatever is missing or is no file. */
export const hashFiles = Effect.fnUntraced(function* <E, R>({ list, symlinks }: FileSelection<E, R>) {
  const files = yield* Files
  const { root } = yield* Workspace
  const tree = new Map<string, { hash: string; tracked: boolean }>()
  for (const { path, tracked } of yield* list) {
    // Only a run's own logs come by absolute path, and in a linked worktree they lie outside the checkout.
    if (symlinks === "treatAsMissing" && !isAbsolute(path)) {
      if (!Option.contains(yield* Effect.option(files.confine(path)), join(root, path))) continue
    }
    const hash = yield* files.hash(path)
    if (Option.isSome(hash)) tree.set(path, { hash: hash.value, tracked })
  }
  return tree
})

const load = <A, I>(path: string, schema: Schema.Schema<A, I>) =>
  Effect.flatMap(Files, (files) => files.readText(path, limits.sourceBytes)).pipe(
    Effect.flatMap(Schema.decode(Schema.parseJson(schema)))
  )

const store = <A, I>(path: string, schema: Schema.Schema<A, I>, value: A) =>
  Effect.flatMap(Files, (files) => files.overwrite(path, Schema.encodeSync(Schema.parseJson(schema))(value)))

const bindingPath = (execution: Execution) =>
  Effect.map(Workspace, (here) => `${filesOf(execution, here).folder}/sources.json`)

/** Without this record every file counts as a source, which errs on the safe side. */
export const knownOutputs = Effect.orElseSucceed(load(outputsPath, Hashes), (): Hashes => new Map())

export const keepBinding = Effect.fnUntraced(function* (
  execution: Execution,
  binding: Binding,
  scope: ReadonlyArray<string>
) {
  const elsewhere = [...(yield* knownOutputs)].filter(([path]) => !isWithin(path, scope))
  yield* store(outputsPath, Hashes, new Map([...elsewhere, ...binding.outputs]))
  yield* store(yield* bindingPath(execution), Binding, binding)
})

export const keptBinding = (execution: Execution) =>
  Effect.flatMap(bindingPath(execution), (path) => Effect.orElseSucceed(load(path, Binding), () => undefined))
