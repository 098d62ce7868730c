// What was changed while a task was held. A stretch begins with a claim and ends with it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Git, type Versions } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isOutput, isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import { isLive } from "../../../services/domain/journal/claims.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { put, type Claim } from "../../../services/domain/journal/records.ts"
import { Capture, changesBetween, sumOfChanges } from "../../../services/domain/proof/capture.ts"
import type { Stretch } from "../../../services/domain/proof/proof.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { knownOutputs, presentByGit, type PresentFiles } from "../completion/sources.ts"

/** Taking work must not hang on Git, nor fill the journal with a folder that nobody has ignored. */
const most = { time: "5 seconds", files: 5000 } as const

const presentInTime = presentByGit.pipe(
  Effect.timeout(most.time),
  Effect.orElseSucceed(() => undefined)
)

const changesFrom = Effect.fnUntraced(function* (baseline: Capture, present: PresentFiles, versions: Versions) {
  const changes = changesBetween(baseline, present, yield* versions.diff(baseline.commit, present.commit))
  const isWork = isWorkFile(yield* (yield* SourceIndex).project)
  const isProduct = isOutput(yield* knownOutputs)
  return changes
    .filter((change) => (isWork(change.path) || change.path === manifestPath) && !isProduct(change))
    .slice(0, most.files)
})

/** A runner's worktree serves one task, so all that it adds to the integration branch is that task's doing. */
const changesInOwnWorktree = Effect.fnUntraced(
  function* (work: Work, present: PresentFiles | undefined) {
    const [attempt] = yield* (yield* Journal).list("attempt", { work: work.external_key, limit: 1 })
    if (!present?.versions || !present.commit || attempt?.checkout !== (yield* Workspace).checkout) return undefined
    const { versions } = present
    const commit =
      (yield* versions.resolve("MERGE_HEAD")) ??
      (yield* versions.mergeBase(present.commit, `refs/heads/${attempt.into}`))
    return commit === undefined ? undefined : yield* changesFrom({ commit, files: [] }, present, versions)
  },
  Effect.catchTag("Io", () => Effect.succeed(undefined))
)

const changesIn = Effect.fnUntraced(
  function* ({ departure, checkout }: Stretch, present: PresentFiles | undefined) {
    if (!departure || !present?.versions) return null
    // What lay uncommitted in the checkout where it began never came along.
    const isMoved = checkout !== (yield* Workspace).checkout
    const from = isMoved ? { ...departure, capture: { ...departure.capture, files: [] }, reflog: null } : departure
    return yield* changesFrom(yield* present.versions.baseline(from, present.commit), present, present.versions)
  },
  Effect.catchTag("Io", () => Effect.succeed(null))
)

const ended = (stretch: Stretch, present: PresentFiles | undefined) =>
  Effect.map(changesIn(stretch, present), (changes): Stretch => ({
    ...stretch,
    state: "ended",
    departure: null,
    changes
  }))

/** The records that go with a new claim. They also end the stretches here whose claims ended out of sight. */
export const stretchBegun = Effect.fnUntraced(function* (claim: Claim, work: Work) {
  const journal = yield* Journal
  const { checkout } = yield* Workspace
  const versions = yield* (yield* Git).versions
  const [present, reflog] = yield* Effect.all([presentInTime, versions?.reflogMark ?? Effect.succeed(null)], {
    concurrency: 2
  })
  const running = present ? yield* journal.list("stretch", { key: checkout }) : []
  const claims = yield* journal.list("claim", { ids: running.map(({ id }) => id) })
  const isHeld = ({ id }: Stretch) => claims.some((other) => other.id === id && isLive(other, claim.acquired_at))
  const neighbours = running.filter((other) => isHeld(other) && other.work !== claim.work)
  const isKnown = present !== undefined && present.files.length <= most.files
  const stretch: Stretch = {
    id: claim.id,
    work: claim.work,
    checkout,
    state: "running",
    title: work.title,
    acceptance: work.acceptance,
    verify: (yield* (yield* SourceIndex).project).verify ?? null,
    base: present?.commit ?? null,
    // A reflog is dated by the real clock, whatever clock the program runs on.
    departure: isKnown ? { capture: { commit: present.commit, files: present.files }, reflog, at: Date.now() } : null,
    changes: null,
    shared_with: neighbours.map(({ work }) => work)
  }
  return [
    ...(yield* Effect.forEach(
      running.filter((other) => !isHeld(other)),
      (lapsed) => ended(lapsed, present)
    )),
    ...neighbours.flatMap((other) =>
      other.shared_with.includes(claim.work) ? [] : { ...other, shared_with: [...other.shared_with, claim.work] }
    ),
    stretch
  ].map((record) => put("stretch", record))
})

/** Adds to an event the end of the stretches whose claims it releases, if they ran in this checkout. */
export const withStretchesEnded = Effect.fnUntraced(function* (event: EventDraft) {
  const { checkout } = yield* Workspace
  const ids = (event.puts ?? []).flatMap((it) =>
    it.kind === "claim" && it.record.released_at !== null ? it.record.id : []
  )
  const running = (yield* (yield* Journal).list("stretch", { ids })).filter(
    (it) => it.state === "running" && it.checkout === checkout
  )
  if (running.length === 0) return event
  const present = running.some(({ departure }) => departure) ? yield* presentInTime : undefined
  const stretches = yield* Effect.forEach(running, (stretch) => ended(stretch, present))
  return {
    ...event,
    puts: [...(event.puts ?? []), ...stretches.map((stretch) => put("stretch", stretch))]
  } satisfies EventDraft
})

/** The stretches that no standing completion accounts for, oldest first, as if the holder's ended now. */
export const stretchesOf = Effect.fnUntraced(function* (work: Work, present: PresentFiles | undefined) {
  const [latest, ...earlier] = yield* (yield* Journal).list("stretch", { work: work.external_key, open: true })
  const stretches = latest
    ? [...earlier.toReversed(), latest.state === "running" ? yield* ended(latest, present) : latest]
    : []
  const whole = yield* changesInOwnWorktree(work, present)
  if (whole) return { stretches, changes: whole }
  const versions = present?.versions
  if (!versions || !stretches.at(-1)?.changes) return { stretches, changes: null }
  const steps = stretches.flatMap(({ changes }) => changes ?? [])
  const paths = stretches.length > 1 ? [...new Set(steps.map(({ path }) => path))] : []
  return { stretches, changes: sumOfChanges(steps, new Map(Arr.zip(paths, yield* versions.hash(paths)))) }
})

export const settled = (stretch: Stretch): Stretch => ({ ...stretch, state: "settled", departure: null, changes: null })
