// The files that `verify` and `done` look at, and what is kept of them between the two.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Files } from "../../../services/Files.ts"
import { Scanner } from "../../../services/Scanner.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Binding, Hashes, isWithin } from "../../../services/domain/completion/source-binding.ts"
import { type Execution, filesOf } from "../../../services/domain/journal/executions.ts"
import { limits } from "../../../services/domain/limits.ts"
import { covers } from "../../../services/domain/sources/source-paths.ts"

const outputsPath = ".awr/executions/outputs.json"

/** Everything in scope that is not ignored, except AWR's own files and the ledgers, which completing changes. */
export const treeOf = Effect.fnUntraced(function* (scope: ReadonlyArray<string>) {
  const { sources } = yield* (yield* SourceIndex).project
  const except = [".awr", ...sources.filter(({ domain }) => domain === "ledger").map(({ path }) => path)]
  const isExcepted = (path: string) => except.some((place) => covers(place, path))
  return yield* (yield* Scanner).hashes((path) => isWithin(path, scope) && !isExcepted(path))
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
