// One list item as an entry, and the lines under it as its details.
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import { addCriteria, addToSummary, type Detail, type ListEntry, type StatedFields } from "../items/entry.ts"
import { isOptional, leadingMark, splitDependencies, splitNumber } from "../items/titles.ts"
import type { ListBlock, Paragraph } from "../syntax/blocks.ts"
import { isBlank, isCriteriaName, labelledText, nameOf, oneLine } from "../syntax/text.ts"
import { fieldNamed } from "./columns.ts"

/** A mark before an ID comes and goes as the work goes on, so it is no part of the title. */
const splitMarkedNumber = (text: string) => {
  const [prefix = "", mark = ""] = leadingMark.exec(text) ?? []
  const marked = splitNumber(text.slice(prefix.length))
  return mark !== "" && marked.label !== null ? { ...marked, mark } : { ...splitNumber(text), mark: undefined }
}

/** Kiro often lists `2.1` level with `2` rather than under it. */
const numberedParent = (label: string | null, previous: ListEntry | null): ListEntry | null => {
  for (let entry = previous; entry !== null; entry = entry.parent) {
    if (entry.label !== null && label?.startsWith(`${entry.label}.`)) return entry
  }
  return null
}

/** `enclosing` is the checkbox that this one is indented under, and `previous` the last one before it. */
export const checklistEntry = (
  item: ListBlock,
  headings: ReadonlyArray<string>,
  enclosing: ListEntry | null,
  previous: ListEntry | null
): ListEntry => {
  const text = oneLine(item.text)
  const struck = /^~~(.+?)~~(\s*(?:[-–—(（].*)?)$/.exec(text)
  const plain = struck ? `${struck[1]}${struck[2]}` : text
  const { label, rest, mark } = splitMarkedNumber(plain)
  const [markers = ""] = /^(?:\[(?:P\d?|US\d+(?:[,/+] ?US\d+)*)\] ?)+(?=\S)/.exec(rest) ?? []
  const fields: StatedFields = { title: rest.slice(markers.length) }
  const tags = [...(markers.match(/P(?!\d)|US\d+/g) ?? []), ...(item.starred || isOptional(rest) ? ["optional"] : [])]
  if (tags.length > 0) fields.tags = tags.join(",")
  const priority = /P\d/.exec(markers)?.[0]
  if (priority) fields.priority = priority
  const dependencies = splitDependencies(rest).names
  if (dependencies) fields.depends_on = dependencies
  if (mark && !["unknown", "completed"].includes(readStatus(mark))) fields.status = mark
  if (struck && item.box === "[ ]") fields.status = "cancelled"
  return {
    line: item.line,
    endLine: item.endLine,
    titleEnd: item.endLine,
    fields,
    label,
    box: item.box,
    headings,
    parent: enclosing ?? numberedParent(label, previous?.headings === headings ? previous : null),
    comments: [...item.comments],
    remarked: dependencies !== undefined,
    former: mark === undefined ? undefined : { label: null, title: plain }
  }
}

/** Under a checkbox, `Key: …`, `Progress: …` and `Goal: …` begin a sentence more often than they give a field. */
const proseFields = new Set(["id", "title", "status", "goal", "required", "summary"])

const isCriteriaLabel = (text: string) => isCriteriaName(labelledText(text)?.name ?? nameOf(text))

/** Reads `Owner: Ana` and the like under a list item as its fields, and other lines as its summary. */
export const detailReader = (entry: ListEntry, options: SourceOptions) => {
  const { fields } = entry
  let criteriaDepth: number | undefined
  const isCriterion = (block: ListBlock | Paragraph) =>
    criteriaDepth !== undefined && block.type === "item" && block.depth >= criteriaDepth

  const add = (block: ListBlock | Paragraph) => {
    const text = oneLine(block.text)
    entry.comments.push(...block.comments)
    if (text === "") return
    const note = (field: Detail["field"], value: string) =>
      (entry.details ??= []).push({ field, value, line: block.line, endLine: block.endLine })
    if (isCriterion(block)) {
      note("acceptance", text)
      return addCriteria(fields, [text])
    }
    criteriaDepth = undefined
    const { name = "", value = "" } = labelledText(text) ?? {}
    const field = fieldNamed(name, options.field_map) ?? (isCriteriaLabel(text) ? "acceptance" : undefined)
    const isStatus = /^(?:status|状态)$/.test(name)
    const isFirst = !entry.details?.some((detail) => detail.field === field)
    if (field === "acceptance") {
      note(field, value)
      if (value === "") criteriaDepth = block.type === "item" ? block.depth + 1 : block.depth
      else addCriteria(fields, [value])
    } else if (isStatus && ["blocked", "in_progress", "cancelled"].includes(readStatus(value, options.status_map))) {
      // These are the states that a box cannot show.
      note("status", value)
      fields.status = value
    } else if ((field === "tags" || field === "depends_on") && isFirst && value !== "") {
      // The title may have given some already.
      note(field, value)
      if (!isBlank(value)) fields[field] = [fields[field] ?? [], value].flat().join(";")
    } else if (field === undefined || proseFields.has(field) || fields[field] !== undefined || value === "") {
      if (isStatus && readStatus(value, options.status_map) !== "unknown") note("status", value)
      else note("summary", text)
      addToSummary(fields, text)
    } else {
      note(field, value)
      if (!isBlank(value)) fields[field] = value
    }
  }
  /** Whether a checkbox here is one of the item's criteria, or their label, and so no task. */
  const owns = (box: ListBlock) => isCriterion(box) || (/[:：]$/.test(box.text) && isCriteriaLabel(box.text))
  return { add, owns }
}

/** "2.0 release notes" opens with a version. Numbering is what most items under a heading share. */
export const keepVersionsInTitles = (siblings: ReadonlyArray<{ readonly entry: ListEntry; readonly text: string }>) => {
  const numbered = siblings.filter(({ entry }) => entry.label !== null)
  for (const { entry, text } of numbered) {
    const { label, fields, headings } = entry
    if (label === null || !/^\d+(?:\.\d+)+$/.test(label) || !text.startsWith(`${label} `)) continue
    const section = /^\D{0,12}(\d+)/.exec(headings.at(-1) ?? "")?.[1]
    const isNumbering =
      label.startsWith(`${section}.`) && !label.endsWith(".0")
        ? true
        : numbered.length === 1
          ? siblings.length === 1 && /^\d+\.[1-9]\d*$/.test(label)
          : numbered.length * 2 > siblings.filter((it) => it.entry.label !== null || it.entry.parent === null).length
    if (isNumbering) continue
    entry.former = { label, title: fields.title ?? "" }
    entry.label = null
    fields.title = oneLine(text)
  }
}
