// The parts of a task's report that take further reading, and so are read only for the tasks that are shown.
import { diffLines } from "diff"
import * as Effect from "effect/Effect"
import { WorkKey } from "../../../services/domain/ids.ts"
import { PathChange } from "../../../services/domain/proof/capture.ts"
import type { TextChange } from "../../../services/domain/proof/test-concerns.ts"
import { ChangeSize, sumOfKnown, TaskReport } from "../../../services/domain/report/report.ts"
import {
  type LastError,
  lastErrorOf,
  standingProof,
  summaryOf,
  type TaskFacts
} from "../../../services/domain/report/task.ts"
import { screenedEndOf } from "../../../services/domain/text/output.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { endOfLogs, outputTail } from "../executions/observe.ts"
import { withTexts } from "../proof/findings.ts"
import { unfiled } from "../sessions/leftovers.ts"

const shownOutput = { lines: 10, characters: 800 }

/** A binary file has no lines. Nothing if this clone lacks one of the versions. */
const linesChanged = ({ before, after }: TextChange) => {
  if (before === undefined || after === undefined) return undefined
  const parts = `${before}${after}`.includes("\0") ? [] : diffLines(before ?? "", after ?? "", { timeout: 200 })
  const count = (side: "added" | "removed") => parts?.reduce((sum, part) => sum + (part[side] ? part.count : 0), 0) ?? 0
  return parts && { added: count("added"), removed: count("removed") }
}

const mostCounted = 200

/** `file_total` is more than the changes where a proof kept only some of them. */
export const sizeOfChanges = Effect.fnUntraced(function* (changes: ReadonlyArray<PathChange>, file_total: number) {
  const versions = yield* (yield* Git).versions
  const counted = changes.slice(0, mostCounted)
  const texts = versions ? yield* Effect.orElseSucceed(withTexts(versions, counted), () => []) : []
  const files = counted.map(({ path, before, after }, at): ChangeSize["files"][number] => ({
    path,
    action: before === null ? "added" : after === null ? "deleted" : "changed",
    ...((texts[at] && linesChanged(texts[at])) ?? { added: null, removed: null })
  }))
  const isWhole = files.length === file_total && files.every(({ added }) => added !== null)
  const total = (side: "added" | "removed") => (isWhole ? (sumOfKnown(files.map((file) => file[side])) ?? 0) : null)
  return { file_total, added: total("added"), removed: total("removed"), files } satisfies ChangeSize
})

/** The journal knows which loops were closed since the proof was written. */
const openLoopsOf = Effect.fnUntraced(function* (facts: TaskFacts) {
  const journal = yield* Journal
  const work = WorkKey.make(facts.key)
  const proof = standingProof(facts)
  const [record] = yield* journal.list(proof ? "leftover" : "checkpoint", { work, limit: 1 })
  return yield* unfiled(record?.open_loops ?? proof?.open_loops ?? [])
})

/** The journal has the end of a failed attempt's output, so that is known on every machine. */
const withOutput = Effect.fnUntraced(function* ({ text, attempt, check }: LastError) {
  const ofCheck = check ? yield* outputTail(check, { ...shownOutput, isFailure: true }) : ""
  const ofAttempt = screenedEndOf(attempt?.reason?.split("\n").slice(1).join("\n") ?? "", shownOutput)
  const isHere = attempt?.machine === (yield* Workspace).machine
  return {
    text,
    output_tail: ofCheck || ofAttempt || (isHere ? yield* endOfLogs([attempt.log], shownOutput) : ""),
    log: attempt?.log ?? (check ? `awr execution show ${shellWord(check.key)}` : null)
  }
})

export const taskReport = Effect.fnUntraced(function* (facts: TaskFacts) {
  const proof = standingProof(facts)
  const error = lastErrorOf(facts)
  const report: TaskReport = {
    ...summaryOf(facts),
    change: proof?.changes ? yield* sizeOfChanges(proof.changes, proof.change_total) : null,
    open_loops: yield* openLoopsOf(facts),
    last_error: error ? yield* withOutput(error) : null
  }
  return report
})
