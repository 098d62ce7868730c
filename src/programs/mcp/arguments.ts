// A tool's arguments as one flat Schema, put together from the fields of its operations.
import * as JSONSchema from "effect/JSONSchema"
import * as Option from "effect/Option"
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import * as AST from "effect/SchemaAST"
import type { Operation } from "../runtime/operation.ts"
import type { Arguments } from "./adapters.ts"

export const fieldsOf = ({ ast }: { readonly ast: AST.AST }) => AST.getPropertySignatures(ast)

const withoutUndefined = (type: AST.AST) =>
  AST.isUnion(type) && type.types.some(AST.isUndefinedKeyword)
    ? AST.Union.make(type.types.filter((member) => !AST.isUndefinedKeyword(member)))
    : type

/** Of several operations, a field is required only if each of them requires it. */
const borrow = (word: string, operations: ReadonlyArray<Operation>) => {
  const name = word.replace("!", "")
  const found = operations.map(({ input }) => fieldsOf(input).find((field) => field.name === name))
  const field = found.find((it) => it !== undefined)
  if (!field) throw new Error(`${operations[0]?.name} has no field ${name}`)
  const isOptional = name === word && found.some((it) => it?.isOptional ?? true)
  return new AST.PropertySignature(name, withoutUndefined(field.type), isOptional, true, field.annotations)
}

export const argumentsOf = (fields: string, operations: ReadonlyArray<Operation>, own: Schema.Struct.Fields) =>
  Schema.make<Arguments>(
    new AST.TypeLiteral(
      [...(fields.match(/\S+/g) ?? []).map((word) => borrow(word, operations)), ...fieldsOf(Schema.Struct(own))],
      []
    )
  )

/** Without references, which not every host follows, and without the generated titles, which only cost tokens. */
export const jsonSchemaOf = (schema: Schema.Schema<Arguments>) => {
  const { $defs = {}, $schema, ...root } = JSONSchema.make(schema)
  const plain = (key: string, value: unknown) => {
    if (key === "title" && typeof value === "string") return undefined
    if (key === "required" && Array.isArray(value) && value.length === 0) return undefined
    if (!Predicate.isRecord(value) || typeof value["$ref"] !== "string") return value
    const { $ref, ...rest } = value
    return { ...$defs[$ref.replace("#/$defs/", "")], ...rest }
  }
  const made: { type: "object"; properties: Record<string, object> } = JSON.parse(JSON.stringify(root, plain))
  // The generator drops the description of a field that is checked by a plain function.
  for (const field of fieldsOf(schema)) {
    const name = String(field.name)
    const description = Option.orElse(AST.getDescriptionAnnotation(field), () =>
      AST.getDescriptionAnnotation(field.type)
    )
    made.properties[name] = { ...made.properties[name], description: Option.getOrUndefined(description) }
  }
  return made
}
