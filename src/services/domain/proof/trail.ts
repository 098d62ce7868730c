// Follows a completion's changes through history, for when a look at the files does not settle where they are.
import type { PathChange } from "./capture.ts"
import type { Commit, Tip } from "./history.ts"
import type { Shows } from "./marks.ts"
import type { Landing, Proof, ProvenChange } from "./proof.ts"

/** The changes that are followed. A file that is absent says little, so deletions count only if there is nothing else. */
export const followedChanges = ({ changes }: Proof) => {
  const marked = (changes ?? []).filter(({ marks }) => marks !== undefined)
  return marked.some(({ after }) => after !== null) ? marked.filter(({ after }) => after !== null) : marked
}

export interface Histories {
  /** The commits on the way to HEAD, newest first, each with all that it changed. */
  readonly head: ReadonlyArray<Commit>
  /** Those of every branch and reflog. */
  readonly all: ReadonlyArray<Commit>
  /** What other completions changed. They link versions that no commit has. */
  readonly others: ReadonlyArray<PathChange>
}

const trailOf = (
  proof: Proof,
  change: ProvenChange,
  { head, all, others }: Histories,
  shows: Shows,
  isWork: (path: string) => boolean
) => {
  const { path } = change
  const stepsIn = (commits: ReadonlyArray<Commit>) =>
    commits.flatMap((commit) => commit.changes.filter((it) => it.path === path).map((step) => ({ ...step, commit })))
  const steps = stepsIn([...head, ...all])
  const byOthers = others.filter((it) => it.path === path)

  // A commit that brings the proof brings the work, however much a review has amended it.
  const bringsProof = ({ changes }: Commit) => changes.some((it) => it.path === proof.file && it.before === null)
  const seeds = new Set([
    change.after,
    ...steps.flatMap(({ after, commit }) =>
      after !== change.before && (shows(change, after) || bringsProof(commit)) ? [after] : []
    )
  ])
  const earlier = new Set([
    change.before,
    ...steps.flatMap(({ before, after }) => (seeds.has(after) && !seeds.has(before) ? [before] : []))
  ])

  // Moving a file, or changing it in a later task, also takes the work's lines away.
  const touchesNothingElse = ({ changes }: Commit) =>
    changes.every((it) => !isWork(it.path) || proof.changes?.some((own) => own.path === it.path))
  const isOthersWork = ({ before, after }: PathChange) =>
    byOthers.some((it) => it.before === before && it.after === after)
  const leaving = steps.filter(({ before, after }) => seeds.has(before) && !seeds.has(after))
  const undone = new Set(
    leaving.flatMap((step) =>
      step.commit.isRevert ||
      (head.includes(step.commit) && earlier.has(step.after) && touchesNothingElse(step.commit) && !isOthersWork(step))
        ? [step.after]
        : []
    )
  )

  // The set grows while it is walked.
  const carrying = new Set(seeds)
  for (const blob of carrying) {
    for (const { before, after } of [...steps, ...byOthers]) {
      if (before === blob && !undone.has(after) && !earlier.has(after)) carrying.add(after)
    }
  }
  const last = stepsIn(head).find(({ before, after }) =>
    carrying.has(before) ? undone.has(after) : carrying.has(after)
  )
  const isIn = last !== undefined && carrying.has(last.after)
  return {
    carries: (blob: string | null | undefined) => blob !== undefined && (carrying.has(blob) || shows(change, blob)),
    isIn,
    revertedBy: isIn ? undefined : last?.commit.id,
    /** Some commit has had it, if only one that a reflog remembers. */
    wasCommitted: steps.some(({ after }) => seeds.has(after)),
    /** Commits on the way to HEAD since the completion that no other completion accounts for. */
    unexplained: stepsIn(head).filter(
      ({ after, commit }) => commit.time > proof.at - 1000 && !byOthers.some((it) => it.after === after)
    )
  }
}

/** Each list of blobs is in the order of the followed changes. */
export interface Sightings extends Histories {
  readonly inHead: ReadonlyArray<string | null>
  readonly inFiles: ReadonlyArray<string | null>
  readonly inTips: ReadonlyArray<Tip & { readonly blobs: ReadonlyArray<string | null> }>
  /** The checkout that it was done in, unless that is this one. `blobs` is absent once it has been removed. */
  readonly origin?: {
    readonly name: string
    readonly blobs?: ReadonlyArray<string | null>
    readonly isInThisClone: boolean
  }
  readonly isShallow: boolean
  /** It was found abandoned before, so edits to its files since are somebody's new work. */
  readonly wasAbandoned: boolean
}

export type Whereabouts = Pick<Landing, "state"> & Partial<Landing> & { readonly isUncommitted?: true }

export const isMost = (count: number, of: ReadonlyArray<unknown>) => count * 2 > of.length

export const traceWork = (
  proof: Proof,
  seen: Sightings,
  shows: Shows,
  isWork: (path: string) => boolean
): Whereabouts => {
  const changes = followedChanges(proof)
  const trails = changes.map((change) => trailOf(proof, change, seen, shows, isWork))
  const carried = (blobs: ReadonlyArray<string | null>) => trails.filter(({ carries }, at) => carries(blobs[at])).length
  const inHead = trails.filter(({ isIn, carries }, at) => isIn || carries(seen.inHead[at])).length
  const reverts = trails.flatMap(({ revertedBy }) => revertedBy ?? [])

  if (isMost(inHead, changes)) return { state: "landed" }
  if (isMost(carried(seen.inFiles), changes)) return { state: "landed", isUncommitted: true }
  if (reverts.length > 0 && reverts.length >= inHead) return { state: "reverted", commit: reverts[0] }

  const hasMore = (blobs: ReadonlyArray<string | null>) =>
    carried(blobs) > inHead && carried(blobs) * 2 >= changes.length
  const tips = seen.inTips.filter(({ blobs }) => hasMore(blobs))
  const tip = tips.find(({ name }) => name === proof.branch) ?? tips[0]
  if (tip) return { state: "unmerged", branch: tip.name, commit: tip.commit }
  const { origin } = seen
  if (origin?.blobs && hasMore(origin.blobs)) return { state: "unmerged", uncommitted_in: origin.name }
  if (inHead * 2 >= changes.length) return { state: "landed" }
  if (inHead > 0 || seen.isShallow || origin?.isInThisClone === false) return { state: "unknown" }
  if (seen.wasAbandoned || trails.some(({ wasCommitted }) => wasCommitted)) return { state: "abandoned" }

  // No commit has the work as it was completed. It may have been amended first.
  const isEdited = (blobs: ReadonlyArray<string | null>, base: ReadonlyArray<string | null>) =>
    isMost(
      changes.filter(
        ({ path, before }, at) =>
          ![before, base[at]].includes(blobs[at]) &&
          !seen.others.some((it) => it.path === path && it.after === blobs[at])
      ).length,
      changes
    )
  if (!origin && isEdited(seen.inFiles, seen.inHead)) return { state: "landed", isUncommitted: true }
  if (isMost(trails.filter(({ unexplained }) => unexplained.length > 0).length, changes))
    return { state: origin ? "unknown" : "landed" }
  const own = seen.inTips.find(({ name, blobs }) => name === proof.branch && isEdited(blobs, seen.inHead))
  if (own) return { state: "unmerged", branch: own.name, commit: own.commit }
  return origin?.blobs && isEdited(origin.blobs, seen.inHead)
    ? { state: "unmerged", uncommitted_in: origin.name }
    : { state: "abandoned" }
}
