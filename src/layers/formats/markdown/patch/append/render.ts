// A new item as lines, in the form of its neighbours.
import type { WorkChanges } from "../../../../../services/domain/planning/ledger-edit.ts"
import type { WorkStatus } from "../../../../../services/domain/sources/facts.ts"
import { splitHeadingNumber, splitNumber } from "../../items/titles.ts"
import { commentFor } from "../comments.ts"
import { nestedLead } from "../fields/details.ts"
import { blankIn } from "../fields/rows.ts"
import { labelledLine } from "../fields/sections.ts"
import { closingOf, sourceOfOpening } from "../fields/title.ts"
import { columnName, type Field, fieldNames, membersOf, needsComment, sourceFor, type Value } from "../fields/values.ts"
import { linesFor } from "../fields/write.ts"
import { textOf, titleColumn } from "../item-text.ts"
import type { HeadingItem, Item, RowItem, WorkList } from "../list.ts"
import { boxFor } from "../status/boxes.ts"
import { isMarked, markColumn, marksFor, marksInUse, noMark, splitMark, withMark } from "../status/marks.ts"
import { isOpen, plainWord, statedStatus, wordFor } from "../status/words.ts"
import { newRow } from "../text/cells.ts"
import { escapeText } from "../text/escape.ts"

export interface NewItem {
  /** With the names that the file has for other items. `parent` is set only where nesting cannot show it. */
  readonly fields: WorkChanges & { readonly title: string; readonly status: WorkStatus }
  readonly id: string | undefined
  /** The ID is not in the file's pattern, and goes in a comment. */
  readonly hidesId: boolean
}

/**
 * `stated` spells out the status, which is what makes some headings, rows and bullets open tasks. `level` does that too, and puts
 * a part beside its parent. `commented` puts the ID and the fields in comments.
 */
export const forms = ["plain", "stated", "level", "commented"] as const
export type Form = (typeof forms)[number]

const spellsStatus = (form: Form) => form === "stated" || form === "level"

const valuesOf = ({ fields }: NewItem) =>
  fieldNames.flatMap((field): ReadonlyArray<readonly [Field, Value]> => {
    const value = fields[field] ?? ""
    return membersOf(value).length === 0 ? [] : [[field, value]]
  })

const withComments = (text: string, comments: ReadonlyArray<readonly [string, Value | undefined]>) =>
  [text, ...comments.flatMap(([field, value]) => (value === undefined ? [] : commentFor(field, value)))].join(" ")

/** The title after its ID, set off as the nearest such item's is; or nothing, if the ID would not be read there. */
const numberedTitle = (list: WorkList, model: Item | undefined, id: string, title: string) => {
  const shape = model?.shape ?? "list"
  const isAlike = (item: Item) =>
    item.shape === shape && item.entry.label?.replace(/\d+/g, "") === id.replace(/\d+/g, "")
  const like = model && isAlike(model) ? model : list.items.findLast(isAlike)
  const split = shape === "heading" ? splitHeadingNumber : splitNumber
  const openings = [`${id} `, `${id}: `]
  if (like?.entry.label) {
    const { bare } = splitMark(list, like, textOf(list.saved, like))
    const shown = bare.replaceAll("*", "")
    const opening = sourceOfOpening(bare, shown.slice(0, shown.length - split(shown).rest.length))
    openings.unshift(opening.replace(like.entry.label, () => id))
  }
  const opening = openings.find((text) => split(`${text.replaceAll("*", "")}x`).label === id)
  return opening && opening + title + closingOf(opening)
}

const textAndLines = (list: WorkList, model: Item | undefined, item: NewItem, form: Form) => {
  const shape = model?.shape ?? "list"
  const title = escapeText(item.fields.title, shape === "heading" ? "heading" : "line")
  const showsIds =
    list.items.some(({ entry }) => entry.label !== null) || !list.items.some(({ work }) => work.trusted_id)
  const numbered =
    item.id && showsIds && !item.hidesId && form !== "commented"
      ? numberedTitle(list, model, item.id, title)
      : undefined
  const written = valuesOf(item).map(([field, value]) => ({
    field,
    value,
    lines: form === "commented" ? undefined : linesFor(list, shape, field, value)
  }))
  const comments = [
    ["id", numbered ? undefined : item.id],
    ["parent", item.fields.parent],
    ...written.flatMap(({ field, value, lines }) => (lines ? [] : [[field, value] as const]))
  ] as const
  return { text: numbered ?? title, comments, written }
}

/** `lead` is the line's indentation and bullet. */
export const renderListItem = (
  list: WorkList,
  model: Item | undefined,
  item: NewItem,
  form: Form,
  lead: string
): ReadonlyArray<string> => {
  const { status } = item.fields
  const { text, comments, written } = textAndLines(list, model, item, form)
  const isPlain = model !== undefined && model.entry.box === null
  const box = isPlain ? undefined : boxFor(list, status)
  const marks = isPlain ? marksFor(list, model, status) : []
  const mark = marks.find((it) => isMarked(it) || (isOpen(status) && !spellsStatus(form)))
  const isShown = box !== undefined || mark !== undefined || isOpen(status)
  const start = isPlain ? lead : `${lead}${box ?? "[ ]"} `
  const first = withComments(start + withMark(text, mark ?? noMark), [
    ...comments,
    ["status", isShown ? undefined : plainWord(status, false)]
  ])
  const details = written.flatMap(({ lines = [] }) => lines)
  const nested = details.length > 0 ? nestedLead(list, first) : ""
  return [first, ...details.map((detail) => nested + detail)]
}

export const renderHeading = (
  list: WorkList,
  model: HeadingItem,
  item: NewItem,
  form: Form,
  level: number
): ReadonlyArray<string> => {
  const { status } = item.fields
  const { text, comments, written } = textAndLines(list, model, item, form)
  const mark = marksInUse(list, model, status)[0] ?? noMark
  const states =
    spellsStatus(form) || statedStatus(list, list.saved, model) !== undefined || !(isOpen(status) || isMarked(mark))
  const linesOf = (wanted: (field: Field) => boolean) =>
    written.flatMap(({ field, lines = [] }) => (wanted(field) ? lines : []))
  const labelled = [
    ...(states ? [labelledLine(list, "status", wordFor(list, model, status))] : []),
    ...linesOf((field) => field !== "summary" && field !== "acceptance")
  ]
  const summary = linesOf((field) => field === "summary")
  const body = [...(states ? [labelled, summary] : [summary, labelled]), linesOf((field) => field === "acceptance")]
    .filter((lines) => lines.length > 0)
    .flatMap((lines) => ["", ...lines])
  const isTight = list.saved.line((model.part.heading?.endLine ?? 0) + 1).trim() !== ""
  return [withComments(`${"#".repeat(level)} ${withMark(text, mark)}`, comments), ...body.slice(isTight ? 1 : 0)]
}

export const renderRow = (list: WorkList, model: RowItem, item: NewItem, form: Form): ReadonlyArray<string> => {
  const { table } = model
  const { title, status, parent } = item.fields
  const cells = Array.from({ length: table.width }, (_, column) => blankIn(list, table, column))
  const comments: Array<readonly [string, Value | undefined]> = [["parent", parent]]
  const put = (field: string, column: number | undefined, value: Value, source: string) => {
    if (column === undefined) comments.push([field, value])
    else cells[column] = source
  }
  const idColumn = item.hidesId ? undefined : (table.fields.get("id") ?? table.label)
  if (item.id !== undefined) {
    const [, before = "", after = ""] = /^([*`]*#?).*?([*`]*)$/.exec(textOf(list.saved, model, idColumn)) ?? []
    put("id", idColumn, item.id, before + escapeText(item.id, "cell") + after)
  }
  cells[titleColumn(model)] = escapeText(title, "cell")
  const marked = table.fields.has("status") || spellsStatus(form) ? undefined : markColumn(list, model)
  const mark = marked === undefined ? noMark : (marksInUse(list, model, status)[0] ?? noMark)
  if (marked !== undefined && (isOpen(status) || isMarked(mark))) cells[marked] = withMark(cells[marked] ?? "", mark)
  else put("status", table.fields.get("status"), plainWord(status, false), wordFor(list, model, status))
  for (const [field, value] of valuesOf(item)) {
    const column = needsComment(value) ? undefined : table.fields.get(columnName(field))
    put(field, column, value, sourceFor(list, field, value, "cell"))
  }
  cells[titleColumn(model)] = withComments(cells[titleColumn(model)] ?? "", comments)
  return [newRow(list.saved, table, cells)]
}
