// An item's changes, with each concern at the line that caused it.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { netChanges } from "../../../services/domain/proof/capture.ts"
import type { Concern, ConcernFinding } from "../../../services/domain/proof/proof.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { presentByGit } from "../../core/completion/sources.ts"
import { findWork, keyWord } from "../../core/project/lookup.ts"
import { patchesOf } from "../../core/proof/diff.ts"
import { provenOutcome } from "../../core/proof/review.ts"
import { stretchesOf } from "../../core/proof/stretches.ts"
import { sharingNote } from "../../views/proofs.ts"
import type { Diff, DiffLine, FileDiff, Finding } from "../model.ts"

const most = { files: 200, lines: 2000, linesOfAFile: 500, characters: 400 }

type Patch = Effect.Effect.Success<ReturnType<typeof patchesOf>>["patches"][number]

export const findingsOf = (concerns: ReadonlyArray<Concern>) =>
  concerns.flatMap(({ kind, holds, findings }) => findings.map((finding) => ({ ...finding, kind, holds })))

const numberedLines = (lines: ReadonlyArray<string>) => {
  let [before, after] = [0, 0]
  return lines.map((line): DiffLine => {
    const [sign, text] = [line[0], line.slice(1)]
    if (sign === "+") return { sign, text, after: after++ }
    if (sign === "-") return { sign, text, before: before++ }
    if (sign === " ") return { sign, text, before: before++, after: after++ }
    const hunk = /^@@ -(\d+),\d+ \+(\d+)/.exec(line)
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])]
    return { sign: hunk ? "@" : "\\", text: line }
  })
}

/** A finding gives a line of the new file, or else quotes what was taken out of the old one. */
const lineOf = (lines: ReadonlyArray<DiffLine>, { line, text }: ConcernFinding) => {
  if (line === undefined) {
    const quoted = text.replace(/^.* was: |…$/g, "")
    const removed = lines.filter((it) => it.sign === "-" && it.text.replace(/\s+/g, " ").includes(quoted))
    // One test's name may be the start of another's.
    return removed.find((it) => /["'`(]/.test(it.text.charAt(it.text.indexOf(quoted) + quoted.length))) ?? removed[0]
  }
  // A test's first line may lie above the hunk that changed it.
  return lines.find(({ after }) => after === line) ?? lines.find(({ sign, after = 0 }) => sign === "+" && after > line)
}

const fileDiffs = (patches: ReadonlyArray<Patch>, concerns: ReadonlyArray<Concern>) => {
  const findings = findingsOf(concerns)
  let room = most.lines
  return patches.map(({ path, isNew, isDeleted, lines }): FileDiff => {
    const all = numberedLines(lines)
    const shown = all.slice(0, Math.min(room, most.linesOfAFile))
    room -= shown.length
    const placed = findings
      .filter((finding) => finding.path === path)
      .map((finding) => {
        const line = lineOf(all, finding)
        return { ...finding, at: line && shown.includes(line) ? line : undefined }
      })
    const findingsAt = (line?: DiffLine) =>
      placed.flatMap(({ at, kind, holds, text }): Finding | [] => (at === line ? { kind, holds, text } : []))
    return {
      path,
      change: isNew ? "new" : isDeleted ? "deleted" : "changed",
      added: all.filter(({ sign }) => sign === "+").length,
      removed: all.filter(({ sign }) => sign === "-").length,
      findings: findingsAt(undefined),
      lines: shown.map((line) => ({
        ...line,
        text: line.text.length > most.characters ? `${line.text.slice(0, most.characters).toWellFormed()}…` : line.text,
        findings: placed.some(({ at }) => at === line) ? findingsAt(line) : undefined
      })),
      lines_left_out: all.length - shown.length
    }
  })
}

const diffFrom = Effect.fnUntraced(function* (
  subject: Parameters<typeof patchesOf>[0],
  { landing }: Pick<Work, "landing">,
  about: { readonly total: number; readonly shared_with: ReadonlyArray<string>; readonly command: string }
) {
  const { changes, concerns, branch } = subject
  if (!changes)
    return {
      files: [],
      notes: ["Its changes are unknown: there is no Git here, or it could not tell them in time."]
    } satisfies Diff
  const { patches, missing } = yield* patchesOf(subject, landing)
  const files = fileDiffs(patches, concerns)
  const unlisted = about.total - changes.length
  const isCut =
    files.some(({ lines_left_out }) => lines_left_out > 0) ||
    files.some(({ lines }) => lines.some(({ text }) => text.length > most.characters))
  const source = branch
    ? `They may be on a branch to fetch: git fetch origin ${shellWord(branch)}`
    : "They are too large, or were never committed."
  const notes = [
    changes.length === 0 && "No file changed.",
    missing.length > 0 && `This clone cannot show the changes to ${someOf(missing)}. ${source}`,
    unlisted > 0 && `${plural(unlisted, "more file")} changed, which Git can list.`,
    sharingNote(about)
  ]
  const limits = `${most.linesOfAFile} lines of a file, ${most.lines.toLocaleString("en")} in all, and ${most.characters} characters of a line`
  return {
    files,
    notes: notes.filter((note) => note !== false),
    rest: isCut ? { limits, command: about.command } : undefined
  } satisfies Diff
})

/** What was changed while it was held, as `done` would count it now. */
const diffSoFar = Effect.fnUntraced(function* (work: Work) {
  const [latest] = yield* (yield* Journal).list("stretch", { work: work.external_key, open: true, limit: 1 })
  if (!latest) return { files: [], notes: ["No changes are recorded for it."] } satisfies Diff
  if (latest.checkout !== (yield* Workspace).checkout)
    return {
      files: [],
      notes: [`Its changes are in ${latest.checkout}. They show here once it is finished.`]
    } satisfies Diff
  const { stretches, changes } = yield* stretchesOf(work, yield* presentByGit)
  const all = changes && netChanges(changes)
  return yield* diffFrom(
    { changes: all && all.slice(0, most.files), concerns: [], branch: null },
    {},
    {
      total: all?.length ?? 0,
      shared_with: latest.shared_with,
      command: `git diff ${stretches[0]?.base?.slice(0, 12) ?? "HEAD"}`
    }
  )
})

export const readDiff = Effect.fnUntraced(function* (key: string) {
  const work = yield* findWork(key)
  const outcome = yield* provenOutcome(work)
  if (outcome?.state !== "completed") return yield* diffSoFar(work)
  const { change_total: total, shared_with } = outcome.proof
  return yield* diffFrom(outcome.proof, work, { total, shared_with, command: `awr review ${keyWord(key)} --full` })
})
