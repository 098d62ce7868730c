// What needs a person, each with the command that deals with it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import { describeHolder } from "../../../services/domain/journal/claims.ts"
import { commandLine, outcomeWords, type Execution } from "../../../services/domain/journal/executions.ts"
import { organizationReport } from "../../../services/domain/organization/report.ts"
import { clip, plural, shellWord } from "../../../services/domain/text/wording.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { proofRemarks } from "../../views/proofs.ts"
import type { Card, Need } from "../model.ts"
import { cardNameOf } from "./cards.ts"
import type { BoardState } from "./state.ts"

const runsSearched = 1000
/** These have a place of their own on the board. */
const gapsShownElsewhere = ["active_blocker", "source_unreadable", "authority_ambiguous"]

const named = (cards: ReadonlyArray<Card>, key: string | null) => {
  const card = cards.find((it) => it.key === key)
  return card && cardNameOf({ external_key: WorkKey.make(card.key), title: card.title })
}

const questions = (state: BoardState, cards: ReadonlyArray<Card>) =>
  state.questions.map(({ work, question, created_at, session_id }): Need => ({
    kind: "question",
    work: named(cards, work),
    text: question,
    since: created_at,
    command: work ? `awr answer ${keyWord(work)} "…"` : `awr session show ${session_id}`
  }))

const reviews = Effect.fnUntraced(function* ({ snapshot }: BoardState) {
  const held = snapshot.overview.inReview > 0 ? yield* (yield* SourceIndex).work({ inReview: true }) : []
  return held.map((work): Need => ({
    kind: "review",
    work: cardNameOf(work),
    text: ["Held for review", ...proofRemarks(work)].join("; "),
    command: `awr review ${keyWord(work.external_key)}`
  }))
})

const blockers = Effect.gen(function* () {
  const stuck = yield* (yield* SourceIndex).work({ queues: ["blocked"] })
  return stuck
    .filter(({ blocker, status }) => blocker !== null || status === "blocked")
    .map((work): Need => ({
      kind: "blocker",
      work: cardNameOf(work),
      text: work.blocker ?? "The ledger gives no reason.",
      command: `awr start ${keyWord(work.external_key)} --redo`
    }))
})

/** A failure stands until its work closes, or until a later `verify`, or a later run of that command, takes its place. */
const failedRuns = Effect.fnUntraced(function* ({ branch }: BoardState, cards: ReadonlyArray<Card>) {
  const runs = yield* (yield* Journal).list("execution", { branch: branch.id, limit: runsSearched })
  const series = (run: Execution) => JSON.stringify([run.work, run.verifies ? null : run.command])
  const failed = Object.values(Arr.groupBy(runs, series))
    .map(([latest]) => latest)
    .filter(({ status }) => status === "failed")
  const items = yield* (yield* SourceIndex).work({ keys: failed.flatMap(({ work }) => work ?? []) })
  return failed.flatMap((run): Need | [] => {
    const item = items.find(({ external_key }) => external_key === run.work)
    const work = item ? cardNameOf(item) : named(cards, run.work)
    if (item?.queue === "closed" || item?.pending === "unmerged" || (run.work !== null && !work)) return []
    return {
      kind: "failed_run",
      work,
      text: `“${clip(commandLine(run.command), 120)}” ${outcomeWords(run)}`,
      since: run.finished_at ?? run.created_at,
      command: `awr execution show ${shellWord(run.key)}`
    }
  })
})

/** A holder that waits for an answer has a reason to be silent, and its question is listed already. */
const silentHolders = ({ holdings, questions }: BoardState, cards: ReadonlyArray<Card>) =>
  cards.flatMap(({ key, lane, holder }): Need | [] => {
    const holding = holdings.get(WorkKey.make(key))
    const excused = lane === "done" || lane === "dropped" || questions.some(({ work }) => work === key)
    if (!holding || holder?.presence === "active" || excused) return []
    return {
      kind: "silent_holder",
      work: named(cards, key),
      text: `Held by ${describeHolder(holding)}`,
      since: holder?.last_event_at,
      command: `awr start ${keyWord(key)} --take-over`
    }
  })

/** One entry for each kind of gap, with an example. */
const gaps = Effect.fnUntraced(function* ({ snapshot }: BoardState) {
  const report = organizationReport(snapshot)
  const sample = [...report.gaps, ...snapshot.overview.gaps.sample]
  const kinds = Object.entries(report.gap_counts)
    .filter(([code]) => !gapsShownElsewhere.includes(code))
    .map(([code, count]) => ({ code, count, example: sample.find((gap) => gap.code === code) }))
  const items = yield* (yield* SourceIndex).work({ keys: kinds.flatMap(({ example }) => example?.target ?? []) })
  return kinds.map(({ code, count, example }): Need => {
    const command = "awr intake inspect"
    if (!example) return { kind: "gap", text: `${plural(count, "case")} of ${code}`, command }
    const item = items.find(({ external_key }) => external_key === example.target)
    const goal = report.goals.find(({ key }) => key === example.target)
    const subject = item ? "This item" : goal ? `The goal “${clip(goal.title)}”` : example.target
    const others = count > 1 ? ` (and ${(count - 1).toLocaleString("en")} more like it)` : ""
    return {
      kind: "gap",
      work: item && cardNameOf(item),
      text: `${subject} ${clip(example.detail, 200)}${others}`,
      command
    }
  })
})

export const readNeeds = Effect.fnUntraced(function* (state: BoardState, cards: ReadonlyArray<Card>) {
  return [
    ...questions(state, cards),
    ...(yield* reviews(state)),
    ...(yield* blockers),
    ...(yield* failedRuns(state, cards)),
    ...silentHolders(state, cards),
    ...(yield* gaps(state))
  ]
})
