// Gathers a packet's facts from the index, the journal and Git. It writes nothing.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { isDroppedGoal, isFinishedGoal } from "../../../services/domain/goals.ts"
import type { HandoffFacts, Underway } from "../../../services/domain/handoff/facts.ts"
import { type Language, languageOf } from "../../../services/domain/handoff/packet.ts"
import { type Goal, isFromPrimary, type Work } from "../../../services/domain/projection.ts"
import { stepsOf } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { findBranch } from "../branches.ts"
import { type CallerInput, identify } from "../caller.ts"
import { holdingsOn } from "../holdings.ts"
import { findWork } from "../lookup.ts"
import { gitStateBeside, instructionFiles } from "./checkout.ts"
import { gatherRoadmap } from "./roadmap.ts"

const underway = Effect.fnUntraced(function* (work: Work, branch: string | null, holding: Underway["holding"]) {
  const journal = yield* Journal
  const owner = { work: work.external_key, branch }
  const unsettled = yield* journal.list("execution", { ...owner, open: true })
  return {
    work,
    holding,
    checkpoint: (yield* journal.list("checkpoint", { ...owner, limit: 1 }))[0],
    steps: yield* journal.list("checkpoint", { key: stepsOf(work.external_key), branch, limit: 3 }),
    waits: yield* journal.list("wait", owner),
    observed: Arr.zip(unsettled, yield* (yield* Supervisor).inspect(unsettled))
  } satisfies Underway
})

interface Request extends CallerInput {
  readonly language?: Language
  /** The work that the user chose. */
  readonly focus?: string
  /** The packet's own file. */
  readonly file?: string
}

export const gatherHandoff = Effect.fnUntraced(function* (input: Request) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const { root, checkout, identity } = yield* Workspace
  const { name } = yield* index.project
  const sources = yield* index.sources

  const { id: branch } = yield* findBranch()
  const holdings = yield* holdingsOn(branch)
  // The caller's work, else whatever was last worked on here: a packet is often read by someone new.
  const [lastHere] = (yield* journal.list("session", { branch, limit: 50 })).filter(
    (it) => it.checkout === checkout && it.work
  )
  const key = (yield* identify(input)).session?.work ?? lastHere?.work
  const [latest] = key ? (yield* index.work({ keys: [key] })).filter(({ queue }) => queue !== "closed") : []
  const work = input.focus === undefined ? latest : yield* findWork(input.focus)
  const held = yield* index.work({ keys: [...holdings.keys()].filter((other) => other !== work?.external_key) })

  const goals = (yield* index.facts("goal")).filter(isFromPrimary(sources))
  const linked = (goal: Goal) => Number(work?.goal_keys.includes(goal.external_key) ?? false)
  const open = goals
    .filter(({ status }) => !isFinishedGoal(status) && !isDroppedGoal(status))
    .sort((a, b) => linked(b) - linked(a))
  const sample = [...open.slice(0, 5), ...(yield* index.work({}, { limit: 20 }))]
  const language = input.language ?? languageOf(sample.map(({ title }) => title).join(" "))
  const git = yield* gitStateBeside(input.file)
  const instructions = yield* instructionFiles(git, work?.paths)
  const lastVerify = (work?: string) =>
    Effect.map(journal.list("execution", { work, branch, limit: 200 }), (runs) =>
      runs.find((run) => run.verifies && run.checkout === checkout)
    )

  const facts: HandoffFacts = {
    name,
    root,
    now: yield* journal.now,
    conversation: input.conversation ?? identity.conversation?.id,
    git,
    overview: yield* index.overview,
    sources,
    goals: open,
    rules: (yield* index.facts("rule")).filter(
      ({ severity, text }) => severity === "hard" || (severity === null && text !== "")
    ),
    decisions: (yield* index.facts("decision")).filter(({ status }) => status === "accepted").reverse(),
    roadmap: yield* gatherRoadmap(goals, language),
    approvalSources: [
      ...new Set([...instructions, ...sources.filter(({ domain }) => domain === "rules").map(({ path }) => path)])
    ],
    current: work && (yield* underway(work, branch, holdings.get(work.external_key))),
    focused: input.focus !== undefined,
    others: held.flatMap((other) =>
      [holdings.get(other.external_key) ?? []].flat().map((holding) => ({ work: other, holding }))
    ),
    blocked: yield* index.work({ status: "blocked" }, { limit: 1000 }),
    validation: (work && (yield* lastVerify(work.external_key))) ?? (yield* lastVerify())
  }
  return { facts, language }
})
