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
