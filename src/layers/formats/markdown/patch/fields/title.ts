// Changes an item's title, and the dependencies that a title may state.
import { splitDependencies } from "../../items/titles.ts"
import { parsePiece } from "../../syntax/pieces.ts"
import { oneLine } from "../../syntax/text.ts"
import { changeText, textOf } from "../item-text.ts"
import type { Item, WorkList } from "../list.ts"
import { splitMark, withMark } from "../status/marks.ts"
import type { LineEditor } from "../text/editor.ts"
import { escapeText, type TextPlace } from "../text/escape.ts"

export const titlePlaces: Record<Item["shape"], TextPlace> = { list: "line", row: "cell", heading: "heading" }

const rendered = (source: string) => {
  const [block] = parsePiece(`# ${oneLine(source)}`).blocks
  return block?.type === "heading" ? oneLine(block.text) : ""
}

/** The source of the first words of a text, with the emphasis or link that closes after them. */
export const sourceOfOpening = (source: string, words: string): string => {
  let end = 0
  for (const character of words.replace(/\s/g, "")) end = source.indexOf(character, end) + character.length
  if (end === 0) return ""
  return source.slice(0, end) + (/^(?:\]\([^)]*\))?[*_]*\s*/.exec(source.slice(end))?.[0] ?? "")
}

/** What closes the bold that an opening such as `**T1: ` leaves open. */
export const closingOf = (opening: string): string => (opening.split("**").length % 2 === 0 ? "**" : "")

const retitled = (source: string, old: string, next: string, place: TextPlace) => {
  const written = [escapeText(old, place), old].find((text) => source.includes(text)) ?? old
  const at = source.endsWith(written) ? source.length - written.length : source.indexOf(written)
  if (at >= 0) return source.slice(0, at) + next + source.slice(at + written.length)
  // The title has emphasis, links or line breaks of its own, which go with it.
  const shown = rendered(source)
  const opening = sourceOfOpening(source, shown.slice(0, Math.max(0, shown.lastIndexOf(old))))
  const comments = source.slice(opening.length).match(/ ?(?<![\\`])<!--.*?-->/g) ?? []
  return opening + next + closingOf(opening) + comments.join("")
}

export const setTitle = (list: WorkList, editor: LineEditor, item: Item, title: string): void => {
  const place = titlePlaces[item.shape]
  changeText(editor, item, (text) => {
    const { bare, mark } = splitMark(list, item, text)
    const retitle = (source: string) => retitled(source, item.work.title, escapeText(title, place), place)
    // After a box, a mark may be a part of the title.
    return rendered(bare).includes(item.work.title) ? withMark(retitle(bare), mark) : retitle(text)
  })
}

/** Rewrites a remark such as `(depends on T1)`, or takes it out. False if the title has none. */
export const rewriteRemark = (editor: LineEditor, item: Item, keys: string): boolean => {
  const text = textOf(editor, item)
  const { names = "", before } = splitDependencies(text)
  const start = text.indexOf(names.trim(), before.length)
  if (names === "" || start < 0) return false
  const rest = text.slice(start + names.trim().length)
  const isEnclosed = /^\s*[([{（【]/.test(text.slice(before.length))
  const without = before + (isEnclosed ? rest.replace(/^\s*[)\]}）】]/, "") : rest)
  changeText(editor, item, () => (keys === "" ? without : text.slice(0, start) + keys + rest))
  return true
}
