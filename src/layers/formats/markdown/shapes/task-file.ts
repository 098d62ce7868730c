// The markdown-tasks-v1 adapter: a task in each file, with its fields in the front matter or under its title.
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { posix } from "node:path"
import { prefixedBy } from "../../../../services/domain/planning/keys.ts"
import { type Diagnostic, noFacts } from "../../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { isCompanion } from "../../../../services/domain/sources/source-paths.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import type { Adapter, SourceText } from "../../adapter.ts"
import { skippedRecord } from "../../tracker-records.ts"
import type { ListEntry, StatedFields } from "../items/entry.ts"
import { splitHeadingNumber, statusNamed } from "../items/titles.ts"
import { workFactsOf } from "../ledger.ts"
import { partsWithin, readOutline } from "../outline.ts"
import { frontMatterEnd } from "../syntax/blocks.ts"
import { parseFrontMatter } from "../syntax/front-matter.ts"
import { linesOf, parsePiece, readBlocks, refusingDeepNesting } from "../syntax/pieces.ts"
import { isBlank, nameOf } from "../syntax/text.ts"
import { fieldNamed } from "./columns.ts"
import { addDetails, statedFields } from "./task-section.ts"

const textsOf = (value: unknown) => [value].flat().filter((text) => typeof text === "string" && !isBlank(text))

/** The field that a key of the front matter states. */
export const frontMatterField = (key: string, { field_map }: SourceOptions) => {
  const name = nameOf(key)
  return /^parent(?: id| task)?$/.test(name) ? "parent" : name === "name" ? "title" : fieldNamed(name, field_map)
}

const frontMatterFields = (record: unknown, options: SourceOptions) => {
  const fields: StatedFields & { parent?: string } = {}
  for (const [key, value] of Predicate.isRecord(record) ? Object.entries(record) : []) {
    const field = frontMatterField(key, options)
    const texts = textsOf(value)
    // "Goal: …" is a sentence here, and no link to one of the project's goals.
    if (field === undefined || texts.length === 0 || (field === "goal" && /\s/.test(texts.join()))) continue
    const isList = Array.isArray(value) && ["acceptance", "tags", "paths", "goal", "depends_on"].includes(field)
    if (fields[field] === undefined || nameOf(key) === field)
      fields[field] = isList ? JSON.stringify(texts) : texts.join(", ")
  }
  return fields
}

export const isNamedByFolder = (path: string) =>
  /^(?:task|ticket|issue|story|spec|readme|index)$/i.test(posix.parse(path).name)

/** A file that is called `task.md` goes by its folder's name, and `ID--title.md` by its ID. */
export const nameOfFile = (path: string) => {
  const { dir, name } = posix.parse(path)
  return isNamedByFolder(path) ? posix.basename(dir) : name.replace(/(?<=\w)--.*/, "")
}

/** What a file says below its front matter: its title's heading, and the fields stated around that. */
export const readBody = (lines: ReadonlyArray<string>, { options, cached }: Pick<SourceText, "options" | "cached">) => {
  const [opening] = readOutline(readBlocks(lines, undefined, cached?.(parsePiece)), options).parts
  if (opening === undefined) return undefined
  const [first] = opening.children
  const titled = first?.heading?.level === 1 ? first : undefined
  const heading = splitHeadingNumber(titled?.headings.at(-1) ?? "")
  const labelled: StatedFields = { ...statedFields(opening, options), ...(titled && statedFields(titled, options)) }
  return { opening, titled, heading, labelled }
}

export const readTaskFile: Adapter = refusingDeepNesting((source) => {
  const { path, text, options } = source
  const skip = (problem: string, line: number) =>
    Either.right({
      ...noFacts,
      warnings: isCompanion(posix.basename(path)) ? [] : [skippedRecord("file", problem, line)]
    })
  if (/template/i.test(posix.basename(path)) && isCompanion(posix.basename(path))) return Either.right(noFacts)
  const lines = linesOf(text)
  const front = frontMatterEnd(lines) > 0 ? parseFrontMatter(text) : undefined
  if (front && Either.isLeft(front)) return skip(front.left.problem, front.left.line)

  const body = readBody(lines, source)
  if (body === undefined) return Either.right(noFacts)
  const { opening, titled, heading, labelled } = body
  const { parent, ...stated } = frontMatterFields(front?.right.fields, options)
  const fields = { ...labelled, ...stated }
  fields.title ??= heading.rest || nameOfFile(path)

  // Moving a file to done/ is how it is closed, whatever it still says.
  const folders = posix.dirname(path).split("/")
  const byFolder = statusNamed(folders.at(-1) ?? "")
  const isMoved = folders.length > 1 && ["completed", "cancelled"].includes(readStatus(byFolder ?? ""))
  const status =
    isMoved && !["completed", "cancelled"].includes(readStatus(fields.status ?? "")) ? byFolder : fields.status
  if (status === undefined && (byFolder === undefined || isCompanion(posix.basename(path))))
    return skip("it states no status", 1)
  fields.status = status ?? byFolder

  const described = fields.summary
  delete fields.summary
  addDetails(fields, titled ? opening.children.flatMap(partsWithin) : partsWithin(opening), lines)
  if (described !== undefined) fields.summary = [described, fields.summary ?? []].flat().join("\n\n")

  const id = fields.id ?? (/^[A-Z]/.test(heading.label ?? "") ? heading.label : null) ?? nameOfFile(path)
  const endLine = lines.findLastIndex((line) => line.trim() !== "") + 1
  const entry: ListEntry = {
    line: 1,
    endLine,
    fields,
    label: null,
    box: null,
    headings: [],
    parent: null,
    comments: []
  }
  const warnings: Array<Diagnostic> = []
  const work = workFactsOf(new Map([[id, entry]]), source, (warning) => warnings.push(warning)).map((fact) => ({
    ...fact,
    parent: parent === undefined ? null : prefixedBy(options)(parent),
    archived: folders.some((folder) => /^_?archived?$/i.test(folder))
  }))
  return Either.right({ ...noFacts, work, warnings })
})
