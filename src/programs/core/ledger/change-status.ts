// Turns a decided change of status into a ledger write and its events, or into events alone.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { MutationUnsupported } from "../../../services/domain/errors.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { type Outcome, put, type Session } from "../../../services/domain/journal/records.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { type Action, type Situation, transitions } from "../../../services/domain/planning/transitions.ts"
import { dependencyObstacles } from "../../../services/domain/readiness/dependencies.ts"
import { criteriaHash } from "../../../services/domain/readiness/outline.ts"
import { Text, type WorkStatus } from "../../../services/domain/sources/facts.ts"
import type { Project, Source } from "../../../services/domain/sources/manifest.ts"
import { lineOf, type Work } from "../../../services/domain/sources/projection.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { anchorOf } from "../sessions/lifecycle.ts"
import { openQuestions } from "../sessions/questions.ts"
import { writableLedger } from "../writes/proposals.ts"

export const situationOf = Effect.fnUntraced(function* (work: Work, session: Session | undefined, branch: OnBranch) {
  const holding = yield* holdingOf(work.external_key, branch)
  return { work, session, holding, questions: yield* openQuestions(branch, work.external_key) } satisfies Situation
})

export interface StatusChange {
  readonly action: Action
  readonly work: Work
  readonly session: Session | undefined
  readonly actor: string
  readonly reason: string
  readonly changes: WorkChanges
  readonly basis?: Outcome["basis"]
  readonly payload?: EventDraft["payload"]
  /** Events that take effect with the change. */
  readonly alongside?: ReadonlyArray<EventDraft>
  /** Where the ledger cannot take the change, record it in the journal instead of refusing. */
  readonly whenReadOnly?: "record"
}

const checkboxes: Partial<Record<WorkStatus, string>> = { completed: "[x]", planned: "[ ]", in_progress: "[ ]" }

/** The edit that a person would make instead. */
export const editByHand = (work: Work, status: WorkStatus) => {
  const isCheckbox = /^\[.\]$/.test(work.raw_status ?? "")
  const hasNoMark = !checkboxes[status] || (status === "in_progress" && work.raw_status === checkboxes[status])
  if (isCheckbox && hasNoMark) return `${lineOf(work)}: mark the item as ${status}`
  const wanted = isCheckbox ? checkboxes[status] : `"${status === "completed" ? "done" : status}"`
  return `${lineOf(work)}: change ${isCheckbox ? work.raw_status : `the status "${work.raw_status ?? ""}"`} to ${wanted}`
}

/** Other checkouts, and a ledger that is not written, learn of an ending or a stall from the outcome. */
const outcomeOf = Effect.fnUntraced(function* ({ work, changes, reason, basis }: StatusChange, written: boolean) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const { status } = changes
  if (status !== "completed" && status !== "blocked" && status !== "cancelled") {
    const earlier = Option.filter(
      yield* journal.get("outcome", work.external_key),
      ({ state }) => state !== "withdrawn"
    )
    return Option.toArray(earlier).map((outcome) => put("outcome", { ...outcome, state: "withdrawn" }))
  }
  const outcome: Outcome = {
    id: work.external_key,
    state: status,
    reason: changes.blocker ?? reason,
    checkout,
    recorded_in: written || (work.status === status && work.pending === null) ? [checkout] : [],
    basis: basis ?? null,
    criteria: status === "completed" ? criteriaHash(work) : null,
    anchor: anchorOf(work),
    at: yield* journal.now
  }
  return [put("outcome", outcome)]
})

const patchFor = Effect.fnUntraced(function* (
  ledger: Source | undefined,
  { work, changes, whenReadOnly }: StatusChange
) {
  const index = yield* SourceIndex
  if (!ledger) {
    return yield* new MutationUnsupported({
      message: `AWR only reads ${work.source_ref.path}; it writes YAML ledgers alone.`,
      hint: `Use awr start, stop and done, which keep such changes in the journal. Or edit ${editByHand(work, changes.status ?? work.status)}`
    })
  }
  const attempt = (changes: WorkChanges) => {
    const edit = { _tag: "Update", key: work.external_key, changes } as const
    return Effect.map(index.patch(ledger, edit), (patch) => ({ patch, edit }))
  }
  // A ledger that maps IDs to statuses has room for nothing else.
  return yield* Effect.catchIf(
    attempt(changes),
    (error) =>
      whenReadOnly === "record" && error._tag === "MutationUnsupported" && error.details?.rule === "field_unwritable",
    () => attempt({ status: changes.status })
  )
})

/** Call it in the deciding transaction. `unwritten` says why the journal alone was told. */
export const planChange = Effect.fnUntraced(function* (project: Project, change: StatusChange) {
  const journal = yield* Journal
  const { action, work, session, actor, reason } = change
  const ledger = writableLedger(project, work)
  const patched = yield* Effect.either(patchFor(ledger, change))
  if (Either.isLeft(patched) && !(change.whenReadOnly && patched.left._tag === "MutationUnsupported"))
    return yield* patched.left

  const owner = { work: work.external_key, session_id: session?.id ?? null }
  const events: ReadonlyArray<EventDraft> = [
    {
      ...owner,
      branch_id: session?.branch_id,
      event_type: transitions[action].event,
      summary: reason,
      payload: { actor, from: work.status, to: change.changes.status, ...change.payload },
      puts: yield* outcomeOf(change, Either.isRight(patched))
    },
    ...(change.alongside ?? [])
  ]
  if (Either.isRight(patched)) {
    const { patch, edit } = patched.right
    return { write: { patch, intent: { ...owner, action, actor, reason, edit, events } }, unwritten: null }
  }
  yield* Effect.forEach(events, journal.record)
  return { write: undefined, unwritten: patched.left.message }
})

const needsOf = ({ depends_on }: Work) => depends_on.flatMap(({ key, required }) => (required ? [key] : []))

/** The index judges the dependencies of open work only. This gives closed work the obstacles that it would have. */
export const withOpenObstacles = Effect.fnUntraced(function* (work: Work) {
  if (work.queue !== "closed") return work
  const index = yield* SourceIndex
  const found = new Map([[work.external_key, { key: work.external_key, needs: needsOf(work), done: false }]])
  for (let keys = needsOf(work); keys.length > 0;) {
    const items = yield* index.work({ keys })
    for (const item of items.filter(({ external_key }) => !found.has(external_key)))
      found.set(item.external_key, { key: item.external_key, needs: needsOf(item), done: item.status === "completed" })
    keys = items.flatMap(needsOf).filter((key) => !found.has(key))
  }
  return { ...work, obstacles: dependencyObstacles([...found.values()])(work.external_key) }
})

export const unwrittenFields = {
  /** The edit that would bring the ledger into line. */
  ledger_edit: Text
}
