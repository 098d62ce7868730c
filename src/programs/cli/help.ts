import type { Operation } from "../operations/operation.ts"
import { lines, section, table } from "../operations/text.ts"
import { globalParameters, type Parameter, parametersOf, spelling } from "./flags.ts"

const usageOf = (parameter: Parameter) => {
  const { names, type, choices, repeats } = parameter
  const value = choices.length > 0 ? choices.join("|") : { number: "N", file: "FILE", text: "TEXT", boolean: "" }[type]
  return `${spelling(parameter)}${names.length > 0 && type !== "boolean" ? ` ${value}` : ""}${repeats ? "…" : ""}`
}

const parameterRows = (parameters: ReadonlyArray<Parameter>) =>
  table(parameters.map((parameter) => [usageOf(parameter), parameter.description]))

export const commandHelp = (operation: Operation) => {
  const parameters = parametersOf(operation)
  const usage = parameters
    .filter(({ required, names }) => required || names.length === 0)
    .map((parameter) => (parameter.required ? usageOf(parameter) : `[${usageOf(parameter)}]`))
  return lines(
    operation.description,
    "",
    ["Usage: awr", operation.name, ...usage, "[flags]"].join(" "),
    section("Arguments", parameterRows([...parameters, ...globalParameters])),
    section("Example", [`  ${operation.cli.example}`])
  )
}

export const listHelp = (groups: ReadonlyArray<readonly [title: string, operations: ReadonlyArray<Operation>]>) =>
  lines(
    "Usage: awr COMMAND [flags]",
    groups.flatMap(([title, operations]) =>
      section(title, table(operations.map(({ name, description }) => [name, description])))
    ),
    section("Flags for every command", parameterRows(globalParameters)),
    "",
    "For a command's arguments and an example: awr COMMAND --help"
  )
