// Readiness and organization for the whole project, worked out once per change and kept in the index.
import type { Doubt } from "../identity/placements.ts"
import type { Outcome } from "../journal/records.ts"
import { limits, tooManyItems } from "../limits.ts"
import { countBy, sampleGaps, type FoundGap, type GapSample } from "../organization/gaps.ts"
import { endingsOf, noProofs, type Proofs } from "../proof/endings.ts"
import { describeLanding, isLost } from "../proof/proof.ts"
import type { Diagnostic } from "../sources/facts.ts"
import { linkResolver } from "../sources/goals.ts"
import type { Profile } from "../sources/manifest.ts"
import { isAboutDependency, isClosed, type SourceState, type Standing } from "../sources/projection.ts"
import { dependencyObstacles } from "./dependencies.ts"
import { familiesOf, isOpen } from "./family.ts"
import type { GoalOutline, Outlines, WorkOutline } from "./outline.ts"
import {
  deferral,
  doubtObstacle,
  isFinished,
  isSelectable,
  ownObstacles,
  provenStanding,
  queueOf,
  workStateOf,
  type WorkState
} from "./standing.ts"
import { surveyGoals } from "./survey-goals.ts"
import { turnObstacles } from "./turns.ts"

type Counts = Readonly<Partial<Record<string, number>>>

export interface Overview {
  readonly total: number
  readonly statuses: Counts
  readonly queues: Counts
  readonly obstacles: Counts
  readonly completions: Counts
  readonly archived: number
  readonly notInLedger: number
  readonly inReview: number
  /** Verified work with a concern that holds nothing, or that was approved. */
  readonly withConcerns: number
  readonly business: number
  readonly wellFormed: number
  readonly requiredCancelled: number
  readonly executable: { readonly sample: ReadonlyArray<string>; readonly total: number }
  readonly goals: { readonly sample: ReadonlyArray<GoalOutline & { declared: boolean }>; readonly total: number }
  readonly gaps: GapSample
  /** Faults that only show when the sources are taken together, by source ID. */
  readonly clashes: Readonly<Record<string, Diagnostic>>
}

export interface Surveyed<Work extends WorkOutline> {
  readonly work: Work
  readonly standing: Standing
  /** Lower is offered first. */
  readonly rank: number
}

interface Setting {
  readonly sources: ReadonlyArray<SourceState>
  readonly profile: Profile
  readonly outcomes: ReadonlyArray<Outcome>
  readonly proofs?: Proofs
  readonly doubts?: ReadonlyArray<Doubt>
  readonly checkout: string
  readonly now: number
}

export const withClashes = <WorkState extends SourceState>(sources: ReadonlyArray<WorkState>, { clashes }: Overview) =>
  sources.map((source): WorkState => {
    const fault = clashes[source.id]
    return fault && source.freshness === "fresh" ? { ...source, freshness: "stale", fault } : source
  })

const distinctWork = <Work extends WorkOutline>(all: ReadonlyArray<Work>, sources: Setting["sources"]) => {
  const byKey = new Map<string, Work>()
  const clashes: Record<string, Diagnostic> = {}
  for (const work of all) {
    const { source_id, place } = work.origin
    const first = byKey.get(work.key)?.origin
    if (first) {
      const path = first.place.file ?? sources.find(({ id }) => id === first.source_id)?.path
      clashes[source_id] ??= {
        rule: "authority_ambiguous",
        message: `The key ${work.key} is also used at ${path}:${first.place.start_line}.`,
        repair: "Rename one of them, or give this source a key_prefix in .awr/project.toml.",
        file: place.file,
        line: place.start_line
      }
    } else if (byKey.size >= limits.workItems) {
      clashes[source_id] ??= tooManyItems
    } else byKey.set(work.key, work)
  }
  return { items: [...byKey.values()], clashes }
}

/** Spelled out, because V8 is slow to add fields to a spread object and this runs for every item. */
const standingOf = (
  { status, blocker, pending, completion }: WorkState,
  queue: Standing["queue"],
  executable: boolean,
  obstacles: Standing["obstacles"],
  goal_keys: Standing["goal_keys"]
): Standing => ({ status, blocker, pending, completion, queue, executable, obstacles, goal_keys })

export const survey = <Work extends WorkOutline>(
  outlines: Outlines & { readonly work: ReadonlyArray<Work> },
  { sources, profile, outcomes, proofs = noProofs, doubts = [], checkout, now }: Setting
) => {
  const { items, clashes } = distinctWork<Work>(outlines.work, sources)
  const fresh = new Set(
    sources.filter(({ id, freshness }) => freshness === "fresh" && !clashes[id]).map(({ id }) => id)
  )
  const endings = endingsOf(items, outcomes, proofs, checkout)
  const { goals, open: openGoals, gaps: gapsOfGoals, resolve } = surveyGoals(outlines.goals, sources)
  const resolvePlan = linkResolver(outlines.planKeys)

  const states = items.map((work) => ({ work, state: workStateOf(work, endings.get(work.key), checkout) }))
  const families = familiesOf(states, now)
  const obstaclesOf = dependencyObstacles(
    states.map((member) => ({
      key: member.work.key,
      needs: families.needsOf(member),
      done:
        isFinished(
          member.state,
          endings.get(member.work.key)?.state === "completed" ? endings.get(member.work.key)?.landing : undefined
        ) && fresh.has(member.work.origin.source_id)
    }))
  )
  const turnOf = turnObstacles(states, ({ key }) => obstaclesOf(key).length > 0)

  const gaps: Array<FoundGap> = []
  const waits: Array<FoundGap> = []
  let wellFormed = 0
  const surveyed = states.map((member): Surveyed<Work> => {
    const { work, state } = member
    const rank = families.rankOf(member)
    const gap = (action: FoundGap["action"], code: string, detail: string, into = gaps) =>
      into.push({ action, code, target: work.key, detail, origin: work.origin })
    const goal_keys = work.goals.flatMap((link) => resolve(link) ?? [])

    const proven = provenStanding(state, endings.get(work.key))
    const surveyedAs = (standing: Standing) => ({
      work,
      rank,
      standing: proven ? { ...standing, ...proven } : standing
    })

    if (work.archived || isClosed(state.status)) {
      if (state.completion === "declared" && !work.archived) {
        const { landing } = proven ?? {}
        if (landing && (isLost(landing) || landing.state === "unmerged"))
          gap("evidence", "completion_not_landed", `is ticked, but ${describeLanding(landing)}`)
        else if (work.claims_confirmation)
          gap("work", "ordinary_confirmation_unresolved", "has no journalled confirmation")
        else gap("evidence", "completion_not_checked", "is declared complete, with no checked evidence")
      }
      return surveyedAs(standingOf(state, "closed", false, [], goal_keys))
    }

    const obstacles = [
      ...ownObstacles(work, state, fresh.has(work.origin.source_id), proven?.landing),
      ...obstaclesOf(work.key),
      ...families.obstaclesOf(member),
      ...deferral(work, now),
      ...doubts
        .filter(({ key }) => key === work.key)
        .slice(0, 1)
        .map(doubtObstacle)
    ]
    if (obstacles.length === 0 && isSelectable(state.status)) obstacles.push(...turnOf(work))
    for (const obstacle of obstacles) {
      const { code, detail } = obstacle
      if (code === "unknown_status") gap("sources", "work_status_unmapped", detail)
      else if (code === "dependency_not_completed") gap("dependencies", code, detail, waits)
      else if (isAboutDependency(obstacle) || code === "active_blocker" || code === "completed_elsewhere") {
        gap("dependencies", code, detail)
      }
    }

    const badLinks = work.goals.filter((link) => !openGoals.has(resolve(link) ?? ""))
    const lacks = [...work.lacks, ...(profile === "standard" && !work.milestone ? ["milestone"] : [])]
    if (work.kind !== "intake") {
      if (work.goals.length === 0) gap("work", "work_goal_missing", "links to no goal")
      if (badLinks.length > 0) {
        gap("goals", "work_goal_unresolved", `links to ${badLinks.join(", ")}, which is not an open, confirmed goal`)
      }
      if (lacks.length > 0) gap("work", "work_structure_incomplete", `has no ${lacks.join(" and no ")}`)
      if (work.milestone && !resolvePlan(work.milestone)) {
        gap("work", "plan_reference_unresolved", `names the unknown milestone ${work.milestone}`)
      }
    }
    const sound =
      work.kind !== "intake" &&
      work.goals.length > 0 &&
      badLinks.length === 0 &&
      work.lacks.length === 0 &&
      state.status !== "unknown"
    if (sound) wellFormed += 1

    const queue = queueOf(state.status, obstacles)
    const executable = sound && (queue === "ready" || queue === "current")
    return surveyedAs(standingOf(state, queue, executable, obstacles, goal_keys))
  })

  const goalGaps = gapsOfGoals(new Set(surveyed.flatMap(({ standing }) => standing.goal_keys)))
  const live = surveyed.filter(({ work }) => !work.archived)
  const executable = live
    .filter(({ standing }) => standing.executable)
    .sort((a, b) => a.rank - b.rank || (b.work.score ?? 0) - (a.work.score ?? 0))
  const overview: Overview = {
    total: live.length,
    statuses: countBy(live, ({ standing }) => standing.status),
    queues: countBy(live, ({ standing }) => standing.queue),
    obstacles: countBy(
      live.flatMap(({ standing }) => standing.obstacles),
      ({ code }) => code
    ),
    completions: countBy(
      live.flatMap(({ standing }) => standing.completion ?? []),
      String
    ),
    archived: surveyed.length - live.length,
    notInLedger: live.filter(({ standing }) => standing.pending === "not_in_ledger").length,
    inReview: live.filter(({ standing }) => standing.review?.state === "waiting").length,
    withConcerns: live.filter(({ standing }) => standing.completion === "verified" && standing.concerns).length,
    business: live.filter(({ work }) => work.kind !== "intake").length,
    wellFormed,
    requiredCancelled: live.filter(({ work, standing }) => work.required && standing.status === "cancelled").length,
    executable: { sample: executable.slice(0, limits.sample).map(({ work }) => work.key), total: executable.length },
    goals: { sample: goals.slice(0, limits.sample), total: goals.length },
    // Waiting for a dependency is the plan at work. It is a gap only when nothing else can be done.
    gaps: sampleGaps([...goalGaps, ...gaps, ...(executable.length === 0 ? waits : [])]),
    clashes
  }
  /** When the next deferral ends, and this survey with it. */
  const expires = states.reduce((soonest, member) => {
    const { not_before = 0 } = member.work
    return not_before > now && isOpen(member) ? Math.min(soonest, not_before) : soonest
  }, Number.MAX_SAFE_INTEGER)
  return { surveyed, overview, expires }
}
