// The drafts that change one item, best first.
import * as Struct from "effect/Struct"
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { alreadySays, type Draft } from "../../patcher.ts"
import { rewriteRemark, setTitle } from "./fields/title.ts"
import { fieldNames, sourceFor } from "./fields/values.ts"
import { type Adding, writeField } from "./fields/write.ts"
import type { Item, WorkList } from "./list.ts"
import { referencesIn } from "./references.ts"
import { type Way, waysToShow } from "./status/ways.ts"

const neverHeld = ["add_evidence", "evidence_level", "ordinary_completion", "parent"] as const

/** What differs from what the item says. */
const outstanding = ({ work }: Item, changes: WorkChanges): WorkChanges => {
  const isSaid = (field: keyof WorkChanges) =>
    field === "add_evidence" ? !changes.add_evidence?.length : alreadySays(work, Struct.pick(changes, field))
  return Struct.omit(changes, ...Struct.keys(changes).filter(isSaid))
}

/** A summary takes in a heading's whole section, a row's unread cells, and any status that is also a report. */
const summaryQuotes = ({ shape, entry }: Item, changes: WorkChanges) =>
  shape === "heading" ||
  (shape === "row" && (changes.status !== undefined || changes.summary !== undefined)) ||
  entry.details?.some(({ field }) => field === "status") === true

const draftOf = (list: WorkList, item: Item, changes: WorkChanges, adding: Adding, showStatus?: Way): Draft => {
  const editor = list.edit()
  const { entry, work } = item
  const unheld: Array<keyof WorkChanges> = neverHeld.filter((field) => changes[field] !== undefined)
  const quoting: Array<"title" | "summary"> = summaryQuotes(item, changes) ? ["summary"] : []
  const hasRemark = entry.remarked === true && work.depends_on.length > 0
  const isLined = entry.details?.some(({ field }) => field === "depends_on") === true

  if (changes.title !== undefined) setTitle(list, editor, item, changes.title)
  // A new title takes the old one's remark away, so its dependencies need a line.
  const keys =
    changes.depends_on ?? (changes.title !== undefined && hasRemark ? work.depends_on.map(({ key }) => key) : undefined)
  const references = referencesIn(list, editor)
  // No item gets an ID for a dependency that is left out.
  const isLeftOut =
    adding === "nothing" && !hasRemark && !writeField(list, list.edit(), item, "depends_on", keys ?? [], adding)
  const values = { ...changes, depends_on: isLeftOut ? keys : keys?.map(references.nameOf) }
  for (const field of fieldNames) {
    const value = values[field] === null ? "" : values[field]
    if (value === undefined) continue
    if (field === "depends_on" && hasRemark && changes.title === undefined) {
      const source = sourceFor(list, field, value, "line")
      const fitsRemark = !isLined && /^[\w.,/ -]*$/.test(source)
      quoting.push("title")
      if (rewriteRemark(editor, item, fitsRemark ? source : "") && fitsRemark) continue
    }
    if (!writeField(list, editor, item, field, value, adding)) unheld.push(field)
  }
  if (showStatus) showStatus(editor)
  else if (changes.status !== undefined) unheld.unshift("status")
  return { files: [{ path: list.source.path, text: editor.result() }], unheld, quoting }
}

export function* updateDrafts(list: WorkList, item: Item, given: WorkChanges): Generator<Draft> {
  const changes = outstanding(item, given)
  if (given.status === undefined) {
    yield draftOf(list, item, changes, "lines")
    yield draftOf(list, item, changes, "comments")
    return
  }
  const ways = changes.status === undefined ? [] : waysToShow(list, item, changes.status)
  for (const way of ways) yield draftOf(list, item, changes, "nothing", way)
  yield draftOf(list, item, changes, "nothing")
}
