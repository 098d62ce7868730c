import * as Schema from "effect/Schema"
import { lines, next } from "../../services/domain/text/layout.ts"
import { plural } from "../../services/domain/text/wording.ts"
import type { EditPreview, previewFields } from "../core/ledger/preview.ts"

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
