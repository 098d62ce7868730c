import * as Schema from "effect/Schema"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { table } from "../../services/domain/text/layout.ts"
import { clip } from "../../services/domain/text/wording.ts"
import type { unwrittenFields } from "../core/ledger/change-status.ts"
import { WorkRow } from "../core/project/queues.ts"
import { proofRemarks } from "./proofs.ts"
import { cutKey, cutText } from "./summary.ts"

/** What a reader should know about an item beyond its status. */
export const remarkOn = ({ diagnostics, pending, completion, ...row }: WorkRow) =>
  [
    ...(pending === "not_in_ledger" ? ["not yet in the ledger"] : []),
    ...(completion && completion !== "declared" ? [completion.replace("_", " ")] : []),
    ...proofRemarks(row),
    ...diagnostics.filter(({ code }) => code !== "status_not_selectable").map(({ detail }) => detail)
  ].join("; ")

export const workTable = (rows: ReadonlyArray<WorkRow>, columns: { readonly status: boolean }) =>
  table(
    rows.map((row) => [
      shortKey(row.external_key),
      columns.status ? row.status : null,
      row.priority && clip(row.priority, 12),
      row.title === row.external_key ? null : clip(row.title, 60),
      clip(remarkOn(row), row.landing ? 120 : 80)
    ])
  )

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

export const unwrittenNote = ({ ledger_edit, ledger_note }: Partial<Schema.Struct.Type<typeof unwrittenFields>>) => [
  ledger_edit && `The journal has that; the ledger was not written. To match it, edit ${ledger_edit}`,
  ledger_note
]
