// A change as the fields of a Task Master record.
import { idIn } from "../../../services/domain/planning/keys.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { rewriteCriteria } from "../criteria-lines.ts"
import { oneLine } from "../markdown/syntax/text.ts"
import type { ChangedField } from "../tracker-changes.ts"
import { criteriaIn } from "../tracker-records.ts"
import type { Fields } from "../yaml/patch/render.ts"
import { entryNamed, type Node } from "../yaml/syntax/tree.ts"
import { readTexts } from "../yaml/syntax/values.ts"
import { defaultTag } from "./read.ts"

const statusWords: Partial<Record<WorkStatus, string>> = {
  planned: "pending",
  ready: "pending",
  in_progress: "in-progress",
  blocked: "blocked",
  completed: "done",
  cancelled: "cancelled"
}

export const namesOf: Partial<Record<ChangedField, ReadonlyArray<string>>> = {
  title: ["title"],
  status: ["status"],
  priority: ["priority"],
  summary: ["description", "details"],
  acceptance: ["acceptanceCriteria", "testStrategy"],
  depends_on: ["dependencies"]
}

export interface TaskId {
  readonly tag: string
  /** `12`, or `12.3` for a subtask. */
  readonly id: string
}

export const taskIdOf = (options: SourceOptions, key: string): TaskId => {
  const [, tag = defaultTag, id = key] = /^(?:(.*)\/)?([^/]*)$/s.exec(idIn({ options }, key)) ?? []
  return { tag, id }
}

/** What a record's values depend on, besides the change. */
export interface TaskSetting extends TaskId {
  /** Absent for a new task. */
  readonly record: Node | undefined
  readonly resolve: (key: string) => TaskId
  /** Task Master writes a task's ID as a number at first, and as text after it has changed a status. */
  readonly hasTextIds: boolean
  readonly priorities: ReadonlyArray<string>
}

export const holds = ({ tag, resolve, priorities }: TaskSetting, changes: WorkChanges, field: ChangedField) => {
  if (field === "status") return statusWords[changes.status ?? "unknown"] !== undefined
  if (field === "priority") return priorities.includes(changes.priority ?? "")
  if (field === "depends_on")
    return (changes.depends_on ?? []).map(resolve).every((on) => on.tag === tag && /^\d+(?:\.\d+)?$/.test(on.id))
  // Task Master fails on a task without a title or a description.
  if (field === "title" || field === "summary") return changes[field]?.trim() !== ""
  return field in namesOf
}

const textsOf = (record: Node | undefined, name: string) => {
  const entry = record && entryNamed(record, name)
  return entry ? readTexts(entry.value) : []
}

/** The summary is `description` and then `details`. A part that it still has stays as it is. */
const summaryFields = (record: Node | undefined, summary: string): Fields => {
  const [description = "", details = ""] = ["description", "details"].map((name) => textsOf(record, name).join("\n\n"))
  if (details && summary.endsWith(`\n\n${details.trimEnd()}`))
    return [["description", summary.slice(0, -details.trimEnd().length - 2)]]
  if (record && !entryNamed(record, "details")) return [["description", summary]]
  if (description && summary.startsWith(`${description}\n\n`))
    return [["details", summary.slice(description.length + 2)]]
  const [first, ...rest] = summary.trim().split("\n\n")
  return [
    ["description", first],
    ["details", rest.join("\n\n")]
  ]
}

/** The criteria are `acceptanceCriteria` and then `testStrategy`, which takes whatever does not stay in the first. */
const criteriaFields = (record: Node | undefined, criteria: ReadonlyArray<string>): Fields => {
  const rewritten = (name: string, wanted: ReadonlyArray<string>): Fields => {
    const texts = textsOf(record, name)
    if (criteriaIn(texts).map(oneLine).join("\n") === wanted.map(oneLine).join("\n")) return []
    const lines = rewriteCriteria(
      texts.flatMap((text) => text.split("\n")),
      wanted,
      { says: (line) => criteriaIn(line)[0], lead: "" }
    )
    return [[name, record && entryNamed(record, name)?.value.kind === "list" ? lines : lines.join("\n")]]
  }
  const own = criteriaIn(textsOf(record, "acceptanceCriteria")).map(oneLine)
  const count = criteria.findLastIndex((criterion) => own.includes(oneLine(criterion))) + 1
  return [
    ...rewritten("acceptanceCriteria", criteria.slice(0, count)),
    ...rewritten("testStrategy", criteria.slice(count))
  ]
}

/** A subtask names a sibling by its number alone. */
export const writtenDependency = ({ id: own, hasTextIds }: TaskSetting, id: string) => {
  const [task, part] = id.split(".")
  if (part === undefined) return hasTextIds && !own.includes(".") ? id : Number(id)
  return own.startsWith(`${task}.`) ? Number(part) : id
}

export const fieldsFor = (task: TaskSetting, changes: WorkChanges, field: ChangedField): Fields => {
  switch (field) {
    case "status":
      return [[field, statusWords[changes.status ?? "planned"]]]
    case "summary":
      return summaryFields(task.record, changes.summary ?? "")
    case "acceptance":
      return criteriaFields(task.record, changes.acceptance ?? [])
    case "depends_on":
      return [["dependencies", changes.depends_on?.map((key) => writtenDependency(task, task.resolve(key).id))]]
    default:
      return [[field, changes[field]]]
  }
}
