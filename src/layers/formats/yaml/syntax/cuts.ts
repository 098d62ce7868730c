// Guesses from indentation alone which runs of entries can be parsed apart. document.ts checks each guess.

/** Whole entries of one block list or map. */
export interface Span {
  readonly start: number
  readonly end: number
  readonly count: number
}

/** Adjacent spans. The entries just before and after them stay in the text. */
export interface Cut {
  readonly kind: "list" | "map"
  readonly indent: number
  readonly start: number
  readonly end: number
  readonly spans: ReadonlyArray<Span>
}

interface Block {
  readonly kind: Cut["kind"]
  readonly indent: number
  /** The line of each entry. */
  readonly starts: Array<number>
  end: number
}

const deepestCut = 12
const dash = /-(?=\s)/y
const key = /(?:"[^"\n]{0,256}"|'[^'\n]{0,256}'|[^\s\-?:,[\]{}#&*!|>'"%@`][^\n:#]{0,256}):(?=\s)/y
const blankOrComment = /[ \t]*(?:[#\r\n]|$)/y
const documentMarker = /^(?:---|\.\.\.)/m

const matchesAt = (pattern: RegExp, text: string, offset: number) => {
  pattern.lastIndex = offset
  return pattern.test(text)
}

const nextLine = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length

const outermostBlocks = (text: string, from: number, to: number) => {
  const blocks: Array<Block> = []
  let open: Block | undefined
  for (let line = from; line < to; line = nextLine(text, line)) {
    let indent = 0
    while (text.charCodeAt(line + indent) === 32) indent++
    if ((open && indent > open.indent) || matchesAt(blankOrComment, text, line + indent)) continue
    const kind = matchesAt(dash, text, line + indent) ? "list" : matchesAt(key, text, line + indent) ? "map" : undefined
    if (open?.indent === indent) {
      if (kind === open.kind) open.starts.push(line)
      // A list may stand at the indent of the key that holds it.
      if (kind !== "map" || open.kind === "map") continue
    }
    if (open) open.end = line
    open = kind && { kind, indent, starts: [line], end: to }
    if (open) blocks.push(open)
  }
  return blocks
}

/** Chosen by content, so that an edit leaves the text of distant pieces as it was. */
const invitesBreak = (text: string, line: number) => {
  let hash = 0
  for (let at = line, end = nextLine(text, line); at < end; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 16777619)
  return hash >>> 28 === 0
}

export const findCuts = (text: string, pieceSize: number): ReadonlyArray<Cut> => {
  const cuts: Array<Cut> = []

  const cutBlock = ({ kind, indent, starts, end: blockEnd }: Block, depth: number) => {
    let spans: Array<Span> = []
    const closeCut = (end: number) => {
      if (spans[0]) cuts.push({ kind, indent, start: spans[0].start, end, spans })
      spans = []
    }
    starts.forEach((start, index) => {
      const end = starts[index + 1] ?? blockEnd
      const large = end - start > pieceSize
      if (large || index === 0 || end === blockEnd || (indent === 0 && documentMarker.test(text.slice(start, end)))) {
        closeCut(start)
        if (large && depth < deepestCut) cutRange(nextLine(text, start), end, depth + 1)
        return
      }
      const last = spans.at(-1)
      const size = last ? last.end - last.start : 0
      if (!last || size > pieceSize || (size > pieceSize / 8 && invitesBreak(text, start))) {
        spans.push({ start, end, count: 1 })
      } else spans[spans.length - 1] = { start: last.start, end, count: last.count + 1 }
    })
  }

  const cutRange = (from: number, to: number, depth: number) => {
    for (const block of outermostBlocks(text, from, to)) {
      if (block.end - (block.starts[0] ?? from) > pieceSize) cutBlock(block, depth)
    }
  }

  // Tag handles are declared once for the document, so a piece could not be read alone.
  if (text.length > pieceSize && !/^%TAG/m.test(text)) cutRange(0, text.length, 0)
  return cuts
}
