// Collects small changes to a document's text and applies them together.
import { type Collection, type Entry, faultAt, isEntry, type Node, type Scalar } from "../syntax/tree.ts"
import {
  type Fields,
  fitsBlock,
  indented,
  type Manner,
  renderBelow,
  renderField,
  renderFlowField,
  renderInline
} from "./render.ts"

export const sharedValue = (node: Node) =>
  faultAt(
    node,
    "yaml_target_shared",
    "The value to change is shared through a YAML anchor or alias, or has a tag.",
    "Write this item's value out plainly, without &, * or !, and try again."
  )

export const writtenEntries = (node: Node): ReadonlyArray<Entry> =>
  node.kind === "scalar" ? [] : node.parts.filter(isEntry).filter((entry) => !entry.merged)

const isMarked = (node: Node): boolean => node.marked || writtenEntries(node).some(({ value }) => isMarked(value))

export const requireUnmarked = (node: Node) => {
  if (isMarked(node)) throw sharedValue(node)
}

export const marginAt = (text: string, offset: number) =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? ""

export type Editor = ReturnType<typeof makeEditor>

/** `text` ends with a line break. */
export const makeEditor = (text: string) => {
  const splices: Array<{ readonly start: number; readonly end: number; readonly text: string }> = []
  const splice = (start: number, end: number, replacement: string) => {
    splices.push({ start, end, text: replacement })
  }

  const lineStart = (offset: number) => (offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1)
  const nextLine = (offset: number) => text.indexOf("\n", offset) + 1 || text.length
  const column = (offset: number) => offset - lineStart(offset)
  const restOfLine = (offset: number) => text.slice(offset, nextLine(offset)).replace(/\r?\n$/, "")
  const eolAt = (offset: number) => (text[nextLine(offset) - 2] === "\r" ? "\r\n" : "\n")

  /** Moves the later lines of a rendered value in as far as the line at `offset`. */
  const alignedWith = (offset: number, rendered: string) =>
    rendered.replaceAll("\n", eolAt(offset) + marginAt(text, offset))

  /** `offset` is the start of a line. */
  const insertLines = (offset: number, lines: ReadonlyArray<string>) => {
    const eol = eolAt(Math.max(offset - 1, 0))
    splice(offset, offset, lines.map((line) => line + eol).join(""))
  }

  const replaceBlockScalar = (old: Scalar, value: unknown, inline: string) => {
    const header = restOfLine(old.start)
    const comment = header.replace(/^\S+/, "")
    const body = text.slice(nextLine(old.start), Math.max(old.end, nextLine(old.start)))
    const indent = /^( +)\S/m.exec(body)?.[1]?.length
    const end = Math.max(old.end + restOfLine(old.end).length, old.start + header.length)
    if (typeof value !== "string" || indent === undefined || !fitsBlock(value)) {
      return splice(old.start, end, inline + comment)
    }
    const style = header.startsWith(">") && !value.includes("\n") ? ">-" : "|-"
    splice(old.start, end, [style + comment, ...indented(value.split("\n"), indent)].join(eolAt(old.start)))
  }

  /** Gives an entry of `owner` a new value, in the style of the old one. */
  const replace = (owner: Node, entry: Entry, value: unknown, around: Manner) => {
    const old = entry.value
    requireUnmarked(old)
    const flow = owner.kind !== "scalar" && owner.flow
    const quotes = old.kind === "scalar" && old.text !== null ? old.style : around.quotes
    const manner = { ...around, flow, quotes }
    if (old.kind === "scalar" && old.style === "block") {
      return replaceBlockScalar(old, value, renderInline(value, manner))
    }
    const staysInline = old.kind !== "scalar" && old.flow && old.parts.length > 0
    const below = staysInline ? [] : renderBelow(value, manner)
    const inline = below.length > 0 ? "" : alignedWith(entry.start, renderInline(value, manner))
    const space = text[entry.lead - 1] === ":" || text[entry.lead - 1] === "-" ? " " : ": "
    if (old.kind !== "scalar" && !old.flow) {
      if (inline !== "") splice(entry.lead, entry.lead, space + inline)
      splice(lineStart(old.parts.find(isEntry)?.start ?? old.start), nextLine(old.end), "")
    } else if (inline !== "") splice(old.start, old.end, old.start === old.end ? space + inline : inline)
    else splice(text.slice(entry.lead, old.start).trim() === "" ? entry.lead : old.start, old.end, "")
    if (below.length > 0) insertLines(nextLine(old.end), indented(below, column(entry.start)))
  }

  /** Adds rendered entries inside the brackets, a line each if that is how the others stand. */
  const extendFlow = (node: Collection, entries: ReadonlyArray<string>) => {
    const last = writtenEntries(node).at(-1)
    if (last === undefined) return splice(node.start + 1, node.start + 1, entries.join(", "))
    const { end } = last.value
    const margin = text.slice(lineStart(last.start), last.start)
    const tail = /^\s*(,?)\s*(#.*)?$/.exec(restOfLine(end))
    if (margin.trim() !== "" || tail === null || /^\s*,/.test(text.slice(nextLine(end), node.end))) {
      return splice(end, end, entries.map((entry) => `, ${alignedWith(last.start, entry)}`).join(""))
    }
    const trailing = tail[1] ?? ""
    if (trailing === "") splice(end, end, ",")
    insertLines(
      nextLine(end),
      entries.map(
        (entry, index) => margin + alignedWith(last.start, entry) + (index < entries.length - 1 ? "," : trailing)
      )
    )
  }

  const addFields = (map: Collection, fields: Fields, manner: Manner) => {
    if (fields.length === 0) return
    if (map.flow) {
      const rendered = fields.map((field) => renderFlowField(field, { ...manner, flow: true }))
      return extendFlow(map, rendered)
    }
    const lines = fields.flatMap((field) => renderField(field, manner))
    insertLines(nextLine(map.end), indented(lines, map.indent))
  }

  // The sort is stable: of two insertions at one place, the earlier comes first.
  const result = () => {
    let from = 0
    let patched = ""
    for (const change of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      patched += text.slice(from, change.start) + change.text
      from = change.end
    }
    return patched + text.slice(from)
  }

  return { text, splice, lineStart, nextLine, column, insertLines, replace, extendFlow, addFields, result }
}
