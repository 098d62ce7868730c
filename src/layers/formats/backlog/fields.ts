// A change as the front matter and the sections of a Backlog.md task.
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { rewriteCriteria } from "../criteria-lines.ts"
import { oneLine } from "../markdown/syntax/text.ts"
import type { ChangedField } from "../tracker-changes.ts"
import { criteriaIn } from "../tracker-records.ts"
import { settingsIn, statusWordFor } from "./settings.ts"

export const frontMatterNames: Partial<Record<ChangedField, string>> = {
  title: "title",
  status: "status",
  tags: "labels",
  milestone: "milestone",
  depends_on: "dependencies",
  parent: "parent_task_id",
  priority: "priority",
  kind: "type"
}

export const holds = (settings: string | undefined, changes: WorkChanges, field: ChangedField) => {
  if (field === "status") return statusWordFor(settings, changes.status ?? "unknown") !== undefined
  if (field === "priority")
    return settingsIn(settings).priorities.some((word) => word.toLowerCase() === changes.priority?.toLowerCase())
  return field in frontMatterNames || field === "summary" || field === "acceptance"
}

/** `idOf` spells a key as the file is to name it. */
export const valueFor = (
  settings: string | undefined,
  changes: WorkChanges,
  field: ChangedField,
  idOf: (key: string) => string
): unknown => {
  if (field === "status") return statusWordFor(settings, changes.status ?? "planned")
  if (field === "depends_on") return changes.depends_on?.map(idOf)
  if (field === "parent") return changes.parent && idOf(changes.parent)
  const value = changes[field]
  return typeof value === "string" ? oneLine(value) : value
}

/** Backlog.md dates its tasks in UTC, to the minute. */
export const dateOf = (now: number) => new Date(now).toISOString().slice(0, 16).replace("T", " ")

export const summaryLines = (summary = "") => (summary.trim() === "" ? [] : summary.trim().split(/\r\n|[\r\n]/))

export const checklistLines = (wanted: ReadonlyArray<string>, old: ReadonlyArray<string> = []) =>
  rewriteCriteria(old, wanted, {
    says: (line) => (/^\s*<!--.*-->\s*$/.test(line) ? undefined : criteriaIn(line)[0]),
    lead: "- [ ] #1 "
  })
