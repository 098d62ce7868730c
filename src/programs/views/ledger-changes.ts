import * as Schema from "effect/Schema"
import { posix } from "node:path"
import { Text, Texts } from "../../services/domain/sources/facts.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { lines, next, table } from "../../services/domain/text/layout.ts"
import { clip, plural, someOf } from "../../services/domain/text/wording.ts"
import { previewFields, type EditPreview } from "../core/ledger/preview.ts"
import { keyWord } from "../core/project/lookup.ts"

const printedLines = 40

export const diffText = ({ path, line, diff, diff_total }: typeof EditPreview.Type) => [
  `${path}:${line}`,
  ...diff.slice(0, printedLines),
  ...(diff_total > printedLines ? [`… and ${plural(diff_total - printedLines, "more line")}`] : [])
]

export const previewText = ({ preview, project_revision }: Schema.Struct.Type<typeof previewFields>) =>
  lines(
    diffText(preview),
    "",
    `Nothing was written. Preview ${preview.fingerprint} at revision ${project_revision}.`,
    next("the same command with --accept")
  )

const printedItems = 20

export const CreatedWork = Schema.Struct({
  ...previewFields,
  /** In a preview, the items that accepting it would create. */
  created: Schema.Array(Schema.Struct({ external_key: Schema.String, title: Schema.String })),
  incomplete: Schema.Array(Schema.Struct({ external_key: Schema.String, lacks: Texts })),
  /** The first of them that depends on nothing. */
  suggested_work: Text,
  /** Older items whose key has changed. A receipt that an earlier release kept has none. */
  renamed: Schema.optional(Schema.Array(Schema.Struct({ from: Schema.String, to: Schema.String }))),
  /** The work that the caller was on. */
  found_during: Text
})

export const renderCreated = (output: typeof CreatedWork.Type) => {
  if (!output.applied) return previewText(output)
  const { incomplete, suggested_work } = output
  const without = (field: string) => {
    const keys = incomplete
      .filter(({ lacks }) => lacks.includes(field))
      .map(({ external_key }) => shortKey(external_key))
    return keys.length > 0 && `No ${field.replace("_", " ")} yet: ${someOf(keys)}`
  }
  return lines(
    createdLines(output),
    ["goal", "acceptance", "next_action"].map(without),
    next(suggested_work === null ? "awr ready" : `awr start ${keyWord(suggested_work)}`)
  )
}

export const createdLines = ({ created, preview, proposal, renamed = [] }: typeof CreatedWork.Type) => [
  `Added ${plural(created.length, "planned item")} to ${proposal?.further_files ? posix.dirname(preview.path) : preview.path}`,
  ...table(created.slice(0, printedItems).map(({ external_key, title }) => [shortKey(external_key), clip(title)])),
  created.length > printedItems && `  … and ${created.length - printedItems} more`,
  ...renamed.slice(0, printedItems).map(({ from, to }) => `${shortKey(from)} is now called ${shortKey(to)}.`)
]
