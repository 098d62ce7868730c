import * as Effect from "effect/Effect"
import * as Struct from "effect/Struct"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput, MutationUnsupported } from "../../../services/domain/errors.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import { claimConflict } from "../../../services/domain/journal/claims.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { callerKey } from "../../../services/domain/journal/records.ts"
import { changeByHand } from "../../../services/domain/planning/by-hand.ts"
import { realChanges, refusalToEdit, repeatedCriterion } from "../../../services/domain/planning/changes.ts"
import { goalKeys } from "../../../services/domain/planning/links.ts"
import type { Source } from "../../../services/domain/sources/manifest.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { findWork } from "../project/lookup.ts"
import type { Snapshot } from "../project/snapshot.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { writableLedger } from "../writes/proposals.ts"
import { existingKey, keyByName, requireNoCycle } from "./dependencies.ts"
import { type AcceptInput, itemFields, type ItemInput, listOf, plainChanges } from "./fields.ts"
import { author, previewOrApply } from "./preview.ts"

type EditRequest = ItemInput & AcceptInput & { readonly work: string; readonly activate?: boolean }
export const editExample = 'awr work edit ROW-1 --next-action "Fetch the ladders" --accept'

/** Dependencies that the item has already are kept unchecked, so that an old fault does not stop a new edit. */
const dependenciesFor = Effect.fnUntraced(function* (work: Work, names: ReadonlyArray<string>, ledger?: Source) {
  const present = new Set<string>(work.depends_on.map(({ key }) => key))
  const keys = new Set<string>()
  for (const name of names.map((name) => name.trim())) {
    keys.add(present.has(name) ? name : ((yield* existingKey(ledger, name)) ?? (yield* keyByName(name))))
  }
  yield* requireNoCycle(new Map([[work.external_key, [...keys].filter((key) => !present.has(key))]]))
  return [...keys]
})

const changeOf = Effect.fnUntraced(function* (input: EditRequest, { project }: Snapshot) {
  const index = yield* SourceIndex
  const work = yield* findWork(input.work)
  const key = work.external_key
  const { caller, branch_id } = yield* author(input)
  const holding = yield* holdingOf(key, branch_id)
  const isByHand =
    caller.kind === "person" && input.expected_revision === undefined && holding?.session.caller.kind !== "person"
  if (holding && !isByHand && callerKey(holding.session.caller) !== callerKey(caller))
    return yield* claimConflict(holding)

  const plain = plainChanges(input)
  yield* repeatedCriterion(shortKey(key), plain.acceptance) ?? Effect.void
  const ledger = writableLedger(project, work)
  const [goals, needs] = [listOf(input.goal), listOf(input.depends_on)]
  const changes = realChanges(work, {
    ...plain,
    status: input.activate ? "planned" : undefined,
    goals: goals && (yield* goalKeys(yield* index.facts("goal"))(goals)),
    depends_on: needs && (yield* dependenciesFor(work, needs, ledger))
  })
  yield* refusalToEdit(work, changes) ?? Effect.void
  if (!ledger) return yield* changeByHand(work, changes)

  const edit = { _tag: "Update", key, changes } as const
  const changed = Object.keys(changes)
  const event: EventDraft & { work: WorkKey } = {
    event_type: changes.status ? "work.activated" : "work.edited",
    summary: `Changed ${changed.join(", ")} of ${shortKey(key)}`,
    work: key,
    payload: { changed }
  }
  const result = { work: { external_key: key, title: changes.title ?? work.title }, changed }
  const patch = yield* index.patch(ledger, edit)
  if (patch.unheld.length === 0) return { result, edit, patch, events: [event] }
  return yield* new MutationUnsupported({
    message: `${work.source_ref.path} has no place for ${patch.unheld.join(" or ")} of this item. Nothing was written.`,
    hint: "Leave that out, or make room for it in the file.",
    details: { rule: "field_unwritable" }
  })
})

export const editWork = Effect.fnUntraced(function* (input: EditRequest) {
  if (!input.activate && Struct.keys(itemFields).every((field) => input[field] === undefined)) {
    return yield* new InvalidInput({ message: "Name a field to change.", hint: `For example: ${editExample}` })
  }
  return yield* previewOrApply("edit", input, (snapshot) => changeOf(input, snapshot))
})
