// Tells flags from text, which @effect/cli cannot: it takes a value of `--help` for that flag, and `yes` after a
// switch for the switch's value. The hook receiver and Tab completion use this too, so it imports no @effect/cli.
import { globalParameters, type Parameter } from "../runtime/parameters.ts"

export interface Flag {
  /** As it was typed, such as `--limit`. */
  readonly name: string
  readonly value: string | undefined
  /** None for an unknown flag. */
  readonly parameter: Parameter | undefined
  readonly wordsBefore: number
}

export const splitArguments = (args: ReadonlyArray<string>, parameters: ReadonlyArray<Parameter>) => {
  const words: Array<string> = []
  const flags: Array<Flag> = []
  const rest = [...args]
  let next: string | undefined
  while ((next = rest.shift()) !== undefined && next !== "--") {
    const [, name, attached] = /^(-[^=]+)(?:=(.*))?$/s.exec(next) ?? []
    if (name === undefined) words.push(next)
    else {
      const parameter = parameters.find(({ names }) => names.some((it) => `--${it}` === name.replace(/^-h$/, "--help")))
      const value = attached ?? (parameter && parameter.type !== "boolean" ? rest.shift() : undefined)
      flags.push({ name, value, parameter, wordsBefore: words.length })
    }
  }
  return { words: [...words, ...rest], flags, flagsEnded: next === "--" }
}

/** The words that may name a command, and a first guess at `--json` for errors that come before the command is known. */
export const peekAtArguments = (args: ReadonlyArray<string>) => {
  const { words, flags } = splitArguments(args, globalParameters)
  const has = (...names: ReadonlyArray<string>) => flags.some(({ name }) => names.includes(name))
  /** An unknown flag before the first word, which may well be that flag's value. */
  const stray = flags.find(({ parameter, wordsBefore }) => !parameter && wordsBefore === 0)?.name
  return { words, stray, json: has("--json"), version: has("--version"), help: has("--help", "-h") }
}

/** What is wrong with the first flag that is unknown, lacks its value, has one that it should not, or comes twice. */
export const mistakeIn = (command: string, flags: ReadonlyArray<Flag>) =>
  flags.flatMap((flag) => {
    const { name, value, parameter } = flag
    const say = (message: string) => [{ flag, message }]
    if (!parameter) return say(`awr ${command} has no flag ${name}.`)
    if (parameter.type === "boolean") return value === undefined ? [] : say(`${name} takes no value.`)
    if (value === undefined) return say(`${name} needs a value.`)
    const isAllowed = parameter.repeats || flags.find((it) => it.parameter === parameter) === flag
    return isAllowed ? [] : say(`${name} is given twice, and takes one value.`)
  })[0]
