// How `bd` is called, and what its next export must say.
import * as Either from "effect/Either"
import { posix } from "node:path"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import type { SourceText } from "../adapter.ts"
import type { Delegation, LedgerText, PatchFault, ToolCall } from "../patcher.ts"
import { differingFields } from "../tracker-changes.ts"
import { readBeads } from "./read.ts"

/** AWR never pushes, and without --sandbox bd may. */
export const bd = (command: string, ...rest: ReadonlyArray<string>): ToolCall => ({
  argv: ["bd", command, "--sandbox", ...rest]
})

export const exportOf = ({ files: [file] }: LedgerText): Either.Either<SourceText, PatchFault> =>
  file && posix.basename(posix.dirname(file.path)) === ".beads"
    ? Either.right(file)
    : Either.left({
        rule: "tool_unknown",
        message: "This export lies in no .beads folder, so AWR cannot tell which database it is from.",
        repair: "Make the change with bd, and export again."
      })

/** `wanted` is what the new export must say of each item. */
export const delegationOf = (
  file: SourceText,
  before: ReadonlyArray<WorkFact>,
  calls: ReadonlyArray<ToolCall>,
  wanted: ReadonlyArray<readonly [key: string, changes: WorkChanges]>
): Delegation => {
  const folder = posix.dirname(posix.dirname(file.path))
  const keptMemories = /^\{[^\n]*(?<!\\)"_type"\s*:\s*"memory"/m.test(file.text) ? ["--include-memories"] : []
  const exportTo = (path: string) => bd("export", ...keptMemories, `--output=${path}`)
  const typed = ({ argv, input }: ToolCall) =>
    argv
      .filter((word) => word !== "--sandbox")
      .map(shellWord)
      .join(" ") + (input ? ` <<'END'\n${input}END` : "")
  return {
    folder,
    calls,
    exportTo,
    byHand: [
      `Run this yourself${folder === "." ? "" : `, in ${folder}`}:`,
      ...[...calls, exportTo(posix.relative(folder, file.path))].map(typed)
    ].join("\n"),
    objectionTo: (text) => {
      const work = Either.getOrUndefined(readBeads({ ...file, text, cached: undefined }))?.work ?? []
      const byKey = new Map(work.map((item) => [item.external_key, item]))
      const lost = before.filter(({ external_key, archived }) => !archived && !byKey.has(external_key))
      if (lost.length > 0)
        return `bd took the change, but its export lacks ${someOf(lost.map(({ external_key }) => external_key))}`
      const sorted = (work: Partial<WorkFact>) => ({
        ...work,
        tags: work.tags?.toSorted(),
        depends_on: work.depends_on?.toSorted((a, b) => (a.key < b.key ? -1 : 1))
      })
      for (const [key, changes] of wanted) {
        const asked = { ...changes, tags: changes.tags?.toSorted(), depends_on: changes.depends_on?.toSorted() }
        const [field] = differingFields(sorted(byKey.get(key) ?? {}), asked)
        if (field) return `bd reported no failure, but its export does not have the new ${field} of ${key}`
      }
      return undefined
    }
  }
}
