// Finds and changes a value that stands beside its label, such as `Status: open`.
import { fencedLines } from "../../syntax/fences.ts"
import { nameOf } from "../../syntax/text.ts"
import { cellsOf, changeCell, showing, shownIn } from "./cells.ts"
import type { LineEditor, Span } from "./editor.ts"
import { escapeText, type TextPlace, visibleEnd } from "./escape.ts"

export interface LineRange {
  readonly line: number
  readonly endLine: number
}

export interface Labelled {
  readonly line: number
  /** As written, escapes and all. */
  readonly value: string
  readonly place: TextPlace
  /** All that stands before the value, where the pair has a line to itself: `- **Status:** `. */
  readonly lead?: string | undefined
  /** Takes Markdown source. */
  readonly write: (source: string) => void
}

/** A label as `nameOf` folds it. */
type IsLabel = (name: string) => boolean

const blockStart = /^[\s>]*(?:#{1,6}\s+|(?:[-*+]|\d+[.)])\s+)?/
const nextPair = /\s[·•|]\s(?=[^:：|·•]{1,30}[:：])/g
const isRow = (line: string) => /^[\s>]*\|/.test(line)

const inSpan = (editor: LineEditor, span: Span, lead?: string): Labelled => ({
  line: span.line,
  value: editor.textAt(span),
  place: "line",
  lead,
  write: (source) => {
    const touchesLabel = span.start === span.end && /[:*_]$/.test(editor.line(span.line).slice(0, span.start))
    editor.replace(span, touchesLabel ? ` ${source}` : source)
  }
})

const inLine = (editor: LineEditor, line: number, isLabel: IsLabel) => {
  const whole = editor.line(line)
  const text = whole.slice(0, visibleEnd(whole)).replace(/\s*(?:(?<!\\)\\|<br\s*\/?>)$/, "")
  const cuts = [...text.matchAll(nextPair)]
  const starts = [blockStart.exec(text)?.[0].length ?? 0, ...cuts.map((cut) => cut.index + cut[0].length)]
  for (const [at, from] of starts.entries()) {
    const pair = text.slice(from, cuts[at]?.index).trimEnd()
    const [, label = "", colon = ""] = /^([^:：]{1,48})([:：])/.exec(pair) ?? []
    if (colon === "" || !isLabel(nameOf(label))) continue
    const rest = pair.slice(label.length + 1)
    // Emphasis that the label opens closes after the colon, or else after the value.
    const open = /^[*_]+(?=[^*]*[^*_]$)/.exec(label)?.[0] ?? ""
    const closing = rest.startsWith(open) ? open.length : 0
    const start = from + pair.length - rest.slice(closing).trimStart().length
    const isEnclosed = closing === 0 && rest.endsWith(open)
    const span = { line, start, end: from + pair.length - (isEnclosed ? open.length : 0) }
    const isAlone = cuts.length === 0 && (open === "" || closing > 0) && !text.startsWith("#")
    return inSpan(editor, span, isAlone ? text.slice(0, start) : undefined)
  }
  return undefined
}

/** Names down the first of two columns, or across the top of a single row. */
const inTable = (editor: LineEditor, line: number, isLabel: IsLabel): Labelled | undefined => {
  let [header, last] = [line, line]
  while (isRow(editor.line(header - 1))) header--
  while (isRow(editor.line(last + 1))) last++
  const names = cellsOf(editor.line(line)).map(nameOf)
  const column = names.findIndex(isLabel)
  const isAcross = line === header && last === header + 2
  if (isAcross ? column < 0 : column !== 0 || names.length !== 2) return undefined
  const cell = isAcross ? { line: last, column } : { line, column: 1 }
  return {
    line: cell.line,
    value: shownIn(cellsOf(editor.line(cell.line))[cell.column]),
    place: "cell",
    write: (source) =>
      changeCell(
        editor,
        { header, last },
        cell,
        showing(() => source)
      )
  }
}

const underHeading = (editor: LineEditor, heading: number, endLine: number, isLabel: IsLabel) => {
  if (!/^#{1,6}\s/.test(editor.line(heading)) || !isLabel(nameOf(editor.line(heading).replace(blockStart, ""))))
    return undefined
  let line = heading + 1
  while (line <= endLine && editor.line(line).trim() === "") line++
  const text = editor.line(line)
  if (line > endLine || text.startsWith("#")) return undefined
  const start = blockStart.exec(text)?.[0].length ?? 0
  return inLine(editor, line, isLabel) ?? inSpan(editor, { line, start, end: visibleEnd(text) })
}

/** The first value with such a label: in a line, in a small table, or under a heading. Code is passed over. */
export const findLabelled = (editor: LineEditor, range: LineRange, isLabel: IsLabel): Labelled | undefined => {
  const lines = Array.from({ length: range.endLine - range.line + 1 }, (_, at) => editor.line(range.line + at))
  for (const [at, isFenced] of fencedLines(lines).entries()) {
    if (isFenced) continue
    const line = range.line + at
    const found = isRow(editor.line(line))
      ? inTable(editor, line, isLabel)
      : (inLine(editor, line, isLabel) ?? underHeading(editor, line, range.endLine, isLabel))
    if (found) return found
  }
  return undefined
}

/** Gives such a label a new value, which is plain text. False if these lines have no such label. */
export const setLabelled = (editor: LineEditor, range: LineRange, isLabel: IsLabel, value: string): boolean => {
  const found = findLabelled(editor, range, isLabel)
  found?.write(escapeText(value, found.place))
  return found !== undefined
}
