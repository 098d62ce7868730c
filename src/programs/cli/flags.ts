// Derives a command's flags and positional arguments from its operation's input Schema.
import * as Option from "effect/Option"
import * as AST from "effect/SchemaAST"
import type { Operation } from "../operations/operation.ts"

export interface Parameter {
  readonly field: string
  /** The flag's name and its aliases; none for a positional argument. */
  readonly names: ReadonlyArray<string>
  readonly type: "text" | "number" | "boolean"
  readonly repeats: boolean
  readonly required: boolean
  readonly choices: ReadonlyArray<string>
  readonly description: string
}

const members = (ast: AST.AST): ReadonlyArray<AST.AST> => {
  if (AST.isRefinement(ast)) return members(ast.from)
  return AST.isUnion(ast) ? ast.types.flatMap(members) : AST.isUndefinedKeyword(ast) ? [] : [ast]
}

const descriptionOf = (annotated: AST.Annotated) => Option.getOrUndefined(AST.getDescriptionAnnotation(annotated))

export const parametersOf = ({ input, cli }: Operation): ReadonlyArray<Parameter> =>
  AST.getPropertySignatures(input.ast).map((property) => {
    const field = String(property.name)
    const outer = members(property.type)
    const element = outer.find(AST.isTupleType)?.rest[0]?.type
    const types = element ? members(element) : outer
    return {
      field,
      names: cli.positionals?.includes(field) ? [] : [cli.flags?.[field] ?? field.replaceAll("_", "-")].flat(),
      type: types.some(AST.isBooleanKeyword) ? "boolean" : types.some(AST.isNumberKeyword) ? "number" : "text",
      repeats: element !== undefined,
      required: !property.isOptional,
      choices: types.filter(AST.isLiteral).map(({ literal }) => String(literal)),
      description: descriptionOf(property) ?? descriptionOf(property.type) ?? ""
    }
  })

export const spelling = ({ field, names: [name] }: Parameter) => (name ? `--${name}` : field.toUpperCase())

const global = (name: string, type: Parameter["type"], description: string): Parameter => ({
  field: name,
  names: [name],
  type,
  description,
  repeats: false,
  required: false,
  choices: []
})

export const globalParameters = [
  global("project", "text", "The project's folder (default: the nearest one at or above this folder)"),
  global("json", "boolean", "Print one JSON object"),
  global("help", "boolean", "Show help")
]
