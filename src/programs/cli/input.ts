// From prepared words to an operation's decoded input.
import * as Args from "@effect/cli/Args"
import * as CliConfig from "@effect/cli/CliConfig"
import * as Options from "@effect/cli/Options"
import type { FileSystem } from "@effect/platform/FileSystem"
import type { Path } from "@effect/platform/Path"
import type { Terminal } from "@effect/platform/Terminal"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import { resolve } from "node:path"
import { Workspace } from "../../services/Workspace.ts"
import { describeMismatch, type Mismatch, parseJson } from "../../services/domain/decode.ts"
import { type AwrError, InvalidInput } from "../../services/domain/errors.ts"
import { readJson } from "../core/project/files.ts"
import type { Operation } from "../runtime/operation.ts"
import { inputFile, type Parameter, spelling } from "../runtime/parameters.ts"
import { valueMark } from "./argv.ts"

/** A word that is no number stays a word, so that the Schema can say what was expected. */
const valueOf = ({ type }: Parameter, marked: string) => {
  const word = marked.slice(valueMark.length)
  return type === "number" && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : word
}

/** @effect/cli names these services in order to check paths and to prompt. Plain text flags never reach for them. */
const withoutPrompts = <A>(parse: Effect.Effect<A, unknown, FileSystem | Path | Terminal>) =>
  Effect.orDie(parse as Effect.Effect<A, unknown>)

export type Stdin = Effect.Effect<string, AwrError>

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

const matchWords = Effect.fnUntraced(function* (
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
  const [, rest, named = []] = yield* withoutPrompts(Options.processCommandLine(Options.all(flags), words, config))
  const [, placed = []] = yield* withoutPrompts(Args.validate(Args.all(slots), rest, config))
  return Object.fromEntries([...named, ...placed].filter(([, value]) => value !== undefined))
})

/** Replaces the paths among the given fields by what their files hold. Flags win over `--input`. */
const withFiles = Effect.fnUntraced(function* ({ cli }: Operation, given: Record<string, unknown>, stdin: Stdin) {
  const workspace = yield* Workspace
  const load = (path: unknown, from: "cwd" | "root") =>
    path === "-"
      ? Effect.flatMap(stdin, (text) => parseJson("standard input", text))
      : readJson(resolve(workspace[from], String(path)))

  const fields = { ...given }
  if (cli.stdin) fields[cli.stdin] = yield* load("-", "cwd")
  for (const [field, from] of Object.entries(cli.files ?? {})) {
    if (from && field in fields) fields[field] = yield* load(fields[field], from)
  }
  if (!cli.inputFile || !(inputFile.field in fields)) return fields
  const { [inputFile.field]: path, ...flags } = fields
  const whole = yield* load(path, "cwd")
  if (Array.isArray(whole) && cli.inputFile.list) return { [cli.inputFile.list]: whole, ...flags }
  return Predicate.isRecord(whole) ? { ...whole, ...flags } : whole
})

/** The operation's fields as they were given, and how to word a mistake in them. */
export const readInput = Effect.fnUntraced(function* (
  operation: Operation,
  parameters: ReadonlyArray<Parameter>,
  words: ReadonlyArray<string>,
  stdin: Stdin
) {
  const given = yield* matchWords(operation, parameters, words)
  const fromFile = (field: string) => inputFile.field in given && !(field in given)
  const refuse = ({ path, problem }: Mismatch) => {
    const parameter = parameters.find(({ field }) => field === path[0] && !fromFile(field))
    const within = parameter?.type === "file" && path.length > 1 ? `In ${spelling(parameter)}, ` : ""
    const place = !parameter ? path : within ? path.slice(1) : [spelling(parameter)]
    return new InvalidInput({
      message: `${within}${describeMismatch({ path: place, problem })}.`,
      hint: `For example: ${operation.cli.example}`
    })
  }
  return { fields: yield* withFiles(operation, given, stdin), refuse }
})
