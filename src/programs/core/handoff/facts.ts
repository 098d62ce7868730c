// Gathers a packet's facts from the index, the journal and Git. It writes nothing.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix, relative, resolve, sep } from "node:path"
import { CallerIdentity } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Supervisor } from "../../../services/Supervisor.ts"
import { Workspace } from "../../../services/Workspace.ts"
import type { HandoffFacts, Underway } from "../../../services/domain/handoff/compose.ts"
import type { Language } from "../../../services/domain/handoff/packet.ts"
import { phrases } from "../../../services/domain/handoff/phrases.ts"
import { roadmapOf } from "../../../services/domain/handoff/roadmap.ts"
import type { OnBranch, WorkKey } from "../../../services/domain/ids.ts"
import type { GitState } from "../../../services/domain/intake/inventory.ts"
import { stepsOf } from "../../../services/domain/journal/records.ts"
import { isDroppedGoal, isFinishedGoal } from "../../../services/domain/sources/goals.ts"
import { isFromPrimary, type Goal, type Work } from "../../../services/domain/sources/projection.ts"
import { projectLanguage } from "../project/language.ts"
import { findWork } from "../project/lookup.ts"
import { findBranch } from "../sessions/branches.ts"
import { identify, type CallerInput } from "../sessions/caller.ts"
import { holdingsOn } from "../sessions/holdings.ts"

/** The packet's own file is no change to the project, or every packet would have drifted once it was written. */
const gitStateBeside = Effect.fnUntraced(function* (file: string | undefined) {
  const { root, cwd } = yield* Workspace
  const git = yield* (yield* Git).status
  if (file === undefined || git.state !== "repository") return git
  const own = relative(root, resolve(cwd, file)).replaceAll(sep, "/")
  const dirty_paths = git.dirty_paths.filter((path) => path !== own)
  return { ...git, dirty_paths, dirty_total: git.dirty_total - (git.dirty_paths.length - dirty_paths.length) }
})

const instructionNames = ["AGENTS.md", "AGENTS.override.md", "CLAUDE.md"]

const foldersAbove = (path: string) => path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"))

const isWithin = (path: string) => !posix.isAbsolute(path) && !path.split("/").includes("..")

/** Those at the root, and those in the folders above a changed file or a path of the work, which may be a folder. */
const instructionFiles = Effect.fnUntraced(function* (git: GitState, workPaths: ReadonlyArray<string> = []) {
  const files = yield* Files
  const changed = git.state === "repository" ? git.dirty_paths : []
  const folders = ["", ...[...changed, ...workPaths.filter(isWithin).map((path) => `${path}/`)].flatMap(foldersAbove)]
  const paths = new Set(folders.flatMap((folder) => instructionNames.map((name) => posix.join(folder, name))))
  return yield* Effect.filter(paths, (path) =>
    Effect.orElseSucceed(Effect.map(files.stat(path), Option.isSome), () => false)
  )
})

/** Milestones if the project has any, else the sections of its plan, else its goals, else its ledger's headings. */
const gatherRoadmap = Effect.fnUntraced(function* (goals: ReadonlyArray<Goal>, language: Language) {
  const index = yield* SourceIndex
  const other = phrases[language].otherWork
  const isPrimary = isFromPrimary(yield* index.sources)
  const plans = yield* index.facts("plan")
  const milestones = plans.filter(({ kind }) => kind === "milestone")
  const planned =
    milestones.length > 0
      ? milestones
      : plans.filter((plan) => isPrimary(plan) && !plan.external_key.endsWith("#preamble"))
  const byMilestone = yield* index.progressBy("milestone")
  if (planned.length > 0 || byMilestone.some(({ name }) => name !== null)) return roadmapOf(planned, byMilestone, other)
  const byGoal = yield* index.progressBy("goal")
  if (byGoal.some(({ name }) => name !== null)) return roadmapOf(goals, byGoal, other)
  const bySection = yield* index.progressBy("section")
  const nothing = {
    name: null,
    total: 0,
    completed: 0,
    verified: 0,
    open: 0,
    under_way: 0,
    ready: 0,
    blocked: 0,
    depends_on: []
  }
  return roadmapOf([], bySection.length > 0 ? bySection : [nothing], other)
})

const underway = Effect.fnUntraced(function* (work: Work, branch: OnBranch, holding: Underway["holding"]) {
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

export interface HandoffRequest extends CallerInput {
  readonly language?: Language
  /** The work that the user chose. */
  readonly focus?: string
  /** The packet's own file. */
  readonly file?: string
}

export const gatherHandoff = Effect.fnUntraced(function* (input: HandoffRequest) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const { root, checkout } = yield* Workspace
  const identity = yield* CallerIdentity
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
  const language = input.language ?? (yield* projectLanguage)
  const git = yield* gitStateBeside(input.file)
  const instructions = yield* instructionFiles(git, work?.paths)
  const lastVerify = (work?: WorkKey) =>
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
