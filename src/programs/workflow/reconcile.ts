// Finds out what became of a write whose response was lost. It runs nothing and repeats nothing.
import * as Effect from "effect/Effect"
import type { AwrError } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { ask, codeOf } from "./program.ts"
import { EvidenceShown, Revised, WorkShown } from "./replies.ts"
import { findRun, inspect } from "./runs.ts"
import { standingOf, type Store, type Write } from "./state.ts"
import { keyed, tookEffect } from "./writes.ts"

const absentOn =
  (code: string) =>
  <A, R>(query: Effect.Effect<A, AwrError, R>) =>
    Effect.catchIf(
      query,
      (error) => codeOf(error) === code,
      () => Effect.succeed(undefined)
    )

/** A keyed request is answered from its receipt before its revision is checked, and no project is at this one. */
const receiptOf = (store: Store, write: Write) =>
  ask(Revised, keyed(store.state, write, Number.MAX_SAFE_INTEGER)).pipe(absentOn("RevisionConflict"))

const bindingFields = ["external_key", "locator", "sha256", "source_sha", "command", "scope", "verified_at", "level"]

const evidenceOf = Effect.fnUntraced(function* ({ input = {} }: Write) {
  const key = String(input["external_key"])
  const shown = yield* ask(EvidenceShown, { args: ["evidence", "show", "--", key] }).pipe(absentOn("NotFound"))
  const binding = (evidence: typeof input) =>
    hashOf([evidence["work"] ?? evidence["work_item_key"], ...bindingFields.map((field) => evidence[field] ?? null)])
  // A record under that key with another binding is somebody else's, so this write was refused.
  return shown && binding(shown.evidence) === binding(input) ? shown : undefined
})

const settle = Effect.fnUntraced(function* (store: Store, pending: NonNullable<Store["state"]["pending"]>) {
  if (pending.step === "dispatch") {
    const seen = yield* inspect(store, yield* findRun(store, pending.key)).pipe(absentOn("NotFound"))
    yield* store.save({ pending: null })
    return seen !== undefined
  }
  const receipt = yield* pending.step === "evidence" ? evidenceOf(pending) : receiptOf(store, pending)
  yield* receipt ? tookEffect(store, pending, receipt) : store.save({ pending: null })
  return receipt !== undefined
})

export const reconcile = Effect.fnUntraced(function* (store: Store) {
  const { pending, work } = store.state
  const recovered = pending && { step: pending.step, applied: yield* settle(store, pending) }
  const shown = yield* ask(WorkShown, { args: ["work", "show", work] })
  yield* store.save({ revision: shown.project_revision })
  return { ...standingOf(store), recovered }
})
