// The tasks that a branch finishes. Its commits say which; the journal adds what it has, and need have nothing.
import * as Effect from "effect/Effect"
import { notify } from "../../../services/Call.ts"
import { isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import { travels } from "../../../services/domain/journal/records.ts"
import { PathChange } from "../../../services/domain/proof/capture.ts"
import { outcomeFrom } from "../../../services/domain/proof/endings.ts"
import { showsIn } from "../../../services/domain/proof/marks.ts"
import { isProofPath } from "../../../services/domain/proof/proof-file.ts"
import { Proof, ProvenChange } from "../../../services/domain/proof/proof.ts"
import { followedChanges } from "../../../services/domain/proof/trail.ts"
import { WorkReport } from "../../../services/domain/report/report.ts"
import { standingProof, type TaskFacts } from "../../../services/domain/report/task.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import type { Versions } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { examineRange } from "../proof/audit.ts"
import { sizeOfChanges } from "./details.ts"
import { readTaskFacts } from "./facts.ts"

/**
 * Without a [verify] table no proof is committed, and a list that is only read has no tick either. Such work is the
 * branch's if the branch's commits bring in its lines.
 */
const onlyJournalled = Effect.fnUntraced(function* (versions: Versions, changed: ReadonlyMap<string, PathChange>) {
  const outcomes = (yield* (yield* Journal).list("outcome", { key: travels, open: true })).flatMap(({ id, proof }) =>
    proof?.file === null ? { id, changes: followedChanges(proof).filter(({ path }) => changed.has(path)) } : []
  )
  const steps = outcomes.flatMap(({ changes }) => changes.flatMap(({ path }) => changed.get(path) ?? []))
  const shows = showsIn(yield* versions.read(steps.flatMap(({ before, after }) => [before, after])))
  const isBroughtIn = (change: ProvenChange) =>
    shows(change, changed.get(change.path)?.after) && !shows(change, changed.get(change.path)?.before)
  return outcomes.flatMap(({ id, changes }) => (changes.some(isBroughtIn) ? id : []))
})

export const readRange = Effect.fnUntraced(function* (base: string) {
  const { versions, head, fork, changes, tasks, problems, settings } = yield* examineRange(base)
  const { checkout } = yield* Workspace
  const committed = new Map<string, Proof | undefined>(tasks.map(({ work, proof }) => [work.external_key, proof]))
  const unproven = yield* onlyJournalled(versions, changes)
  const facts = (yield* readTaskFacts([...committed.keys(), ...unproven]))
    .map((task): TaskFacts => {
      const proof = committed.get(task.key)
      if (!proof || proof.id === task.ending?.proof?.id) return task
      // The checkout has moved on from its commit, and it is the commit that will be merged.
      return {
        ...task,
        work: undefined,
        title: proof.task?.title ?? task.title,
        landing: undefined,
        ending: outcomeFrom(task.key, proof, checkout)
      }
    })
    .sort((a, b) => (a.ending?.at ?? 0) - (b.ending?.at ?? 0))

  const present = yield* Effect.orElseSucceed(versions.observe, () => undefined)
  const left = present?.files.map(({ path }) => path).filter(isProofPath) ?? []
  if (left.length > 0) yield* notify(`Only commits are reported, and these are not committed: ${someOf(left)}`)

  const isWork = isWorkFile(yield* (yield* SourceIndex).project)
  const changed = [...changes.values()].filter(({ path }) => isWork(path))
  const proofs = facts.flatMap((task) => standingProof(task) ?? [])
  const explained = new Set(proofs.flatMap((proof) => proof.changes ?? []).map(({ path }) => path))
  const isEveryChangeListed = proofs.every((proof) => proof.changes?.length === proof.change_total)
  const range: WorkReport["range"] = {
    base,
    merge_base: fork,
    head,
    change: yield* sizeOfChanges(changed, changed.length),
    other_files: isEveryChangeListed ? changed.map(({ path }) => path).filter((path) => !explained.has(path)) : [],
    // A project that requires no checks commits no proofs, so their absence is no news.
    problems: problems
      .filter(({ code }) => settings || code !== "proof_missing")
      .map(({ code, path, message }) => (code === "concern_uncovered" && path ? `${path}: ${message}` : message))
  }
  return { facts, range }
})
