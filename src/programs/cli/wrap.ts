// A terminal breaks a long row at its edge and goes on in the first column. This breaks it under its own cell instead.
import { charactersOf, widthOf } from "../../services/domain/text/width.ts"

const narrowestCell = 24

/** Words with the space after them. Chinese has no spaces, and may break after any character. */
const piecesOf = (text: string, room: number) =>
  (text.match(/\S+ *| +/g) ?? []).flatMap((word) =>
    widthOf(word.trimEnd()) > room && !/^[ -~]*$/.test(word) ? charactersOf(word) : word
  )

const wrapRow = (row: string, columns: number) => {
  const cellStarts = [...row.matchAll(/ {2,}(?=\S)/g)].map((gap) => gap.index + gap[0].length)
  const start = cellStarts.findLast((at) => widthOf(row.slice(0, at)) <= columns - narrowestCell)
  // A command must stay one line, to be copied. A line with one cell is no row, and may be the user's own text.
  if (start === undefined || cellStarts.length < 2 || /(^| {2}|: )awr /.test(row)) return row

  const indent = widthOf(row.slice(0, start))
  const room = columns - indent
  const lines = [""]
  for (const piece of piecesOf(row.slice(start).replace(/ {3,}/g, "  "), room)) {
    const line = lines.pop() ?? ""
    lines.push(...(line && widthOf((line + piece).trimEnd()) > room ? [line, piece.trimStart()] : [line + piece]))
  }
  return row.slice(0, start) + lines.map((line) => line.trimEnd()).join(`\n${" ".repeat(indent)}`)
}

export const wrapTables = (text: string, columns: number) =>
  text.replace(/^ {2}.*/gm, (row) => (widthOf(row) > columns ? wrapRow(row, columns) : row))
