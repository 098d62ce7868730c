// remark takes over a gigabyte for a table of 15,000 rows, so a file is parsed a window at a time.
// The parser itself says where to cut: the window's last block, row or item may be unfinished, and opens the next one.
import * as Either from "effect/Either"
import type { List, Nodes, Root } from "mdast"
import type { Adapter } from "../../adapter.ts"
import { type Block, blocksOf, frontMatterEnd, parseTree, startLineOf } from "./blocks.ts"

/** A line where parsing can start again, after `lead` has reopened the table or the list items around it. */
interface Restart {
  readonly line: number
  readonly lead: string
}

interface Piece {
  readonly blocks: ReadonlyArray<Block>
  readonly restart: Restart | undefined
}

export const linesOf = (text: string) => text.split(/\r\n?|\n/)

const markerOf = (item: Nodes, lines: ReadonlyArray<string>) => {
  const [, indent, marker] =
    /^([ \t]*)((?:[-*+]|\d+[.)])(?: {1,4}|\t))(?=\S)/.exec(lines[startLineOf(item) - 1] ?? "") ?? []
  // In `- - x` the inner item shares its line, and cannot be reopened from it.
  return indent?.length === (item.position?.start.column ?? 0) - 1 ? `${indent}${marker}` : undefined
}

/** Whether a block parses the same without what precedes it. */
const standsAlone = (node: Nodes, previous: Nodes | undefined, lines: ReadonlyArray<string>) => {
  const line = lines[startLineOf(node) - 1] ?? ""
  if (previous === undefined || /^(?:#{1,6}|[-*+]) +[^\s\d*+-]/.test(line)) return true
  // A piece that began with `---` would take it for front matter.
  if (node.type === "thematicBreak") return false
  // remark reads some lines differently around indented code, or directly under another block.
  const isIndentedCode = (block: Nodes) =>
    block.type === "code" && /^(?: {4}| *\t)/.test(lines[startLineOf(block) - 1] ?? "")
  return !isIndentedCode(previous) && !isIndentedCode(node) && lines[startLineOf(node) - 2]?.trim() === ""
}

const restartInList = (list: List, lead: string, lines: ReadonlyArray<string>): Restart | undefined => {
  const item = list.children.findLast((child) => markerOf(child, lines) !== undefined)
  if (item === undefined) return undefined
  const inner = item.children.findLast((child) => child.type === "list")
  const deeper = inner && restartInList(inner, `${lead}${markerOf(item, lines)}x\n\n`, lines)
  return deeper ?? (item === list.children[0] ? undefined : { line: startLineOf(item), lead })
}

const restartInside = (node: Nodes, lines: ReadonlyArray<string>): Restart | undefined => {
  if (node.type === "list") return restartInList(node, "", lines)
  const row = node.type === "table" ? node.children.slice(1).at(-1) : undefined
  return row && { line: startLineOf(row), lead: "|x|\n|-|\n" }
}

const lastRestart = ({ children }: Root, lines: ReadonlyArray<string>): Restart | undefined => {
  for (const [at, node] of [...children.entries()].reverse()) {
    const inside = restartInside(node, lines)
    if (inside) return inside
    if (at > 0 && standsAlone(node, children[at - 1], lines)) return { line: startLineOf(node), lead: "" }
  }
  return undefined
}

/** Depends on `text` alone, and counts lines from its start, so the result can be cached by a hash of the text. */
export const parsePiece = (text: string): Piece => {
  const root = parseTree(text)
  return { blocks: blocksOf(root, text), restart: lastRestart(root, text.split("\n")) }
}

/** Ends after at least `size` characters, at a line chosen by its content, so an edit moves only nearby cuts. */
const windowEnd = (lines: ReadonlyArray<string>, start: number, size: number) => {
  let end = start
  for (let taken = 0; end < lines.length;) {
    const line = lines[end++] ?? ""
    taken += line.length + 1
    if (taken >= size * 2 || (taken >= size && checksum(line) % 4 === 0)) break
  }
  return end
}

const checksum = (line: string) => {
  let sum = 0
  for (let at = 0; at < line.length; at++) sum += line.charCodeAt(at)
  return sum
}

/** Pasted text has no-break spaces around a bullet or after `##`, where Markdown accepts only plain ones. */
const withPlainSpaces = (text: string) =>
  text.includes("\u00a0")
    ? text.replace(/^[ \t\u00a0]*(?:#{1,6}|[-*+]|\d+[.)])[ \u00a0]+(?:\[.\][ \u00a0])?/gm, (marker) =>
        marker.replaceAll("\u00a0", " ")
      )
    : text

const pieceSize = 4096

export function* readBlocks(lines: ReadonlyArray<string>, size = pieceSize, parse = parsePiece): Generator<Block> {
  const firstCut = frontMatterEnd(lines)
  let start = 0
  let lead = ""
  let wanted = size
  while (start < lines.length) {
    const end = Math.max(windowEnd(lines, start, wanted), firstCut)
    const { blocks, restart } = parse(lead + withPlainSpaces(lines.slice(start, end).join("\n")))
    const leadLines = lead.split("\n").length - 1
    const cut = end === lines.length ? Infinity : (restart?.line ?? 0)
    if (cut <= leadLines + 1) {
      // One block fills the window. Doubling keeps the total work linear.
      wanted *= 2
      continue
    }
    const shift = start - leadLines
    for (const block of blocks) {
      if (block.line > leadLines && block.line < cut) {
        yield { ...block, line: block.line + shift, endLine: block.endLine + shift }
      }
    }
    start = cut - 1 + shift
    lead = restart?.lead ?? ""
    wanted = size
  }
}

/** remark walks its tree recursively, so thousands of nested quotes or lists overflow the stack. */
export const refusingDeepNesting =
  (adapter: Adapter): Adapter =>
  (source) => {
    try {
      return adapter(source)
    } catch (error) {
      if (!(error instanceof RangeError && error.message.includes("call stack"))) throw error
      return Either.left({
        rule: "markdown_nesting",
        message: "Quotes, lists or emphasis are nested too deeply to read.",
        repair: "Flatten the nesting, or put that text in a code fence."
      })
    }
  }
