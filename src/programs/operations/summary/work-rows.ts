import * as Schema from "effect/Schema"
import { remarkOn, WorkRow } from "../work/rows.ts"
import { cutKey, cutText } from "./view.ts"

export const BriefRow = Schema.Struct({
  ...WorkRow.pick("external_key", "title", "status").fields,
  /** Who holds it, or what holds it back. */
  note: Schema.optional(Schema.String)
})

export const briefRow = (row: WorkRow): typeof BriefRow.Type => {
  const note = remarkOn(row)
  return {
    external_key: cutKey(row.external_key),
    title: cutText(row.title),
    status: row.status,
    ...(note !== "" && { note: cutText(note) })
  }
}
