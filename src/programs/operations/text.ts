// The pieces that operations render their text from.
import { eastAsianWidth } from "get-east-asian-width"

const cellsOf = (character: string) => (/\p{M}/u.test(character) ? 0 : eastAsianWidth(character.codePointAt(0) ?? 0))

const widthOf = (text: string) =>
  /^[ -~]*$/.test(text) ? text.length : [...text].reduce((width, character) => width + cellsOf(character), 0)

type Line = string | false | null | undefined

/** Joins lines and lists of lines, leaving out the absent ones. */
export const lines = (...parts: ReadonlyArray<Line | ReadonlyArray<Line>>) =>
  parts
    .flat()
    .filter((line) => typeof line === "string")
    .join("\n")

/** Aligned columns, in terminal cells. Columns that are empty throughout are dropped. */
export const table = (rows: ReadonlyArray<ReadonlyArray<string | number | null>>, indent = "  ") => {
  const cells = rows.map((row) => row.map((cell) => String(cell ?? "").replace(/(?<!\s)\s*\n\s*/g, " ")))
  const widths = (cells[0] ?? []).map((_, at) => Math.max(...cells.map((row) => widthOf(row[at] ?? ""))))
  const pad = (cell: string, at: number) => (widths[at] ? cell + " ".repeat(widths[at] - widthOf(cell) + 2) : "")
  return cells.map((row) => (indent + row.map(pad).join("")).trimEnd())
}

/** Label and value pairs, without the pairs that have no value. */
export const details = (pairs: Readonly<Record<string, string | number | null | undefined | false>>) =>
  table(Object.entries(pairs).flatMap(([label, value]) => (value || value === 0 ? [[label, value]] : [])))

export const section = (title: string, body: ReadonlyArray<string>) => (body.length === 0 ? [] : ["", title, ...body])

export const next = (command: string) => `\nNext: ${command}`

export const numbered = (texts: ReadonlyArray<string>) => table(texts.map((text, at) => [`${at + 1}. ${text}`]))
