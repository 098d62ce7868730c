// Collects a dossier from the index, the journal and the files around the work.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Git } from "../../services/Git.ts"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import type { ContextRequest, Delta, Dossier, WorkDossier } from "../../services/domain/context/dossier.ts"
import { mostOfAKind } from "../../services/domain/context/work-layout.ts"
import { NotFound } from "../../services/domain/errors.ts"
import type { OnBranch } from "../../services/domain/ids.ts"
import { isRoutine } from "../../services/domain/journal/events.ts"
import { stepsOf } from "../../services/domain/journal/records.ts"
import { notesFor } from "../../services/domain/notes/notes.ts"
import { sharedCriteriaKey } from "../../services/domain/sources/facts.ts"
import { isDroppedGoal, isFinishedGoal, linkResolver } from "../../services/domain/sources/goals.ts"
import { isFromPrimary, type Work } from "../../services/domain/sources/projection.ts"
import { readNotes } from "../../services/notes.ts"
import { outcomeBehind } from "../../services/proofs.ts"
import { gatherDetail } from "./detail.ts"

/** Work that links to no goal is shown the project's goals, as long as there are few enough to be meant. */
const mostUnlinkedGoals = 3

const checkpointFor = Effect.fnUntraced(function* ({ work, session, branch, checkpoint: id }: ContextRequest) {
  const journal = yield* Journal
  if (id === undefined) {
    const owner = work ? { work: work.external_key, branch: branch.id } : session && { session: session.id }
    return owner && (yield* journal.list("checkpoint", { ...owner, limit: 1 }))[0]
  }
  const named = Option.getOrUndefined(yield* journal.get("checkpoint", id))
  if (named && named.work === work?.external_key && named.branch_id === branch.id) return named
  return yield* new NotFound({
    message: `This work has no checkpoint ${id} on branch ${branch.name}.`,
    hint: "Leave out --checkpoint to use the latest one."
  })
})

export const gather = Effect.fnUntraced(function* (request: ContextRequest) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const owner = request.work && { work: request.work.external_key, branch: request.branch.id }
  return {
    request,
    project: yield* index.project,
    revision: yield* journal.revision,
    sources: yield* index.sources,
    rules: yield* index.facts("rule"),
    checkpoint: yield* checkpointFor(request),
    waits: owner ? yield* journal.list("wait", owner) : [],
    executions: owner ? yield* journal.list("execution", owner) : []
  } satisfies Dossier
})

const gatherGoals = Effect.fnUntraced(function* (work: Work, { request, sources }: Dossier) {
  const index = yield* SourceIndex
  if (!request.goals?.length && work.goals.length > 0 && work.goal_keys.length === work.goals.length) {
    return { goals: yield* index.facts("goal", work.goal_keys), goalsLinked: true, unknownGoals: [] }
  }
  const links = request.goals?.length ? request.goals : work.goals
  const all = yield* index.facts("goal")
  if (links.length > 0) {
    const resolve = linkResolver(all.map(({ external_key }) => external_key))
    const keys = links.map(resolve)
    const goals = all.filter(({ external_key }) => keys.includes(external_key))
    return { goals, goalsLinked: true, unknownGoals: links.filter((link) => !resolve(link)) }
  }
  const open = all
    .filter(isFromPrimary(sources))
    .filter(
      ({ status, summary, success_criteria }) =>
        !isFinishedGoal(status) &&
        !isDroppedGoal(status) &&
        (summary || success_criteria.length > 0 || all.length === 1)
    )
  return { goals: open.length <= mostUnlinkedGoals ? open : [], goalsLinked: false, unknownGoals: [] }
})

const gatherDelta = Effect.fnUntraced(function* (work: Work, dossier: Dossier, related: ReadonlyArray<string>) {
  const journal = yield* Journal
  const { request, checkpoint, sources } = dossier
  const baseline = request.after_revision ?? checkpoint?.project_revision ?? null
  const since = { after: baseline ?? 0, branch: request.branch.id }
  const ofWork = { ...since, work: work.external_key }
  const isNew = ({ changed_at }: { changed_at: number }) => baseline !== null && changed_at > baseline

  const marks = (yield* journal.list("source", { key: (yield* Workspace).checkout })).filter(isNew)
  const critical = yield* journal.events({ ...since, importance: "critical" })
  const tally = baseline === null ? {} : yield* journal.tally(ofWork)
  return {
    baseline,
    sources: sources
      .filter(({ id }) => marks.some((mark) => mark.source_id === id && mark.source_revision > 1))
      .map(({ path }) => path),
    entities: (yield* journal.list("fact", { ids: related }))
      .filter(isNew)
      .map(({ id }) => id)
      .sort(),
    critical: critical.filter((event) => event.work === null || event.work === work.external_key),
    important: yield* journal.events({ ...ofWork, importance: "high", limit: mostOfAKind }),
    tally: Object.fromEntries(Object.entries(tally).filter(([type]) => !isRoutine(type)))
  } satisfies Delta
})

const gatherDirection = Effect.fnUntraced(function* ({ external_key: work }: Work, { checkpoint }: Dossier) {
  const journal = yield* Journal
  const events = yield* Effect.forEach(["work.unblocked", "work.reopened"], (type) =>
    journal.events({ work, type, after: checkpoint?.project_revision ?? 0, limit: 1 })
  )
  const [last] = events.flat().sort((a, b) => b.project_revision - a.project_revision)
  const direction = last?.payload["next_action"]
  return typeof direction === "string" ? direction : undefined
})

const mostDependenciesTold = 5

/** A clone has no journal, but it has the proofs. */
const gatherGroundwork = Effect.fnUntraced(function* (dependencies: ReadonlyArray<Work>, branch: OnBranch) {
  const journal = yield* Journal
  const finished = dependencies.filter(({ status }) => status === "completed").slice(0, mostDependenciesTold)
  const told = yield* Effect.forEach(finished, (work) =>
    Effect.gen(function* () {
      const proof = (yield* outcomeBehind(work))?.proof
      const [step] = yield* journal.list("checkpoint", { key: stepsOf(work.external_key), branch, limit: 1 })
      const did = [step?.digest, ...(proof?.criteria.map(({ seen }) => seen) ?? [])].filter(Boolean).join("; ")
      return [work.external_key, { did: did || null, files: proof?.changes?.map(({ path }) => path) ?? [] }] as const
    })
  )
  return new Map(told)
})

export const gatherWork = Effect.fnUntraced(function* (work: Work, dossier: Dossier) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const key = work.external_key
  const goals = yield* gatherGoals(work, dossier)
  const dependencies = yield* index.work({ keys: work.depends_on.map(({ key }) => key) })
  const parent = work.parent === null ? undefined : (yield* index.work({ keys: [work.parent] }))[0]
  const finished = {
    key: stepsOf(key),
    branch: dossier.request.branch.id,
    before: (dossier.checkpoint?.project_revision ?? 0) + 1
  }
  const related = [
    `work:${key}`,
    ...dependencies.map(({ external_key }) => `work:${external_key}`),
    ...goals.goals.map(({ external_key }) => `goal:${external_key}`),
    ...dossier.rules.map(({ external_key }) => `rule:${external_key}`)
  ]
  const groundwork = yield* gatherGroundwork(dependencies, dossier.request.branch.id)
  const said = [
    work.title,
    work.summary,
    work.next_action,
    ...work.acceptance,
    ...work.tags,
    ...[...groundwork.values()].flatMap(({ files }) => files.slice(0, 10))
  ]
  return {
    ...dossier,
    ...goals,
    groundwork,
    gitBranch: yield* (yield* Git).branch,
    notes: notesFor(yield* readNotes, said.join(" "), [...work.paths, ...(dossier.request.paths ?? [])]),
    work,
    dependencies,
    milestone: work.milestone === null ? undefined : (yield* index.facts("plan", [work.milestone]))[0],
    sharedCriteria: yield* index.facts(
      "plan",
      [null, work.section].map((it) => sharedCriteriaKey(work.source_ref.path, it))
    ),
    parent,
    parts: yield* index.work({ parent: key }, { limit: 1000, inFileOrder: true }),
    decisions: yield* index.facts("decision"),
    steps: {
      newest: yield* journal.list("checkpoint", { ...finished, limit: mostOfAKind }),
      total: yield* journal.count("checkpoint", finished)
    },
    direction: yield* gatherDirection(work, dossier),
    evidence: yield* journal.list("evidence", { work: key, branch: dossier.request.branch.id, limit: mostOfAKind }),
    delta: yield* gatherDelta(work, dossier, related),
    detail: yield* gatherDetail(work, parent, dossier.request.budget)
  } satisfies WorkDossier
})
