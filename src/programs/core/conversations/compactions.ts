// What hosts measured of their compactions, as the journal keeps it.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { decodeInput, describeMismatch } from "../../../services/domain/decode.ts"
import { InvalidInput, MutationConflict } from "../../../services/domain/errors.ts"
import { optional, required } from "../../../services/domain/fields.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import {
  CompactionObservation,
  CompactionPolicy,
  compactionState,
  outOfOrder,
  percentAfter,
  usualThreshold,
  type Compaction
} from "../../../services/domain/hosts/compaction.ts"
import { observedCompactions } from "../../../services/domain/hosts/conversations.ts"
import { bySession, type EventDraft } from "../../../services/domain/journal/events.ts"
import { callerKey, put, type Session } from "../../../services/domain/journal/records.ts"
import { takeSnapshot } from "../project/snapshot.ts"
import { ambientConversation } from "../sessions/ambient.ts"
import { actingSession, identify, latestSession, type CallerInput, type CallerWrite } from "../sessions/caller.ts"
import { commit } from "../writes/commit.ts"
import { conversationOf, recordConversation } from "./conversation.ts"

export const Measurement = Schema.Struct({
  observation: required(CompactionObservation, "What the host measured"),
  policy: optional(CompactionPolicy, "When a fresh conversation is worth proposing")
})

export const latestCompaction = (session: Session) =>
  Effect.flatMap(Journal, (journal) => journal.list("compaction", { session: session.id, limit: 1 })).pipe(
    Effect.map(([latest]) => latest)
  )

export const storeCompaction = (
  session: Session,
  compaction: Compaction,
  event: Pick<EventDraft, "id" | "event_type" | "summary">
) =>
  Effect.flatMap(Journal, (journal) =>
    journal.record({ ...bySession(session), ...event, puts: [put("compaction", compaction)] })
  )

export const recordCompaction = Effect.fnUntraced(function* (
  session: Session,
  { observation, policy }: typeof Measurement.Type
) {
  const journal = yield* Journal
  const threshold_percent = policy?.post_compaction_threshold_percent ?? usualThreshold
  const [earlier] = yield* journal.list("compaction", { session: session.id, key: observation.compaction_id })
  if (earlier) {
    if (hashOf([earlier.observation, earlier.threshold_percent]) === hashOf([observation, threshold_percent]))
      return earlier
    return yield* new MutationConflict({
      message: `The compaction ${observation.compaction_id} was reported with other values.`,
      hint: "A new compaction needs a new ID."
    })
  }
  yield* outOfOrder(yield* latestCompaction(session), observation) ?? Effect.void
  const compaction = {
    id: yield* journal.newId,
    session_id: session.id,
    observation,
    threshold_percent,
    deferred: false
  }
  yield* storeCompaction(session, compaction, {
    id: compaction.id,
    event_type: "client.compaction_observed",
    summary: `Compaction ${observation.sequence}`
  })
  return compaction
})

export const observeFromHook = Effect.fnUntraced(function* (session: Session, attached: unknown) {
  const measurement = yield* Either.mapLeft(
    decodeInput(Measurement, attached),
    (mismatch) =>
      new InvalidInput({
        message: `In awr_compaction, ${describeMismatch(mismatch)}.`,
        hint: "Correct it, or leave it out."
      })
  )
  yield* (yield* Journal).transact(recordCompaction(session, measurement))
})

/** The caller's conversation, and its compactions if its hooks have ever fired. */
export const callersCompactions = Effect.fnUntraced(function* (input: CallerInput) {
  const { caller } = yield* identify(input)
  const id =
    input.conversation ??
    (yield* ambientConversation)?.id ??
    (caller.kind === "conversation" ? caller.name : callerKey(caller))
  const conversation = yield* conversationOf(id, "generic")
  const heard = Option.isSome(yield* (yield* Journal).lastBeat(heartbeatKeys.conversation(id)))
  return { conversation, compactions: heard ? observedCompactions(conversation) : null }
})

export const declineHandoff = (input: CallerInput & { readonly context_percent?: number }) =>
  commit({ name: "handoff decline", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const { conversation, compactions } = yield* callersCompactions(input)
      const refusal = { compactions, context_percent: input.context_percent ?? null }
      yield* recordConversation(conversation, { ...conversation, refusal }, "the user declined a fresh conversation")
      return { compactions }
    })
  )

export const compactionVerdict = ({ id }: Session, latest: Compaction | undefined) => ({
  session_id: id,
  state: compactionState(latest),
  observation_event_id: latest?.id ?? null,
  post_compaction_percent: latest ? percentAfter(latest.observation) : null,
  threshold_percent: latest?.threshold_percent ?? usualThreshold
})

export const observeCompaction = Effect.fnUntraced(function* (input: CallerWrite & typeof Measurement.Type) {
  const { expected_revision, ...unpinned } = input
  yield* takeSnapshot({ cached: true })
  // A retry's revision was outdated by its own success.
  const known = { session: (yield* latestSession(input)).id, key: input.observation.compaction_id }
  const isRetry = (yield* (yield* Journal).count("compaction", known)) > 0
  return yield* commit(
    { name: "session compaction observe", input: isRetry ? unpinned : input, despiteFaults: true },
    () =>
      Effect.flatMap(actingSession(input), (session) =>
        Effect.map(recordCompaction(session, input), (it) => compactionVerdict(session, it))
      )
  )
})

export const deferHandoff = (input: CallerWrite & { readonly observation_event_id: string }) =>
  commit({ name: "session compaction defer", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const session = yield* actingSession(input)
      const latest = yield* latestCompaction(session)
      if (latest?.id !== input.observation_event_id) {
        return yield* new MutationConflict({
          message: "That is not the session's latest compaction.",
          hint: "See it: awr session compaction inspect"
        })
      }
      const deferred = { ...latest, deferred: true }
      if (!latest.deferred)
        yield* storeCompaction(session, deferred, {
          event_type: "client.handoff_deferred",
          summary: "A fresh conversation was put off"
        })
      return compactionVerdict(session, deferred)
    })
  )
