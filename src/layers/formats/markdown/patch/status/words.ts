// The words that a file has for a status, in a cell or after a label.
import type { WorkStatus } from "../../../../../services/domain/sources/facts.ts"
import { isDeferral } from "../../../../../services/domain/sources/vocabulary.ts"
import { fieldNamed } from "../../shapes/columns.ts"
import { bodyOf, byFrequency, hasChinese, type Item, sampleSize, type WorkList } from "../list.ts"
import { cellsOf, changeCell, showing, shownIn } from "../text/cells.ts"
import type { LineEditor } from "../text/editor.ts"
import { findLabelled, type Labelled } from "../text/labelled.ts"

const defaults: Record<WorkStatus, readonly [english: string, chinese: string, emoji: string]> = {
  draft: ["draft", "草稿", "📝"],
  planned: ["todo", "待开始", "⬜"],
  ready: ["ready", "就绪", "⬜"],
  claimed: ["claimed", "已认领", "🚧"],
  in_progress: ["in progress", "进行中", "🚧"],
  blocked: ["blocked", "阻塞", "⛔"],
  completed: ["done", "已完成", "✅"],
  cancelled: ["cancelled", "已取消", "❌"],
  unknown: ["unknown", "未知", "❓"]
}

export const plainWord = (status: WorkStatus, isChinese: boolean): string => defaults[status][isChinese ? 1 : 0]

export const isOpen = (status: WorkStatus): boolean => status === "planned" || status === "ready"

/** The items that show how the file writes a status. Where none is planned, the ready ones do, and the reverse. */
export const itemsWith = (items: ReadonlyArray<Item>, status: WorkStatus): ReadonlyArray<Item> => {
  const same = items.filter(({ work }) => work.status === status)
  return (same.length > 0 || !isOpen(status) ? same : items.filter(({ work }) => isOpen(work.status))).slice(
    0,
    sampleSize
  )
}

/** The cell or labelled line that states the item's status. */
export const statedStatus = (list: WorkList, editor: LineEditor, item: Item): Labelled | undefined => {
  if (item.shape === "row") {
    const { line } = item.entry
    const column = item.table.fields.get("status")
    if (column === undefined) return undefined
    const write = (source: string) =>
      changeCell(
        editor,
        item.table,
        { line, column },
        showing(() => source)
      )
    return { line, value: shownIn(cellsOf(editor.line(line))[column]), place: "cell", write }
  }
  const range =
    item.shape === "heading" ? bodyOf(list, item) : item.entry.details?.find(({ field }) => field === "status")
  return range && findLabelled(editor, range, (name) => fieldNamed(name, list.source.options.field_map) === "status")
}

/** `✅ Done (May 3)` is the word `✅ Done` and a remark. */
const splitRemark = (list: WorkList, value: string) => {
  const cut = [...value.matchAll(/\s*(?:(?<!\])\(|[（,，;；。—–<]|[:：.]\s|：)|\s+[-[\d#@·]|(?<=\*\*)\s/g)].find(
    ({ index }) => {
      const word = value.slice(0, index)
      return list.statusOf(word) !== "unknown" && word.split("**").length % 2 === 1
    }
  )
  return { word: value.slice(0, cut?.index), remark: cut ? value.slice(cut.index) : "" }
}

/** Such a word says more than the status, and would be untrue of another item. */
const saysMore = (word: string) =>
  word.length > 30 ||
  isDeferral(word) ||
  /\d|\]\(|[.!]\W*\s\p{L}|\p{L} (?:in|on|at|into|via|with|by|until|since) |review|test|qa\b|partial|partly|most|supersed|duplicate|审|验|测|部分|基本/iu.test(
    word
  )

/** The default word, in the language, case and decoration of the file's others. */
const styledLike = (sample: string, status: WorkStatus, isChinese: boolean) => {
  const [, , emoji] = defaults[status]
  if (/^\[.?\]$/.test(sample) && (status === "completed" || isOpen(status))) return isOpen(status) ? "[ ]" : "[x]"
  const [, before = "", letters, after = ""] = /^(\P{L}*)(\p{L}[\p{L} _'-]*\p{L})(\P{L}*)$/u.exec(sample) ?? []
  const withEmoji = (text: string) =>
    text.replace(/[\p{Extended_Pictographic}☐✓]\uFE0F?/u, emoji).replace(/\[.?\] ?/, "")
  if (letters === undefined) return /^\p{So}\uFE0F?$/u.test(sample) ? emoji : plainWord(status, isChinese)
  const word = plainWord(status, hasChinese(letters)).replace(" ", /[_-]/.exec(letters)?.[0] ?? " ")
  const capitalised = /^[A-Z]/.test(letters) ? word.replace(/^./, (first) => first.toUpperCase()) : word
  return withEmoji(before) + (/^[^a-z]+$/.test(letters) ? word.toUpperCase() : capitalised) + withEmoji(after)
}

/** The file's own word, by preference from the same table; else one from `status_map`; else a default. */
export const wordFor = (list: WorkList, near: Item, status: WorkStatus): string => {
  const wordsOf = (items: ReadonlyArray<Item>) =>
    byFrequency(
      items.flatMap((item) => {
        const value = statedStatus(list, list.saved, item)?.value
        return value ? splitRemark(list, value).word : []
      })
    ).filter((word) => !saysMore(word))
  const table = list.items.filter((item) => item.shape === "row" && near.shape === "row" && item.table === near.table)
  const fits = (word: string) => list.statusOf(word) === status || (isOpen(status) && isOpen(list.statusOf(word)))
  return (
    wordsOf(itemsWith(table, status)).find(fits) ??
    wordsOf(itemsWith(list.items, status)).find(fits) ??
    Object.entries(list.source.options.status_map ?? {}).find(([, meant]) => meant === status)?.[0] ??
    [styledLike(wordsOf([near, ...list.items.slice(0, 20)])[0] ?? "", status, list.isChinese)].find(fits) ??
    status
  )
}

/** What may take the place of `value`, best first. A remark stays unless it would take the new word back. */
export const restatements = (list: WorkList, item: Item, value: string, status: WorkStatus): ReadonlyArray<string> => {
  const word = wordFor(list, item, status)
  const earlier = /\(was: (.*)\)$/.exec(value)?.[1]
  const { remark } = splitRemark(list, value)
  const kept = [
    ...(earlier === undefined ? [] : [earlier]),
    ...(remark === "" ? [] : [word + remark]),
    ...(value.length > 30 ? [`${word} (was: ${value})`] : [])
  ]
  return [...kept.filter((text) => list.statusOf(text) === list.statusOf(word)), word]
}
