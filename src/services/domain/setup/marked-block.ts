// Lines between two comments at the end of a file, for formats whose comments begin with #.
import { escapeRegExp } from "../text/wording.ts"

export const lineEndOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n")

const markers = (name: string) => [`# awr begin: ${name}`, `# awr end: ${name}`] as const

/** The text around a block, and its lines. The line end that was put before the block belongs to neither. */
export const findBlock = (text: string, name: string) => {
  const [begin, end] = markers(name).map(escapeRegExp)
  const found = new RegExp(`(?:^|\\r?\\n)${begin}\\r?\\n((?:.*\\r?\\n)*?)${end}(?:\\r?\\n|$)`).exec(text)
  if (!found) return undefined
  return { head: text.slice(0, found.index), body: found[1] ?? "", tail: text.slice(found.index + found[0].length) }
}

export const withBlock = (text: string, name: string, lines: ReadonlyArray<string>) => {
  const [begin, end] = markers(name)
  return [...(text === "" ? [] : [text]), begin, ...lines, end, ""].join(lineEndOf(text))
}

/** Joins what is left around a block. The head may have had no final newline. */
export const rejoin = (head: string, rest: string, lineEnd: string) =>
  head === "" || rest === "" || head.endsWith("\n") || /^\r?\n/.test(rest) ? head + rest : head + lineEnd + rest
