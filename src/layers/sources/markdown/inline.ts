// Inline Markdown as text that reads well in a terminal.
import type { Nodes, PhrasingContent } from "mdast"
import { toString } from "mdast-util-to-string"

export const sourceOf = (node: Nodes, source: string) =>
  source.slice(node.position?.start.offset, node.position?.end.offset)

// Any other tag is kept, since `Vec<T>` and `run <name>` parse as HTML.
const formattingTag =
  /^<\/?(?:a|b|i|u|em|strong|code|kbd|span|font|sub|sup|small|mark|img|p|div|ul|ol|li)(?:\s[^>]*)?\/?>$/i

/** Globs and Python names parse as emphasis, and must keep their marks. */
const isAccidentalEmphasis = (node: Nodes, source: string) =>
  /^__[a-z]+__$|^\*+[/.]|[/.]\*+$/.test(sourceOf(node, source).replace(/(?<=\w)\.(?=\*+$)/, "")) ||
  /[\w/]/.test(source.charAt((node.position?.start.offset ?? 0) - 1))

/** Drops emphasis and link targets; keeps code spans, `~~` and line breaks. Comments go to `comments`. */
export const inlineText = (nodes: ReadonlyArray<PhrasingContent>, source: string, comments: Array<string>) => {
  const render = (node: PhrasingContent): string => {
    switch (node.type) {
      case "text":
        return node.value
      case "inlineCode":
        return node.value.includes("`") ? sourceOf(node, source) : `\`${node.value}\``
      case "break":
        return "\n"
      case "html":
        if (!node.value.startsWith("<!--")) {
          return /^<br\s*\/?>$/i.test(node.value) ? "\n" : formattingTag.test(node.value) ? "" : node.value
        }
        comments.push(node.value)
        return ""
      case "delete":
        return `~~${node.children.map(render).join("")}~~`
      case "emphasis":
      case "strong": {
        const start = node.position?.start.offset ?? 0
        const marks = isAccidentalEmphasis(node, source)
          ? source.slice(start, start + (node.type === "strong" ? 2 : 1))
          : ""
        return marks + node.children.map(render).join("") + marks
      }
      case "link":
        return node.children.map(render).join("")
      default:
        return toString(node)
    }
  }
  return nodes.map(render).join("").trim()
}

export const oneLine = (text: string) => text.replace(/\s+/g, " ").trim()

export const withoutCodeMarks = (text: string) => text.replaceAll("`", "")

/** A column header or label, folded so that `Depends-On:` and `📌 depends on (IDs)` are one name. */
export const nameOf = (label: string) =>
  label
    .normalize("NFKC")
    .replace(/([a-z])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/(?<=.)\([^()]*\)/g, " ")
    .replace(/[^\p{L}\p{N}#]+/gu, " ")
    .replace(/(?<=\p{Script=Han}) | (?=\p{Script=Han})/gu, "")
    .trim()

/** Splits `Owner: Ana` or `状态：完成` into its folded label and its value. */
export const labelled = (text: string) => {
  // Bold marks survive parsing where Chinese text follows them without a space.
  const [, label, value = ""] = /^([^:：\n]{1,40})[:：](?:\*\*(?![/*]))?(.*)$/s.exec(text) ?? []
  return label === undefined ? undefined : { name: nameOf(label), value: value.trim() }
}

export const slugOf = (title: string) =>
  title
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "") || "section"

/** The ways of writing that a field is empty. */
export const isBlank = (text: string) => /^(?:[-–—/]*|\(?none\)?\.?|n\/a|null|无|無|暂无)$/i.test(text.trim())

export const splitList = (text: string) =>
  withoutCodeMarks(text)
    // A comma inside braces belongs to a glob.
    .split(/[，;；、\n]|,(?![^{}]{0,200}\})/)
    .map((part) => part.trim())
    .filter((part) => !isBlank(part))
