// The text of a new task file, with its fields where the model has them.
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { rewriteCriteria } from "../criteria-lines.ts"
import { renderFrontMatter, scalarText } from "../front-matter-edits.ts"
import { fieldNamed } from "../markdown/shapes/columns.ts"
import { nameOf, oneLine } from "../markdown/syntax/text.ts"
import { statedFieldsOf } from "../tracker-changes.ts"
import type { Fields } from "../yaml/patch/render.ts"
import { type Layout, simpleFields } from "./layout.ts"

export interface NewTask {
  /** Absent where the file's name is the ID. */
  readonly id: string | undefined
  /** The number before the title in its heading. */
  readonly label: string | undefined
  readonly statusWord: string
  /** With other items named as files name them. */
  readonly fields: WorkChanges & { readonly title: string }
  readonly now: number
  /** Whether a heading of the model is one that its siblings have too. */
  readonly isUsual: (heading: string) => boolean
}

const labelFor = (field: string) =>
  field === "id" ? "ID" : field.replace("_", " ").replace(/^./, (it) => it.toUpperCase())

/** Writes labelled values as the model writes its status: on lines, as rows of a table, or under headings. */
const labelledLines = ({ lines }: Layout, pairs: ReadonlyArray<readonly [field: string, value: string]>) => {
  const shapes = lines.map((line) => /^([-*>|#\s]*[*_]*)([\p{L} ]+?)([*_]*\s*(?:[:：|][*_]*\s*|$))/u.exec(line))
  const at = shapes.findIndex((shape) => fieldNamed(nameOf(shape?.[2] ?? "")) === "status")
  const [, lead = "", status = "Status", gap = ": "] = shapes[at] ?? []
  const named = pairs.map(([field, value]) => [field === "status" ? status : labelFor(field), value] as const)
  if (!lead.includes("|")) {
    const isHeading = !/[:：]/.test(gap)
    if (isHeading && lead.includes("#"))
      return [
        ...named.flatMap(([label, value]) => (label === status ? [] : [`${label}: ${value}`, ""])),
        lead + status + gap,
        "",
        named.find(([label]) => label === status)?.[1] ?? ""
      ]
    return named.map(([label, value]) => (isHeading ? `${label}: ${value}` : lead + label + gap + value))
  }
  const rule = lines.findLastIndex((line, above) => above < at && /^[\s|:-]+$/.test(line) && line.includes("-"))
  const header = lines[rule - 1] ?? ""
  const isPlainHeader =
    lines.slice(rule, at).every((line) => line.includes("|")) && !/\d/.test(header) && header.includes("|")
  return [
    ...(isPlainHeader ? [header, lines[rule] ?? ""] : ["| | |", "|---|---|"]),
    ...named.map(([label, value]) => `${lead}${label}${gap}${value} |`)
  ]
}

/** The model's keys in its order. Of those that AWR has no value for, a date of creation and lists remain. */
const frontFields = ({ front }: Layout, stated: Fields, now: number): Fields => {
  const given = new Map(stated)
  const usual = Array.from(front, ([key, node]): Fields[number] => {
    const isCreated = /^(?:created|date|opened)/i.test(key) && /^\d{4}-\d\d-\d\d/.test(scalarText(node) ?? "")
    const created = new Date(now).toISOString().slice(0, scalarText(node)?.includes("T") ? undefined : 10)
    return [key, given.get(key) ?? (isCreated ? created : node.kind === "list" ? [] : undefined)]
  })
  return [...new Map([...usual, ...stated])]
}

export const newTaskLines = (
  model: Layout,
  { id, label, statusWord, fields, now, isUsual }: NewTask,
  spell: (text: string) => string
): ReadonlyArray<string> => {
  const stated = statedFieldsOf(fields)
  const values = [
    ...(id === undefined ? [] : [["id", id] as const]),
    ["status", statusWord] as const,
    ...simpleFields.flatMap((field) =>
      field !== "status" && stated.includes(field) ? [[field, fields[field] ?? ""] as const] : []
    )
  ]
  const isLabelled = ([field]: (typeof values)[number]) =>
    model.frontKey(field) === undefined && (model.labelled(field) !== undefined || model.front.size === 0)
  const labelled = values.filter(isLabelled).map(([field, value]) => [field, spell([value].flat().join(", "))] as const)

  const heading = model.body?.titled?.heading
  const hasTitleKey = model.frontKey("title") !== undefined || (!heading && model.front.size > 0)
  const hasCriteriaKey = model.frontKey("acceptance") !== undefined
  const inFront: Fields = [
    ...(hasTitleKey ? [["title", oneLine(fields.title)] as const] : []),
    ...values.filter((value) => !isLabelled(value)),
    ...(fields.parent ? [["parent", fields.parent] as const] : []),
    ...(hasCriteriaKey ? [["acceptance", fields.acceptance ?? []] as const] : [])
  ]

  const modelHeading = model.body?.titled?.headings.at(-1) ?? ""
  const { label: modelLabel, rest = "" } = model.body?.heading ?? {}
  const lead =
    modelLabel && label ? modelHeading.slice(0, modelHeading.length - rest.length).replace(modelLabel, label) : ""
  const headingOf = (part: Layout["criteria"]) =>
    part?.heading ? model.lines.slice(part.heading.line - 1, part.heading.endLine) : []
  const prose = model.sections.find(
    (part) =>
      part !== model.criteria &&
      isUsual(headingOf(part)[0] ?? "") &&
      [undefined, "summary", "goal"].includes(fieldNamed(nameOf(part.headings.at(-1) ?? "")))
  )
  const criteria = hasCriteriaKey
    ? []
    : rewriteCriteria([], fields.acceptance ?? [], { says: () => undefined, lead: "- [ ] ", spell })
  const summary = fields.summary?.trim()

  const blocks = [
    inFront.length > 0
      ? renderFrontMatter(
          frontFields(
            model,
            inFront.map(([field, value]) => [model.frontKey(field) ?? field, value]),
            now
          )
        )
      : [],
    heading || !hasTitleKey ? [`# ${lead}${spell(fields.title)}`] : [],
    labelled.length > 0 ? labelledLines(model, labelled) : [],
    ...(summary
      ? [prose ? headingOf(prose) : labelled.length > 0 ? ["## Description"] : [], summary.split(/\r\n|[\r\n]/)]
      : []),
    ...(criteria.length > 0 ? [model.criteria ? headingOf(model.criteria) : ["## Acceptance criteria"], criteria] : [])
  ]
  return blocks.filter((block) => block.length > 0).flatMap((block, at) => (at > 0 ? ["", ...block] : block))
}
