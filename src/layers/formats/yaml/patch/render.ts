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
  /** In JSON that gives each entry a line, the indentation of one level. */
  readonly unit?: string | undefined
}

/** A list that reads best on one line, such as a few keys. */
export class Inline {
  readonly values: ReadonlyArray<unknown>
  constructor(values: ReadonlyArray<unknown>) {
    this.values = values
  }
}

/** A word that is known to need no quotes where it goes, such as a flag. */
export class Bare {
  readonly word: string
  constructor(word: string) {
    this.word = word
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

const renderText = (text: string, { flow, quotes, json }: Pick<Manner, "flow" | "quotes" | "json">) => {
  if (json || quotes === "double" || unprintable.test(text)) return doubleQuoted(text)
  if (quotes === "single") return `'${text.replaceAll("'", "''")}'`
  const needsQuotes = otherType.test(text) || structural.test(text) || (flow && /[,[\]{}:?]/.test(text))
  return needsQuotes ? doubleQuoted(text) : text
}

/** Whether a block scalar can hold the text exactly, with no indentation or keep indicator. */
export const fitsBlock = (text: string) =>
  text !== "" && text === text.trim() && !unprintable.test(text.replaceAll("\n", "")) && !/^ +$/m.test(text)

const renderKey = (key: string, { flow, json }: Manner) => renderText(key, { flow, json, quotes: "plain" })

const fieldsOf = (value: object): Fields =>
  (value instanceof Map ? [...value] : Object.entries(value)).filter(([, inner]) => inner !== undefined)

const enclose = (open: string, entries: ReadonlyArray<string>, close: string, { unit }: Manner) =>
  unit === undefined || entries.length === 0
    ? open + entries.join(", ") + close
    : `${open}\n${entries.join(",\n").replace(/^/gm, unit)}\n${close}`

/** One line, unless the manner has a `unit`. The editor then moves the later lines in. */
export const renderInline = (value: unknown, manner: Manner): string => {
  if (typeof value === "string") return renderText(value, manner)
  if (value instanceof Bare) return value.word
  if (typeof value !== "object" || value === null) return String(value ?? null)
  const inner = { ...manner, flow: true, unit: value instanceof Inline ? undefined : manner.unit }
  const list: unknown = value instanceof Inline ? value.values : value
  return Array.isArray(list)
    ? enclose(
        "[",
        list.map((member) => renderInline(member, inner)),
        "]",
        inner
      )
    : enclose(
        "{",
        fieldsOf(value).map((field) => renderFlowField(field, inner)),
        "}",
        inner
      )
}

export const renderFlowField = ([name, value]: Fields[number], manner: Manner) =>
  `${renderKey(name, manner)}: ${renderInline(value, manner)}`

export const indented = (lines: ReadonlyArray<string>, width: number) =>
  lines.map((line) => (line === "" ? line : " ".repeat(width) + line))

/** The lines of a list or map that has entries, else nothing: the value belongs on its key's line. */
const blockLines = (value: unknown, manner: Manner): ReadonlyArray<string> => {
  if (manner.flow || typeof value !== "object" || value === null || value instanceof Inline || value instanceof Bare)
    return []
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
