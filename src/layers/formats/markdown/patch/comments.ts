// Writes the `<!-- awr:field=JSON -->` comments that hold what an item has no other place for.
import { assignment, commentField } from "../syntax/comments.ts"
import { addComment } from "./item-text.ts"
import type { Item } from "./list.ts"
import { cellsOf, changeCell } from "./text/cells.ts"
import type { LineEditor } from "./text/editor.ts"
import { inertJson } from "./text/escape.ts"

type CommentValue = string | ReadonlyArray<string>

export const commentFor = (field: string, value: CommentValue): string => `<!-- awr:${field}=${inertJson(value)} -->`

const comment = / ?(?<![\\`])<!--\s*awr:.*?-->/g
const spacedAssignment = new RegExp(`(\\s*)${assignment.source}`, "g")

const reassigned = (text: string, field: string, value: CommentValue | null) =>
  text.replace(comment, (found) => {
    const body = found.slice(0, -3).replace(spacedAssignment, (whole, _space: string, name: string, old: string) => {
      if (commentField(name) !== field) return whole
      return value === null ? "" : whole.slice(0, whole.length - old.length) + inertJson(value)
    })
    // The first assignment is what marks the comment as ours.
    return body.includes("=") ? `${body.replace(/(?<=<!--\s*)(?=\w+\s*=)/, "awr:")}-->` : ""
  })

/** `null` takes the field out of the item's comments. */
export const setComment = (editor: LineEditor, item: Item, field: string, value: CommentValue | null): void => {
  const { line, endLine, commented = {} } = item.entry
  if (!(commentField(field) in commented))
    return value === null ? undefined : addComment(editor, item, commentFor(field, value))
  const change = (text: string) => reassigned(text, commentField(field), value)
  if (item.shape === "row") {
    for (const column of cellsOf(editor.line(line)).keys()) changeCell(editor, item.table, { line, column }, change)
    return
  }
  // A line further down that states the field may be a nested item's.
  for (let at = line; at <= endLine; at++) {
    const next = change(editor.line(at))
    if (next !== editor.line(at)) return next.trim() === "" ? editor.remove(at, at) : editor.set(at, next)
  }
}
