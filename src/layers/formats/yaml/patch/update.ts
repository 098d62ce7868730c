// Writes changes into one item.
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import type { YamlItem } from "../items.ts"
import { type Entry, entryNamed, Fault, isNull, type Node } from "../syntax/tree.ts"
import { readRecord, readText } from "../syntax/values.ts"
import { dependencyKey, levelEntries, readWork, siblingKey } from "../work.ts"
import {
  type Change,
  fieldOf,
  isListChange,
  type ListChange,
  membersFor,
  newEvidence,
  newField,
  valueFor
} from "./changes.ts"
import { type Editor, sharedValue } from "./editor.ts"
import type { Habits } from "./habits.ts"
import { appendMembers, isRewritable, rewriteList } from "./list-edits.ts"
import { retitled, titleProseOf } from "./naming.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { Inline } from "./render.ts"
import { flagValue, isAmongTags, labelValue, mirroringFlag, statusMarkOf } from "./status-marks.ts"

export const unwritable = (node: Node, id: string, form: "status" | "title", changes: ReadonlyArray<Change>) =>
  new Fault(
    {
      offset: node.start,
      rule: "field_unwritable",
      takesOnlyStatus: form === "status",
      message:
        `${id} is ${form === "status" ? "an ID-to-status entry, which takes only a status" : "a bare title"}, ` +
        `so it has no place for ${changes.map(fieldOf).join(", ")}.`,
      repair:
        form === "status"
          ? 'Change only the status, or make the entry a map with "status:" on a line below its ID.'
          : 'Make the entry a record: put "title: " before its text.'
    },
    node.pointer
  )

export const writeChanges = (
  editor: Editor,
  ledger: PatchedLedger,
  habits: Habits,
  item: YamlItem,
  changes: WorkChanges,
  pending: ReadonlyArray<Change>
) => {
  const record = item.entry.value
  if (item.borrowed) throw sharedValue(record)
  const { manner } = habits
  if (record.kind !== "map") {
    const form = item.form === "status" ? "status" : "title"
    const homeless = pending.filter((change) => form === "title" || change !== "status")
    if (homeless.length > 0) throw unwritable(record, item.id, form, homeless)
    return editor.replace(item.owner, item.entry, valueFor(habits, changes, "status"), manner)
  }
  const additions: Array<readonly [string, unknown]> = []
  const mark = statusMarkOf(ledger, habits, record)
  const prose = titleProseOf(ledger, item)

  const setFlag = (flag: Entry) => {
    const value = flagValue(flag, changes.status === "completed")
    if (flag.merged || flag !== entryNamed(record, flag.key)) additions.push([flag.key, value])
    else editor.replace(record, flag, value, manner)
  }

  /** True if the record has no status field to set besides. */
  const setMark = () => {
    const flag = mark?.flag ?? mirroringFlag(ledger, record)
    if (flag) setFlag(flag)
    // A change of the tags brings the label with it.
    if (mark?.label && changes.status && !(pending.includes("tags") && isAmongTags(ledger, record, mark.label))) {
      const { list, entry } = mark.label
      if (list.marked) throw sharedValue(list)
      editor.replace(list, entry, labelValue(mark.label, habits.statusWord(changes.status)), manner)
    }
    return mark !== undefined
  }

  const addEvidence = (entry: Entry) => {
    const old = entry.value
    const locators = newEvidence(readWork(ledger, item), changes)
    if (entry.merged || old.marked) throw sharedValue(old)
    if (old.kind === "list") return appendMembers(editor, old, locators, manner)
    const earlier = old.kind === "map" ? readRecord(old) : readText(old)
    editor.replace(record, entry, earlier === null ? locators : [earlier, ...locators], manner)
  }

  const setList = (entry: Entry, change: ListChange) => {
    const old = entry.value
    const members = membersFor(habits, changes, change)
    const says = (node: Node) =>
      change === "depends_on" ? siblingKey(item, dependencyKey(node) ?? "") : readText(node)
    if (old.kind === "list" && isRewritable(old, members, manner))
      return rewriteList(editor, old, members, says, manner)
    const staysSingle = old.kind === "scalar" && !isNull(old) && members.length === 1
    const isOnLines = manner.json ? habits.spreads(fieldOf(change)) : change === "acceptance"
    const value = staysSingle ? members[0] : isOnLines ? members : new Inline(members)
    editor.replace(record, entry, value, manner)
  }

  const setLevel = () => {
    const value = changes.evidence_level
    const verification = entryNamed(record, "verification")
    const inner = verification?.value
    const shared = verification?.merged === true || inner?.aliased === true
    const entries = levelEntries(record)
    for (const entry of entries) {
      const owner: Node = inner && entry === entryNamed(inner, entry.key) ? inner : record
      if (owner !== record && (shared || owner.marked)) throw sharedValue(owner)
      if (!entry.merged) editor.replace(owner, entry, value, manner)
      else if (owner === record) additions.push([entry.key, value])
      else if (owner.kind === "map") editor.addFields(owner, [[entry.key, value]], manner)
    }
    if (entries.length > 0) return
    if (!verification) additions.push(newField(habits, changes, "evidence_level"))
    else if (shared || inner?.marked) additions.push(["evidence_level", value])
    else if (inner?.kind === "map") editor.addFields(inner, [["evidence_level", value]], manner)
    else if (inner && isNull(inner)) editor.replace(record, verification, { evidence_level: value }, manner)
    else additions.push(["evidence_level", value])
  }

  for (const change of pending) {
    if (change === "evidence_level") {
      setLevel()
      continue
    }
    if (change === "status" && setMark()) continue
    if (change === "title" && prose) {
      editor.replace(record, prose, retitled(prose, changes.title ?? ""), manner)
      continue
    }
    const entries = ledger.find(record, fieldOf(change))
    if (entries.length === 0) additions.push(newField(habits, changes, change))
    for (const entry of entries) {
      if (change === "add_evidence") addEvidence(entry)
      // A field of the item's own overrides the merged one and leaves the others who share it alone.
      else if (entry.merged) additions.push([entry.key, valueFor(habits, changes, change)])
      else if (isListChange(change)) setList(entry, change)
      else editor.replace(record, entry, valueFor(habits, changes, change), manner)
    }
  }
  // Last, so that they follow whatever the item's last field gained.
  editor.addFields(record, additions, manner)
}
