// From prepared words to an operation's decoded input.
import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Options from "@effect/cli/Options"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { decodeInput, describeMismatch } from "../../services/domain/decode.ts"
import { InvalidInput } from "../../services/domain/errors.ts"
import type { Operation } from "../operations/operation.ts"
import { valueMark } from "./argv.ts"
import { type Parameter, spelling } from "./flags.ts"

/** A word that is no number stays a word, so that the Schema can say what was expected. */
const valueOf = ({ type }: Parameter, marked: string) => {
  const word = marked.slice(valueMark.length)
  return type === "number" && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : word
}

type Entry = readonly [field: string, value: unknown]

const entryOf =
  (parameter: Parameter) =>
  (words: ReadonlyArray<string>): Entry => {
    const values = words.map((word) => valueOf(parameter, word))
    return [parameter.field, parameter.repeats && values.length > 0 ? values : values[0]]
  }

const optionOf = (parameter: Parameter, name: string): Options.Options<Entry> =>
  parameter.type === "boolean"
    ? Options.map(Options.boolean(name), (set) => [parameter.field, set])
    : Options.map(Options.repeated(Options.text(name)), entryOf(parameter))

const argumentOf = (parameter: Parameter): Args.Args<Entry> => {
  const word = Args.text({ name: spelling(parameter) })
  return Args.map(
    parameter.repeats ? Args.repeated(word) : Args.map(Args.optional(word), Option.toArray),
    entryOf(parameter)
  )
}

export const readInput = Effect.fnUntraced(function* (
  operation: Operation,
  parameters: ReadonlyArray<Parameter>,
  words: ReadonlyArray<string>
) {
  const flags = parameters.flatMap((parameter) => {
    const [name] = parameter.names
    return name && words.includes(`--${name}`) ? optionOf(parameter, name) : []
  })
  const slots = (operation.cli.positionals ?? []).flatMap((field) =>
    parameters.filter((parameter) => parameter.field === field).map(argumentOf)
  )
  // Words that were prepared for these very parameters always parse. An empty list parses to nothing at all.
  const config = CliConfig.defaultConfig
  const [, rest, named = []] = yield* Effect.orDie(Options.processCommandLine(Options.all(flags), words, config))
  const [, placed = []] = yield* Effect.orDie(Args.validate(Args.all(slots), rest, config))
  const given = [...named, ...placed].filter(([, value]) => value !== undefined)

  return yield* Either.mapLeft(decodeInput(operation.input, Object.fromEntries(given)), ({ path, problem }) => {
    const parameter = parameters.find(({ field }) => field === path[0])
    return new InvalidInput({
      message: `${describeMismatch({ path: parameter ? [spelling(parameter)] : path, problem })}.`,
      hint: `For example: ${operation.cli.example}`
    })
  })
})
