// The backlog-md-v1 adapter: a task or a milestone in each file. The folder that it lies in says which.
import { posix } from "node:path"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { type Facts, noFacts } from "../../../services/domain/facts.ts"
import type { Adapter, SourceText } from "../adapter.ts"
import { type BacklogFile, parseBacklogFile, sectionOf } from "./backlog-file.ts"
import { criteriaOf, decodeRecord, Id, listOf, maybe, requiring, skippedRecord, textOf, Words } from "./records.ts"
import { factsOf, type Item } from "./work.ts"

const Fields = Schema.Struct({
  id: Id,
  title: Schema.String,
  status: maybe(Schema.String),
  type: maybe(Schema.String),
  priority: maybe(Schema.String),
  milestone: maybe(Schema.String),
  assignee: maybe(Words),
  labels: maybe(Words),
  dependencies: maybe(Words),
  parent_task_id: maybe(Schema.String),
  parent: maybe(Schema.String)
})
const decodeFields = decodeRecord(Fields)

/** IDs match in any letter case, and `7` or `task-7` still means task 7 after a project has chosen another prefix. */
const referenceFrom = (ownId: string) => (written: string) => {
  const ownPrefix = /^(?!DRAFT-)(\D+)-\d/.exec(ownId)?.[1] ?? "TASK"
  return written.toUpperCase().replace(/^(?:TASK-)?(?=\d)/, () => `${ownPrefix}-`)
}

const factsIn = ({ path, options }: SourceText, file: BacklogFile, fields: typeof Fields.Type): Facts => {
  const [, archive, folder] = /(?:^|\/)(archive\/)?([^/]+)\/[^/]+$/.exec(path) ?? []
  const written = String(fields.id).trim()
  const stated = {
    title: textOf(fields.title) ?? written,
    place: { file: path, pointer: "", start_line: 1, end_line: file.lineCount },
    summary: textOf(sectionOf(file, "description", "SECTION:DESCRIPTION").join("\n")),
    acceptance: criteriaOf(sectionOf(file, "acceptance criteria", "AC"))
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
  const item: Item = {
    ...stated,
    // Backlog.md hands out an archived task's ID again, so only the file's name is its own.
    external_key: archive ? `archive/${folder}/${posix.parse(path).name}` : id,
    archived: archive !== undefined,
    raw_status: textOf(fields.status),
    fixedStatus: folder === "drafts" ? "draft" : undefined,
    ownStatus: folder === "completed" ? "completed" : undefined,
    kind: textOf(fields.type),
    owner: textOf(listOf(fields.assignee).join(", ")),
    priority: textOf(fields.priority),
    milestone: textOf(fields.milestone),
    tags: listOf(fields.labels),
    parent: parent && reference(parent),
    depends_on: requiring(listOf(fields.dependencies).map(reference))
  }
  return factsOf([item], [], options)
}

export const readBacklog: Adapter = (source) =>
  parseBacklogFile(source.text).pipe(
    Either.flatMap((file) =>
      Either.mapBoth(decodeFields(file.fields), {
        onLeft: (problem) => ({ problem, line: 1 }),
        onRight: (fields) => factsIn(source, file, fields)
      })
    ),
    Either.orElse(({ problem, line }) => Either.right({ ...noFacts, warnings: [skippedRecord("file", problem, line)] }))
  )
