// Values as YAML text that any reader, YAML 1.1 or 1.2, takes for the same value.
import type { ScalarStyle } from "../syntax/syntax.ts"

/** How the text around a new value is written. */
export interface Manner {
  readonly flow: boolean
  readonly quotes: ScalarStyle
  /** Keys are quoted too, so a JSON file stays JSON. */
  readonly json: boolean
  /** How far a nested map, and a nested list, stand in from their key. */
  readonly step: number
  readonly listStep: number
}

/** A list that reads best on one line, such as a few keys. */
export class Inline {
  readonly values: ReadonlyArray<unknown>
  constructor(values: ReadonlyArray<unknown>) {
    this.values = values
  }
}

export type Fields = ReadonlyArray<readonly [name: string, value: unknown]>

const unprintable = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u
const otherType = /^(null|~|true|false|yes|no|on|off|y|n|=|<<|[-+]?\.(inf|nan)|0[xob][\da-f_]+|[-+.\d][-+.\d_:etz ]*)$/i
const structural = /^[\s\-?:,[\]{}#&*!|>'"%@`]|^\.\.\.|:\s|\s#|[\s:]$|^$/

const doubleQuoted = (text: string) =>
  JSON.stringify(text).replace(
    new RegExp(unprintable, "gu"),
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`
  )

const renderText = (text: string, { flow, quotes }: Pick<Manner, "flow" | "quotes">) => {
  if (quotes === "double" || unprintable.test(text)) return doubleQuoted(text)
  if (quotes === "single") return `'${text.replaceAll("'", "''")}'`
  const needsQuotes = otherType.test(text) || structural.test(text) || (flow && /[,[\]{}:?]/.test(text))
  return needsQuotes ? doubleQuoted(text) : text
}

/** Whether a block scalar can hold the text exactly, with no indentation or keep indicator. */
export const fitsBlock = (text: string) =>
  text !== "" && text === text.trim() && !unprintable.test(text.replaceAll("\n", "")) && !/^ +$/m.test(text)

const renderKey = (key: string, { flow, json }: Manner) => renderText(key, { flow, quotes: json ? "double" : "plain" })

const fieldsOf = (value: object): Fields =>
  (value instanceof Map ? [...value] : Object.entries(value)).filter(([, inner]) => inner !== undefined)

export const renderInline = (value: unknown, manner: Manner): string => {
  if (typeof value === "string") return renderText(value, manner)
  if (typeof value !== "object" || value === null) return String(value ?? null)
  const inner = { ...manner, flow: true }
  const list: unknown = value instanceof Inline ? value.values : value
  if (Array.isArray(list)) return `[${list.map((member) => renderInline(member, inner)).join(", ")}]`
  return `{${fieldsOf(value)
    .map((field) => renderFlowField(field, inner))
    .join(", ")}}`
}

export const renderFlowField = ([name, value]: Fields[number], manner: Manner) =>
  `${renderKey(name, manner)}: ${renderInline(value, manner)}`

export const indented = (lines: ReadonlyArray<string>, width: number) =>
  lines.map((line) => (line === "" ? line : " ".repeat(width) + line))

/** The lines of a list or map that has entries, else nothing: the value belongs on its key's line. */
const blockLines = (value: unknown, manner: Manner): ReadonlyArray<string> => {
  if (manner.flow || typeof value !== "object" || value === null || value instanceof Inline) return []
  return Array.isArray(value)
    ? value.flatMap((member) => renderMember(member, manner))
    : fieldsOf(value).flatMap((field) => renderField(field, manner))
}

/** The lines that go under the value's key. */
export const renderBelow = (value: unknown, manner: Manner) =>
  indented(blockLines(value, manner), Array.isArray(value) ? manner.listStep : manner.step)

export const renderField = ([name, value]: Fields[number], manner: Manner): ReadonlyArray<string> => {
  const below = renderBelow(value, manner)
  const key = `${renderKey(name, manner)}:`
  return below.length > 0 ? [key, ...below] : [`${key} ${renderInline(value, manner)}`]
}

export const renderMember = (value: unknown, manner: Manner, dashWidth = 2): ReadonlyArray<string> => {
  const [first = renderInline(value, manner), ...rest] = blockLines(value, manner)
  return ["-".padEnd(dashWidth) + first, ...indented(rest, dashWidth)]
}
