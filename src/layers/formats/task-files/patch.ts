// Writes a folder that has a Markdown file for each task.
import * as Either from "effect/Either"
import type { LedgerEdit } from "../../../services/domain/planning/ledger-edit.ts"
import type { Adapter } from "../adapter.ts"
import { readTaskFile } from "../markdown/shapes/task-file.ts"
import { oneLine } from "../markdown/syntax/text.ts"
import { type Patcher, verifying } from "../patcher.ts"
import { appendTaskFiles } from "./append.ts"
import { updateTaskFile } from "./update.ts"

/** A summary is the file's whole text, fields and headings too. So it only has to contain the one that was asked for. */
const readerFor =
  (edit: LedgerEdit): Adapter =>
  (source) =>
    Either.map(readTaskFile(source), (facts) => {
      const asked = edit._tag === "Append" ? edit.items.map(({ fields }) => fields) : [edit.changes]
      const work = facts.work.map((fact) => {
        const contained = asked.find(
          ({ title = fact.title, summary }) =>
            oneLine(title) === fact.title && summary && oneLine(fact.summary ?? "").includes(oneLine(summary))
        )
        return { ...fact, summary: contained?.summary ?? null }
      })
      return { ...facts, work }
    })

export const taskFilePatcher: Patcher = (ledger, edit) =>
  verifying(readerFor(edit), { update: updateTaskFile, append: appendTaskFiles })(ledger, edit)
