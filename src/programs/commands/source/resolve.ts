import * as Schema from "effect/Schema"
import { SourceConflict } from "../../../services/domain/errors.ts"
import { flag } from "../../../services/domain/fields.ts"
import { describeConflict } from "../../../services/domain/merging/markers.ts"
import { allowWrites } from "../../../services/domain/sources/manifest.ts"
import { lines, next, section } from "../../../services/domain/text/layout.ts"
import { plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { Resolution, resolveConflicts } from "../../core/ledger/resolve.ts"
import { defineOperation } from "../../runtime/operation.ts"

const shown = 20

const first = (rows: ReadonlyArray<string>) =>
  [...rows.slice(0, shown), ...(rows.length > shown ? [`… and ${rows.length - shown} more`] : [])].map(
    (it) => `  ${it}`
  )

const having = ({ files }: Resolution, ...outcomes: ReadonlyArray<Resolution["files"][number]["outcome"]>) =>
  files.filter(({ outcome }) => outcomes.includes(outcome))

const pathsOf = (files: Resolution["files"]) => files.map(({ path }) => path)

const staging = (files: Resolution["files"]) => `git add -- ${pathsOf(files).map(shellWord).join(" ")}`

export const sourceResolve = defineOperation({
  name: "source resolve",
  description: "Preview how a Git merge conflict in the ledgers is settled item by item, and write that with --accept",
  cli: { example: "awr source resolve --accept" },
  input: Schema.Struct({ accept: flag("Write the merged files; without this nothing changes") }),
  output: Resolution,
  handler: resolveConflicts,
  render: (result) => {
    const { ok, applied, files } = result
    if (files.length === 0) return lines("No ledger has a merge conflict.", next("awr status"))
    const merged = having(result, "settled", "partly")
    const accepting = `${merged.every(({ writable }) => writable) ? "" : `${allowWrites} && `}awr source resolve --accept`
    const left = files.flatMap(({ path, conflicts, problem }) => [
      ...conflicts.map((it) => `${applied ? `${path}:${it.line}` : path}: ${describeConflict(it)}`),
      ...(problem === null ? [] : [`${path}: ${problem}`])
    ])
    const renumbered = files.flatMap(({ path, renumbered }) =>
      renumbered.map(({ from, to }) => `${path}: their new ${from} becomes ${to}. Other files may still say ${from}.`)
    )
    return lines(
      applied ? `Wrote ${plural(merged.length, "file")}.` : "Preview; nothing was written.",
      section(applied ? "Settled" : "To settle", first(pathsOf(having(result, "settled")))),
      section(`${applied ? "Settled" : "To settle"} in part`, first(pathsOf(having(result, "partly")))),
      section("Without markers, so taken as it is", first(pathsOf(having(result, "unmarked")))),
      section("Renumbered", first(renumbered)),
      section("Left for a person", first(left)),
      !applied && merged.length > 0 ? next(accepting) : ok && next(staging(files))
    )
  },
  failure: (result) => {
    const left = having(result, "partly", "left")
    if (left.length === 0) return undefined
    const partly = result.applied
      ? "Edit what is between the markers"
      : "Run awr source resolve --accept, edit what it leaves"
    return new SourceConflict({
      message: `A person has to finish the merge of ${someOf(pathsOf(left))}.`,
      hint: left.find(({ problem }) => problem)?.problem ?? `${partly}, then run: ${staging(result.files)}`,
      details: { rule: "merge_unsettled", paths: pathsOf(left) }
    })
  }
})
