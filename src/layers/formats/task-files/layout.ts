// Where a task file states each of its fields.
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { escapeRegExp } from "../../../services/domain/text/wording.ts"
import { frontMatterOf } from "../front-matter-edits.ts"
import { partsWithin } from "../markdown/outline.ts"
import { frontMatterField, readBody } from "../markdown/shapes/task-file.ts"
import { frontMatterEnd } from "../markdown/syntax/blocks.ts"
import { linesOf } from "../markdown/syntax/pieces.ts"
import { isCriteriaName, nameOf, oneLine } from "../markdown/syntax/text.ts"

/** The fields that are one value or one list, in front matter or after a label. */
export const simpleFields = [
  "status",
  "kind",
  "priority",
  "milestone",
  "depends_on",
  "tags",
  "goals",
  "next_action",
  "blocker"
] as const satisfies ReadonlyArray<keyof WorkChanges>
export type SimpleField = (typeof simpleFields)[number]

/** Text as it is, and with Markdown's signs escaped for when it would not read back otherwise. */
export const spellings: ReadonlyArray<(text: string) => string> = [
  oneLine,
  (text) => oneLine(text).replace(/[\\`*_[\]<>&#|~{}]|^[-+]|(?<=^\d+)[.)]/g, "\\$&")
]

const mostPlaces = 12

export type Layout = ReturnType<typeof layoutOf>

/** `text` ends with a line break. */
export const layoutOf = (text: string, options: SourceOptions) => {
  const lines = linesOf(text)
  const front = frontMatterOf(text)
  const body = readBody(lines, { options })
  const bodyStart = text.split(/(?<=\n)/, frontMatterEnd(lines)).join("").length
  const sections = (body ? partsWithin(body.opening) : []).filter((part) => part.heading && part !== body?.titled)
  const ownName = (field: string) => (field === "goals" ? "goal" : field)

  const frontKey = (field: string) => {
    const keys = [...front.keys()].filter((key) => frontMatterField(key, options) === ownName(field))
    return keys.find((key) => nameOf(key) === ownName(field)) ?? keys[0]
  }
  const labelled = (field: SimpleField | "id") => body?.labelled[field === "goals" ? "goal" : field]

  /** Every place below the front matter where a value may be written. Reading has dropped its emphasis and links. */
  const placesOf = (value: string) => {
    const between = String.raw`(?:[*_\\[]|\]\([^()\n]*\))*`
    const pattern = new RegExp(
      `(?<![\\p{L}\\p{N}])\\\\?${[...value.slice(0, 400)].map(escapeRegExp).join(between)}`,
      "gu"
    )
    return [...text.slice(bodyStart).matchAll(pattern)].slice(0, mostPlaces).map(({ index, 0: found }) => {
      const start = bodyStart + index
      const end = start + found.length
      // Marks that open inside the value close after it, and the other way round.
      const [before, after] = [
        /\**$/.exec(text.slice(Math.max(start - 3, 0), start)),
        /^\**/.exec(text.slice(end, end + 3))
      ].map((marks) => marks?.[0].length ?? 0)
      const isSplit = (found.match(/\*+/g)?.length ?? 0) % 2 === 1
      return isSplit ? (after ? { start, end: end + after } : { start: start - (before ?? 0), end }) : { start, end }
    })
  }

  const criteria = sections.find(({ headings }) => isCriteriaName(nameOf(headings.at(-1) ?? "")))
  return { text, lines, front, body, sections, criteria, frontKey, labelled, placesOf }
}
