// The text that names an item: its ID, title and marks, without its bullet, box or comments.
import type { Item, RowItem } from "./list.ts"
import { cellsOf, changeCell, showing, shownIn } from "./text/cells.ts"
import type { LineEditor } from "./text/editor.ts"
import { visibleEnd } from "./text/escape.ts"
import { boxIn, itemStart } from "./text/lists.ts"

export const titleColumn = ({ table }: RowItem): number => table.fields.get("title") ?? 0

/** The last line of a list item's first paragraph, or of a heading's words. */
const lastLineOf = ({ entry, part }: Item) => entry.titleEnd ?? Math.max(entry.line, (part.heading?.endLine ?? 0) - 1)

const split = (editor: LineEditor, item: Item) => {
  const { line, box } = item.entry
  const lines = Array.from({ length: lastLineOf(item) - line + 1 }, (_, at) => editor.line(line + at))
  const whole = lines.filter((text) => text !== "").join("\n")
  const { rest } = itemStart(whole)
  const text =
    item.shape === "heading"
      ? whole.replace(/^\s*#+\s+/, "")
      : (box === null ? rest : rest.slice(boxIn(rest).length).replace(/^\*(?=\s)/, "")).trimStart()
  const shown = text.slice(0, visibleEnd(text))
  const words = item.shape === "heading" ? shown.replace(/\s+#+$|\s*\{[#.][^{}]*\}$/, "") : shown
  return { before: whole.slice(0, whole.length - text.length), words, after: text.slice(words.length) }
}

const setLines = (editor: LineEditor, item: Item, whole: string) => {
  const lines = whole.split("\n")
  editor.remove(item.entry.line + lines.length, lastLineOf(item))
  for (const [at, text] of lines.entries()) editor.set(item.entry.line + at, text)
}

/** As Markdown source. In a row it is the title's cell, unless another is named. */
export const textOf = (editor: LineEditor, item: Item, column?: number): string =>
  item.shape === "row"
    ? shownIn(cellsOf(editor.line(item.entry.line))[column ?? titleColumn(item)])
    : split(editor, item).words

export const changeText = (editor: LineEditor, item: Item, change: (text: string) => string, column?: number): void => {
  if (item.shape === "row")
    return changeCell(
      editor,
      item.table,
      { line: item.entry.line, column: column ?? titleColumn(item) },
      showing(change)
    )
  const { before, words, after } = split(editor, item)
  setLines(editor, item, before + change(words) + after)
}

export const addComment = (editor: LineEditor, item: Item, comment: string): void => {
  const add = (text: string) => text.replace(/(?:\s+#+)?\s*$/, (end) => ` ${comment}${end}`)
  if (item.shape === "row")
    return changeCell(
      editor,
      item.table,
      { line: item.entry.line, column: titleColumn(item) },
      (cell) => `${cell} ${comment}`
    )
  const { before, words, after } = split(editor, item)
  setLines(editor, item, before + words + add(after))
}
