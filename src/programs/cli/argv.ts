// The one place that reads raw arguments. @effect/cli takes any word that looks like a flag for one, even where it is
// a value, and drops global flags that follow a subcommand. So words are sorted here first, and values are marked.
import * as Either from "effect/Either"
import { parseArgs } from "node:util"
import { InvalidInput } from "../../services/domain/errors.ts"
import { didYouMean } from "../../services/domain/text/suggest.ts"
import { globalParameters, type Parameter } from "../runtime/parameters.ts"

/** No real argument can hold this character. */
export const valueMark = "\0"

export const tokensOf = (args: ReadonlyArray<string>, parameters: ReadonlyArray<Parameter>) =>
  parseArgs({
    args: [...args],
    strict: false,
    tokens: true,
    options: Object.fromEntries(
      parameters.flatMap(({ names, type }) =>
        names.map((name) => [
          name,
          { type: type === "boolean" ? "boolean" : "string", ...(name === "help" && { short: "h" }) }
        ])
      )
    )
  }).tokens

/** The words that may name a command, and a first guess at `--json` for errors that come before the command is known. */
export const peekAtArguments = (args: ReadonlyArray<string>) => {
  const tokens = tokensOf(args, globalParameters)
  const has = (name: string) => tokens.some((token) => token.kind === "option" && token.name === name)
  const words = tokens.flatMap((token) => (token.kind === "positional" ? token.value : []))
  const leading = tokens.find(
    (token) => token.kind !== "option" || !globalParameters.some(({ names }) => names.includes(token.name))
  )
  /** An unknown flag before the first word, which may well be that flag's value. */
  const stray = leading?.kind === "option" ? leading.rawName : undefined
  return { words, stray, json: has("json"), version: has("version"), help: has("help") }
}

export interface Prepared {
  readonly project: string | undefined
  readonly json: boolean
  readonly help: boolean
  /** Flags under their main names, then positional arguments. Every value is marked. */
  readonly words: ReadonlyArray<string>
}

export const prepare = (
  command: string,
  args: ReadonlyArray<string>,
  parameters: ReadonlyArray<Parameter>
): Either.Either<Prepared, InvalidInput> => {
  const all = [...parameters, ...globalParameters]
  const usage = (message: string, lead = "") =>
    Either.left(new InvalidInput({ message, hint: `${lead}See: awr ${command} --help` }))
  const given = new Map<Parameter, Array<string>>()
  const positionals: Array<string> = []

  for (const token of tokensOf(args, all)) {
    if (token.kind === "positional") positionals.push(token.value)
    if (token.kind !== "option") continue
    const parameter = all.find(({ names }) => names.includes(token.name))
    if (!parameter) {
      const known = all.flatMap(({ names }) => names.map((name) => `--${name}`))
      return usage(`awr ${command} has no flag ${token.rawName}.`, didYouMean(token.rawName, known))
    }
    if ((parameter.type === "boolean") !== (token.value === undefined)) {
      return usage(`${token.rawName} ${parameter.type === "boolean" ? "takes no value" : "needs a value"}.`)
    }
    if (given.has(parameter) && !parameter.repeats && parameter.type !== "boolean") {
      return usage(`${token.rawName} is given twice, and takes one value.`)
    }
    given.set(parameter, [...(given.get(parameter) ?? []), token.value ?? ""])
  }

  const values = positionals.slice(command.split(" ").length)
  const slots = parameters.filter(({ names }) => names.length === 0)
  if (values.length > slots.length && !slots.some(({ repeats }) => repeats)) {
    const lead = "Put text with spaces in quotes, and repeat a flag for each of its values. "
    return usage(`awr ${command} did not expect "${values[slots.length]}".`, lead)
  }
  const [project, json, help] = globalParameters.map((parameter) => given.get(parameter))
  const flags = parameters.flatMap((parameter) => {
    const flag = `--${parameter.names[0]}`
    const values = given.get(parameter) ?? []
    return parameter.type === "boolean"
      ? values.slice(0, 1).map(() => flag)
      : values.flatMap((it) => [flag, valueMark + it])
  })
  return Either.right({
    project: project?.[0],
    json: json !== undefined,
    help: help !== undefined,
    words: [...flags, ...values.map((value) => valueMark + value)]
  })
}
