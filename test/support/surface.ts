// What programs can rely on: each command's flags and JSON, each MCP tool's arguments, and the package's exports.
import * as Effect from "effect/Effect"
import * as AST from "effect/SchemaAST"
import { createRequire } from "node:module"
import { join } from "node:path"
import { parametersOf } from "../../src/programs/runtime/parameters.ts"
import { loadTools } from "../../src/programs/mcp/tools.ts"
import { loadCatalog } from "../../src/programs/runtime/catalog.ts"

const members = (ast) =>
  AST.isRefinement(ast) || AST.isTransformation(ast)
    ? members(ast.from)
    : AST.isUnion(ast)
      ? ast.types.flatMap(members)
      : [ast]

const nameOf = (ast, literals) => {
  if (AST.isLiteral(ast)) return literals || ast.literal === null ? JSON.stringify(ast.literal) : typeof ast.literal
  const names = { TypeLiteral: "object", TupleType: "list", UndefinedKeyword: "absent" }
  return names[ast._tag] ?? ast._tag.replace("Keyword", "").toLowerCase()
}

/** The types that may be found at each path of a value. */
const shapeOf = (schema, literals) => {
  const shape = {}
  const visit = (path, asts) => {
    const all = asts.flatMap(members)
    shape[path] = [...new Set(all.map((ast) => nameOf(ast, literals)))].sort().join("|")
    const elements = all.filter(AST.isTupleType).flatMap(({ elements, rest }) => [...elements, ...rest])
    if (elements.length > 0)
      visit(
        `${path}.[]`,
        elements.map(({ type }) => type)
      )
    const objects = all.filter(AST.isTypeLiteral).map(({ propertySignatures }) => propertySignatures)
    for (const name of new Set(objects.flat().map(({ name }) => name))) {
      const fields = objects.map((fields) => fields.find((field) => field.name === name))
      const absent = fields.some((field) => field?.isOptional ?? true) ? [AST.undefinedKeyword] : []
      visit(`${path}.${name}`, [...fields.flatMap((field) => field?.type ?? []), ...absent])
    }
  }
  visit("", [schema.ast])
  return shape
}

const wordsOf = (operation) => [
  ...(operation.cli.positionals ?? []).map((field, at) => `argument ${at + 1} is ${field}`),
  ...parametersOf(operation).flatMap(({ names, field }) => names.map((name) => `--${name} is ${field}`))
]

export const currentSurface = async (repository) => {
  const surface = {}
  for (const operation of await Effect.runPromise(loadCatalog)) {
    const { name, input, output } = operation
    surface[`awr ${name}`] = { words: wordsOf(operation), input: shapeOf(input, true), output: shapeOf(output, false) }
  }
  for (const set of ["core", "all"]) {
    for (const tool of await Effect.runPromise(loadTools(set))) {
      surface[`${tool.listing.name} in ${set}`] = { input: shapeOf(tool.arguments, true) }
    }
  }
  for (const tool of await Effect.runPromise(loadTools("all", "http"))) {
    surface[`${tool.listing.name} over HTTP`] = { input: shapeOf(tool.arguments, true) }
  }
  const exported = createRequire(join(repository, "package.json"))("./dist/workflow.cjs")
  surface.exports = { words: [...Object.keys(exported), ...Object.getOwnPropertyNames(exported.Workflow.prototype)] }
  return surface
}

const covers = (wider = "", narrower = "") => {
  const allowed = wider.split("|")
  const isAllowed = (type) => allowed.includes(type) || (type.startsWith('"') && allowed.includes("string"))
  return allowed.includes("unknown") || narrower.split("|").every(isAllowed)
}

/** What a program written against `released` could trip over. Additions are fine, unless they must be supplied. */
export const breaksOf = (released, current) =>
  Object.entries(released).flatMap(([name, { words = [], input = {}, output = {} }]) => {
    const now = current[name]
    if (!now) return [`${name} is gone`]
    const isNewlyRequired = ([path, types]) =>
      !(path in input) && path.replace(/\.[^.]*$/, "") in input && !path.endsWith("[]") && !covers(types, "absent")
    return [
      ...words.filter((word) => !now.words.includes(word)).map((word) => `no longer has: ${word}`),
      ...Object.keys(input).flatMap((path) => (covers(now.input[path], input[path]) ? [] : `takes less at ${path}`)),
      ...Object.entries(now.input ?? {})
        .filter(isNewlyRequired)
        .map(([path]) => `now requires ${path}`),
      ...Object.keys(output).flatMap((path) =>
        covers(output[path], now.output[path]) ? [] : `gives otherwise at ${path}`
      )
    ].map((problem) => `${name} ${problem}`)
  })
