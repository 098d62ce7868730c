// Where a new item goes, and which item it takes its form from.
import { splitStatus, statusNamed } from "../../items/titles.ts"
import type { Part } from "../../outline.ts"
import { nameOf } from "../../syntax/text.ts"
import type { Item, WorkList } from "../list.ts"
import { isOpen } from "../status/words.ts"
import type { Form } from "./render.ts"

export interface Place {
  /** The line that the new lines follow. */
  readonly after: number
  /** The item to imitate. There is none in a file without work. */
  readonly model: Item | undefined
  /** `beside` joins the model's list, `under` nests in the model, and `apart` starts a list. */
  readonly relation: "beside" | "under" | "apart"
  /** A heading that opens the place. */
  readonly heading?: { readonly level: number; readonly title: string }
}

const isEnded = (status: string) => status === "completed" || status === "cancelled"

const statusOfHeading = (list: WorkList, title: string) => {
  const isArchive =
    /^(?:recently )?(?:done|completed|finished|shipped|archived?)\b|\barchived?$|^(?:history|change ?log)$|^已完成|归档|歸檔/
  return isArchive.test(nameOf(title).replace(/^[\d ]+/, ""))
    ? "completed"
    : list.statusOf(statusNamed(title) ?? splitStatus(title).status ?? "")
}

/** The status that the nearest heading gives. A mark on the file's title speaks of the whole list, and gives none. */
const statusUnder = (list: WorkList, headings: ReadonlyArray<string>) => {
  const title = list.parts[1]?.heading?.level === 1 ? list.parts[1].headings[0] : undefined
  return headings
    .filter((heading) => heading !== title || statusNamed(heading) !== undefined)
    .map((heading) => statusOfHeading(list, heading))
    .findLast((status) => status !== "unknown")
}

/** The last line of an item and its parts. */
const endOf = ({ items }: WorkList, item: Item) => {
  const family = new Set([item.work.external_key])
  let end = item.entry.endLine
  for (const { work, entry } of items) {
    if (work.parent === null || !family.has(work.parent)) continue
    family.add(work.external_key)
    end = Math.max(end, entry.endLine)
  }
  return end
}

/** Rows and plain bullets do not nest, so their parts stand beside them and name them. */
export const canNest = (model: Item | undefined, form: Form): boolean =>
  model === undefined || (model.shape === "heading" && form !== "level") || model.entry.box !== null

export const placeForPart = (list: WorkList, parent: Item, form: Form): Place => {
  const last = list.items.findLast(({ work }) => work.parent === parent.work.external_key)
  const relation = last || !canNest(parent, form) ? "beside" : "under"
  return { after: endOf(list, parent), model: last ?? parent, relation }
}

const lastTextLine = (lines: ReadonlyArray<string>, before = lines.length + 1) =>
  lines.findLastIndex((line, at) => at + 1 < before && line.trim() !== "") + 1

const newPlace = (list: WorkList, model: Item | undefined): Place => {
  const statusOf = ({ headings }: Part) => statusUnder(list, headings) ?? "unknown"
  const waiting = list.parts.find((part) => isOpen(statusOf(part)) && !list.items.some((item) => item.part === part))
  if (waiting) return { after: waiting.endLine, model, relation: "apart" }
  const closed = list.parts.find((part) => isEnded(statusOf(part)))?.heading
  const after = lastTextLine(list.lines, closed?.line)
  const heading = closed && { level: closed.level, title: list.isChinese ? "待办" : "To do" }
  return { after, model, relation: "apart", ...(heading && { heading }) }
}

/** At the end of the last list that has open work, and by preference under a heading such as "To do". */
export const placeForWork = (list: WorkList): Place => {
  const statuses = new Map<ReadonlyArray<string>, ReturnType<typeof statusUnder>>()
  const rankOf = ({ entry: { headings }, work }: Item) => {
    if (!statuses.has(headings)) statuses.set(headings, statusUnder(list, headings))
    const status = statuses.get(headings)
    if (status !== undefined && !isOpen(status)) return 0
    const isLater = /^(?:later|future)/i.test(headings.at(-1) ?? "")
    return isEnded(work.status) ? 1 : isLater ? 2 : status === undefined ? 3 : 4
  }
  const roots = list.items.filter(({ work }) => work.parent === null)
  const best = roots.reduce((rank, item) => Math.max(rank, rankOf(item)), 0)
  const chosen = roots.findLast((item) => rankOf(item) === best)
  if (chosen === undefined || best === 0) return newPlace(list, chosen)
  const isSibling = (item: Item) =>
    item.shape === "row"
      ? chosen.shape === "row" && item.table === chosen.table
      : item.shape === chosen.shape && item.entry.headings === chosen.entry.headings
  const last = roots.findLast(isSibling) ?? chosen
  // Where only finished items have a box, a new one must not take after them.
  return {
    after: endOf(list, last),
    model: last.entry.box !== null && chosen.entry.box === null ? chosen : last,
    relation: "beside"
  }
}
