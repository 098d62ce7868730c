// Output for a command that runs for long: lines that stay, and on a terminal some rows that are redrawn.
import { charactersOf, widthOf } from "../../services/domain/text/width.ts"
import type { Display } from "../runtime/operation.ts"
import { harmless, printText, type Terminal } from "./output.ts"

export const silentDisplay: Display = { line: () => {}, live: () => {} }

/** A row that wrapped would spoil the count of rows to erase. */
const fitted = (row: string, columns: number) => {
  let width = 0
  return charactersOf(harmless(row).replace(/\s/g, " "))
    .filter((character) => (width += widthOf(character)) < columns)
    .join("")
}

export const displayOn = (terminal: Terminal): Display => {
  let shown: ReadonlyArray<string> = []
  const redraw = (rows: ReadonlyArray<string>, line?: string) => {
    if (shown.length > 0) terminal.out(`\r\u001b[${shown.length}A\u001b[J`)
    if (line !== undefined) printText(terminal, line)
    const { columns } = terminal
    shown = columns ? rows : []
    if (columns && rows.length > 0) terminal.out(rows.map((row) => `${fitted(row, columns)}\n`).join(""))
  }
  return { line: (text) => redraw(shown, text), live: redraw }
}
