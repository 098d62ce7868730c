// Adds items at the end of the ledger's last work list, in that list's style.
import type { NewWork } from "../../../../services/domain/planning/ledger-edit.ts"
import { itemsOf, requireCollection, type YamlItem } from "../items.ts"
import type { Ledger, WorkList } from "../lists.ts"
import { type Collection, entryNamed, faultAt, isNull } from "../syntax/tree.ts"
import { type Editor, sharedValue, writtenEntries } from "./editor.ts"
import { habitsOf } from "./habits.ts"
import { type PlacedItem, placeItems } from "./new-items.ts"
import { entryOf, recordOf } from "./new-record.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { indented, type Manner, renderField, renderInline, renderMember } from "./render.ts"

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

const extendList = (
  editor: Editor,
  list: Pick<WorkList, "node" | "holder">,
  items: ReadonlyArray<PlacedItem>,
  manner: Manner
) => {
  const { node } = list
  requireCollection(node)
  if (node.aliased || list.holder?.entry.merged) throw sharedValue(node)

  const entries = writtenEntries(node)
  const last = entries.at(-1)
  if (node.kind === "scalar" || last === undefined) {
    const value = node.kind === "map" ? new Map(items.map((item) => [item.id, entryOf(item)])) : items.map(recordOf)
    if (list.holder) return editor.replace(list.holder.owner, list.holder.entry, value, manner)
    return editor.splice(node.start, node.end, renderInline(value, manner))
  }

  const flowItems = last.value.kind === "map" && last.value.flow
  const style = { ...manner, flow: node.flow || flowItems }
  if (node.flow) {
    if (node.kind === "map")
      return editor.addFields(
        node,
        items.map((item) => [item.id, entryOf(item)]),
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
      ? renderField([item.id, entryOf(item)], { ...style, step: inset })
      : renderMember(recordOf(item), style, Math.max(inset, 2)))
  ])
  editor.insertLines(endOfList(editor, node), indented(lines, node.indent))
}

/** Gives the items as they are to be read back, in the order asked. */
export const appendToLedger = (
  editor: Editor,
  ledger: PatchedLedger,
  requested: ReadonlyArray<NewWork>
): ReadonlyArray<PlacedItem> => {
  const { root } = ledger.document
  const list = targetList(ledger)
  const node = list?.node ?? root
  let model: YamlItem | undefined
  for (const item of itemsOf(ledger, { wanted: skipPieces }))
    if (item.owner.start === node.start || !model) model = item
  const habits = habitsOf(ledger, model, node)
  const { manner } = habits
  const placed = placeItems({ ledger, habits, model, node }, requested)

  for (const outer of new Set(placed.flatMap(({ within }) => within ?? []))) {
    const parts = placed.filter(({ within }) => within === outer)
    const { record, name } = outer
    const entry = entryNamed(record, name)
    const style = parts[0]?.habits.manner ?? manner
    if (entry) extendList(editor, { node: entry.value, holder: { owner: record, entry } }, parts, style)
    else editor.addFields(record, [[name, parts.map(recordOf)]], style)
  }

  const items = placed.filter(({ isNested }) => !isNested)
  if (items.length === 0) return placed
  const field = () => ["work_items", items.map(recordOf)] as const
  if (list) extendList(editor, list, items, manner)
  else if (root.kind === "map") editor.addFields(root, [field()], manner)
  else if (isNull(root) && root.start === root.end) editor.insertLines(editor.text.length, renderField(field(), manner))
  else
    throw faultAt(root, "ledger_not_found", "This file has no place for a list of work.", 'Make it "work_items: []".')
  return placed
}
