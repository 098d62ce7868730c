import { lines, section, table } from "../../services/domain/text/layout.ts"
import type { Operation } from "../runtime/operation.ts"
import { globalParameters, parametersOf, spelling, type Parameter } from "../runtime/parameters.ts"

/** What the commands that begin with each word are about. A word that is a command itself has its own description. */
const nouns: Readonly<Record<string, string>> = {
  work: "List, show, file and edit work items, and change their state",
  session: "Open, checkpoint, resume and end sessions, for scripts",
  context: "Print what an agent is told",
  decision: "Read the decision records",
  source: "Inspect and reread the project's files",
  intake: "Check whether the files say enough to work from",
  execution: "Run and follow commands that outlive the agent",
  recovery: "See where a session stopped",
  workflow: "Take one work item from claim to completion, for hosts",
  client: "Connect Codex, Claude Code or another host",
  migrate: "Import a project's earlier history",
  handoff: "Move to a fresh conversation with a checked packet",
  evidence: "Record and show evidence",
  event: "Read the journal's events, and add one",
  proposal: "See and settle AWR's writes to ledgers",
  branch: "Keep separate sessions and claims over the same files",
  runtime: "Back up, restore and move the journal"
}

/** The headings of `awr --help`. A word that none of them lists goes under "More". */
const headings: ReadonlyArray<{ readonly title: string; readonly words: ReadonlyArray<string> }> = [
  { title: "The daily loop", words: ["start", "save", "verify", "done", "stop", "add", "note"] },
  {
    title: "Follow and steer the work",
    words: ["run", "report", "status", "ready", "search", "board", "review", "answer", "audit"]
  },
  { title: "Set up and repair", words: ["setup", "init", "doctor", "uninstall", "completions"] },
  { title: "More", words: [] },
  {
    title: "For hosts and scripts",
    words: [
      "client",
      "workflow",
      "session",
      "context",
      "recovery",
      "evidence",
      "event",
      "proposal",
      "branch",
      "capabilities"
    ]
  }
]

/** The catalog by first word, in the order of the help. */
export const groupsOf = (catalog: ReadonlyArray<Operation>) => {
  const known = wordsAt(0, catalog)
  const unlisted = known.filter((word) => !headings.some(({ words }) => words.includes(word)))
  return headings.flatMap(({ title, words }) =>
    (words.length > 0 ? words.filter((word) => known.includes(word)) : unlisted).map((word) => ({
      word,
      heading: title,
      description: catalog.find(({ name }) => name === word)?.description ?? nouns[word] ?? "",
      operations: catalog.filter(({ name }) => `${name} `.startsWith(`${word} `))
    }))
  )
}

export const usageOf = (parameter: Parameter) => {
  const { field, names, type, choices, repeats } = parameter
  const text = field === "project" ? "DIR" : "TEXT"
  const value = choices.length > 0 ? choices.join("|") : { number: "N", file: "FILE", text, boolean: "" }[type]
  return `${spelling(parameter)}${names.length > 0 && type !== "boolean" ? ` ${value}` : ""}${repeats ? "…" : ""}`
}

export const synopsisOf = (operation: Operation) => {
  const shown = parametersOf(operation)
    .filter(({ required, names }) => required || names.length === 0)
    .map((parameter) => (parameter.required ? usageOf(parameter) : `[${usageOf(parameter)}]`))
  return ["awr", operation.name, ...shown, "[flags]"].join(" ")
}

const parameterRows = (parameters: ReadonlyArray<Parameter>) =>
  table(parameters.map((parameter) => [usageOf(parameter), parameter.description]))

const commandRows = (group: string, operations: ReadonlyArray<Operation>) =>
  table(operations.map(({ name, description }) => [name.slice(group.length + 1), description]))

export const commandHelp = (operation: Operation, subcommands: ReadonlyArray<Operation>) =>
  lines(
    operation.description,
    "",
    `Usage: ${synopsisOf(operation)}`,
    section("Arguments", parameterRows([...parametersOf(operation), ...globalParameters])),
    section("Subcommands", commandRows(operation.name, subcommands)),
    section("Example", [`  ${operation.cli.example}`])
  )

export const groupHelp = (group: string, operations: ReadonlyArray<Operation>) =>
  lines(
    `Usage: awr ${group} SUBCOMMAND [flags]`,
    section("Subcommands", commandRows(group, operations)),
    "",
    `For its arguments and an example: awr ${group} SUBCOMMAND --help`
  )

export const overview = (catalog: ReadonlyArray<Operation>) => {
  const groups = groupsOf(catalog)
  // One table, so that the columns line up from heading to heading.
  const rows = table(
    groups.map(({ word, description, operations }) => [
      operations.some(({ name }) => name !== word) ? `${word} …` : word,
      description
    ])
  )
  return lines(
    "Usage: awr COMMAND [flags]. In a new project, begin with: awr setup",
    headings.flatMap(({ title }) =>
      section(
        title,
        rows.filter((_, at) => groups[at]?.heading === title)
      )
    ),
    section("Flags for every command", parameterRows(globalParameters)),
    "",
    "For arguments and an example: awr COMMAND --help. For the version: awr --version"
  )
}

export const wordsAt = (place: number, operations: ReadonlyArray<Operation>) => [
  ...new Set(operations.flatMap(({ name }) => name.split(" ")[place] ?? []))
]
