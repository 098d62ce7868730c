// The marks that show a status beside a title: `✅ Parse`, `Parse (done)` and `~~Parse~~`.
import type { WorkStatus } from "../../../../../services/domain/sources/facts.ts"
import { leadingMark, splitHeadingNumber, splitStatus, statusUnder } from "../../items/titles.ts"
import { changeText, textOf, titleColumn } from "../item-text.ts"
import { byFrequency, type Item, type WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { isOpen, itemsWith, plainWord } from "./words.ts"

export interface Mark {
  readonly before: string
  readonly after: string
  readonly isStruck: boolean
  /** It stands inside the bold or after the ID that the text opens with. */
  readonly isInner: boolean
}

export const noMark: Mark = { before: "", after: "", isStruck: false, isInner: false }

export const isMarked = ({ before, after, isStruck }: Mark): boolean => isStruck || before + after !== ""

const innerOf = (text: string) => {
  const bold = /^\*\*(?=.*\*\*)/s.test(text) ? "**" : ""
  const start = text.length - splitHeadingNumber(text.slice(bold.length)).rest.length
  const end = bold !== "" && text.indexOf(bold, 2) === text.length - 2 ? text.length - 2 : text.length
  return { opening: text.slice(0, start), inner: text.slice(start, end), closing: text.slice(end) }
}

/** In a row and after a box only a leading mark counts, and other words belong to the title. */
const splitOuter = (list: WorkList, item: Item, text: string) => {
  const takesWords = item.shape !== "row" && item.entry.box === null
  const plain = item.shape === "row" ? text : text.replace(/^(\P{L}{0,3}?)~~(.+?)~~/su, "$1$2")
  const flat = plain.replaceAll("\n", " ")
  const [prefix = "", sign = ""] = leadingMark.exec(flat) ?? []
  const title = takesWords
    ? splitStatus(flat).title
    : list.statusOf(sign) === "unknown"
      ? flat
      : flat.slice(prefix.length)
  const start = flat.endsWith(title) ? flat.length - title.length : flat.indexOf(title)
  const end = start + title.length
  if (start < 0) return { bare: text, mark: noMark }
  const mark = { ...noMark, before: plain.slice(0, start), after: plain.slice(end), isStruck: plain !== text }
  return { bare: plain.slice(start, end), mark }
}

export const splitMark = (list: WorkList, item: Item, text: string): { readonly bare: string; readonly mark: Mark } => {
  const { opening, inner, closing } = innerOf(text)
  const within = splitOuter(list, item, inner)
  if (within.mark.before !== "" || within.mark.isStruck || (closing !== "" && isMarked(within.mark)))
    return { bare: opening + within.bare + closing, mark: { ...within.mark, isInner: opening !== "" } }
  return splitOuter(list, item, text)
}

export const withMark = (bare: string, { before, after, isStruck, isInner }: Mark): string => {
  const { opening, inner, closing } = isInner ? innerOf(bare) : { opening: "", inner: bare, closing: "" }
  return opening + before + (isStruck ? `~~${inner}~~` : inner) + after + closing
}

/** A table's marks stand before its IDs or before its titles. */
export const markColumn = (list: WorkList, item: Item): number | undefined => {
  if (item.shape !== "row") return undefined
  const column = item.table.fields.get("id") ?? item.table.label
  const hasMark = (row: Item) =>
    row.shape === "row" &&
    row.table === item.table &&
    isMarked(splitMark(list, row, textOf(list.saved, row, column)).mark)
  return column !== undefined && list.items.some(hasMark) ? column : titleColumn(item)
}

export const markOf = (list: WorkList, item: Item, column = markColumn(list, item)): Mark =>
  splitMark(list, item, textOf(list.saved, item, column)).mark

export const setMark = (list: WorkList, editor: LineEditor, item: Item, mark: Mark): void =>
  changeText(editor, item, (text) => withMark(splitMark(list, item, text).bare, mark), markColumn(list, item))

/** `(done, May 3)` is no habit to copy, but `(done)` is. */
const withoutRemark = (mark: Mark): Mark => ({
  ...mark,
  after: mark.after
    .replace(/(?<=[[(（【])[\d-]+, /, "")
    .replace(
      /(?<=[\p{L}\p{So}\uFE0F*])(?:\s*[,，:：;；(（—–].*?|\s+(?:[-\d#]|(?:in|on|at|via|by) ).*?)([\])）】]?)$/u,
      (_, end: string) => (/^\s*[[(（【]/.test(mark.after) ? end : "")
    )
})

/** How the items of this shape show the status, the commonest way first. Having no mark is one way. */
export const marksInUse = (list: WorkList, item: Item, status: WorkStatus): ReadonlyArray<Mark> => {
  const column = markColumn(list, item)
  const isAlike = (other: Item) =>
    other.shape === "row"
      ? item.shape === "row" && other.table === item.table
      : other.shape === item.shape && other.entry.box === (item.entry.box && "[ ]")
  return byFrequency(
    itemsWith(list.items.filter(isAlike), status).map((other) => withoutRemark(markOf(list, other, column)))
  )
}

/** The marks to try on an item that has neither a box nor a stated status. */
export const marksFor = (list: WorkList, item: Item, status: WorkStatus): ReadonlyArray<Mark> => {
  const headed = statusUnder(item.entry.headings)
  const inUse = marksInUse(list, item, status).filter((mark) => isOpen(status) || isMarked(mark))
  const word = plainWord(status, list.isChinese)
  const inWords = { ...noMark, after: list.isChinese ? `（${word}）` : ` (${word})` }
  const defaults = isOpen(status)
    ? [noMark, { ...noMark, before: "⬜ " }, inWords]
    : status === "completed"
      ? [{ ...noMark, before: "✅ " }, inWords]
      : status === "cancelled"
        ? [inWords]
        : []
  return [
    ...(headed !== undefined && list.statusOf(headed) === status ? [noMark] : []),
    ...inUse.slice(0, 3),
    ...defaults
  ]
}
