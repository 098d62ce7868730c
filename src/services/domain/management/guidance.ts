// The one thing to do next about a prepared work item.
import * as Schema from "effect/Schema"
import { shortKey } from "../sources/projection.ts"
import { shellWord } from "../text/wording.ts"
import type { Management } from "./decision.ts"

export const Guidance = Schema.Struct({
  when: Schema.String,
  basis: Schema.String,
  next_action: Schema.String,
  recheck: Schema.String
})
export type Guidance = typeof Guidance.Type

const guidanceBytes = 1024

export interface GuidanceFacts {
  readonly work: string
  /** The session that the caller named, which printed commands must name too. */
  readonly namedSession: string | undefined
  readonly sessionInactive: boolean
  readonly unsettledExecutions: ReadonlyArray<string>
  readonly managedExecution: string | undefined
  readonly questions: ReadonlyArray<string>
  readonly gaps: ReadonlyArray<string>
  readonly blockers: ReadonlyArray<string>
  /** Somebody else who holds the work. */
  readonly rival: string | undefined
  readonly handoffCandidate: boolean
  readonly management: Management
  readonly unansweredSignals: ReadonlyArray<string>
  readonly holding: boolean
}

const sizeOf = (value: unknown) => Buffer.byteLength(JSON.stringify(value))

/** A name that was cut could mean something else, so an overlong one gives way to a placeholder. */
const word = (name: string, placeholder: string) => (sizeOf(shellWord(name)) <= 256 ? shellWord(name) : placeholder)

const choose = (situation: GuidanceFacts): Guidance => {
  const { management, unsettledExecutions, managedExecution, rival } = situation
  const { mode, reasons, unknown_observations } = management.decision
  const key = word(shortKey(situation.work), "KEY")
  const as = situation.namedSession === undefined ? "" : ` --session ${word(situation.namedSession, "ID")}`
  const unsettled = unsettledExecutions.length > 0

  if (situation.sessionInactive) {
    return {
      when: "The session is no longer active",
      basis: "It has ended, so nothing can be written in it.",
      next_action: `take the work up in a new session: awr start ${key}`,
      recheck: "Once a new session has begun"
    }
  }
  if (unsettled || management.observation?.outcome_known === false) {
    return {
      when: "An action's result is unknown",
      basis: unsettled ? `No final result: ${unsettledExecutions.join(", ")}` : "The host reported so.",
      next_action: managedExecution
        ? `find out how it ended before any retry: awr execution inspect ${word(managedExecution, "ID")}`
        : "ask the executor how it ended before any retry, then record that: awr work manage --input FILE",
      recheck: managedExecution ? "Once the result is known, or the execution is abandoned" : "Once the result is known"
    }
  }
  if (situation.questions.length > 0) {
    return {
      when: "The work waits for the user",
      basis: situation.questions.join(" "),
      next_action: `put the question to the user, then record the reply: awr answer ${key} "…"`,
      recheck: "Once the wait is answered or cancelled"
    }
  }
  if (situation.gaps.length > 0) {
    return {
      when: "The context has gaps",
      basis: situation.gaps.join(" "),
      next_action: "close the gaps in the sources: awr intake inspect",
      recheck: "Once a source has changed"
    }
  }
  if (situation.blockers.length > 0 || rival !== undefined) {
    const causes = [...(rival === undefined ? [] : [`is held by ${rival}`]), ...situation.blockers]
    return {
      when: "The work cannot go ahead",
      basis: `It ${causes.join("; ")}.`,
      next_action: "clear what is in its way, or pick other work: awr ready",
      recheck: "Once its status, dependencies or claim have changed"
    }
  }
  if (situation.handoffCandidate) {
    return {
      when: "The conversation is nearly full",
      basis: "Its last compaction left it at or above the threshold.",
      next_action: `save, then offer the user a fresh conversation: awr save --next "…"${as}`,
      recheck: "After a handoff, a deferral or the next compaction"
    }
  }
  const take = `awr start ${key}${as}`
  if (management.record_required || mode === "undetermined" || situation.unansweredSignals.length > 0) {
    const causes = [
      ...new Set(reasons.map(({ code }) => code)),
      ...situation.unansweredSignals,
      ...unknown_observations.map((property) => `${property} unknown`)
    ]
    return {
      when: "An assessment is due",
      basis: `The mode is ${mode}: ${causes.join(", ")}.`,
      next_action: situation.holding
        ? "record what you have checked, leaving the rest unknown: awr work manage --input FILE"
        : `take the work, then assess it: ${take}`,
      recheck: "Once an observation is recorded"
    }
  }
  return {
    when: "Nothing is in the way",
    basis: `The context is complete and the mode is ${mode}.`,
    next_action: situation.holding ? `do the work; after each step, awr save --did "…" --next "…"${as}` : take,
    recheck: "When the scope, the plan, the executor or a source changes, or a wait begins"
  }
}

/** Only `basis` holds text of unbounded length, and the whole of that is elsewhere in the response. */
export const guide = (situation: GuidanceFacts): Guidance => {
  const guidance = choose(situation)
  if (sizeOf(guidance) <= guidanceBytes) return guidance
  let room = guidanceBytes - sizeOf({ ...guidance, basis: "…" })
  let kept = ""
  for (const character of guidance.basis) {
    room -= sizeOf(character) - sizeOf("")
    if (room < 0) break
    kept += character
  }
  return { ...guidance, basis: `${kept}…` }
}
