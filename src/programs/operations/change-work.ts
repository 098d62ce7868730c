// Turns a decided change of status into a ledger write and its events, or into events alone.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { MutationUnsupported } from "../../services/domain/errors.ts"
import type { EventDraft } from "../../services/domain/events.ts"
import type { WorkStatus } from "../../services/domain/facts.ts"
import type { WorkChanges } from "../../services/domain/ledger-edit.ts"
import type { Project, Source } from "../../services/domain/manifest.ts"
import { criteriaHash } from "../../services/domain/outline.ts"
import { lineOf, type Work } from "../../services/domain/projection.ts"
import { type Outcome, put, type Session } from "../../services/domain/records.ts"
import { type Action, type Situation, transitions } from "../../services/domain/transitions.ts"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import { holdingOf } from "./holdings.ts"
import { writableLedger } from "./ledger-write.ts"
import { openQuestions } from "./questions.ts"

export const situationOf = Effect.fnUntraced(function* (
  work: Work,
  session: Session | undefined,
  branch: string | null
) {
  const holding = yield* holdingOf(work.external_key, branch)
  return { work, session, holding, questions: yield* openQuestions(branch, work.external_key) } satisfies Situation
})

export interface Change {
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
  readonly orJournalAlone?: true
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
const outcomeOf = Effect.fnUntraced(function* ({ work, changes, reason, basis }: Change, written: boolean) {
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
    at: yield* journal.now
  }
  return [put("outcome", outcome)]
})

const patchFor = Effect.fnUntraced(function* (ledger: Source | undefined, { work, changes, orJournalAlone }: Change) {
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
      orJournalAlone === true && error._tag === "MutationUnsupported" && error.details?.["rule"] === "field_unwritable",
    () => attempt({ status: changes.status })
  )
})

/** Call it in the deciding transaction. `unwritten` says why the journal alone was told. */
export const planChange = Effect.fnUntraced(function* (project: Project, change: Change) {
  const journal = yield* Journal
  const { action, work, session, actor, reason } = change
  const ledger = writableLedger(project, work)
  const patched = yield* Effect.either(patchFor(ledger, change))
  if (Either.isLeft(patched) && !(change.orJournalAlone && patched.left._tag === "MutationUnsupported"))
    return yield* patched.left

  const owner = { work: work.external_key, session_id: session?.id ?? null }
  const sequel: ReadonlyArray<EventDraft> = [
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
    return { write: { patch, intent: { ...owner, action, actor, reason, edit, sequel } }, unwritten: null }
  }
  yield* Effect.forEach(sequel, journal.record)
  return { write: undefined, unwritten: patched.left.message }
})
