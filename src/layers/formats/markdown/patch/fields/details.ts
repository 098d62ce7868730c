// The fields of a list item: the lines under it, and the markers in its title.
import { checklistEntry, detailReader } from "../../shapes/checklist.ts"
import { parsePiece } from "../../syntax/pieces.ts"
import { changeText, textOf } from "../item-text.ts"
import { type Item, type ListItem, sampleSize, type WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { escapeText } from "../text/escape.ts"
import { findLabelled } from "../text/labelled.ts"
import { itemStart, leadLike, replaceMembers } from "../text/lists.ts"
import { type Field, isLabelOf, labelFor, membersOf, sourceFor, type Value } from "./values.ts"

/** The first bullet that is nested directly under an item. */
const nestedIn = ({ items, saved }: WorkList, { entry }: Item) => {
  const child = items.find((item) => item.entry.parent === entry)?.entry
  const { indent } = itemStart(saved.line(entry.line))
  return [...(entry.details ?? []), ...(child ? [child] : [])]
    .map(({ line }) => itemStart(saved.line(line)))
    .find((start) => start.bullet !== "" && start.indent.length > indent.length)
}

/** How a bullet starts that is nested under `line`, by the file's habit. */
export const nestedLead = (list: WorkList, line: string, item?: Item): string => {
  const { indent, bullet, gap } = itemStart(line)
  const dash = (written: string) => (/^[-*+]$/.test(written) ? written : "-")
  const own = item && nestedIn(list, item)
  if (own) return own.indent + dash(own.bullet) + own.gap
  const sample = list.items.slice(0, sampleSize)
  const model = sample.find(({ entry }, at) => entry.details !== undefined || sample[at + 1]?.entry.parent === entry)
  const nested = model?.shape === "list" ? nestedIn(list, model) : undefined
  const step = nested?.indent.slice(itemStart(list.saved.line(model?.entry.line ?? 0)).indent.length) ?? ""
  const least = gap === "\t" ? gap : " ".repeat(bullet.length + Math.max(gap.length, 1))
  const fits = step === "\t" || (step.length >= least.length && step.length < least.length + 4 && gap !== "\t")
  return `${indent}${fits ? step : least}${dash(nested?.bullet ?? bullet)} `
}

/** A summary has no label, so it must not look like a box or another field. */
const readsAsSummary = (list: WorkList, source: string) => {
  const [block] = parsePiece(`- ${source}`).blocks
  if (block?.type !== "item" || block.box !== null) return false
  const entry = checklistEntry({ ...block, text: "" }, [], null, null)
  detailReader(entry, list.source.options).add(block)
  return entry.details?.[0]?.field === "summary"
}

/** The lines that state a field, without their bullets; or nothing, if such lines would not be read. */
export const detailsFor = (list: WorkList, field: Field, value: Value): ReadonlyArray<string> | undefined => {
  if (field === "goals") return undefined
  if (field === "acceptance") return membersOf(value).map((criterion) => labelFor(list, field) + escapeText(criterion))
  const source = sourceFor(list, field, value, "line")
  if (field === "summary") return readsAsSummary(list, source) ? [source] : undefined
  return [labelFor(list, field) + source]
}

export const addDetails = (
  list: WorkList,
  editor: LineEditor,
  item: ListItem,
  details: ReadonlyArray<string>
): void => {
  const { entry } = item
  const child = list.items.find((other) => other.entry.line > entry.line)?.entry.line ?? Infinity
  // A bullet after the criteria could be read as one of them.
  const criteria = entry.details?.find(({ field }) => field === "acceptance")?.line ?? Infinity
  const last = entry.details?.findLast(({ line }) => line < Math.min(child, criteria))
  const lead = nestedLead(list, editor.line(entry.line), item)
  editor.insertAfter(
    last?.endLine ?? entry.titleEnd ?? entry.line,
    details.map((detail) => lead + detail)
  )
}

const markers = /^(.{0,24}?)((?:\[(?:P\d?|US\d+)\] ?)+)/

/** Spec Kit's `[P]` and `[US1]` are tags, and `[P1]` is a priority. Returns what they leave unsaid. */
export const rewriteMarkers = (editor: LineEditor, item: ListItem, field: Field, value: Value): Value => {
  const { fields, details = [] } = item.entry
  const names: ReadonlyArray<string> = markers.exec(textOf(editor, item))?.[2]?.match(/\w+/g) ?? []
  const rewrite = (change: (marker: string, name: string) => string) =>
    changeText(editor, item, (text) =>
      text.replace(markers, (_, before: string, run: string) => before + run.replace(/\[(\w+)\] ?/g, change))
    )
  if (field === "priority" && names.includes(fields.priority ?? "") && !details.some((it) => it.field === field)) {
    const fits = typeof value === "string" && /^P\d$/.test(value)
    rewrite((marker, name) => (name !== fields.priority ? marker : fits ? marker.replace(name, value) : ""))
    return fits ? "" : value
  }
  if (field !== "tags") return value
  const wanted = membersOf(value)
  rewrite((marker, name) => (item.work.tags.includes(name) && !wanted.includes(name) ? "" : marker))
  const lined = details.find((it) => it.field === field)?.value ?? ""
  return wanted.filter((tag) => !item.work.tags.includes(tag) || lined.includes(tag) || item.entry.commented?.tags)
}

/** False if no line under the item states the field. */
export const rewriteDetails = (
  list: WorkList,
  editor: LineEditor,
  { entry }: ListItem,
  field: Field,
  value: Value
): boolean => {
  const details = entry.details?.filter((detail) => detail.field === field) ?? []
  const [first] = details
  const wanted = membersOf(value)
  if (first === undefined) return false
  const members = details.filter((detail) => detail.value !== "")
  const last = members.at(-1)
  if (wanted.length === 0 || last === undefined) {
    for (const { line, endLine } of details) editor.remove(line, endLine)
    return wanted.length === 0
  }
  if (field === "summary") {
    replaceMembers(editor, members, wanted, leadLike(editor.line(first.line)))
    return true
  }
  const labelled = findLabelled(editor, { line: last.line, endLine: last.line }, isLabelOf(list, field))
  if (field === "acceptance") {
    replaceMembers(editor, members, wanted, labelled?.lead ?? leadLike(editor.line(last.line)))
    return true
  }
  // The reader takes the whole paragraph as the value.
  const source = sourceFor(list, field, value, "line")
  if (labelled) labelled.write(source)
  editor.remove(last.line + 1, last.endLine)
  return labelled !== undefined
}
