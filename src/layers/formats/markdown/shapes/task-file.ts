// The markdown-tasks-v1 adapter: a task in each file, with its fields in the front matter or under its title.
import * as Either from "effect/Either"
import * as Predicate from "effect/Predicate"
import { posix } from "node:path"
import { prefixedBy } from "../../../../services/domain/planning/keys.ts"
import { type Diagnostic, noFacts } from "../../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../../services/domain/sources/manifest.ts"
import { isCompanion } from "../../../../services/domain/sources/source-paths.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import type { Adapter } from "../../adapter.ts"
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

const frontMatterFields = (record: unknown, { field_map }: SourceOptions) => {
  const fields: StatedFields & { parent?: string } = {}
  for (const [key, value] of Predicate.isRecord(record) ? Object.entries(record) : []) {
    const name = nameOf(key)
    const field = /^parent(?: id| task)?$/.test(name)
      ? "parent"
      : name === "name"
        ? "title"
        : fieldNamed(name, field_map)
    const texts = textsOf(value)
    // "Goal: …" is a sentence here, and no link to one of the project's goals.
    if (field === undefined || texts.length === 0 || (field === "goal" && /\s/.test(texts.join()))) continue
    const isList = Array.isArray(value) && ["acceptance", "tags", "paths", "goal", "depends_on"].includes(field)
    if (fields[field] === undefined || name === field) fields[field] = isList ? JSON.stringify(texts) : texts.join(", ")
  }
  return fields
}

/** A file that is called `task.md` goes by its folder's name, and `ID--title.md` by its ID. */
const nameOfFile = (path: string) => {
  const { dir, name } = posix.parse(path)
  return /^(?:task|ticket|issue|story|spec|readme|index)$/i.test(name)
    ? posix.basename(dir)
    : name.replace(/(?<=\w)--.*/, "")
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

  const [opening] = readOutline(readBlocks(lines, undefined, source.cached?.(parsePiece)), options).parts
  if (opening === undefined) return Either.right(noFacts)
  const [first] = opening.children
  const titled = first?.heading?.level === 1 ? first : undefined
  const { parent, ...stated } = frontMatterFields(front?.right.fields, options)
  const heading = splitHeadingNumber(titled?.headings.at(-1) ?? "")
  const fields = { ...statedFields(opening, options), ...(titled && statedFields(titled, options)), ...stated }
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
