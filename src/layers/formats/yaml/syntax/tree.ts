// A YAML document with its aliases resolved. The middle of a large collection is parsed only when it is asked for.
import type { ScalarStyle, SyntaxProblem } from "./syntax.ts"

interface Placed {
  /** Offsets into the file. For an alias, those of the alias itself. */
  readonly start: number
  readonly end: number
  readonly pointer: string
  /** Is an alias, or carries an anchor or a tag. */
  readonly marked: boolean
  readonly aliased: boolean
  /** The anchors on the collections around it. */
  readonly within: ReadonlyArray<string>
}

export interface Scalar extends Placed {
  readonly kind: "scalar"
  readonly text: string | null
  readonly style: ScalarStyle
}

export interface Collection extends Placed {
  readonly kind: "list" | "map"
  readonly flow: boolean
  readonly indent: number
  readonly parts: ReadonlyArray<Entry | Piece>
}

export type Node = Scalar | Collection

export interface Entry {
  /** In a list, the index. */
  readonly key: string
  readonly start: number
  /** Just past the dash or the colon. */
  readonly lead: number
  readonly value: Node
  /** Came through a merge key, so it is written elsewhere. */
  readonly merged: boolean
}

export interface Piece {
  readonly text: string
  readonly parse: () => ReadonlyArray<Entry>
}

/** Says from its text whether a piece is worth parsing. */
export type PieceFilter = (text: string) => boolean

/** Thrown inside this folder only: `withDocument` turns it into a diagnostic. */
export class Fault extends Error {
  readonly problem: SyntaxProblem
  readonly pointer: string
  constructor(problem: SyntaxProblem, pointer: string) {
    super(problem.message)
    this.problem = problem
    this.pointer = pointer
  }
}

export const faultAt = (node: Pick<Node, "start" | "pointer">, rule: string, message: string, repair: string) =>
  new Fault({ offset: node.start, rule, message, repair }, node.pointer)

/** The faults that spoil one record. Any other means that the file does not parse. */
const recordRules = ["wrong_type", "missing_id", "duplicate_id", "alias_conflict", "field_conflict"]

export type OnOddRecord = (fault: Fault) => void

/** What `read` gives, or nothing for a record that is odd. */
export const unlessOdd = <A>(read: () => A, onOdd?: OnOddRecord): A | undefined => {
  try {
    return read()
  } catch (error) {
    if (!(error instanceof Fault && recordRules.includes(error.problem.rule))) throw error
    onOdd?.(error)
    return undefined
  }
}

export const duplicateKey = (key: string, offset: number): SyntaxProblem => ({
  offset,
  rule: "duplicate_key",
  message: `The key "${key}" appears twice in one map.`,
  repair: `Keep one "${key}", or rename the other. If it begins a new list item, put "- " before it.`
})

export const isEntry = (part: Entry | Piece): part is Entry => "key" in part
export const isNull = (node: Node) => node.kind === "scalar" && node.text === null

export function* entriesOf(node: Node, wanted?: PieceFilter): Generator<Entry> {
  if (node.kind === "scalar") return
  const keys = node.kind === "map" && !node.parts.every(isEntry) ? new Set<string>() : undefined
  for (const part of node.parts) {
    for (const entry of isEntry(part) ? [part] : (wanted?.(part.text) ?? true) ? part.parse() : []) {
      if (keys?.has(entry.key)) throw new Fault(duplicateKey(entry.key, entry.start), entry.value.pointer)
      keys?.add(entry.key)
      yield entry
    }
  }
}

export const entryNamed = (node: Node, key: string): Entry | undefined => {
  if (node.kind !== "map") return undefined
  for (const part of node.parts) {
    if (isEntry(part)) {
      if (part.key === key) return part
    } else if (part.text.includes(key) || /\\[xuU]/.test(part.text)) {
      const entry = part.parse().find((entry) => entry.key === key)
      if (entry) return entry
    }
  }
  return undefined
}

export const take = <A>(items: Iterable<A>, count: number): Array<A> => {
  const taken: Array<A> = []
  for (const item of items) if (taken.push(item) === count) break
  return taken
}
