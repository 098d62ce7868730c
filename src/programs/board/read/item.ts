import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Report } from "../../../services/domain/completion/documents.ts"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { NotFound, placeOf } from "../../../services/domain/errors.ts"
import { holderName } from "../../../services/domain/journal/claims.ts"
import type { Checkpoint, Evidence } from "../../../services/domain/journal/records.ts"
import { describeLanding, isLost, partyName, type Proof } from "../../../services/domain/proof/proof.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import { type Goal, lineOf, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { numbered } from "../../../services/domain/text/layout.ts"
import { placeOfReport, reportPlaceNotes } from "../../core/completion/evidence.ts"
import { observedAs } from "../../core/executions/observe.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { provenOutcome } from "../../core/proof/review.ts"
import { questionsOf } from "../../core/sessions/questions.ts"
import { describeCommands, describeReview, describeTrial } from "../../views/proofs.ts"
import type { Item } from "../model.ts"
import { cardNameOf } from "./card-name.ts"
import { agentOf, commandOf, stated } from "./cards.ts"
import { findingsOf } from "./diff.ts"
import { jobsOf } from "./jobs.ts"
import { offersFor, offerToAnswer } from "./offers.ts"
import type { BoardState } from "./state.ts"

const most = { evidence: 20, runs: 10, history: 100, jobs: 10 }
const minorEvents = /^(execution\.(registered|starting|running)|proposal\.(created|applied)|context\.|session\.started)/

const notesOn = (work: Work, checkpoint: Checkpoint | undefined, proof: Proof | undefined) =>
  stated({
    About: work.summary,
    "Held up": work.obstacles
      .filter(({ code }) => code !== "status_not_selectable" && code !== "active_blocker")
      .filter(({ code }) => code !== "completed_elsewhere" || !work.landing)
      .map(({ detail }) => `It ${detail}.`)
      .join("\n"),
    "Where it has landed": work.landing ? `It ${describeLanding(work.landing)}.` : null,
    Review: work.review && work.review.state !== "waiting" ? `It was ${describeReview(work.review)}` : null,
    "Without the change": proof?.prove ? describeTrial(proof.prove) : null,
    "Next action": !proof && work.queue !== "closed" && (checkpoint?.next_action ?? work.next_action),
    "Open loops": numbered(checkpoint?.open_loops ?? [])
      .map((line) => line.trim())
      .join("\n")
  })

const factsOf = (work: Work, goals: ReadonlyArray<Goal>, proof: Proof | undefined) =>
  stated({
    "Recorded as": work.status.replace("_", " ") + (work.pending === "not_in_ledger" ? ", not yet in the ledger" : ""),
    "Finished by": proof ? partyName(proof.by) : null,
    Checks: proof ? describeCommands(proof) : null,
    Priority: work.priority,
    Owner: work.owner,
    Goal: goals.map(({ title }) => title).join("; "),
    Milestone: work.milestone,
    "Part of": work.parent && shortKey(work.parent),
    Source: lineOf(work)
  })

/** The proof of the completion that stands, here or in another checkout. One from before a reopening vouches for nothing. */
const standingProof = (work: Work) =>
  Effect.map(provenOutcome(work), (outcome) =>
    outcome?.state === "completed" &&
    (work.status === "completed" || work.pending === "unmerged") &&
    !isLost(work.landing)
      ? outcome.proof
      : undefined
  )

/** A completion from before there were proofs has what was seen only in its reports. */
const criteriaWithChecks = (work: Work, proof: Proof | undefined, evidence: ReadonlyArray<Evidence>) => {
  const verified = work.completion === "verified"
  const reports = evidence.map(({ report }) => Schema.decodeUnknownOption(Schema.parseJson(Report))(report))
  const checks = verified || work.pending === "unmerged" ? Arr.getSomes(reports).flatMap((report) => report.checks) : []
  return criteriaOf(work).map((text) => {
    const check = checks.find(({ passed, criteria }) => passed && criteria.includes(text))
    const seen = proof?.criteria.find((it) => it.text === text)?.seen ?? check?.details ?? check?.result ?? null
    return { text, verified, seen }
  })
}

const answersOf = Effect.fnUntraced(function* (work: Work, { branch }: BoardState) {
  const closed = (yield* questionsOf(branch.id, work.external_key)).filter(({ status }) => status !== "waiting_user")
  return yield* Effect.forEach(closed, (wait) =>
    Effect.map(agentOf(wait), (asked_by) => ({
      question: wait.question,
      asked_by,
      reply: `${wait.status === "cancelled" ? "Withdrawn: " : ""}${wait.reply}`,
      replied_by: wait.replied_by ? partyName(wait.replied_by) : null,
      offers: work.queue === "closed" ? [] : [offerToAnswer(wait, cardNameOf(work))]
    }))
  )
})

/** Files change without an event, so the diff of work that is held is new at each look. */
const diffVersionOf = Effect.fnUntraced(function* (work: Work, proof: Proof | undefined) {
  if (proof) return hashOf([proof.id, work.landing ?? null])
  const journal = yield* Journal
  const [stretch] = yield* journal.list("stretch", { work: work.external_key, open: true, limit: 1 })
  return stretch ? `${stretch.id} ${stretch.state === "running" ? yield* journal.now : ""}` : null
})

/** Compiled as `awr start` does for the holder, but not delivered: the journal is told nothing. */
const contextOf = Effect.fnUntraced(function* (work: Work, { branch, holdings }: BoardState) {
  const session = holdings.get(work.external_key)?.session
  const { work_context: context } = yield* (yield* ContextCompiler).compile({
    work,
    session,
    agent: session?.agent_id,
    branch,
    budget: usualBudgets.compile,
    overflow: true,
    selection_basis: session ? "session" : "explicit"
  })
  return (
    context && {
      text: context.rendered_context,
      tokens: context.token_estimate ?? 0,
      budget: context.token_budget,
      tokenizer: context.tokenizer,
      reader: session ? holderName(session) : null,
      terms_changed: session?.delivered ? session.delivered.terms !== context.terms_hash : false
    }
  )
})

export const readItem = Effect.fnUntraced(function* (state: BoardState, key: string) {
  const journal = yield* Journal
  const index = yield* SourceIndex
  const [work] = yield* index.work({ keys: [key] })
  if (!work) {
    return yield* new NotFound({
      message: `${shortKey(key)} is not in this checkout's ledger.`,
      hint: `If it was once, or is in another checkout's: awr work history ${keyWord(key)}`
    })
  }
  const own = { work: work.external_key, branch: state.branch.id }
  const [checkpoint] = yield* journal.list("checkpoint", { ...own, limit: 1 })
  const evidence = yield* journal.list("evidence", { ...own, limit: most.evidence + 1 })
  const runs = yield* journal.list("execution", { ...own, limit: most.runs + 1 })
  const events = yield* journal.events({ ...own, limit: most.history + 1 })
  const observations = yield* (yield* Supervisor).inspect(runs.slice(0, most.runs))
  const recorded = yield* Effect.forEach(evidence.slice(0, most.evidence), (record) =>
    Effect.map(placeOfReport(record), (place) => ({
      summary: record.summary,
      level: record.level.replaceAll("_", " "),
      command: record.command,
      place: [record.locator, reportPlaceNotes[place]].filter(Boolean).join(": ")
    }))
  )
  const cited = work.evidence
    .filter(({ locator }) => !evidence.some((record) => record.locator === locator))
    .map(({ locator, summary }) => ({
      summary: summary ?? locator,
      level: "cited in the ledger",
      command: null,
      place: locator
    }))
  const proof = yield* standingProof(work)
  return {
    key,
    offers: offersFor(cardNameOf(work), work, state.holdings.get(work.external_key)),
    answers: yield* answersOf(work, state),
    concerns: findingsOf(proof?.concerns ?? []).map(({ kind, holds, text, path, line }) => ({
      ...{ kind, holds, text },
      place: path && placeOf(path, { line })
    })),
    diff_version: yield* diffVersionOf(work, proof),
    jobs: yield* jobsOf(yield* journal.list("attempt", { work: work.external_key, limit: most.jobs })),
    notes: notesOn(work, checkpoint, proof),
    facts: factsOf(work, yield* index.facts("goal", work.goal_keys), proof),
    criteria: criteriaWithChecks(work, proof, evidence),
    title_is_criterion: work.acceptance.length === 0,
    evidence: [...recorded, ...cited],
    runs: Arr.zipWith(runs, observations, (run, observed) => ({
      key: run.key,
      command: commandOf(run),
      status: observed.rewritten ? "failed" : observed.status,
      outcome: observedAs(observed),
      at: run.created_at
    })),
    history: events.slice(0, most.history).map((it) => ({
      at: it.created_at,
      type: it.event_type,
      summary: it.summary,
      minor: minorEvents.test(it.event_type)
    })),
    more: {
      evidence:
        evidence.length > most.evidence ? `awr work history ${keyWord(key)} --event-type evidence.recorded` : undefined,
      runs: runs.length > most.runs ? `awr execution list --work ${keyWord(key)} --limit 1000` : undefined,
      history: events.length > most.history ? `awr work history ${keyWord(key)} --limit 1000` : undefined
    },
    context: yield* contextOf(work, state)
  } satisfies Item
})
