// A ledger as a writer sees it: each item with its shape and its lines.
import * as Either from "effect/Either"
import { idIn } from "../../../../services/domain/planning/keys.ts"
import type { WorkFact, WorkStatus } from "../../../../services/domain/sources/facts.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import type { SourceText } from "../../adapter.ts"
import { type LedgerText, type PatchFault, unverified } from "../../patcher.ts"
import type { ListEntry } from "../items/entry.ts"
import { layoutOf, statusMapOf } from "../ledger.ts"
import type { Part } from "../outline.ts"
import { type Columns, readColumns } from "../shapes/columns.ts"
import type { TableLines } from "./text/cells.ts"
import { editLines, type LineEditor } from "./text/editor.ts"

export interface WorkTable extends TableLines, Columns {
  readonly width: number
}

interface Listed {
  readonly work: WorkFact
  readonly entry: ListEntry
  /** The section that it stands in, or that it heads. */
  readonly part: Part
}

export type ListItem = Listed & { readonly shape: "list" }
export type HeadingItem = Listed & { readonly shape: "heading" }
export type RowItem = Listed & { readonly shape: "row"; readonly table: WorkTable }
export type Item = ListItem | HeadingItem | RowItem

export interface WorkList {
  readonly source: SourceText
  readonly parts: ReadonlyArray<Part>
  readonly lines: ReadonlyArray<string>
  /** In the file's order. */
  readonly items: ReadonlyArray<Item>
  readonly isChinese: boolean
  readonly statusOf: (written: string) => WorkStatus
  /** For looking at the text. Nothing is changed through it. */
  readonly saved: LineEditor
  readonly edit: () => LineEditor
}

export const hasChinese = (text: string): boolean => /\p{Script=Han}/u.test(text)

/** A file's habits show in far fewer items than it may have. */
export const sampleSize = 200

/** The distinct values, the most used first. Of equals, the earlier comes first. */
export const byFrequency = <A>(values: ReadonlyArray<A>): ReadonlyArray<A> => {
  const counts = new Map<string, { readonly value: A; count: number }>()
  for (const value of values) {
    const counted = counts.get(JSON.stringify(value)) ?? { value, count: 0 }
    counted.count++
    counts.set(JSON.stringify(value), counted)
  }
  return [...counts.values()].sort((a, b) => b.count - a.count).map(({ value }) => value)
}

const tablesIn = ({ tables }: Part, { options }: SourceText): ReadonlyArray<WorkTable> =>
  tables.flatMap(({ header, rows }) =>
    Either.match(readColumns(header, rows, options), {
      onLeft: () => [],
      onRight: (columns) => ({
        ...columns,
        header: header.line,
        last: rows.at(-1)?.line ?? header.line + 1,
        width: header.cells.length
      })
    })
  )

export const openList = (
  { files: [source] }: LedgerText,
  work: ReadonlyArray<WorkFact>
): Either.Either<WorkList, PatchFault> => {
  const layout = source && layoutOf(source)
  if (!source || !layout) return Either.left(unverified("the ledger has no file that can be read"))
  const { lines, parts, owners } = layout
  const tables = new Map<Part, ReadonlyArray<WorkTable>>()
  let at = 0
  const items = work.flatMap((work): Item | [] => {
    const entry = owners.get(idIn(source, work.external_key))
    while ((parts[at + 1]?.heading?.line ?? Infinity) <= work.place.start_line) at++
    const part = parts[at]
    if (!entry || !part) return []
    if (entry.titleEnd !== undefined) return { shape: "list", work, entry, part }
    if (!tables.has(part)) tables.set(part, tablesIn(part, source))
    const table = tables.get(part)?.findLast(({ header }) => header < entry.line)
    return table ? { shape: "row", work, entry, part, table } : { shape: "heading", work, entry, part }
  })
  const titles = items.slice(0, sampleSize).map(({ work }) => work.title)
  const statusMap = statusMapOf(source)
  return Either.right({
    source,
    parts,
    lines,
    items,
    isChinese: titles.length > 0 ? titles.filter(hasChinese).length * 2 > titles.length : hasChinese(source.text),
    statusOf: (written) => readStatus(written, statusMap),
    saved: editLines(source.text, lines),
    edit: () => editLines(source.text, lines)
  })
}

/** The lines under a task's heading, up to the first task inside it. */
export const bodyOf = ({ items }: WorkList, { entry, part }: HeadingItem) => {
  const inner = items.find((item) => item.entry.line > entry.line)?.entry.line ?? Infinity
  return { line: (part.heading?.endLine ?? entry.line) + 1, endLine: Math.min(entry.endLine, inner - 1) }
}
