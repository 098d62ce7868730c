// A field's value as the text that the reader takes it from, and its label in this file.
import { idIn } from "../../../../../services/domain/planning/keys.ts"
import type { MappableField } from "../../../../../services/domain/sources/manifest.ts"
import { fieldNamed } from "../../shapes/columns.ts"
import { isBlank, isCriteriaName, oneLine, splitList } from "../../syntax/text.ts"
import { bodyOf, type Item, type WorkList } from "../list.ts"
import { escapeText, inertJson, type TextPlace } from "../text/escape.ts"
import { findLabelled } from "../text/labelled.ts"
import { itemStart } from "../text/lists.ts"

/** In the order in which they are written. */
export const fieldNames = [
  "summary",
  "kind",
  "priority",
  "milestone",
  "goals",
  "tags",
  "depends_on",
  "next_action",
  "blocker",
  "acceptance"
] as const
export type Field = (typeof fieldNames)[number]

/** An empty text or list clears the field. */
export type Value = string | ReadonlyArray<string>

export const membersOf = (value: Value): ReadonlyArray<string> => [value].flat().map(oneLine).filter(Boolean)

export const columnName = (field: Field): MappableField => (field === "goals" ? "goal" : field)

/** A word such as "none" would be read as no value, except in a comment. */
export const needsComment = (value: Value): boolean => typeof value === "string" && value !== "" && isBlank(value)

/** A list is joined by commas where that reads back, and is JSON otherwise. */
export const sourceFor = (list: WorkList, field: Field, value: Value, place: TextPlace): string => {
  if (typeof value === "string") return escapeText(value, place)
  const members = membersOf(value)
  const joined = members.join(", ")
  // In prose, "api/T1" would be taken for this file's T1.
  const isPlainKey = (key: string) =>
    /^[\p{L}\d][\p{L}\d._-]*$/u.test(key) || list.items.some(({ work }) => idIn(list.source, work.external_key) === key)
  const readsBack =
    field === "acceptance"
      ? members.length < 2 && !needsComment(joined)
      : splitList(joined).join("\n") === members.join("\n") && (field !== "depends_on" || members.every(isPlainKey))
  if (readsBack && !joined.startsWith("[")) return escapeText(joined, place)
  return place === "cell" ? inertJson(members) : escapeText(JSON.stringify(members), place)
}

export const isLabelOf =
  ({ source }: WorkList, field: Field | "status") =>
  (name: string): boolean =>
    fieldNamed(name, source.options.field_map) === field || (field === "acceptance" && isCriteriaName(name))

const labels = {
  status: ["Status", "状态"],
  kind: ["Kind", "类型"],
  priority: ["Priority", "优先级"],
  milestone: ["Milestone", "里程碑"],
  tags: ["Tags", "标签"],
  depends_on: ["Depends on", "依赖"],
  next_action: ["Next action", "下一步"],
  blocker: ["Blocker", "阻塞原因"],
  acceptance: ["Acceptance", "验收标准"]
} as const
export type LabelledField = keyof typeof labels

/** The start of a labelled line of one of these items, up to its value. */
export const leadIn = (
  list: WorkList,
  items: ReadonlyArray<Item>,
  isLabel: (name: string) => boolean
): string | undefined => {
  for (const item of items) {
    const ranges = item.shape === "heading" ? [bodyOf(list, item)] : (item.entry.details ?? [])
    const lead = ranges.map((range) => findLabelled(list.saved, range, isLabel)?.lead).find(Boolean)
    if (lead !== undefined) return lead
  }
  return undefined
}

export const isAnyLabel =
  (list: WorkList) =>
  (name: string): boolean =>
    (fieldNamed(name, list.source.options.field_map) ?? "") in labels

/** Such as `**Priority:** `: the file's own label for the field, or ours in the style of its others. */
export const labelFor = (list: WorkList, field: LabelledField): string => {
  const items = list.items.slice(0, 50)
  const spaced = (label: string) => label.replace(/(?<![\s：])$/, " ")
  const own = leadIn(list, items, isLabelOf(list, field))
  if (own !== undefined) return spaced(itemStart(own).rest.replace(/^\[.\]\s+/, ""))
  const name = list.source.options.field_map?.[field] ?? labels[field][list.isChinese ? 1 : 0]
  const other = itemStart(leadIn(list, items, isAnyLabel(list)) ?? "").rest
  const [, before = "", after = list.isChinese ? "：" : ": "] = /^([*_]*).*?([*_]*[:：][*_]*\s*)$/.exec(other) ?? []
  return spaced(before + name + after)
}
