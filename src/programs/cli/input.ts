// From the values on a command line to an operation's input.
import * as Effect from "effect/Effect"
import * as Predicate from "effect/Predicate"
import { resolve } from "node:path"
import { Files } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import { describeMismatch, type Mismatch, parseJson } from "../../services/domain/decode.ts"
import { type AwrError, InvalidInput } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { readJson } from "../core/project/files.ts"
import type { Operation } from "../runtime/operation.ts"
import { inputFile, type Parameter, parametersOf, spelling } from "../runtime/parameters.ts"

export type Stdin = Effect.Effect<string, AwrError>

type Fields = Readonly<Record<string, unknown>>

export interface Given {
  readonly fields: Fields
  readonly project: string | undefined
  readonly json: boolean
}

/** A word that is no number stays a word, so that the Schema can say what was expected. */
export const valueOf = ({ type }: Parameter, word: string) =>
  type === "number" && /^-?\d+(\.\d+)?$/.test(word) ? Number(word) : word

/** Space at the end of a flag's value is dropped, except from the project's folder. */
export const flagValue = (parameter: Parameter, word: string) =>
  valueOf(parameter, parameter.field === "project" ? word : word.trimEnd())

/** Separates the flags that every command takes from the operation's own fields. */
export const givenIn = ({ project, json, ...fields }: Fields): Given => ({
  fields: Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)),
  project: Predicate.isString(project) ? project : undefined,
  json: json === true
})

/** Replaces the paths among the given fields by what their files hold. Flags win over `--input`. */
const withFiles = Effect.fnUntraced(function* ({ cli }: Operation, given: Fields, stdin: Stdin) {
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
  for (const field of (cli.textFiles ?? []).filter((name) => name in fields)) {
    const path = String(fields[field])
    fields[field] = yield* path === "-"
      ? stdin
      : (yield* Files).readText(resolve(workspace.cwd, path), limits.inputBytes)
  }
  if (!cli.inputFile || !(inputFile.field in fields)) return fields
  const { [inputFile.field]: path, ...flags } = fields
  const whole = yield* load(path, "cwd")
  if (Array.isArray(whole) && cli.inputFile.list) return { [cli.inputFile.list]: whole, ...flags }
  return Predicate.isRecord(whole) ? { ...whole, ...flags } : whole
})

/** The operation's fields as they were given, and how to word a mistake in them. */
export const readInput = Effect.fnUntraced(function* (operation: Operation, given: Fields, stdin: Stdin) {
  const fromFile = (field: string) => inputFile.field in given && !(field in given)
  const refuse = ({ path, problem }: Mismatch) => {
    const parameter = parametersOf(operation).find(({ field }) => field === path[0] && !fromFile(field))
    const within = parameter?.type === "file" && path.length > 1 ? `In ${spelling(parameter)}, ` : ""
    const place = !parameter ? path : within ? path.slice(1) : [spelling(parameter)]
    return new InvalidInput({
      message: `${within}${describeMismatch({ path: place, problem })}.`,
      hint: `For example: ${operation.cli.example}`
    })
  }
  return { fields: yield* withFiles(operation, given, stdin), refuse }
})
