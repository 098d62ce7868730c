// Writes one field of an item: where it is stated, else on a line of its own, else in a comment.
import { setComment } from "../comments.ts"
import type { Item, WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { addDetails, detailsFor, rewriteDetails, rewriteMarkers } from "./details.ts"
import { rewriteCell } from "./rows.ts"
import { addToSection, rewriteSection, sectionLinesFor } from "./sections.ts"
import { columnName, type Field, membersOf, needsComment, type Value } from "./values.ts"

/** What may be added for a field that the item has no place for. */
export type Adding = "lines" | "comments" | "nothing"

const rewrite = (list: WorkList, editor: LineEditor, item: Item, field: Field, value: Value) =>
  item.shape === "row"
    ? rewriteCell(list, editor, item, field, value)
    : item.shape === "list"
      ? rewriteDetails(list, editor, item, field, value)
      : rewriteSection(list, editor, item, field, value)

/** The lines that state a field under an item of this shape; or nothing, if it takes a comment. */
export const linesFor = (
  list: WorkList,
  shape: Item["shape"],
  field: Field,
  value: Value
): ReadonlyArray<string> | undefined =>
  shape === "row" || needsComment(value)
    ? undefined
    : (shape === "list" ? detailsFor : sectionLinesFor)(list, field, value)

/** False if the field was left out. */
export const writeField = (
  list: WorkList,
  editor: LineEditor,
  item: Item,
  field: Field,
  given: Value,
  adding: Adding
): boolean => {
  const value = item.shape === "list" ? rewriteMarkers(editor, item, field, given) : given
  const isEmpty = membersOf(value).length === 0
  if (item.entry.commented?.[columnName(field)] !== undefined) {
    setComment(editor, item, field, isEmpty ? null : value)
    return true
  }
  const isAwkward =
    needsComment(value) || (item.shape === "list" && field === "summary" && !isEmpty && !detailsFor(list, field, value))
  if (isAwkward && adding === "nothing") return false
  if (isAwkward) rewrite(list, editor, item, field, "")
  else if (rewrite(list, editor, item, field, value) || isEmpty) return true
  if (adding === "nothing") return false
  const lines = adding === "lines" ? linesFor(list, item.shape, field, value) : undefined
  if (lines && item.shape === "list") addDetails(list, editor, item, lines)
  else if (lines && item.shape === "heading") addToSection(list, editor, item, field, lines)
  else setComment(editor, item, field, value)
  return true
}
