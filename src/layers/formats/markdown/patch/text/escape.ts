// Writes text so that Markdown reads it back as text.
import { parsePiece } from "../../syntax/pieces.ts"
import { oneLine } from "../../syntax/text.ts"

/** `line` is a list item or a paragraph, or the rest of one after a label. */
export type TextPlace = "line" | "cell" | "heading"

const readBack = (written: string, place: TextPlace) => {
  const around = { line: `- ${written}`, heading: `# ${written}`, cell: `|x|\n|-|\n| ${written} |` }
  const block = parsePiece(around[place]).blocks.at(-1)
  if (block?.type === "row") return block.cells.join("\n")
  return block?.depth === 0 ? block.text : undefined
}

const outsideCode = (text: string, escape: (prose: string) => string) =>
  text
    .split(/((?<![`\\])`[^`]+`(?!`))/)
    .map((part, at) => (at % 2 === 0 ? escape(part) : part))
    .join("")

/** These would reach into what follows the text, such as a comment, even where the text alone reads well. */
const escapeOpeners = (text: string) => text.replace(/[`*]|\\(?![\p{L}\d])|<(?=[a-z!?/])/giu, "\\$&")

const escapeMarks = (text: string) => text.replace(/[\\`*_[\]<~]|&(?=#?\w+;)|(?<=\s)#(?=#*$)/g, "\\$&")

const escapeBlockStart = (text: string) => text.replace(/^[-+#>=]|(?<=^\d+)[.)]/, "\\$&")

/** On one line, with no more backslashes than it needs. Code spans stay code spans where they can. */
export const escapeText = (text: string, place: TextPlace = "line"): string => {
  const plain = oneLine(text)
  if (/^\p{L}[^\\`*_[\]<~&#|]*$/u.test(plain)) return plain
  const placed = (written: string) => (place === "cell" ? written.replaceAll("|", "\\|") : written)
  const gentle = [outsideCode(plain, escapeOpeners), escapeBlockStart(outsideCode(plain, escapeMarks))]
  return (
    gentle.map(placed).find((written) => readBack(written, place) === plain) ??
    placed(escapeBlockStart(escapeMarks(plain)))
  )
}

/** JSON that cannot end a comment or a cell, nor open a code span. */
export const inertJson = (value: string | ReadonlyArray<string>): string =>
  JSON.stringify(value).replace(
    /[<>|`\u2028\u2029]|-(?=-)/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  )

const trailingComments = /(?:\s*(?<!\\)<!--(?:(?!-->|<!--)[^])*-->)*\s*$/

/** Where the visible text ends: before any comments and white space that follow it. */
export const visibleEnd = (text: string): number =>
  text.includes("-->") ? text.search(trailingComments) : text.trimEnd().length
