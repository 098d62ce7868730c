// Changes some lines of a text, and keeps every other byte.
import { linesOf } from "../../syntax/pieces.ts"

/** A part of one line. Lines count from 1, and `end` is exclusive. */
export interface Span {
  readonly line: number
  readonly start: number
  readonly end: number
}

/** Lines keep their first numbers through every change. */
export interface LineEditor {
  /** As it is now. A removed line is empty. */
  readonly line: (line: number) => string
  readonly textAt: (span: Span) => string
  readonly set: (line: number, text: string) => void
  readonly replace: (span: Span, text: string) => void
  readonly remove: (from: number, to: number) => void
  /** Line 0 is the start of the text. */
  readonly insertAfter: (line: number, added: ReadonlyArray<string>) => void
  readonly result: () => string
}

export const editLines = (text: string, lines: ReadonlyArray<string> = linesOf(text)): LineEditor => {
  const changed = new Map<number, string | null>()
  const inserted = new Map<number, ReadonlyArray<string>>()
  const line = (at: number) => (changed.has(at) ? changed.get(at) : lines[at - 1]) ?? ""
  return {
    line,
    textAt: (span) => line(span.line).slice(span.start, span.end),
    set: (at, next) => void changed.set(at, next),
    replace: ({ line: at, start, end }, next) =>
      void changed.set(at, line(at).slice(0, start) + next + line(at).slice(end)),
    remove: (from, to) => {
      for (let at = from; at <= to; at++) changed.set(at, null)
    },
    insertAfter: (at, added) => void inserted.set(at, [...(inserted.get(at) ?? []), ...added]),
    result: () => {
      const breaks = text.match(/\r\n?|\n/g) ?? []
      const pieces: Array<string> = []
      // A line owns the break before it, so a text without a final one stays without.
      const add = (after: number, content: string) =>
        pieces.push(pieces.length === 0 ? content : (breaks[after - 1] ?? breaks.at(-1) ?? "\n") + content)
      for (let at = 0; at <= lines.length; at++) {
        if (at > 0 && changed.get(at) !== null) add(at - 1, line(at))
        for (const added of inserted.get(at) ?? []) add(at, added)
      }
      return pieces.join("")
    }
  }
}
