// Adds items at the end of the ledger's last work list, in that list's style.
import type { WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { itemsOf, requireCollection, type YamlItem } from "../items.ts"
import type { Ledger, WorkList } from "../lists.ts"
import { type Collection, faultAt, isNull } from "../syntax/tree.ts"
import { blankWork, newField, outstanding } from "./changes.ts"
import { type Editor, sharedValue, writtenEntries } from "./editor.ts"
import { habitsOf } from "./habits.ts"
import { indented, renderField, renderInline, renderMember } from "./render.ts"
import { unwritable } from "./update.ts"

interface NewItem {
  readonly id: string
  readonly fields: WorkChanges
}

const skipPieces = () => false

/** A board's new work belongs in its column of planned work. */
const targetList = (ledger: Ledger): WorkList | undefined => {
  const lists = [...ledger.lists(skipPieces)]
  const candidates = lists.length > 0 ? lists : [...ledger.lists()]
  return (
    candidates.findLast(({ status }) => status === null || ledger.statusOf(status) === "planned") ?? candidates.at(-1)
  )
}

/** Past the comments that are indented under the last item, since they are its own. */
const endOfList = ({ text, nextLine }: Editor, list: Collection) => {
  let end = nextLine(list.end)
  const ownComment = new RegExp(` {${list.indent + 1},}#`, "y")
  for (ownComment.lastIndex = end; ownComment.test(text); ownComment.lastIndex = end) end = nextLine(end)
  return end
}

export const appendToLedger = (editor: Editor, ledger: Ledger, items: ReadonlyArray<NewItem>) => {
  const { root } = ledger.document
  const list = targetList(ledger)
  const node = list?.node ?? root
  let model: YamlItem | undefined
  for (const item of itemsOf(ledger, { wanted: skipPieces }))
    if (item.owner.start === node.start || !model) model = item
  const habits = habitsOf(ledger, model, node)
  const { manner } = habits

  const fieldsOf = ({ id, fields }: NewItem) => {
    const pending = outstanding(blankWork(id), fields)
    if (model?.form !== "status") return new Map(pending.map((change) => newField(habits, fields, change)))
    const homeless = pending.filter((change) => change !== "status")
    if (homeless.length > 0) throw unwritable(node, id, "status", homeless)
    return habits.statusWord(fields.status ?? "planned")
  }
  const recordOf = (item: NewItem) => {
    const fields = fieldsOf(item)
    const rest = typeof fields === "string" ? [[habits.nameOf("status"), fields] as const] : fields
    return new Map([[habits.nameOf("id"), habits.asWritten("id", item.id)], ...rest])
  }

  if (list === undefined) {
    const field = ["work_items", items.map(recordOf)] as const
    if (root.kind === "map") return editor.addFields(root, [field], manner)
    if (isNull(root) && root.start === root.end)
      return editor.insertLines(editor.text.length, renderField(field, manner))
    throw faultAt(root, "ledger_not_found", "This file has no place for a list of work.", 'Make it "work_items: []".')
  }
  requireCollection(node)
  if (node.aliased || list.holder?.entry.merged) throw sharedValue(node)

  const entries = writtenEntries(node)
  const last = entries.at(-1)
  if (node.kind === "scalar" || last === undefined) {
    const value = node.kind === "map" ? new Map(items.map((item) => [item.id, fieldsOf(item)])) : items.map(recordOf)
    if (list.holder) return editor.replace(list.holder.owner, list.holder.entry, value, manner)
    return editor.splice(node.start, node.end, renderInline(value, manner))
  }

  const flowItems = last.value.kind === "map" && last.value.flow
  const style = { ...manner, flow: node.flow || flowItems }
  if (node.flow) {
    if (node.kind === "map")
      return editor.addFields(
        node,
        items.map((item) => [item.id, fieldsOf(item)]),
        style
      )
    return editor.extendFlow(
      node,
      items.map((item) => renderInline(recordOf(item), style))
    )
  }
  const inset = last.value.kind === "map" && !flowItems && !last.value.aliased ? last.value.indent - node.indent : 2
  const spaced =
    entries.length > 1 && /\n\r?\n$/.test(editor.text.slice(last.start - node.indent - 3, last.start - node.indent))
  const lines = items.flatMap((item) => [
    ...(spaced ? [""] : []),
    ...(node.kind === "map"
      ? renderField([item.id, fieldsOf(item)], { ...style, step: inset })
      : renderMember(recordOf(item), style, Math.max(inset, 2)))
  ])
  editor.insertLines(endOfList(editor, node), indented(lines, node.indent))
}
