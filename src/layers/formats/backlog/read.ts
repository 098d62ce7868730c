// The backlog-md-v1 adapter: a task or a milestone in each file. The folder that it lies in says which.
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { posix } from "node:path"
import { type Facts, noFacts } from "../../../services/domain/sources/facts.ts"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"
import type { Adapter, SourceText } from "../adapter.ts"
import { fencedLines } from "../markdown/syntax/fences.ts"
import { type FrontMatterFile, parseFrontMatter } from "../markdown/syntax/front-matter.ts"
import {
  criteriaIn,
  decodeRecord,
  factsOf,
  Id,
  maybe,
  requiring,
  skippedRecord,
  textOf,
  type TrackerItem,
  WordList,
  wordsOf
} from "../tracker-records.ts"
import { criteria, description, findSection, type Section } from "./sections.ts"
import { configuredStatuses } from "./settings.ts"

const Fields = Schema.Struct({
  id: Id,
  title: Schema.String,
  status: maybe(Schema.String),
  type: maybe(Schema.String),
  priority: maybe(Schema.String),
  milestone: maybe(Schema.String),
  assignee: maybe(WordList),
  labels: maybe(WordList),
  dependencies: maybe(WordList),
  parent_task_id: maybe(Schema.String),
  parent: maybe(Schema.String)
})
const decodeFields = decodeRecord(Fields)

/** IDs match in any letter case, and `7` or `task-7` still means task 7 after a project has chosen another prefix. */
export const referenceFrom = (ownId: string) => (written: string) => {
  const ownPrefix = /^(?!DRAFT-)(\D+)-\d/.exec(ownId)?.[1] ?? "TASK"
  return written.toUpperCase().replace(/^(?:TASK-)?(?=\d)/, () => `${ownPrefix}-`)
}

const isMarker = (line: string) => /^\s*<!--.*-->\s*$/.test(line)

const sectionOf = ({ body }: FrontMatterFile, section: Section) => {
  const span = findSection(body, section)
  if (!span) return []
  const fenced = fencedLines(body)
  return body.filter(
    (line, at) => at >= span.start && at < span.end && (span.isMarked || fenced[at] || !isMarker(line))
  )
}

export const folderOf = (path: string) => {
  const [, archive, folder] = /(?:^|\/)(archive\/)?([^/]+)\/[^/]+$/.exec(path) ?? []
  return { isArchived: archive !== undefined, folder }
}

const factsIn = ({ path, options, settings }: SourceText, file: FrontMatterFile, fields: typeof Fields.Type): Facts => {
  const { isArchived, folder } = folderOf(path)
  const written = String(fields.id).trim()
  const stated = {
    title: textOf(fields.title) ?? written,
    place: { file: path, pointer: "", start_line: 1, end_line: file.lineCount },
    summary: textOf(sectionOf(file, description).join("\n")),
    acceptance: criteriaIn(sectionOf(file, criteria))
  }
  if (folder === "milestones") {
    return {
      ...noFacts,
      plans: [{ ...stated, external_key: written, kind: "milestone", status: textOf(fields.status) }]
    }
  }
  const id = written.toUpperCase().replace(/^(?=\d)/, "TASK-")
  const reference = referenceFrom(id)
  const parent = textOf(fields.parent_task_id ?? fields.parent)
  const isCancelled = readStatus(fields.status ?? "") === "cancelled"
  const item: TrackerItem = {
    ...stated,
    // Backlog.md hands out an archived task's ID again, so only the file's name is its own.
    external_key: isArchived ? `archive/${folder}/${posix.parse(path).name}` : id,
    archived: isArchived,
    raw_status: textOf(fields.status),
    fixedStatus: folder === "drafts" ? "draft" : folder === "completed" && !isCancelled ? "completed" : undefined,
    kind: textOf(fields.type),
    owner: textOf(wordsOf(fields.assignee).join(", ")),
    priority: textOf(fields.priority),
    milestone: textOf(fields.milestone),
    tags: wordsOf(fields.labels),
    parent: parent && reference(parent),
    depends_on: requiring(wordsOf(fields.dependencies).map(reference))
  }
  // The first word that matches counts, so the user's own mapping goes before the tool's.
  const status_map = { ...options.status_map, ...configuredStatuses(settings), ...options.status_map }
  return factsOf([item], [], { ...options, status_map })
}

export const readBacklog: Adapter = (source) =>
  parseFrontMatter(source.text).pipe(
    Either.flatMap((file) =>
      Either.mapBoth(decodeFields(file.fields), {
        onLeft: (problem) => ({ problem, line: 1 }),
        onRight: (fields) => factsIn(source, file, fields)
      })
    ),
    Either.orElse(({ problem, line }) => Either.right({ ...noFacts, warnings: [skippedRecord("file", problem, line)] }))
  )
