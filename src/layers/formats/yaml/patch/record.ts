// Sets fields of a record by their written names, for formats that keep their own record in YAML or JSON.
import { entryNamed, faultAt, type Node } from "../syntax/tree.ts"
import type { Editor } from "./editor.ts"
import { rewriteList } from "./list-edits.ts"
import type { Fields, Manner } from "./render.ts"

/** `says` gives the value that an old member of a list stands for, so that it can stay as it is written. */
export const setFields = (
  editor: Editor,
  record: Node,
  fields: Fields,
  manner: Manner,
  says: (name: string, member: string) => string = (_, member) => member
) => {
  if (record.kind !== "map") throw faultAt(record, "wrong_type", "This is no record of fields.", "Edit it by hand.")
  for (const [name, value] of fields) {
    const entry = entryNamed(record, name)
    if (entry === undefined) continue
    const old = entry.value
    const saysOf = (node: Node) => (node.kind === "scalar" && node.text !== null ? says(name, node.text) : null)
    if (old.kind === "list" && old.parts.length > 0 && Array.isArray(value) && value.length > 0)
      rewriteList(editor, old, value, saysOf, manner)
    else editor.replace(record, entry, value, manner)
  }
  editor.addFields(
    record,
    fields.filter(([name]) => !entryNamed(record, name)),
    manner
  )
}
