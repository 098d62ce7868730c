// Reads a packet with remark. The tree says what each line is; values are cut from the source, as they were written.
import type { List, Nodes, Table } from "mdast"
import remarkGfm from "remark-gfm"
import remarkParse from "remark-parse"
import { unified } from "unified"
import { plannedLabel, type SectionName, sectionNames } from "./packet.ts"

export interface PacketLine {
  readonly number: number
  /** Exactly as in the file, with its line ending. */
  readonly source: string
  /** Without code blocks and comments. */
  readonly text: string
  /** A `literal` line begins inside a code block or a comment. A `delimiter` is the line under a table's header. */
  readonly kind: "title" | "prose" | "bullet" | "numbered" | "delimiter" | "row" | "literal" | "other"
}

interface TableLine {
  readonly number: number
  readonly cells: ReadonlyArray<string>
}

/** The one with an empty name holds what stands before the first heading. */
export interface PacketSection {
  readonly name: string
  readonly number: number
  readonly heading: ReadonlyArray<PacketLine>
  readonly lines: ReadonlyArray<PacketLine>
  /** The numbered items, each on one line and without its number. */
  readonly items: ReadonlyArray<Pick<PacketLine, "number" | "text">>
  readonly header: TableLine | undefined
  readonly rows: ReadonlyArray<TableLine>
}

export interface Packet {
  readonly text: string
  readonly sections: ReadonlyArray<PacketSection>
}

// Links and emphasis stay text: no value needs them, and they take quadratic time on damaged input.
const links = ["definition", "gfmFootnoteDefinition", "labelStartLink", "labelStartImage", "gfmFootnoteCall"]
const unused = [...links, "emailAutolink", "protocolAutolink", "wwwAutolink", "attention", "strikethrough"]

const processor = unified()
  .data("micromarkExtensions", [{ disable: { null: unused } }])
  .use(remarkParse)
  .use(remarkGfm)
  .use(function () {
    // GFM's search for bare links drops source positions, and overflows the stack on deeply nested quotes.
    for (const extension of this.data("fromMarkdownExtensions")?.flat() ?? []) extension.transforms = []
  })

const startOf = (node: Nodes | undefined) => node?.position?.start.offset ?? 0
const endOf = (node: Nodes | undefined) => node?.position?.end.offset ?? 0
const firstLine = (node: Nodes) => node.position?.start.line ?? 1
const lastLine = (node: Nodes) => node.position?.end.line ?? 1

/** The text's characters, with an empty string for each that lies in a code block or a comment. */
const visibleCharacters = (root: Nodes, text: string) => {
  const characters = text.split("")
  const pending = [root]
  for (const node of pending) {
    if ("children" in node) for (const child of node.children) pending.push(child)
    if (node.type === "code") characters.fill("", startOf(node), endOf(node))
    if (node.type !== "html" || !node.value.trimStart().startsWith("<!--")) continue
    const close = text.slice(startOf(node), endOf(node)).indexOf("-->")
    characters.fill("", startOf(node), close === -1 ? endOf(node) : startOf(node) + close + "-->".length)
  }
  return characters
}

/** Several lines above `---` are a heading to Markdown, but their writer meant a paragraph and a rule. */
const isHeading = (node: Nodes) => node.type === "heading" && lastLine(node) - firstLine(node) <= 1

const lineKinds = (blocks: ReadonlyArray<Nodes>) => {
  const kinds = new Map<number, PacketLine["kind"]>()
  const mark = (node: Nodes, kind: PacketLine["kind"]) => {
    for (let number = firstLine(node); number <= lastLine(node); number++) kinds.set(number, kind)
  }
  for (const block of blocks) {
    if (block.type === "paragraph" || block.type === "heading") mark(block, "prose")
    if (block.type === "heading" && block.depth === 1 && isHeading(block)) mark(block, "title")
    if (block.type === "table") {
      kinds.set(firstLine(block) + 1, "delimiter")
      for (const row of block.children.slice(1)) mark(row, "row")
    }
    if (block.type !== "list") continue
    for (const item of block.children) {
      for (const child of item.children) if (child.type === "paragraph") mark(child, "prose")
      kinds.set(firstLine(item), block.ordered ? "numbered" : "bullet")
    }
  }
  return kinds
}

const bare = (text: string) => text.replace(/^[*`_\s]+|(?<![*`_\s])[*`_\s]+$/g, "")

export const parsePacket = (written: string): Packet => {
  // remark counts offsets from after a byte order mark.
  const text = written.replace(/^\uFEFF+/, "")
  const root = processor.parse(text)
  const visible = visibleCharacters(root, text)
  const kinds = lineKinds(root.children)
  const lines = [...text.matchAll(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g)].map(({ 0: source, index }, at): PacketLine => ({
    number: at + 1,
    source,
    text: visible
      .slice(index, index + source.length)
      .join("")
      .trimEnd(),
    kind: visible[index + Math.max(source.search(/\S/), 0)] === "" ? "literal" : (kinds.get(at + 1) ?? "other")
  }))

  const contentOf = ({ children }: { readonly children: ReadonlyArray<Nodes> }) =>
    visible.slice(startOf(children[0]), endOf(children.at(-1))).join("")
  const itemsOf = (list: List) =>
    list.children.map((item) => ({ number: firstLine(item), text: contentOf(item).replace(/\s+/g, " ").trim() }))
  const rowsOf = (table: Table) =>
    table.children.map((row) => ({
      number: firstLine(row),
      cells: row.children.map((cell) => bare(contentOf(cell)).replaceAll("\\|", "|"))
    }))

  const starts = root.children.flatMap((node, at) => {
    const name = node.type === "heading" && node.depth === 2 && isHeading(node) ? bare(contentOf(node)) : ""
    return name ? { name, at: at + 1, number: firstLine(node), headingEnd: lastLine(node) } : []
  })
  const sections = [{ name: "", at: 0, number: 1, headingEnd: 0 }, ...starts].map(
    ({ name, at, number, headingEnd }, position): PacketSection => {
      const next = starts[position]
      const blocks = root.children.slice(at, next?.at)
      const tables = blocks.filter((node) => node.type === "table").map(rowsOf)
      return {
        name: sectionNames.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name,
        number,
        heading: lines.slice(number - 1, headingEnd),
        lines: lines.slice(headingEnd, next && next.number - 1),
        items: blocks.flatMap((node) => (node.type === "list" && node.ordered ? itemsOf(node) : [])),
        header: tables[0]?.[0],
        rows: tables.flatMap((rows) => rows.slice(1))
      }
    }
  )
  return { text, sections }
}

export const sectionIn = ({ sections }: Packet, name: SectionName | ""): PacketSection | undefined =>
  sections.find((it) => it.name === name)

export const statementsIn = (packet: Packet, name: SectionName | ""): ReadonlyArray<PacketLine> =>
  sectionIn(packet, name)?.lines.filter(({ text }) => text !== "") ?? []

/** A line that reads `Label: value`, with or without a bullet or bold type. */
export const asField = ({ kind, text }: Pick<PacketLine, "kind" | "text">) => {
  const content = kind === "bullet" ? text.trimStart().slice(1).trimStart() : kind === "prose" ? text : ""
  const [, label, value = ""] = /^\**([A-Za-z][A-Za-z -]{2,40})\**[:：](.*)$/.exec(content) ?? []
  return label === undefined ? undefined : { label: label.toLowerCase(), value: bare(value) }
}

export const fieldIn = (packet: Packet, name: SectionName | "", label: string) =>
  statementsIn(packet, name).flatMap((line) => {
    const field = asField(line)
    return field?.label === label.toLowerCase() ? { number: line.number, value: field.value } : []
  })[0]

/** The action that a packet says needs confirmation, if it names one. */
export const plannedActionIn = (packet: Packet): string | undefined => {
  const planned = fieldIn(packet, "Approval boundaries", plannedLabel)?.value
  return !planned || /^(none\b|nothing\b|no$|n\/a\b|[-—]$|无|暂无|没有)/i.test(planned) ? undefined : planned
}

export const columnIn = (section: PacketSection | undefined, column: string): number =>
  section?.header?.cells.findIndex((cell) => cell.toLowerCase() === column.toLowerCase()) ?? -1

/** The lines of the packet's title, which are two if it is underlined. */
export const titleLines = (packet: Packet): ReadonlyArray<PacketLine> => {
  const [first, second] = statementsIn(packet, "")
  if (first?.kind !== "title" || !/^\s*(#\s+)?Project Handoff[:：] *\S/i.test(first.text)) return []
  return second && !first.text.trimStart().startsWith("#") ? [first, second] : [first]
}
