import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { claimConflict } from "../../../services/domain/claims.ts"
import { ClaimConflict, SourceConflict } from "../../../services/domain/errors.ts"
import { bySession, JournalEvent } from "../../../services/domain/events.ts"
import { assess, decide, Management } from "../../../services/domain/management/decision.ts"
import { Observation } from "../../../services/domain/management/observation.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { type Assessment, put } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { actingSession, type CallerInput } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, required, upTo, Words, workKey, writeFields, writtenFields } from "../fields.ts"
import { holdingOf } from "../holdings.ts"
import { findWork, keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import type { Snapshot } from "../snapshot.ts"
import { lines, next } from "../text.ts"
import { gatherFacts } from "./facts.ts"
import { managementText } from "./report.ts"

const Input = Schema.Struct({
  work: workKey,
  ...callerFields,
  ...writeFields,
  request_key: required(upTo(256), "Names this record, so that a repeat returns the first result"),
  contract_fingerprint: required(Words, "The contract that was observed, from work prepare or work assess"),
  observation: required(Observation, "What you checked about the work; leave out what you do not know")
})

/** Continuous management cannot be undone, so a bystander may not impose it. */
const owningSession = Effect.fnUntraced(function* (input: CallerInput, work: string) {
  const session = yield* actingSession(input, work)
  const holding = yield* holdingOf(work, session.branch_id)
  if (holding && holding.session.id !== session.id) return yield* claimConflict(holding)
  if (holding || session.work === work) return session
  return yield* new ClaimConflict({
    message: `That session does not work on ${shortKey(work)}.`,
    hint: `Take it first: awr start ${keyWord(work)}`
  })
})

const record = Effect.fnUntraced(function* (input: typeof Input.Type, snapshot: Snapshot) {
  const journal = yield* Journal
  const work = yield* findWork(input.work)
  const key = work.external_key
  const session = yield* owningSession(input, key)
  const facts = yield* gatherFacts(snapshot, work, session.branch_id)
  if (input.contract_fingerprint !== facts.fingerprint) {
    return yield* new SourceConflict({
      message: `That fingerprint is not the present contract of ${shortKey(key)}. Nothing was written.`,
      hint: `Read the work again and observe it anew: awr work prepare ${keyWord(key)}`,
      details: { expected: input.contract_fingerprint, actual: facts.fingerprint }
    })
  }

  const { observation, contract_fingerprint } = input
  const decision = decide(observation, facts)
  const assessment: Assessment = {
    ...bySession(session),
    id: yield* journal.newId,
    work: key,
    agent_id: session.agent_id,
    contract_fingerprint,
    observation,
    mode: decision.mode,
    reasons: [...new Set(decision.reasons.map(({ code }) => code))],
    created_at: yield* journal.now
  }
  const event = yield* journal.record({
    ...bySession(session),
    work: key,
    event_type: "management.assessed",
    summary: `${session.agent_id} assessed the work as ${decision.mode}`,
    payload: { assessment_id: assessment.id, mode: decision.mode, reasons: assessment.reasons },
    puts: [put("assessment", assessment)]
  })
  // The receipt keeps the decision as it was taken, with reasons such as a changed contract that the record settles.
  return { work: key, ...assess({ ...facts, records: [assessment] }), decision, assessment_id: assessment.id, event }
})

export const workManage = defineOperation({
  name: "work manage",
  description: "Record what you observed about your work, and the coordination that follows from it",
  cli: { inputFile: {}, example: "awr work manage --input assessment.json" },
  input: Input,
  output: Schema.Struct({
    ...writtenFields,
    work: Schema.String,
    ...Management.fields,
    assessment_id: Schema.String,
    event: JournalEvent
  }),
  handler: (input) => commit({ name: "work manage", input }, (snapshot) => record(input, snapshot)),
  render: (output) =>
    lines(
      `Recorded ${shortKey(output.work)} as ${output.decision.mode}.`,
      managementText(output),
      next(`awr work prepare ${keyWord(output.work)}`)
    )
})
