import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { ContextCompiler } from "../../../services/ContextCompiler.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Report } from "../../../services/domain/completion/documents.ts"
import { usualBudgets } from "../../../services/domain/context/packets.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { holderName } from "../../../services/domain/journal/claims.ts"
import { commandLine } from "../../../services/domain/journal/executions.ts"
import type { Checkpoint, Evidence } from "../../../services/domain/journal/records.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import { type Goal, lineOf, shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { numbered } from "../../../services/domain/text/layout.ts"
import { placeOfReport, reportPlaceNotes } from "../../core/completion/evidence.ts"
import { observedAs } from "../../core/executions/observe.ts"
import { keyWord } from "../../core/project/lookup.ts"
import type { Item, Labelled } from "../model.ts"
import type { BoardState } from "./state.ts"

const most = { evidence: 20, runs: 10, history: 100 }
const minorEvents = /^(execution\.(registered|starting|running)|proposal\.(created|applied)|context\.|session\.started)/

const stated = (values: Record<string, string | null | false>) =>
  Object.entries(values).flatMap(([name, value]): ReadonlyArray<Labelled> => (value ? [[name, value]] : []))

const notesOn = (work: Work, checkpoint: Checkpoint | undefined) =>
  stated({
    About: work.summary,
    "Held up": work.obstacles
      .filter(({ code }) => code !== "status_not_selectable" && code !== "active_blocker")
      .map(({ detail }) => `It ${detail}.`)
      .join("\n"),
    "Next action": work.queue !== "closed" && (checkpoint?.next_action ?? work.next_action),
    "Open loops": numbered(checkpoint?.open_loops ?? [])
      .map((line) => line.trim())
      .join("\n")
  })

const factsOf = (work: Work, goals: ReadonlyArray<Goal>) =>
  stated({
    "Recorded as": work.status.replace("_", " ") + (work.pending === "not_in_ledger" ? ", not yet in the ledger" : ""),
    Priority: work.priority,
    Owner: work.owner,
    Goal: goals.map(({ title }) => title).join("; "),
    Milestone: work.milestone,
    "Part of": work.parent && shortKey(work.parent),
    Source: lineOf(work)
  })

/** A report from before the work was reopened or reworded vouches for nothing, so only verified work shows its checks. */
const criteriaWithChecks = (work: Work, evidence: ReadonlyArray<Evidence>) => {
  const verified = work.completion === "verified"
  const reports = evidence.map(({ report }) => Schema.decodeUnknownOption(Schema.parseJson(Report))(report))
  const checks = verified ? Arr.getSomes(reports).flatMap((report) => report.checks) : []
  return criteriaOf(work).map((text) => {
    const check = checks.find(({ passed, criteria }) => passed && criteria.includes(text))
    return { text, verified, seen: check?.details ?? check?.result ?? null }
  })
}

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
  return {
    key,
    notes: notesOn(work, checkpoint),
    facts: factsOf(work, yield* index.facts("goal", work.goal_keys)),
    criteria: criteriaWithChecks(work, evidence),
    title_is_criterion: work.acceptance.length === 0,
    evidence: [...recorded, ...cited],
    runs: Arr.zipWith(runs, observations, (run, observed) => ({
      key: run.key,
      command: run.reference ?? commandLine(run.command),
      status: observed.status,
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
