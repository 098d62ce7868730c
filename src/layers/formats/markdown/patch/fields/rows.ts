// The fields of a row: its cells.
import { isBlank } from "../../syntax/text.ts"
import { byFrequency, type RowItem, type WorkList, type WorkTable } from "../list.ts"
import { cellsOf, changeCell, showing, shownIn } from "../text/cells.ts"
import type { LineEditor } from "../text/editor.ts"
import { columnName, type Field, sourceFor, type Value } from "./values.ts"

/** How the column says that it has no value. */
export const blankIn = ({ lines }: WorkList, { header, last }: WorkTable, column: number): string => {
  const rows = lines.slice(header + 1, Math.min(last, header + 50))
  return byFrequency(rows.map((row) => shownIn(cellsOf(row)[column])).filter(isBlank))[0] ?? ""
}

/** False if the table has no column for it. */
export const rewriteCell = (
  list: WorkList,
  editor: LineEditor,
  { table, entry }: RowItem,
  field: Field,
  value: Value
): boolean => {
  const column = table.fields.get(columnName(field))
  if (column === undefined) return false
  const source = sourceFor(list, field, value, "cell") || blankIn(list, table, column)
  changeCell(
    editor,
    table,
    { line: entry.line, column },
    showing(() => source)
  )
  return true
}
