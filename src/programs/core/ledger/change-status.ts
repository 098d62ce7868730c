// Turns a decided change of status into a ledger write and its events, or into events alone.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Struct from "effect/Struct"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex, type Patch } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, MutationUnsupported } from "../../../services/domain/errors.ts"
import type { OnBranch } from "../../../services/domain/ids.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { put, type Outcome, type Put, type Session } from "../../../services/domain/journal/records.ts"
import { changeByHand, editByHand } from "../../../services/domain/planning/by-hand.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import { transitions, type Action, type Situation } from "../../../services/domain/planning/transitions.ts"
import type { Proof } from "../../../services/domain/proof/proof.ts"
import { dependencyObstacles } from "../../../services/domain/readiness/dependencies.ts"
import { criteriaHash } from "../../../services/domain/readiness/outline.ts"
import { isFinished } from "../../../services/domain/readiness/standing.ts"
import { Text } from "../../../services/domain/sources/facts.ts"
import { adapterTraits, type Project } from "../../../services/domain/sources/manifest.ts"
import { isClosed, isWorkable, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { outcomeBehind } from "../../../services/proofs.ts"
import { fileProof, withdrawal } from "../proof/known.ts"
import { withStretchesEnded } from "../proof/stretches.ts"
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
  readonly proof?: Proof
  /** Records that change with it, after the outcome. */
  readonly puts?: ReadonlyArray<Put>
  readonly payload?: EventDraft["payload"]
  /** Events that take effect with the change. */
  readonly alongside?: ReadonlyArray<EventDraft>
  /**
   * A status that the format cannot hold goes to the journal alone, or with "skip" nowhere. With "record", so does one
   * that the ledger refuses or may not be told.
   */
  readonly whenReadOnly?: "record" | "skip"
}

/** Other checkouts, and a ledger that is not written, learn of an ending or a stall from the outcome. */
const outcomeOf = Effect.fnUntraced(function* (
  { work, changes, reason, basis, proof }: StatusChange,
  written: boolean
) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const { status } = changes
  if (status !== "completed" && status !== "blocked" && status !== "cancelled") return yield* withdrawal(work)
  const isRecorded = written || (work.status === status && work.pending === null)
  // A request for changes outlasts a stall.
  const kept =
    status === "blocked" && work.review?.state === "changes_requested" ? (yield* outcomeBehind(work))?.proof : undefined
  const outcome: Outcome = {
    id: work.external_key,
    state: status,
    reason: changes.blocker ?? reason,
    checkout,
    recorded_in: isRecorded ? [checkout] : [],
    ...(proof ? { proof: { ...proof, ticked: isRecorded } } : kept && { proof: kept }),
    basis: basis ?? null,
    criteria: status === "completed" ? criteriaHash(work) : null,
    anchor: anchorOf(work),
    at: yield* journal.now
  }
  // The file comes first. Should the rest fail, the work passed its gates all the same, and finishing again replaces it.
  if (proof?.file && outcome.proof) yield* fileProof(work, outcome.proof)
  return [put("outcome", outcome)]
})

/** The ledger itself says that the work is closed or blocked, so the journal alone cannot open it again. */
const isHeldByLedger = ({ work, changes: { status } }: Pick<StatusChange, "work" | "changes">) =>
  work.pending === null &&
  status !== undefined &&
  isWorkable(status) &&
  (isClosed(work.status) || work.status === "blocked")

/** The patch, with as much of the change as the format can hold. Its status is the least. */
export const patchStatus = Effect.fnUntraced(function* (
  project: Project,
  change: Pick<StatusChange, "work" | "changes" | "whenReadOnly">
) {
  const index = yield* SourceIndex
  const { work, changes, whenReadOnly } = change
  const ledger = writableLedger(project, work)
  if (!ledger) return yield* changeByHand(work, changes)
  const attempt = (changes: WorkChanges) => {
    const edit = { _tag: "Update", key: work.external_key, changes } as const
    return Effect.map(index.patch(ledger, edit), (patch) => ({ patch, edit }))
  }
  // A ledger that maps IDs to statuses has room for nothing else.
  const first = yield* Effect.catchIf(
    attempt(changes),
    (error) =>
      whenReadOnly === "record" && error._tag === "MutationUnsupported" && error.details?.rule === "field_unwritable",
    () => attempt({ status: changes.status })
  )
  // A checklist may have no mark for work in progress, but its tick can always be taken off.
  const patched =
    first.patch.unheld.includes("status") && isHeldByLedger(change)
      ? yield* attempt({ ...changes, status: "planned" })
      : first
  if (!patched.patch.unheld.includes("status")) return patched
  return yield* new MutationUnsupported({
    message: `${work.source_ref.path} has no way to mark this item as ${changes.status?.replace("_", " ")}.`,
    hint: `Edit ${editByHand(work, changes.status ?? work.status)}`,
    details: { rule: "status_unheld" }
  })
})

/** Call it in the deciding transaction. `ledger_note` says what the ledger was not told, and why. */
export const planChange = Effect.fnUntraced(function* (project: Project, change: StatusChange) {
  const journal = yield* Journal
  const { action, work, session, actor, reason, changes } = change
  const patched = yield* Effect.either(patchStatus(project, change))
  if (Either.isLeft(patched)) {
    const refusal = patched.left
    if (refusal._tag !== "MutationUnsupported") return yield* refusal
    const isUnheld = refusal.details?.rule === "status_unheld"
    if (!isUnheld && change.whenReadOnly !== "record") return yield* refusal
    if (change.whenReadOnly === "skip") return { write: undefined, unwritten: allWritten }
    if (isHeldByLedger(change)) {
      return yield* new InvalidTransition({
        message: `The ledger says that ${shortKey(work.external_key)} is ${work.status}. ${refusal.message}`,
        hint: `Edit ${editByHand(work, "planned")}, then start it again.`
      })
    }
  }

  const unheld = Either.isRight(patched) ? patched.right.patch.unheld : Struct.keys(changes)
  // The evidence is on record already, and only a YAML ledger cites it.
  const kept = Struct.pick(
    changes,
    ...unheld.filter((field) => ["next_action", "summary", "blocker"].includes(field) && changes[field])
  )
  // Another program can fail in more ways than a write to a file, and an ending must not be lost with it.
  const isRecordedFirst =
    Either.isLeft(patched) ||
    (patched.right.patch.throughTool !== undefined && change.whenReadOnly === "record" && !isHeldByLedger(change))
  const owner = { work: work.external_key, session_id: session?.id ?? null }
  // Whoever takes the work up may be in a checkout whose ledger was not told.
  const direction = (action === "unblock" || action === "reopen") &&
    changes.next_action && { next_action: changes.next_action }
  const events: ReadonlyArray<EventDraft> = [
    {
      ...owner,
      branch_id: session?.branch_id,
      event_type: transitions[action].event,
      summary: reason,
      payload: { actor, from: work.status, to: changes.status, ...kept, ...direction, ...change.payload },
      puts: [...(yield* outcomeOf(change, !isRecordedFirst)), ...(change.puts ?? [])]
    },
    // A completion has ended its stretch already.
    ...(yield* Effect.forEach(change.alongside ?? [], (event) =>
      change.proof ? Effect.succeed(event) : withStretchesEnded(event)
    ))
  ]
  if (isRecordedFirst) yield* Effect.forEach(events, journal.record)
  if (Either.isRight(patched)) {
    const { edit } = patched.right
    const patch: Patch = { ...patched.right.patch, ...(isRecordedFirst && { isRecorded: true }) }
    const fields = Object.keys(kept).map((field) => field.replace("_", " "))
    const ledger_note =
      fields.length > 0
        ? `${work.source_ref.path} has no place for the ${fields.join(" and ")}, so only the journal has that.`
        : null
    return {
      write: { patch, intent: { ...owner, action, actor, reason, edit, events: isRecordedFirst ? [] : events } },
      unwritten: { ledger_edit: null, ledger_note }
    }
  }
  const isSaidAlready = work.status === changes.status && work.pending === null
  const ledger_edit =
    isSaidAlready || !changes.status || isWorkable(changes.status) ? null : editByHand(work, changes.status)
  return { write: undefined, unwritten: { ledger_edit, ledger_note: isSaidAlready ? null : patched.left.message } }
})

export const unwrittenFields = {
  /** The edit that would bring the ledger into line. */
  ledger_edit: Text,
  /** What only the journal was told, and why. */
  ledger_note: Text
}

export const allWritten = { ledger_edit: null, ledger_note: null }

/** Where a ledger need not say "in progress", the claim is what starts the work. */
export const startsByClaim = (project: Project, work: Work) => {
  const ledger = writableLedger(project, work)
  return ledger !== undefined && !adapterTraits[ledger.adapter].writable
}

const needsOf = ({ depends_on }: Work) => depends_on.flatMap(({ key, required }) => (required ? [key] : []))

/** The index judges the dependencies of open work only. This gives closed work the obstacles that it would have. */
export const withOpenObstacles = Effect.fnUntraced(function* (work: Work) {
  if (work.queue !== "closed") return work
  const index = yield* SourceIndex
  const found = new Map([[work.external_key, { key: work.external_key, needs: needsOf(work), done: false }]])
  for (let keys = needsOf(work); keys.length > 0;) {
    const items = yield* index.work({ keys })
    for (const item of items.filter(({ external_key }) => !found.has(external_key)))
      found.set(item.external_key, {
        key: item.external_key,
        needs: needsOf(item),
        done: isFinished(item, item.landing)
      })
    keys = items.flatMap(needsOf).filter((key) => !found.has(key))
  }
  return { ...work, obstacles: dependencyObstacles([...found.values()])(work.external_key) }
})
