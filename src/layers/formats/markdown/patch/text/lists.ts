// The start of a list item's line: its indentation, bullet and box.
import { escapeText } from "./escape.ts"
import type { LineEditor } from "./editor.ts"
import type { LineRange } from "./labelled.ts"

export interface ItemStart {
  /** With the marks of any quote around the list. */
  readonly indent: string
  readonly bullet: string
  readonly gap: string
  /** What follows those. */
  readonly rest: string
}

export const itemStart = (line: string): ItemStart => {
  const [start = "", indent = "", bullet = "", gap = ""] =
    /^([\s>]*)(?:([-*+]|\d+[.)])(\s+|(?=\p{L})))?/u.exec(line) ?? []
  return { indent, bullet, gap, rest: line.slice(start.length) }
}

export const boxIn = (rest: string): string => /^[[［][^\]］]{0,12}[\]］]/.exec(rest)?.[0] ?? ""

export interface Member extends LineRange {
  readonly value: string
}

/** Rewrites a list in place. A member that stays keeps its lines, and so its tick. New ones start with `lead`. */
export const replaceMembers = (
  editor: LineEditor,
  members: ReadonlyArray<Member>,
  wanted: ReadonlyArray<string>,
  lead: string
): void => {
  const linesOf = ({ line, endLine }: LineRange) =>
    Array.from({ length: endLine - line + 1 }, (_, at) => editor.line(line + at))
  const next = wanted.map((value) => {
    const kept = members.find((member) => member.value === value)
    return kept ? linesOf(kept) : [lead + escapeText(value)]
  })
  for (const [at, { line, endLine }] of members.entries()) {
    editor.remove(line, endLine)
    editor.insertAfter(endLine, next.slice(at, at === members.length - 1 ? undefined : at + 1).flat())
  }
}

/** How a line that is like this one starts, with any box left open. */
export const leadLike = (line: string): string => {
  const { indent, bullet, gap, rest } = itemStart(line)
  return indent + bullet + gap + (/^\[.\]\s/.test(rest) ? "[ ] " : "")
}
