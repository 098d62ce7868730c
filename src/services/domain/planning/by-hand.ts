// What to write by hand, in a ledger that AWR only reads.

import { MutationUnsupported } from "../errors.ts"
import type { WorkStatus } from "../sources/facts.ts"
import { allowWrites } from "../sources/manifest.ts"
import { lineOf, type Work } from "../sources/projection.ts"
import { plural } from "../text/wording.ts"
import { hunksOf, lineDiff } from "./diff.ts"
import type { FilePatch, WorkChanges } from "./ledger-edit.ts"

const checkboxes: Partial<Record<WorkStatus, string>> = { completed: "[x]", planned: "[ ]", in_progress: "[ ]" }

/** The edit that a person would make instead. */
export const editByHand = (work: Work, status: WorkStatus) => {
  const isCheckbox = /^\[.\]$/.test(work.raw_status ?? "")
  const hasNoMark = !checkboxes[status] || (status === "in_progress" && work.raw_status === checkboxes[status])
  if (isCheckbox && hasNoMark) return `${lineOf(work)}: mark the item as ${status}`
  const wanted = isCheckbox ? checkboxes[status] : `"${status === "completed" ? "done" : status}"`
  return `${lineOf(work)}: change ${isCheckbox ? work.raw_status : `the status "${work.raw_status ?? ""}"`} to ${wanted}`
}

export const onlyReads = (path: string) => `AWR only reads ${path}. To let it write there: ${allowWrites}`

const readOnly = (path: string, line: number | null, hint: string) =>
  new MutationUnsupported({ message: onlyReads(path), hint, details: { rule: "ledger_read_only", path, line } })

export const changeByHand = (work: Work, { status, ...changes }: WorkChanges) => {
  const settings = Object.entries(changes).map(([field, value]) => `${field} to ${JSON.stringify(value)}`)
  const { path, start_line } = work.source_ref
  return readOnly(
    path,
    start_line,
    status
      ? `Use awr start, stop and done, which keep such changes in the journal. Or edit ${editByHand(work, status)}`
      : `Edit ${lineOf(work)} yourself: set ${settings.join(", ")}`
  )
}

/** The whole of a change, to be pasted. Later places come first, so that each line number still holds. */
export const textToPaste = (files: ReadonlyArray<FilePatch>) =>
  files
    .flatMap(({ path, before, previous, text }) =>
      before === null
        ? [`Save this yourself as ${path}:`, text.trimEnd()]
        : hunksOf(previous, text)
            .toReversed()
            .flatMap(({ line, removed, added }) => [
              removed.length > 0
                ? `Put this in place of ${plural(removed.length, "line")} at ${path}:${line}:`
                : `Add this yourself, ${line > 1 ? `after ${path}:${line - 1}` : `at the top of ${path}`}:`,
              ...added
            ])
    )
    .join("\n")

export const addByHand = (path: string, files: ReadonlyArray<FilePatch>, how = textToPaste(files)) => {
  const [first] = files
  const line = first?.before ? lineDiff(first.previous, first.text).line - 1 : null
  return readOnly(path, line, how)
}
