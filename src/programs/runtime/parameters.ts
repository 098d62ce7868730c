// Derives a command's flags and positional arguments from its operation's input Schema.
import * as Option from "effect/Option"
import * as AST from "effect/SchemaAST"
import type { Operation } from "./operation.ts"

export interface Parameter {
  readonly field: string
  /** The flag's name and its aliases; none for a positional argument. */
  readonly names: ReadonlyArray<string>
  readonly type: "text" | "number" | "boolean" | "file"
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

const isPlain = (ast: AST.AST) => !AST.isTypeLiteral(ast) && !AST.isTupleType(ast)

const parameter = (name: string, type: Parameter["type"], description: string): Parameter => ({
  field: name,
  names: [name],
  type,
  description,
  repeats: false,
  required: false,
  choices: []
})

export const inputFile = parameter(
  "input",
  "file",
  "A JSON file of the arguments, by field name; - reads standard input"
)

/** A field that holds objects has no flag, unless it is read from a file. */
export const parametersOf = ({ input, cli }: Operation): ReadonlyArray<Parameter> => [
  ...AST.getPropertySignatures(input.ast).flatMap((property): ReadonlyArray<Parameter> => {
    const field = String(property.name)
    const isFile = cli.files?.[field] !== undefined || cli.textFiles?.includes(field) === true
    const outer = members(property.type)
    const element = isFile ? undefined : outer.find(AST.isTupleType)?.rest[0]?.type
    const types = element ? members(element) : outer
    if (field === cli.stdin || (!isFile && !types.some(isPlain))) return []
    const plain = types.some(AST.isBooleanKeyword) ? "boolean" : types.some(AST.isNumberKeyword) ? "number" : "text"
    return [
      {
        field,
        names: cli.positionals?.includes(field) ? [] : [cli.flags?.[field] ?? field.replaceAll("_", "-")].flat(),
        type: isFile ? "file" : plain,
        repeats: element !== undefined,
        required: !property.isOptional && !cli.inputFile,
        choices: types.filter(AST.isLiteral).flatMap(({ literal }) => (literal === null ? [] : String(literal))),
        description: descriptionOf(property) ?? descriptionOf(property.type) ?? ""
      }
    ]
  }),
  ...(cli.inputFile ? [inputFile] : [])
]

export const spelling = ({ field, names: [name] }: Parameter) => (name ? `--${name}` : field.toUpperCase())

export const helpFlag = parameter("help", "boolean", "Show help")

export const globalParameters = [
  parameter("project", "text", "The project's folder (default: the nearest one at or above this folder)"),
  parameter("json", "boolean", "Print one JSON object"),
  helpFlag
]
