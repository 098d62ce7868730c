import * as Schema from "effect/Schema"
import { MutationUnsupported } from "../../../services/domain/errors.ts"
import { callerFields, flag, writtenFields } from "../../../services/domain/fields.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { Work } from "../../../services/domain/sources/projection.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, plural } from "../../../services/domain/text/wording.ts"
import { syncLedgers } from "../../core/ledger/sync.ts"
import { defineOperation } from "../../runtime/operation.ts"

const shown = 20

export const sourceSync = defineOperation({
  name: "source sync",
  description: "Preview the completions that only the journal has, and write them to the ledgers with --accept",
  cli: { example: "awr source sync --accept" },
  input: Schema.Struct({ accept: flag("Write them; without this they are only listed"), ...callerFields }),
  output: Schema.Struct({
    ...writtenFields,
    applied: Schema.Boolean,
    items: Schema.Array(
      Schema.Struct({
        ...Work.pick("external_key", "title", "status").fields,
        path: Schema.String,
        line: Schema.Number,
        /** Why its ledger cannot be told. */ problem: Text
      })
    )
  }),
  handler: syncLedgers,
  render: ({ ok, applied, items }) => {
    if (items.length === 0) return lines("The ledgers have all that the journal has.", next("awr status"))
    const [writable, left] = [
      items.filter(({ problem }) => problem === null),
      items.filter(({ problem }) => problem !== null)
    ]
    const rows = (some: typeof items) => [
      ...table(
        some.slice(0, shown).map(({ path, line, status, title }) => [`${path}:${line}`, status, clip(title, 60)])
      ),
      ...(some.length > shown ? [`  … and ${some.length - shown} more`] : [])
    ]
    return lines(
      applied ? `Wrote ${plural(writable.length, "item")}.` : "Preview; nothing was written.",
      section(applied ? "Written" : "To write", rows(writable)),
      section("Only in the journal", [...rows(left), ...new Set(left.flatMap(({ problem }) => problem ?? []))]),
      ok && next(!applied && writable.length > 0 ? "awr source sync --accept" : "awr status")
    )
  },
  failure: ({ ok, items }) => {
    const left = items.filter(({ status, problem }) => problem !== null && status === "completed")
    return ok
      ? undefined
      : new MutationUnsupported({
          message: `${plural(left.length, "completion")} could not be written.`,
          hint: left[0]?.problem ?? ""
        })
  }
})
