// What has become of one change at each commit: not there yet, in, or reverted.
import type { PathChange } from "./capture.ts"
import type { Commit } from "./history.ts"

interface Fate {
  readonly state: "in" | "reverted"
  /** The commit that made it so, and that commit's place in the history. */
  readonly by: string
  readonly order: number
  /** Its lines are still there. Work that was rewritten, moved or deleted later is in all the same. */
  readonly isVisible: boolean
  /** The commit that brought it to this line of history, and the version of the file that it came into. */
  readonly arrival: string
  readonly replaced: string | null
}

/** By commit. One that has never had the change is absent. */
export type Fates = ReadonlyMap<string | undefined, Fate>

interface Traced {
  readonly shows: (blob: string | null) => boolean
  /** Its look alone shows nothing: there must be a commit that makes it. */
  readonly isRemoval: boolean
  readonly stepIn: (commit: Commit) => PathChange | undefined
  /** The step puts a later task's lines in its place. A squash may do that and quote a revert as well. */
  readonly isRewrite: (step: PathChange) => boolean
  /** The commit takes the change back, although its message does not say so. */
  readonly isUndoneBy: (commit: Commit, step: PathChange, replaced: string | null | undefined) => boolean
}

const latest = (fates: ReadonlyArray<Fate | undefined>) =>
  fates.reduce((found, fate) => (fate && fate.order > (found?.order ?? -1) ? fate : found), undefined)

/** `commits` come oldest first. */
export const fatesOf = (commits: ReadonlyArray<Commit>, traced: Traced): Fates => {
  const { shows, isRemoval } = traced
  const fates = new Map<string | undefined, Fate>()
  /** The commits that were made with it in. To revert one of those leaves it in. */
  const onTop = new Set<string>()

  const fateAt = (commit: Commit, order: number): Fate | undefined => {
    const { id, parents, reverts } = commit
    const [own, ...merged] = parents.map((parent) => fates.get(parent))
    const step = traced.stepIn(commit)
    // A merge that leaves the file alone does not bring the lines that the other side has.
    if (!step) return own?.state === "in" ? own : latest([own, ...merged.filter((fate) => !fate?.isVisible)])

    const becomes = (state: Fate["state"], isVisible = false): Fate => {
      const { arrival, replaced } = own?.state === "in" ? own : { arrival: id, replaced: step.before }
      return { state, by: id, order, isVisible, arrival, replaced }
    }
    const [didShow, doesShow] = [shows(step.before), shows(step.after)]
    if (doesShow && !isRemoval) return own?.isVisible ? own : becomes("in", true)
    if (doesShow) return didShow ? latest([own, ...merged]) : becomes("in")

    const wasIn = own?.state === "in" || (didShow && !isRemoval)
    if (merged.length > 0) {
      // The other side's revert cannot take lines that were already rewritten here.
      if (own?.state === "in" && !didShow) return own
      const fate = latest(own?.isVisible ? merged : [own, ...merged])
      if (fate) return { ...fate, isVisible: false }
      return wasIn ? becomes("in") : undefined
    }
    if (!wasIn) return own
    const isTakenBack =
      reverts?.some((target) => (didShow ? !onTop.has(target) : target === own?.arrival)) ||
      (didShow && (reverts?.length === 0 || traced.isUndoneBy(commit, step, own?.replaced)))
    if (isTakenBack && !traced.isRewrite(step)) return becomes("reverted")
    return didShow ? becomes("in") : own
  }

  for (const [order, commit] of commits.entries()) {
    const fate = fateAt(commit, order)
    if (fates.get(commit.parents[0])?.state === "in") onTop.add(commit.id)
    if (fate) fates.set(commit.id, fate)
  }
  return fates
}
