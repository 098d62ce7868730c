// Places parsed text in its file: offsets, pointers, aliases and merge keys.
import { limits, MiB } from "../../../services/domain/limits.ts"
import { pointerStep } from "../adapter.ts"
import { type Parsed, type Syntax, type SyntaxProblem, tooDeep } from "./syntax/syntax.ts"
import { duplicateKey, entriesOf, type Entry, Fault, isEntry, type Node, type Piece } from "./syntax/tree.ts"

export interface Anchor {
  readonly node: Node
  /** Its length in characters, and its levels, with every alias inside it written out. */
  readonly size: number
  readonly height: number
}

export interface Position {
  readonly pointer: string
  readonly depth: number
  readonly within: ReadonlyArray<string>
}

type Branch = Extract<Syntax, { kind: "list" | "map" }>

export interface Surroundings {
  readonly toFile: (offset: number) => number
  readonly anchors: Map<string, Anchor>
  /** Called for every alias, with the anchor that this text gives it. */
  readonly resolve: (name: string, local: Anchor | undefined) => Anchor | undefined
  /** Characters that aliases have added to the file so far. */
  readonly expansion: { total: number }
  /** The pieces that were cut out before the entry at `offset`. */
  readonly cutBefore?: (
    offset: number,
    owner: Branch,
    inside: Position,
    index: number
  ) => { readonly pieces: ReadonlyArray<Piece>; readonly count: number } | undefined
}

/** The pieces would not read as the whole text does. */
export class Inseparable extends Error {}

const largestAlias = MiB

const unknownAlias = (name: string, offset: number): SyntaxProblem => ({
  offset,
  rule: "yaml_alias_unknown",
  message: `The alias *${name} names no anchor that ends before it.`,
  repair: `Define &${name} earlier, or put the value in double quotes if it is text.`
})

const aliasBomb = (name: string, offset: number): SyntaxProblem => ({
  offset,
  rule: "yaml_alias_limit",
  message: `The alias *${name} expands past the limit of 1 MiB an alias or ${limits.sourceBytes / MiB} MiB a file.`,
  repair: "Write the value out, or stop nesting aliases inside anchors."
})

const badMerge = (offset: number): SyntaxProblem => ({
  offset,
  rule: "yaml_merge_invalid",
  message: "A merge key takes a map or a list of maps.",
  repair: "Write <<: *name, where &name stands before a map."
})

/** Goes on past a fault, so that the caller can tell a real one from one that a cut caused. */
export const link = ({ root, problem }: Parsed, around: Surroundings, at: Position, firstIndex = 0) => {
  const { toFile, anchors, expansion } = around
  let fault: Fault | undefined
  let problemPointer = at.pointer
  let deepest = 0
  let merges = false
  const report = (found: SyntaxProblem, pointer: string) => (fault ??= new Fault(found, pointer))

  const linkAlias = (name: string, start: number, end: number, { pointer, depth, within }: Position): Node => {
    const site = { start, end, pointer, within, marked: true, aliased: true }
    const anchor = around.resolve(name, anchors.get(name))
    if (anchor === undefined) report(unknownAlias(name, start), pointer)
    else if (depth + anchor.height > limits.yamlNesting) report(tooDeep(start), pointer)
    else if (anchor.size > largestAlias || (expansion.total += anchor.size) > limits.sourceBytes) {
      report(aliasBomb(name, start), pointer)
    } else {
      deepest = Math.max(deepest, depth + anchor.height)
      return { ...anchor.node, ...site }
    }
    return { kind: "scalar", text: null, style: "plain", ...site }
  }

  const mergeInto = (parts: Array<Entry | Piece>, keys: Set<string>, value: Node) => {
    if (!parts.every(isEntry)) throw new Inseparable()
    for (const source of value.kind === "list" ? Array.from(entriesOf(value), (entry) => entry.value) : [value]) {
      if (source.kind !== "map") return report(badMerge(source.start), source.pointer)
      for (const entry of entriesOf(source)) {
        if (!keys.has(entry.key) && entry.key !== "<<") parts.push({ ...entry, merged: true })
        keys.add(entry.key)
      }
    }
  }

  const linkParts = (owner: Branch, inside: Position, firstIndex: number) => {
    const parts: Array<Entry | Piece> = []
    const keys = new Set<string>()
    let index = firstIndex
    let merge: Node | undefined
    for (const entry of owner.entries) {
      const cut = around.cutBefore?.(entry.start, owner, inside, index)
      for (const piece of cut?.pieces ?? []) parts.push(piece)
      index += cut?.count ?? 0
      const name = entry.key && linkNode(entry.key, inside)
      const key = name?.kind === "scalar" ? (name.text ?? "null") : String(index)
      const pointer = `${inside.pointer}/${pointerStep(key)}`
      const start = toFile(entry.start)
      if (problem && entry.lead <= problem.offset) problemPointer = pointer
      if (name?.kind === "scalar" && keys.has(key)) report(duplicateKey(key, start), pointer)
      if (name?.kind === "scalar") keys.add(key)
      const value = linkNode(entry.value, { pointer, depth: inside.depth, within: inside.within })
      if (key === "<<" && name?.kind === "scalar" && name.style === "plain") merge = value
      parts.push({ key, start, lead: toFile(entry.lead), value, merged: false })
      index++
    }
    if (merge) mergeInto(parts, keys, merge)
    if (owner === root) merges = merge !== undefined
    return parts
  }

  const linkNode = (syntax: Syntax, position: Position): Node => {
    const start = toFile(syntax.start)
    const end = toFile(syntax.end)
    if (syntax.kind === "alias") return linkAlias(syntax.name, start, end, position)
    const { pointer, depth, within } = position
    const { anchor } = syntax
    const marked = syntax.tagged || anchor !== undefined
    const expandedBefore = expansion.total
    const deepestBefore = deepest
    deepest = syntax.kind === "scalar" ? depth : depth + 1
    let node: Node
    if (syntax.kind === "scalar") {
      node = {
        kind: "scalar",
        start,
        end,
        pointer,
        marked,
        aliased: false,
        within,
        text: syntax.text,
        style: syntax.style
      }
    } else {
      if (deepest > limits.yamlNesting) report(tooDeep(start), pointer)
      // An alias inside its own anchor must not fall back on an earlier anchor of that name.
      if (anchor !== undefined) anchors.delete(anchor)
      const inside = { pointer, depth: depth + 1, within: anchor === undefined ? within : [...within, anchor] }
      const parts = linkParts(syntax, inside, syntax === root ? firstIndex : 0)
      const { kind, flow, indent } = syntax
      node = { kind, start, end, pointer, marked, aliased: false, within, flow, indent, parts }
    }
    if (anchor !== undefined) {
      anchors.set(anchor, { node, size: end - start + expansion.total - expandedBefore, height: deepest - depth })
    }
    deepest = Math.max(deepest, deepestBefore)
    return node
  }

  const node = linkNode(root, at)
  if (problem) fault = new Fault({ ...problem, offset: toFile(problem.offset) }, problemPointer)
  return { node, fault, merges }
}
