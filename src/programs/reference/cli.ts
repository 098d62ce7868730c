import * as AST from "effect/SchemaAST"
import { groupsOf, synopsisOf, usageOf } from "../cli/help.ts"
import type { Operation } from "../runtime/operation.ts"
import { globalParameters, type Parameter, parametersOf } from "../runtime/parameters.ts"
import { anchorLink, code, grid, page, prose } from "./markdown.ts"

const parameterGrid = (parameters: ReadonlyArray<Parameter>) =>
  grid(
    ["Argument", "Meaning"],
    parameters.map((parameter) => [
      [usageOf(parameter), ...parameter.names.slice(1).map((alias) => `--${alias}`)].map(code).join(", "),
      prose(parameter.description)
    ])
  )

const fieldsOf = (ast: AST.AST): ReadonlyArray<string> =>
  AST.isUnion(ast) ? ast.types.flatMap(fieldsOf) : AST.getPropertySignatures(ast).map(({ name }) => String(name))

const entry = (operation: Operation) => {
  const fields = [...new Set(fieldsOf(operation.output.ast))]
  return [
    `## awr ${operation.name}`,
    `${prose(operation.description)}.`,
    code(synopsisOf(operation)),
    ...parameterGrid(parametersOf(operation)),
    `\`\`\`sh\n${operation.cli.example}\n\`\`\``,
    ...(fields.length > 0 ? [`JSON fields: ${fields.map(code).join(", ")}.`] : [])
  ]
}

export const cliPage = (catalog: ReadonlyArray<Operation>) => {
  const groups = groupsOf(catalog)
  return page(
    "Command reference",
    "`awr COMMAND --help` prints the same, and `awr --version` the version. Every command takes:",
    parameterGrid(globalParameters),
    "An argument that ends in … may be repeated. A failure goes to standard error; see the [error reference](errors.md).",
    "On a terminal, headings are bold unless `NO_COLOR` is set, and long rows wrap under their own column.",
    grid(
      ["Commands", "For"],
      groups.map(({ description, operations }) => [
        operations.map(({ name }) => anchorLink(`awr ${name}`)).join(", "),
        prose(description)
      ])
    ),
    groups.flatMap(({ operations }) => operations.flatMap(entry))
  )
}
