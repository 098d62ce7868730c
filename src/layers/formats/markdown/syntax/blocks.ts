// One piece of Markdown as a flat list of blocks, which reads the same wherever the file was cut.
import type { ListItem, Nodes, Root, TableCell, TableRow } from "mdast"
import remarkFrontmatter from "remark-frontmatter"
import remarkGfm from "remark-gfm"
import remarkParse from "remark-parse"
import { unified } from "unified"
import { inlineText, sourceOf } from "./inline.ts"

interface Located {
  readonly line: number
  readonly endLine: number
  /** How many list items enclose the block. */
  readonly depth: number
}

interface Prose extends Located {
  readonly text: string
  readonly comments: ReadonlyArray<string>
}

export interface Heading extends Prose {
  readonly type: "heading"
  readonly level: number
  readonly source: string
  /** Inside a quote or a list, where it starts no section. */
  readonly enclosed: boolean
}

/** A list item with its first paragraph; the rest of it follows as deeper blocks. */
export interface ListBlock extends Prose {
  readonly type: "item"
  /** The checkbox with its brackets, such as `[x]` or `[~]`. */
  readonly box: string | null
  /** Kiro marks an optional task with a star after its box. */
  readonly starred?: boolean
}

export interface Row extends Located {
  readonly type: "row"
  readonly header: boolean
  /** One bold cell and nothing else, as people write a subheading in a table. */
  readonly divider: boolean
  readonly cells: ReadonlyArray<string>
  readonly comments: ReadonlyArray<string>
}

export interface Paragraph extends Prose {
  readonly type: "paragraph"
}

interface Verbatim extends Located {
  readonly type: "code" | "html" | "yaml"
  readonly text: string
}

export type Block = Heading | ListBlock | Row | Paragraph | Verbatim

const processor = unified()
  // Definitions reach across the file, so a piece's meaning would depend on the others. Bare links stay text anyway.
  .data("micromarkExtensions", [
    { disable: { null: ["definition", "gfmFootnoteDefinition", "emailAutolink", "protocolAutolink", "wwwAutolink"] } }
  ])
  .use(remarkParse)
  .use(remarkGfm, { singleTilde: false })
  .freeze()

const frontMatterProcessor = processor().use(remarkFrontmatter).freeze()

/** The line that closes the front matter, or 0. */
export const frontMatterEnd = (lines: ReadonlyArray<string>) => {
  const isFence = (line = "") => /^---[ \t]*$/.test(line)
  return isFence(lines[0]) ? lines.findIndex((line, at) => at > 0 && isFence(line)) + 1 : 0
}

// After an opening `---` that never closes, remark-frontmatter would hide every list in the file.
export const parseTree = (text: string): Root =>
  (frontMatterEnd(text.split("\n")) > 0 ? frontMatterProcessor : processor).parse(text)

export const startLineOf = (node: Nodes) => node.position?.start.line ?? 1

const locate = (node: Nodes, depth: number): Located => ({
  line: startLineOf(node),
  endLine: node.position?.end.line ?? 1,
  depth
})

// GFM knows only `[ ]` and `[x]`. Other letters are left alone: `[P]` and `[1]` are labels.
const looseBox =
  /^([[［](?:\s{0,2}|\s?x\s?|[^\p{L}\p{N}\s\]]\uFE0F?|todo|done|wip|doing|blocked|in.progress)[\]］])(?:\*(?=\s))?/iu

const itemBlock = (node: ListItem, source: string, depth: number): ListBlock => {
  const [first] = node.children
  const comments: Array<string> = []
  const { line } = locate(node, depth)
  if (first?.type !== "paragraph") return { type: "item", line, endLine: line, depth, box: null, text: "", comments }
  const text = inlineText(first.children, source, comments)
  const item = { type: "item", ...locate(first, depth), line, comments } as const
  if (typeof node.checked === "boolean") return { ...item, box: node.checked ? "[x]" : "[ ]", text }
  const [written = "", box] = looseBox.exec(text) ?? []
  const tidy = box
    ?.normalize("NFKC")
    .replace(/^\[\s*\]$/, "[ ]")
    .replace(/^\[ ?x ?\]$/i, "[x]")
  return { ...item, box: tidy ?? null, starred: written.endsWith("*"), text: text.slice(written.length).trim() }
}

const cellText = (cell: TableCell, source: string, comments: Array<string>) => {
  const text = inlineText(cell.children, source, comments)
  if (!text.startsWith('["')) return text
  // A JSON array needs its backslashes, which Markdown would consume.
  return /\[".*\]/.exec(sourceOf(cell, source))?.[0].replaceAll("\\|", "|") ?? text
}

const rowBlock = (node: TableRow, header: boolean, source: string, depth: number): Row => {
  const comments: Array<string> = []
  const cells = node.children.map((cell) => cellText(cell, source, comments))
  const filled = node.children.filter((cell) => cell.children.length > 0)
  const divider = filled.length === 1 && filled.every((cell) => cell.children.every(({ type }) => type === "strong"))
  return { type: "row", ...locate(node, depth), header, divider, cells, comments }
}

export const blocksOf = (root: Root, source: string): ReadonlyArray<Block> => {
  const blocks: Array<Block> = []
  const visit = (node: Nodes, depth: number, enclosed: boolean): void => {
    const comments: Array<string> = []
    switch (node.type) {
      case "blockquote":
      case "list":
        for (const child of node.children) visit(child, depth, true)
        return
      case "listItem":
        blocks.push(itemBlock(node, source, depth))
        for (const child of node.children.slice(node.children[0]?.type === "paragraph" ? 1 : 0)) {
          visit(child, depth + 1, true)
        }
        return
      case "table":
        node.children.forEach((row, at) => blocks.push(rowBlock(row, at === 0, source, depth)))
        return
      case "heading": {
        const text = inlineText(node.children, source, comments)
        const written = source.slice(
          node.children[0]?.position?.start.offset ?? 0,
          node.children.at(-1)?.position?.end.offset ?? 0
        )
        blocks.push({
          type: "heading",
          ...locate(node, depth),
          level: node.depth,
          text,
          source: written,
          enclosed,
          comments
        })
        return
      }
      case "paragraph":
        blocks.push({
          type: "paragraph",
          ...locate(node, depth),
          text: inlineText(node.children, source, comments),
          comments
        })
        return
      case "code":
      case "html":
      case "yaml":
        blocks.push({
          type: node.type,
          ...locate(node, depth),
          text: node.type === "yaml" ? node.value : sourceOf(node, source)
        })
    }
  }
  for (const node of root.children) visit(node, 0, false)
  return blocks
}
