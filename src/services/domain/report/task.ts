// How one task went, from what the ledger, the journal and its proof say.
import * as Arr from "effect/Array"
import { type Attempt, isAttemptOpen, isAttemptParked, runCommand } from "../journal/attempts.ts"
import { describeHolder, type Holding } from "../journal/claims.ts"
import { Execution, isSettled, outcomeWords } from "../journal/executions.ts"
import type { Claim, Outcome, Session, Wait } from "../journal/records.ts"
import { describeLanding, isLost, type Landing, type Proof } from "../proof/proof.ts"
import { throughShell } from "../proof/settings.ts"
import { criteriaOf } from "../readiness/outline.ts"
import { withholdCredentials } from "../secrets/screen.ts"
import { shortKey, type Work } from "../sources/projection.ts"
import { shellWord } from "../text/wording.ts"
import { sumOfKnown, type ReportNeed, type TaskOutcome, type TaskReport } from "./report.ts"

/** Its lists are newest first, but for the questions. */
export interface TaskFacts {
  readonly key: string
  readonly title: string
  /** Absent if only another checkout's ledger has it. */
  readonly work: Work | undefined
  readonly ending: Outcome | undefined
  readonly landing: Landing | undefined
  readonly sessions: ReadonlyArray<Session>
  readonly claims: ReadonlyArray<Claim>
  readonly attempts: ReadonlyArray<Attempt>
  /** Its `verify` runs. */
  readonly runs: ReadonlyArray<Execution>
  readonly questions: ReadonlyArray<Wait>
  readonly holding: Holding | undefined
  /** Its latest attempt is under way by the record, and the runner has gone silent. */
  readonly isRunnerGone: boolean
  readonly last_at: number | null
  readonly now: number
}

const isCompleted = ({ work, ending }: TaskFacts) =>
  work ? work.status === "completed" || work.pending === "unmerged" : ending?.state === "completed"

/** A proof from before the work was reopened or reworded vouches for nothing. */
export const standingProof = (facts: TaskFacts): Proof | undefined => {
  const { work, ending, landing } = facts
  if (ending?.state !== "completed") return undefined
  if (isLost(landing)) return ending.proof
  const isOutdated = work?.completion === "declared" && landing?.state !== "unmerged"
  return isCompleted(facts) && !isOutdated ? ending.proof : undefined
}

/** The latest attempt, unless somebody has taken the task by hand since. */
const lastAttempt = ({ attempts: [attempt], claims: [claim], sessions }: TaskFacts) => {
  const taker = sessions.find(({ id }) => id === claim?.session_id)
  const isOvertaken = attempt && claim && taker?.agent_id !== attempt.agent_id && claim.acquired_at > attempt.started_at
  return isOvertaken ? undefined : attempt
}

export const taskOutcome = (facts: TaskFacts): TaskOutcome => {
  const { work, ending, landing, holding, questions } = facts
  const attempt = lastAttempt(facts)
  const status = work?.status ?? ending?.state
  if (status === "cancelled") return "cancelled"
  if (attempt && isAttemptOpen(attempt)) return facts.isRunnerGone ? "stalled" : "working"
  if (landing?.state === "abandoned" || landing?.state === "reverted") return landing.state
  if (isCompleted(facts)) {
    if (standingProof(facts)?.review?.state === "waiting") return "in_review"
    if (landing?.state !== "unmerged" && work?.pending !== "unmerged") return "done"
    // Its agent finished, and the run could not land that.
    return attempt?.state === "stuck" ? "stuck" : "unmerged"
  }
  if (questions.length > 0) return "asking"
  if (status === "blocked" || work?.blocker) return attempt?.state === "stuck" ? "stuck" : "blocked"
  if (holding) return holding.silent || holding.gone ? "stalled" : "working"
  if (ending?.proof?.review?.state === "changes_requested") return "sent_back"
  return facts.claims.length + facts.attempts.length > 0 ? "unfinished" : "open"
}

export const agentsOf = ({ sessions, attempts, ending }: TaskFacts): ReadonlyArray<string> => [
  ...new Set([
    ...[...sessions, ...attempts].sort((a, b) => a.started_at - b.started_at).map(({ agent_id }) => agent_id),
    ...(ending?.proof ? [ending.proof.by.name] : [])
  ])
]

/** A run names each of its agents after one name, and the task's branch. */
export const isWorkOf = (agent: string, facts: TaskFacts) =>
  agentsOf(facts).includes(agent) ||
  facts.attempts.some(({ agent_id, branch }) => agent_id === `${agent}-${branch.split("/").at(-1)}`)

/** A run's own claims are part of its attempts. What has gone silent counts until it was last heard of. */
const spellsOf = (facts: TaskFacts): ReadonlyArray<number> => {
  const { attempts, claims, sessions, now, last_at } = facts
  const openEnd = taskOutcome(facts) === "working" ? now : (last_at ?? now)
  const runners = new Set(attempts.map(({ agent_id }) => agent_id))
  const byHand = claims.filter(({ session_id }) =>
    sessions.every(({ id, agent_id }) => id !== session_id || !runners.has(agent_id))
  )
  return [
    ...attempts.map(({ started_at, ended_at }) => (ended_at ?? openEnd) - started_at),
    ...byHand.map((it) => (it.released_at ?? Math.min(it.expires_at ?? openEnd, openEnd)) - it.acquired_at)
  ].map((length) => Math.max(0, length))
}

/** It goes on where a question, a review or the end of a run left the attempt before it. */
const isContinuation = (_: Attempt, at: number, newestFirst: ReadonlyArray<Attempt>) =>
  isAttemptParked(newestFirst[at + 1])

export const lastChecks = ({ runs }: TaskFacts) =>
  Arr.dedupeWith(runs.filter(isSettled), (a, b) => a.purpose === b.purpose)

export interface LastError {
  readonly text: string
  readonly attempt: Attempt | undefined
  /** The failed check. Beside an attempt, it is one that failed in that attempt. */
  readonly check: Execution | undefined
}

export const lastErrorOf = (facts: TaskFacts): LastError | undefined => {
  const outcome = taskOutcome(facts)
  if (["done", "unmerged", "in_review", "cancelled", "abandoned", "reverted"].includes(outcome)) return undefined
  const attempt = lastAttempt(facts) && facts.attempts.find(({ state }) => state === "failed" || state === "stuck")
  const isDuring = ({ created_at }: Execution) =>
    !attempt || (created_at >= attempt.started_at && created_at <= (attempt.ended_at ?? Infinity))
  const check = lastChecks(facts).find((run) => run.status === "failed" && isDuring(run))
  const causes = [attempt?.reason?.split("\n")[0], check && `${check.purpose} ${outcomeWords(check)}`].filter(Boolean)
  return causes.length > 0 ? { text: withholdCredentials(causes.join(" Before that, ")), attempt, check } : undefined
}

const integrationOf = (facts: TaskFacts): TaskReport["integrated"] => {
  const attempt = lastAttempt(facts)
  return attempt?.state === "landed" && isCompleted(facts) ? { branch: attempt.into, commit: attempt.commit } : null
}

/** What brings finished work into this checkout. Tasks that one step brings have the same words. */
const mergeNeed = (facts: TaskFacts) => {
  const { landing, ending } = facts
  const attempt = lastAttempt(facts)
  // Its own branch has not been checked together with the rest, and may lack the approval.
  if (attempt && isAttemptParked(attempt))
    return { text: `finished, and the next run lands it on ${attempt.into}`, command: runCommand(attempt.into) }
  const branch = integrationOf(facts)?.branch ?? landing?.branch
  const isKnown = integrationOf(facts) !== null || (landing?.state === "unmerged" && !landing.uncommitted_in)
  if (!isKnown || !branch) {
    const checkout = landing?.uncommitted_in ?? ending?.checkout
    const state = landing?.uncommitted_in ? "not committed there yet" : "not merged here"
    return { text: `finished in ${checkout ?? "another checkout"}, and ${state}`, command: "git worktree list" }
  }
  if (branch === "stash") return { text: "finished, and put away in a stash", command: "git stash list" }
  const tip = branch === "detached HEAD" ? (landing?.commit ?? branch) : branch
  return { text: `finished on ${branch}, and not merged here`, command: `git merge ${shellWord(tip)}` }
}

/** What only a person can move on. */
export const needsOf = (facts: TaskFacts): ReadonlyArray<ReportNeed> => {
  const { work, ending, landing, holding } = facts
  const kind = taskOutcome(facts)
  const key = shellWord(shortKey(facts.key))
  const need = (text: string, command: string) => [{ kind, work: [facts.key], text, command }]
  const blocker = work?.blocker ?? ending?.reason ?? "the ledger gives no reason"
  switch (kind) {
    case "asking":
      return facts.questions.flatMap(({ id, question }, _, { length }) =>
        need(`asks: ${question}`, `awr answer ${key} "…"${length > 1 ? ` --question ${id}` : ""}`)
      )
    case "in_review": {
      const kinds = ending?.proof?.concerns.map((it) => it.kind).join(", ")
      return need(`waits for review${kinds ? `: ${kinds}` : ""}`, `awr review ${key}`)
    }
    case "stuck":
      return need(
        `is stuck: ${lastErrorOf(facts)?.text ?? blocker}`,
        `awr work ${isCompleted(facts) ? "reopen" : "unblock"} ${key}`
      )
    case "blocked":
      return need(`is blocked: ${blocker}`, `awr work unblock ${key}`)
    case "stalled":
      return holding && !facts.isRunnerGone
        ? need(`is held by ${describeHolder(holding)}`, `awr start ${key} --take-over`)
        : need("was under way when its run ended", "awr run")
    case "abandoned":
    case "reverted":
      return need(
        landing ? describeLanding(landing) : kind,
        work?.status === "completed" ? `awr work reopen ${key}` : `awr start ${key}`
      )
    case "unmerged": {
      const { text, command } = mergeNeed(facts)
      return need(text, command)
    }
    default:
      return []
  }
}

const nextCommand = (facts: TaskFacts) =>
  needsOf(facts)[0]?.command ??
  (["unfinished", "sent_back", "open"].includes(taskOutcome(facts)) && facts.work
    ? `awr start ${shellWord(shortKey(facts.key))}`
    : null)

/** All of its report that needs no further reading. */
export const summaryOf = (facts: TaskFacts): Omit<TaskReport, "change" | "open_loops" | "last_error"> => {
  const { work, ending, attempts } = facts
  const proof = standingProof(facts)
  const spells = spellsOf(facts)
  const sentBack = ending?.proof?.review?.state === "changes_requested" ? ending.proof.review : null
  return {
    external_key: facts.key,
    title: facts.title,
    outcome: taskOutcome(facts),
    agents: agentsOf(facts),
    attempts: spells.length > 0 ? spells.length - attempts.filter(isContinuation).length : null,
    duration_ms: sumOfKnown(spells),
    last_at: facts.last_at ?? ending?.at ?? null,
    tokens: sumOfKnown(attempts.map(({ tokens }) => tokens)),
    cost_usd: sumOfKnown(attempts.map(({ cost_usd }) => cost_usd)),
    landing: facts.landing ?? null,
    integrated: integrationOf(facts),
    basis: proof?.basis ?? null,
    finished_by: proof?.by ?? null,
    criteria: proof?.criteria ?? (work ? criteriaOf(work) : []).map((text) => ({ text, seen: null })),
    checks:
      proof?.commands ??
      (isCompleted(facts) ? [] : lastChecks(facts)).map(({ purpose, command, status }) => ({
        command: purpose,
        required: command.join() === throughShell(purpose).join(),
        passed: status === "succeeded"
      })),
    prove: proof?.prove ?? null,
    concerns: proof?.concerns ?? [],
    review: proof?.review ?? sentBack,
    shared_with: proof?.shared_with ?? [],
    next_command: nextCommand(facts)
  }
}
