// What may come next on a command line.
import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { peekAtArguments, splitArguments } from "../../cli/argv.ts"
import { groupsOf, wordsAt } from "../../cli/help.ts"
import { runningCommand } from "../../runtime/operation.ts"
import { globalParameters, type Parameter, parametersOf } from "../../runtime/parameters.ts"

export interface Candidate {
  readonly word: string
  readonly description: string
}

const mostKeys = 200
const workFields = ["work", "depends_on", "parent"]

/** From the index as it stands: reading the sources could take seconds. */
const workKeys = Effect.fnUntraced(
  function* (keyPrefix: string, project: string | undefined) {
    const found = Effect.flatMap(SourceIndex, (index) =>
      index.work({ keyPrefix }, { limit: mostKeys, inFileOrder: true })
    )
    const { servicesFor } = yield* runningCommand
    const launch = { project, cwd: (yield* Workspace).cwd, env: {}, program: [] }
    const work = yield* project ? Effect.provide(found, servicesFor(launch)) : found
    return work.map(({ external_key, title }) => ({ word: shortKey(external_key), description: title }))
  },
  Effect.orElseSucceed(() => [])
)

const subcommands = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const { catalog } = yield* runningCommand
  if (words.length === 0) return groupsOf(yield* catalog.all)
  const operations = yield* catalog.under(words)
  return wordsAt(words.length, operations).map((word) => ({
    word,
    description: operations.find(({ name }) => name === [...words, word].join(" "))?.description ?? ""
  }))
})

const offered = Effect.fnUntraced(function* (before: ReadonlyArray<string>, current: string) {
  const { words } = peekAtArguments(before)
  const operation = yield* (yield* runningCommand).catalog.find(words)
  const parameters = [...(operation ? parametersOf(operation) : []), ...globalParameters]
  const { flags, flagsEnded, words: typed } = splitArguments(before, parameters)
  const valuesOf = (
    parameter: Parameter | undefined
  ): Effect.Effect<ReadonlyArray<Candidate>, never, SourceIndex | Workspace> =>
    parameter && workFields.includes(parameter.field)
      ? workKeys(current, flags.find(({ name }) => name === "--project")?.value)
      : Effect.succeed((parameter?.choices ?? []).map((word) => ({ word, description: "" })))

  if (flagsEnded) return []
  const last = flags.at(-1)
  const awaitsValue = last?.parameter && last.parameter.type !== "boolean" && last.value === undefined
  if (awaitsValue) return yield* valuesOf(last.parameter)

  if (current.startsWith("-")) {
    return parameters
      .filter((parameter) => parameter.repeats || !flags.some((flag) => flag.parameter === parameter))
      .flatMap(({ names: [name], description }) => (name ? { word: `--${name}`, description } : []))
  }
  const given = typed.length - (operation?.name.split(" ").length ?? 0)
  const slot = operation?.cli.positionals?.[given]
  return slot ? yield* valuesOf(parameters.find(({ field }) => field === slot)) : yield* subcommands(words)
})

/** The last word is the one being typed. For `--flag=val`, the candidates are the flag's values. */
export const completionsOf = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const [, flag, current = ""] = /^(?:(--[^=]+)=)?(.*)$/s.exec(words.at(-1) ?? "") ?? []
  const before = [...words.slice(words[0] === "help" && words.length > 1 ? 1 : 0, -1), ...(flag ? [flag] : [])]
  const all: ReadonlyArray<Candidate> = yield* offered(before, current)
  return all.filter(({ word }) => word.startsWith(current)).map(({ word, description }) => ({ word, description }))
})
