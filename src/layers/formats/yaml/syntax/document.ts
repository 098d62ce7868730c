// Opens YAML text as a tree. A large file is parsed as a frame with runs of entries cut out, and those as pieces.
import * as Either from "effect/Either"
import { KiB } from "../../../../services/domain/limits.ts"
import type { Diagnostic, Place } from "../../../../services/domain/sources/facts.ts"
import { type Anchor, Inseparable, link, type Position, type Surroundings } from "../link.ts"
import { type Cut, findCuts, type Span } from "./cuts.ts"
import { parseYamlPiece } from "./syntax.ts"
import { entriesOf, Fault, isEntry, type Node, type Piece } from "./tree.ts"

const defaultPieceSize = 16 * KiB

export interface Document {
  readonly text: string
  readonly root: Node
  readonly placeOf: (start: number, node: Node) => Place
  readonly locate: (node: Pick<Node, "start" | "pointer">) => { pointer: string; line: number; column: number }
  /** Parses the pieces that nothing has asked for, since a fault anywhere is a fault of the file. */
  readonly checkRest: () => void
}

/** How many of the ascending `offsets` are at or before `offset`. */
const countUpTo = (offsets: ReadonlyArray<number>, offset: number) => {
  let [low, high] = [0, offsets.length]
  while (low < high) {
    const middle = (low + high) >>> 1
    if ((offsets[middle] ?? Infinity) <= offset) low = middle + 1
    else high = middle
  }
  return low
}

const positionsIn = (text: string) => {
  const lineStarts: Array<number> = []
  const lineAt = (offset: number) => {
    if (lineStarts.length === 0) {
      lineStarts.push(0)
      for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lineStarts.push(at + 1)
    }
    return countUpTo(lineStarts, offset)
  }
  return {
    placeOf: (start: number, { pointer, end }: Node) => ({ pointer, start_line: lineAt(start), end_line: lineAt(end) }),
    locate: ({ start, pointer }: Pick<Node, "start" | "pointer">) => {
      const line = lineAt(start)
      return { pointer, line, column: start - (lineStarts[line - 1] ?? 0) + 1 }
    }
  }
}

const frameOf = (text: string, cuts: ReadonlyArray<Cut>) => {
  const seams: Array<number> = []
  const removed = [0]
  const cutAt = new Map<number, Cut>()
  let frame = ""
  let from = 0
  for (const cut of cuts) {
    frame += text.slice(from, cut.start)
    from = cut.end
    seams.push(frame.length)
    removed.push(from - frame.length)
    cutAt.set(frame.length + cut.indent, cut)
  }
  const toFile = (offset: number) => offset + (removed[countUpTo(seams, offset)] ?? 0)
  return { frame: frame + text.slice(from), toFile, cutAt }
}

const anchorNamesIn = (text: string, cuts: ReadonlyArray<Cut>) =>
  new Set(cuts.flatMap((cut) => Array.from(text.slice(cut.start, cut.end).matchAll(/&([^\s,[\]{}]+)/g), (m) => m[1])))

const open = (text: string, cuts: ReadonlyArray<Cut>) => {
  const { frame, toFile, cutAt } = frameOf(text, cuts)
  const anchors = new Map<string, Anchor>()
  const expansion = { total: 0 }
  const unparsed = new Set<Piece>()
  let cutAnchors: ReadonlySet<string | undefined> | undefined

  /** An anchor of the frame holds only if no piece can have redefined it. */
  const fromFrame = (name: string, anchor: Anchor | undefined) => {
    if ((cutAnchors ??= anchorNamesIn(text, cuts)).has(name)) throw new Inseparable()
    return anchor
  }

  const pieceOf = (span: Span, cut: Cut, inside: Position, index: number, known: ReadonlyMap<string, Anchor>) => {
    const piece: Piece = {
      text: text.slice(span.start, span.end),
      parse: () => {
        const around: Surroundings = {
          toFile: (offset) => offset + span.start,
          anchors: new Map(),
          resolve: (name, local) => local ?? fromFrame(name, known.get(name)),
          // Parsing a piece again adds nothing to the file.
          expansion: unparsed.delete(piece) ? expansion : { total: 0 }
        }
        const { node, fault, merges } = link(
          parseYamlPiece(piece.text),
          around,
          { ...inside, depth: inside.depth - 1 },
          index
        )
        if (fault) throw fault
        if (merges || node.kind !== cut.kind || (node.kind === "list" && node.parts.length !== span.count)) {
          throw new Inseparable()
        }
        return node.parts.filter(isEntry)
      }
    }
    unparsed.add(piece)
    return piece
  }

  // A cut is sound when the line after it proves to be a later entry of a block collection of its kind and indent.
  const cutBefore: Surroundings["cutBefore"] = (offset, owner, inside, index) => {
    const cut = cutAt.get(offset)
    if (cut?.kind !== owner.kind || cut.indent !== owner.indent || owner.flow || index === 0) return undefined
    cutAt.delete(offset)
    const known = new Map(anchors)
    let count = 0
    const pieces = cut.spans.map((span) =>
      pieceOf(span, cut, inside, index + (count += span.count) - span.count, known)
    )
    return { pieces, count }
  }

  const around = { toFile, anchors, expansion, cutBefore, resolve: fromFrame }
  const { node: root, fault } = link(parseYamlPiece(frame), around, { pointer: "", depth: 0, within: [] })
  const [unproven] = cutAt.values()
  if (fault && fault.problem.offset < (unproven?.start ?? Infinity)) throw fault
  if (unproven) throw new Inseparable()

  const checkRest = (node: Node) => {
    if (unparsed.size === 0 || node.kind === "scalar" || node.aliased) return
    // Duplicate keys may stand in different pieces, so a map is walked whole.
    const pending = node.parts.some((part) => !isEntry(part) && unparsed.has(part))
    for (const entry of entriesOf(node, () => pending)) if (!entry.merged) checkRest(entry.value)
  }
  return { root, checkRest: () => checkRest(root) }
}

/** Runs `use`, which must be repeatable: it starts again on a whole parse when pieces prove unsound. */
export const withDocument = <A>(
  saved: string,
  use: (document: Document) => A,
  pieceSize = defaultPieceSize
): Either.Either<A, Diagnostic> => {
  // The parser knows no bare CR. Offsets stay as they are.
  const text = saved.includes("\n") ? saved : saved.replaceAll("\r", "\n")
  const positions = positionsIn(text)
  try {
    return Either.right(use({ text, ...positions, ...open(text, findCuts(text, pieceSize)) }))
  } catch (error) {
    if (error instanceof Inseparable) return withDocument(saved, use, Infinity)
    if (!(error instanceof Fault)) throw error
    const { offset, ...problem } = error.problem
    return Either.left({ ...problem, ...positions.locate({ start: offset, pointer: error.pointer }) })
  }
}
