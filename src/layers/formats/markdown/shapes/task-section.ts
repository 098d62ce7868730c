// The fields of a task that has a whole section, or a whole file, to itself.
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { labelledCriteria } from "../documents/headings.ts"
import { addCriteria, type StatedFields } from "../items/entry.ts"
import { titleOf } from "../items/keys.ts"
import { type Part, partsWithin } from "../outline.ts"
import type { Block } from "../syntax/blocks.ts"
import { isBlank, isCriteriaName, labelledText, nameOf, oneLine } from "../syntax/text.ts"
import { fieldNamed } from "./columns.ts"

const summaryLength = 6000

type Pair = readonly [name: string, value: string]

const pairsInLines = (text: string) =>
  text.split(/\n|\s[·•|]\s(?=[^:：|·•]{1,30}[:：])/).flatMap((line): ReadonlyArray<Pair> => {
    const pair = labelledText(line)
    return pair ? [[pair.name, pair.value]] : []
  })

/** Labelled lines, a table of names and values, or names across the top of a single row. */
const pairsIn = ({ blocks, tables }: Part): ReadonlyArray<Pair> => [
  ...blocks.flatMap((block) =>
    (block.type === "paragraph" || block.type === "item") && block.depth === 0 ? pairsInLines(block.text) : []
  ),
  ...tables.flatMap(({ header, rows }): ReadonlyArray<Pair> => {
    const isAcross = rows.length === 1 && header.cells.filter((cell) => fieldNamed(nameOf(cell))).length > 1
    if (isAcross) return header.cells.map((cell, at) => [nameOf(cell), rows[0]?.cells[at] ?? ""])
    const isPairs = header.cells.length === 2 && fieldNamed(nameOf(header.cells[1] ?? "")) !== "status"
    return isPairs ? [header, ...rows].map(({ cells: [name = "", value = ""] }) => [nameOf(name), value]) : []
  })
]

const textsOf = (blocks: ReadonlyArray<Block>) =>
  blocks.flatMap((block) => (block.type === "item" || block.type === "paragraph" ? oneLine(block.text) : []))

const nameOfPart = ({ headings }: Part) => nameOf(headings.at(-1) ?? "")

/** In a section these labels introduce prose. Criteria are gathered apart. */
const notStated = new Set(["title", "summary", "goal", "required", "acceptance"])

/** What a section states under its heading, or in subsections such as "Status". The first statement counts. */
export const statedFields = (part: Part, { field_map }: SourceOptions): StatedFields => {
  const subsections = part.children.flatMap((child): ReadonlyArray<Pair> => {
    const name = nameOfPart(child)
    if (/^(?:meta(?:data)?|元数据|基本信息)$/.test(name)) return pairsIn(child)
    const isShort = ["status", "priority", "owner"].includes(fieldNamed(name, field_map) ?? "")
    return isShort
      ? [...pairsIn(child), [name, textsOf(child.blocks)[0] ?? ""]]
      : pairsInLines(child.headings.at(-1) ?? "")
  })
  const fields: StatedFields = {}
  for (const [name, value] of [...pairsIn(part), ...subsections]) {
    const field = fieldNamed(name, field_map)
    if (field !== undefined && !notStated.has(field) && !isBlank(value)) fields[field] ??= value
  }
  return fields
}

/** Its criteria are those under a criteria label, or else its checkboxes. Its text is its summary. */
export const addDetails = (fields: StatedFields, parts: ReadonlyArray<Part>, lines: ReadonlyArray<string>) => {
  const labelledOnes = parts.flatMap((part) => {
    if (part.criteria.length > 0) return part.criteria.map(titleOf)
    if (!isCriteriaName(nameOfPart(part))) return labelledCriteria(part.blocks)
    const items = part.blocks.filter(({ type }) => type === "item")
    return textsOf(items.length > 0 ? items : part.blocks)
  })
  const criteria = labelledOnes.length > 0 ? labelledOnes : parts.flatMap(({ boxes }) => boxes.map(titleOf))
  addCriteria(
    fields,
    criteria.filter((text) => text !== "")
  )

  const text = parts
    .filter((part) => !isCriteriaName(nameOfPart(part)))
    .map(({ heading, blocks, endLine }, at) => {
      const start =
        at > 0 && heading
          ? heading.line - 1
          : (heading?.endLine ?? (blocks[0]?.type === "yaml" ? blocks[0].endLine : 0))
      return lines.slice(start, endLine).join("\n").trim()
    })
    .join("\n\n")
    .trim()
  if (text !== "")
    fields.summary ??=
      text.length > summaryLength ? `${text.slice(0, summaryLength).replace(/[\uD800-\uDBFF]$/, "")}…` : text
}

export const lastLineOf = (part: Part) => partsWithin(part).at(-1)?.endLine ?? part.endLine
