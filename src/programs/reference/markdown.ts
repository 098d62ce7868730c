import { lines } from "../../services/domain/text/layout.ts"

export const code = (text: string) => `\`${text}\``

/** A description is plain text, in which these signs would be markup. */
export const prose = (text: string) => text.replace(/[<*]/g, "\\$&")

const row = (cells: ReadonlyArray<string>) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`

export const grid = (head: ReadonlyArray<string>, rows: ReadonlyArray<ReadonlyArray<string>>) =>
  rows.length === 0 ? [] : [lines(row(head), `|${"---|".repeat(head.length)}`, rows.map(row))]

export const anchorLink = (name: string) => `[${code(name)}](#${name.replaceAll(" ", "-")})`

export const page = (title: string, ...blocks: ReadonlyArray<string | ReadonlyArray<string>>) =>
  `${[`# ${title}`, "<!-- Written by `npm run docs` from src/programs/reference/. Do not edit. -->", ...blocks.flat()].join("\n\n")}\n`
