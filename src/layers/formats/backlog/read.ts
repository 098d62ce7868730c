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
const referenceFrom = (ownId: string) => (written: string) => {
  const ownPrefix = /^(?!DRAFT-)(\D+)-\d/.exec(ownId)?.[1] ?? "TASK"
  return written.toUpperCase().replace(/^(?:TASK-)?(?=\d)/, () => `${ownPrefix}-`)
}

const isMarker = (line: string) => /^\s*<!--.*-->\s*$/.test(line)

/** Newer files enclose a section in comments, so that it may hold headings. Older ones have only its heading. */
const sectionOf = ({ body }: FrontMatterFile, heading: string, marker: string) => {
  const fenced = fencedLines(body)
  const find = (test: (line: string) => boolean, after = -1) =>
    body.findIndex((line, at) => at > after && !fenced[at] && test(line))
  const [begin = -1, end = -1] = ["BEGIN", "END"].map((edge) =>
    find((line) => line.trim() === `<!-- ${marker}:${edge} -->`)
  )
  if (begin >= 0 && end > begin) return body.slice(begin + 1, end)
  const start = find((line) => line.toLowerCase().startsWith(`## ${heading}`))
  const next = find((line) => line.startsWith("## "), start)
  return body.filter(
    (line, at) => start >= 0 && at > start && (next < 0 || at < next) && (fenced[at] || !isMarker(line))
  )
}

const factsIn = ({ path, options, settings }: SourceText, file: FrontMatterFile, fields: typeof Fields.Type): Facts => {
  const [, archive, folder] = /(?:^|\/)(archive\/)?([^/]+)\/[^/]+$/.exec(path) ?? []
  const written = String(fields.id).trim()
  const stated = {
    title: textOf(fields.title) ?? written,
    place: { file: path, pointer: "", start_line: 1, end_line: file.lineCount },
    summary: textOf(sectionOf(file, "description", "SECTION:DESCRIPTION").join("\n")),
    acceptance: criteriaIn(sectionOf(file, "acceptance criteria", "AC"))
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
    external_key: archive ? `archive/${folder}/${posix.parse(path).name}` : id,
    archived: archive !== undefined,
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
