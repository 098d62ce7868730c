// What needs a person, each with the command and the actions that deal with it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import { type Attempt, isAttemptParked, runCommand } from "../../../services/domain/journal/attempts.ts"
import { describeHolder } from "../../../services/domain/journal/claims.ts"
import { outcomeWords } from "../../../services/domain/journal/executions.ts"
import { organizationReport } from "../../../services/domain/organization/report.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { clip, plural, shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { provenOutcome } from "../../core/proof/review.ts"
import { isRunnerAlive } from "../../core/run/attempts.ts"
import { questionsOf } from "../../core/sessions/questions.ts"
import { proofRemarks } from "../../views/proofs.ts"
import type { Card, Need, Offer } from "../model.ts"
import { isClosedCard } from "../states.ts"
import { cardNameOf } from "./card-name.ts"
import { agentOf, commandOf } from "./cards.ts"
import { standingFailures } from "./failures.ts"
import { isStalled, offersFor, offerToAnswer } from "./offers.ts"
import type { BoardState } from "./state.ts"

const runsSearched = 1000
const attemptsSearched = 200
/** These have a place of their own on the board. */
const gapsShownElsewhere = ["active_blocker", "completed_elsewhere", "source_unreadable", "authority_ambiguous"]

/** Goals and criteria are optional, and waiting for other work is the plan at work. */
const gapsOfNoConcern = [
  "dependency_not_completed",
  "goal_missing",
  "goal_unconfirmed",
  "goal_work_missing",
  "work_goal_missing",
  "work_structure_incomplete"
]

const named = (cards: ReadonlyArray<Card>, key: string | null) => {
  const card = cards.find((it) => it.key === key)
  return card && cardNameOf({ external_key: WorkKey.make(card.key), title: card.title })
}

const offersOfKind = ({ holdings }: BoardState, work: Work, ...kinds: ReadonlyArray<Offer["kind"]>) =>
  offersFor(cardNameOf(work), work, holdings.get(work.external_key)).filter(({ kind }) => kinds.includes(kind))

const questions = (state: BoardState, cards: ReadonlyArray<Card>) =>
  Effect.forEach(state.questions, (wait) =>
    Effect.gen(function* () {
      const asked = wait.work ? yield* questionsOf(state.branch.id, wait.work) : []
      // The command may be run after another question has been answered, so it names its own.
      const which = asked.length > 1 ? ` --question ${asked.findIndex(({ id }) => id === wait.id) + 1}` : ""
      const work = named(cards, wait.work)
      return {
        kind: "question",
        work,
        text: wait.question,
        by: yield* agentOf(wait),
        since: wait.created_at,
        command: wait.work ? `awr answer ${keyWord(wait.work)} "…"${which}` : `awr session show ${wait.session_id}`,
        offers: [offerToAnswer(wait, work)]
      } satisfies Need
    })
  )

const reviews = Effect.fnUntraced(function* (state: BoardState) {
  const held = state.snapshot.overview.inReview > 0 ? yield* (yield* SourceIndex).work({ inReview: true }) : []
  return yield* Effect.forEach(held, (work) =>
    Effect.map(provenOutcome(work), (outcome): Need => ({
      kind: "review",
      work: cardNameOf(work),
      text: ["Held for review", ...proofRemarks(work)].join("; "),
      by: outcome?.proof.by.name,
      since: outcome?.proof.at,
      command: `awr review ${keyWord(work.external_key)}`,
      offers: offersOfKind(state, work, "approve", "send_back")
    }))
  )
})

const blockers = Effect.fnUntraced(function* (state: BoardState) {
  const stuck = yield* (yield* SourceIndex).work({ queues: ["blocked"] })
  return stuck.filter(isStalled).map((work): Need => ({
    kind: "blocker",
    work: cardNameOf(work),
    text: work.blocker ?? "The ledger gives no reason.",
    command: `awr work unblock ${keyWord(work.external_key)}`,
    offers: offersOfKind(state, work, "unblock")
  }))
})

/** A failure is of no more interest once its work has closed. */
const failedRuns = Effect.fnUntraced(function* ({ branch, snapshot }: BoardState, cards: ReadonlyArray<Card>) {
  const runs = yield* (yield* Journal).list("execution", { branch: branch.id, limit: runsSearched })
  const failed = standingFailures(runs, snapshot.project.verify?.commands ?? [])
  const items = yield* (yield* SourceIndex).work({ keys: failed.flatMap(({ work }) => work ?? []) })
  const open = failed.flatMap((run) => {
    const item = items.find(({ external_key }) => external_key === run.work)
    const work = item ? cardNameOf(item) : named(cards, run.work)
    return item?.queue === "closed" || item?.pending === "unmerged" || (run.work !== null && !work) ? [] : { run, work }
  })
  return yield* Effect.forEach(open, ({ run, work }) =>
    Effect.map(agentOf(run), (by): Need => ({
      kind: "failed_run",
      work,
      text: `“${clip(commandOf(run), 120)}” ${outcomeWords(run)}`,
      by,
      since: run.finished_at ?? run.created_at,
      command: `awr execution show ${shellWord(run.key)}`,
      run: run.key
    }))
  )
})

/** A holder that waits for an answer has a reason to be silent, and its question is listed already. */
const silentHolders = Effect.fnUntraced(function* ({ holdings, questions }: BoardState, cards: ReadonlyArray<Card>) {
  const silent = cards.flatMap((card) => {
    const holding = holdings.get(WorkKey.make(card.key))
    const excused = isClosedCard(card) || questions.some(({ work }) => work === card.key)
    return holding && card.holder?.presence !== "active" && !excused ? { card, holding } : []
  })
  const items = yield* (yield* SourceIndex).work({ keys: silent.map(({ card }) => card.key) })
  return silent.map(({ card: { key, label, title, holder }, holding }): Need => ({
    kind: "silent_holder",
    work: { key, label, title },
    text: `Held by ${describeHolder(holding)}`,
    since: holder?.last_event_at,
    command: `awr work release ${keyWord(key)}`,
    offers: offersFor(
      { key, label, title },
      items.find(({ external_key }) => external_key === key),
      holding
    ).filter(({ kind }) => kind === "release")
  }))
})

/** What a run has landed on its branch and this checkout lacks, and what waits for nothing but the next run. */
const afterRuns = Effect.fnUntraced(function* ({ holdings, questions }: BoardState) {
  const attempts = yield* (yield* Journal).list("attempt", { limit: attemptsSearched })
  const latest = Arr.dedupeWith(attempts, (a, b) => a.work === b.work)
  const items = yield* (yield* SourceIndex).work({ keys: latest.map(({ work }) => work) })
  const whose = (hasEndedSo: (attempt: Attempt) => boolean, isDue: (work: Work) => boolean) =>
    latest.filter((attempt) => hasEndedSo(attempt) && items.some((it) => it.external_key === attempt.work && isDue(it)))
  const isFree = ({ external_key: key, queue, review }: Work) =>
    queue !== "closed" &&
    queue !== "blocked" &&
    review?.state !== "waiting" &&
    !holdings.has(key) &&
    questions.every(({ work }) => work !== key)
  const parked = yield* Effect.filter(whose(isAttemptParked, isFree), isRunnerAlive, { negate: true })
  const landed = whose(
    ({ state }) => state === "landed",
    ({ pending }) => pending === "unmerged"
  )

  const byBranch = (due: ReadonlyArray<Attempt>) => Object.entries(Arr.groupBy(due, ({ into }) => into))
  const keysOf = (own: ReadonlyArray<Attempt>) => someOf(own.map(({ work }) => shortKey(work)).reverse())
  return [
    ...byBranch(parked).map(([into, own]): Need => ({
      kind: "run",
      text: `The next run goes on with ${keysOf(own)}`,
      since: own[0].ended_at ?? undefined,
      command: runCommand(into)
    })),
    ...byBranch(landed).map(([into, own]): Need => ({
      kind: "merge",
      text: `${plural(own.length, "task")} landed on ${into}, and not merged here: ${keysOf(own)}`,
      since: own[0].ended_at ?? undefined,
      command: `git merge ${shellWord(into)}`
    }))
  ]
})

/** One entry for each kind of gap, with an example. */
const gaps = Effect.fnUntraced(function* ({ snapshot }: BoardState) {
  const report = organizationReport(snapshot)
  const sample = [...report.gaps, ...snapshot.overview.gaps.sample]
  const kinds = Object.entries(report.gap_counts)
    .filter(([code]) => !gapsShownElsewhere.includes(code) && !gapsOfNoConcern.includes(code))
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
    ...(yield* questions(state, cards)),
    ...(yield* reviews(state)),
    ...(yield* blockers(state)),
    ...(yield* failedRuns(state, cards)),
    ...(yield* silentHolders(state, cards)),
    ...(yield* afterRuns(state)),
    ...(yield* gaps(state))
  ]
})
