// A table row, a list item or a heading, before it has a key and its fields are interpreted.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { MappableField } from "../../../../services/domain/sources/manifest.ts"

export type StatedFields = Partial<Record<MappableField, string>>

/** A paragraph or bullet under a list item, and the field that it states. */
export interface Detail {
  readonly field: MappableField
  /** Without its label. Empty for the label above a list of criteria. */
  readonly value: string
  readonly line: number
  readonly endLine: number
}

export interface ListEntry {
  readonly line: number
  endLine: number
  /** A list from a comment is held as a JSON array, which a cell may hold too. */
  readonly fields: StatedFields
  /** A number such as `1.2` or `T004` that names the item, but may start again under another heading. */
  label: string | null
  readonly box: string | null
  /** Outermost first. */
  readonly headings: ReadonlyArray<string>
  readonly parent: ListEntry | null
  readonly comments: Array<string>
  /** Its dependencies come from a remark in its title, which may be only prose. */
  readonly remarked?: boolean
  /** The label and title that release 0.1.0 read here, where they differ. */
  former?: { readonly label: string | null; readonly title: string }
  step?: number
  /** Only for a list item: the last line of its first paragraph. */
  readonly titleEnd?: number
  details?: Array<Detail>
  /** What its `awr:` comments state, by field. */
  commented?: StatedFields & { parent?: string }
}

export const addToSummary = (fields: StatedFields, text: string) => {
  fields.summary = fields.summary === undefined ? text : `${fields.summary}\n${text}`
}

export const addCriteria = (fields: StatedFields, criteria: ReadonlyArray<string>) => {
  const { acceptance } = fields
  const earlier = acceptance === undefined ? [] : (jsonList(acceptance) ?? [acceptance])
  if (criteria.length > 0) fields.acceptance = JSON.stringify([...new Set([...earlier, ...criteria])])
}

const decodeList = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Array(Schema.Union(Schema.String, Schema.Number)))
)

export const jsonList = (text: string): ReadonlyArray<string> | undefined => {
  const list = text.startsWith("[") ? Option.getOrUndefined(decodeList(text)) : undefined
  return list?.map((item) => String(item).trim()).filter((item) => item !== "")
}
