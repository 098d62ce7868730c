// Fits an update to its record: what is written, what follows from that, and what the record has no place for.
import * as Struct from "effect/Struct"
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { oneLine } from "../../markdown/syntax/text.ts"
import type { YamlItem } from "../items.ts"
import { entryNamed } from "../syntax/tree.ts"
import { levelEntries } from "../work.ts"
import { type Change, fieldOf, outstanding, type Work } from "./changes.ts"
import type { Habits } from "./habits.ts"
import { hasNoId, idBeside, isSummaryToo, retitled, titleProseOf } from "./naming.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { isAmongTags, statusMarkOf, withStatusLabel } from "./status-marks.ts"

export interface Fit {
  /** All that the item must say afterwards. */
  readonly changes: WorkChanges
  readonly written: ReadonlyArray<Change>
  readonly unheld: ReadonlyArray<Change>
  /** A new title gives an item without an ID a new key. */
  readonly id: string
}

const evidenceChanges: ReadonlyArray<Change> = ["add_evidence", "evidence_level", "ordinary_completion"]

export const fitChanges = (
  ledger: PatchedLedger,
  habits: Habits,
  item: YamlItem,
  before: Work,
  requested: WorkChanges
): Fit => {
  const { isJson, foreign } = ledger
  const record = item.entry.value
  const mark = statusMarkOf(ledger, habits, record)
  const label = mark?.label && isAmongTags(ledger, record, mark.label) ? mark.label : undefined
  const prose = titleProseOf(ledger, item)
  const isProseShared = isSummaryToo(ledger, item, prose)
  const isKeyedByTitle = hasNoId(ledger, item)
  const status = mark?.flag && requested.status === "ready" ? "planned" : requested.status
  const tagged = (tags: ReadonlyArray<string>) =>
    label ? withStatusLabel(tags, label, habits, status === before.status ? undefined : status) : tags
  const asked: WorkChanges = {
    ...requested,
    status,
    title: requested.title && (prose || isKeyedByTitle) ? oneLine(requested.title) : requested.title,
    tags: requested.tags && tagged(requested.tags)
  }

  const has = (change: Change) => ledger.find(record, fieldOf(change)).length > 0 || (change === "title" && !!prose)
  const isInUse = (change: Change) =>
    change === "evidence_level"
      ? habits.records.some((other) => levelEntries(other).length > 0)
      : habits.example(fieldOf(change)) !== undefined
  const isHeld = (change: Change) => {
    // In YAML these are refused later, with advice on how to make the entry a record.
    if (item.form !== "record") return !isJson || (item.form === "status" && change === "status")
    if (evidenceChanges.includes(change)) return !isJson && (!foreign || isInUse(change))
    if (change === "status") {
      if (mark?.flag) return status === "planned" || status === "completed"
      return !isJson || item.status === null || has(change) || mark !== undefined
    }
    if (change === "summary" && isProseShared) return false
    // The name is taken by a value of another shape, such as `steps` that are records.
    if (foreign && !has(change) && entryNamed(record, habits.nameOf(fieldOf(change)))) return false
    return status === undefined || !(isJson || mark) || has(change)
  }

  const pending = outstanding(before, asked)
  const written = pending.filter(isHeld)
  const unheld = pending.filter((change) => !isHeld(change))
  const title = written.includes("title") ? asked.title : undefined
  const changes: WorkChanges = {
    ...Struct.omit(asked, ...unheld),
    ...(label && { tags: asked.tags ?? tagged(before.tags) }),
    ...(title && prose && isProseShared && { summary: retitled(prose, title) })
  }
  return { changes, written, unheld, id: title && isKeyedByTitle ? idBeside(ledger, item, title) : item.id }
}
