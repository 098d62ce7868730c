// Follows completions through history, for when a look at the files does not settle where their work is.
import * as Arr from "effect/Array"
import { memoized } from "../memo.ts"
import type { PathChange } from "./capture.ts"
import { fatesOf, type Fate } from "./fates.ts"
import type { Commit, Tip } from "./history.ts"
import { isMost, isRemoval, marksBySign, type Shows } from "./marks.ts"
import type { Landing, Proof, ProvenChange } from "./proof.ts"
import { editsIn } from "./successors.ts"

/** The changes that are followed. What is absent says little, so removals count only if there is nothing else. */
export const followedChanges = memoized(({ changes }: Proof) => {
  const marked = (changes ?? []).filter(({ marks }) => marks !== undefined)
  return marked.every(isRemoval) ? marked : marked.filter((change) => !isRemoval(change))
})

export interface Completion {
  readonly proof: Proof
  /** The checkout that it was done in, by its name in `Sightings.elsewhere` if it still exists. */
  readonly origin: "here" | "another clone" | { readonly name: string }
  /** It was found abandoned before, so edits to its files since are somebody's new work. */
  readonly wasAbandoned: boolean
}

/** The blob at each path. */
type Blobs = ReadonlyMap<string, string | null>

export interface Sightings {
  /** Those of every branch, stash and reflog, oldest first. */
  readonly commits: ReadonlyArray<Commit>
  /** The clone is shallow, or the history was too long to read. */
  readonly isCutShort: boolean
  readonly head: string | null
  readonly tips: ReadonlyArray<Tip>
  readonly moves: ReadonlyMap<string, ReadonlySet<string>>
  readonly inHead: Blobs
  readonly inFiles: Blobs
  /** The files of the other checkouts, by their names. */
  readonly elsewhere: ReadonlyMap<string, Blobs>
  readonly contents: ReadonlyMap<string, Buffer>
  readonly shows: Shows
  readonly isWork: (path: string) => boolean
}

export type Whereabouts = Pick<Landing, "state"> & Partial<Landing> & { readonly isUncommitted?: true }

export const landed: Whereabouts = { state: "landed" }
export const uncommitted: Whereabouts = { state: "landed", isUncommitted: true }
const abandoned: Whereabouts = { state: "abandoned" }
const unknown: Whereabouts = { state: "unknown" }

/** Where most of a task's files are. Half of them are enough to have landed, unless the rest wait somewhere. */
const byMajority = (files: ReadonlyArray<Whereabouts>): Whereabouts => {
  const { landed: here = [], reverted = [], unmerged = [], abandoned: lost = [] } = Arr.groupBy(files, (it) => it.state)
  const committed = here.filter(({ isUncommitted }) => !isUncommitted)
  const asLanded = isMost(committed.length, files) || committed.length === here.length ? landed : uncommitted
  if (isMost(here.length, files)) return asLanded
  if (reverted[0] && reverted.length >= here.length) return reverted[0]
  if (unmerged[0] && (unmerged.length + here.length) * 2 >= files.length) return unmerged[0]
  if (here.length * 2 >= files.length) return asLanded
  return isMost(lost.length, files) ? abandoned : unknown
}

/** `found` holds what is settled already, and takes each new answer. */
export const tracer = (completions: ReadonlyArray<Completion>, seen: Sightings, found: Map<string, Whereabouts>) => {
  const { commits, head, shows } = seen
  const byPath = Arr.groupBy(
    completions.flatMap((completion) => completion.proof.changes?.map((change) => ({ completion, change })) ?? []),
    ({ change }) => `/${change.path}`
  )
  const recordedAt = (path: string) => byPath[`/${path}`] ?? []
  const edits = editsIn(seen.contents, shows, (path) => recordedAt(path).map(({ change }) => change))
  const stepsOf = memoized(({ changes }: Commit) => new Map(changes.map((step) => [step.path, step])))
  const hasProof = ({ id }: Proof, blob: string | null | undefined) =>
    Boolean(blob && seen.contents.get(blob)?.includes(id))

  /** The same lines may have come and gone before the work began. */
  const commitsSince = (base: string | null) => {
    const earlier = new Set([base])
    for (const { id, parents } of commits.toReversed()) if (earlier.has(id)) parents.forEach((it) => earlier.add(it))
    return commits.filter(({ id }) => !earlier.has(id))
  }

  const traceFiles = ({ proof, origin, wasAbandoned }: Completion) => {
    const since = commitsSince(proof.base)
    const proofStep = (commit: Commit) => stepsOf(commit).get(proof.file ?? "")
    const fatesOfProof = fatesOf(proof.file ? since : [], {
      shows: (blob) => hasProof(proof, blob),
      isRemoval: false,
      stepIn: proofStep,
      isOthers: () => false,
      isUndoneBy: () => false
    })
    const isProofCommitted = hasProof(proof, seen.inHead.get(proof.file ?? ""))
    const isProofBeside = !isProofCommitted && hasProof(proof, seen.inFiles.get(proof.file ?? ""))
    const tips = seen.tips.toSorted((a, b) => Number(b.name === proof.branch) - Number(a.name === proof.branch))
    const tipWith = (isIn: (commit: string | undefined) => boolean): Whereabouts | undefined => {
      const tip = tips.find(({ commit, untracked }) => isIn(commit) || isIn(untracked))
      return tip && { state: "unmerged", branch: tip.name, commit: tip.commit }
    }
    const laterAt = (path: string) =>
      recordedAt(path).filter(({ completion }) => completion.proof !== proof && completion.proof.at >= proof.at)

    const follow = (change: ProvenChange) =>
      fatesOf(since, {
        shows: (blob) => shows(change, blob),
        isRemoval: isRemoval(change),
        stepIn: (commit) => stepsOf(commit).get(change.path),
        isOthers: ({ before, after }) =>
          laterAt(change.path).some(
            ({ change: later }) =>
              (isRemoval(change) || edits.replaces(later, change)) && !shows(later, before) && shows(later, after)
          ),
        isUndoneBy: (commit, { after }, replaced) =>
          proofStep(commit)?.after === null ||
          ([change.before, replaced].includes(after) &&
            commit.changes.every(({ path }) => !seen.isWork(path) || proof.changes?.some((own) => own.path === path)))
      })
    const asHere = (fate: Fate | undefined): Whereabouts | undefined =>
      fate && (fate.state === "in" ? landed : { state: "reverted", commit: fate.by })

    return (change: ProvenChange): Whereabouts => {
      const { path } = change
      const [inHead = null, inFiles = null] = [seen.inHead.get(path), seen.inFiles.get(path)]
      const steps = since.flatMap((commit) => {
        const step = stepsOf(commit).get(path)
        const isEdit = commit.parents.length < 2 || tips.some((tip) => tip.name === "stash" && tip.commit === commit.id)
        return step && isEdit ? { ...step, commit: commit.id } : []
      })

      // Its own lines, here.
      const own = follow(change)
      const fate = own.get(head ?? "")
      if (!isRemoval(change) && shows(change, inHead)) return landed
      if (fate?.state === "in") return landed
      if (shows(change, inFiles) && !shows(change, inHead)) return uncommitted

      // What took their place, here: the file under a new name, a fix-up, a later task, or the proof.
      const standIns = [
        ...[...(seen.moves.get(path) ?? [])].map((to) => ({ ...change, path: to, before: null })),
        ...steps.filter((step) => edits.amends(step, change)).map(edits.asChange)
      ]
        .filter((standIn) => !isRemoval(standIn))
        .map(follow)
      const successors = laterAt(path).flatMap(({ completion, change: later }) =>
        edits.replaces(later, change) ? whereIs(completion) : []
      )
      const here = [
        ...standIns.flatMap((fates) => asHere(fates.get(head ?? "")) ?? []),
        ...successors.filter(({ state }) => state === "landed" || state === "reverted")
      ]
      const reverted = asHere(fate)
      const proofFate = fatesOfProof.get(head ?? "")
      const carried = here.find(({ state }) => state === "landed")
      if (reverted || carried) return reverted ?? carried ?? unknown
      if (here[0]) return here[0]
      if (isProofCommitted && (inHead !== change.before || isRemoval(change))) return landed
      if (proofFate?.state === "reverted") return { state: "reverted", commit: proofFate.by }
      const edited: PathChange = { path, before: inHead, after: inFiles }
      if (edits.amends(edited, change)) return uncommitted

      // The same, somewhere else.
      const isCarriedAt = (commit: string | undefined) =>
        own.get(commit)?.state !== "reverted" &&
        ([own, ...standIns].some((fates) => fates.get(commit)?.state === "in") ||
          (steps.length > 0 && !isProofCommitted && Boolean(fatesOfProof.get(commit)?.isVisible)))
      const originName = typeof origin === "string" ? undefined : origin.name
      const inOrigin = seen.elsewhere.get(originName ?? "")?.get(path)
      const [checkout] =
        [...seen.elsewhere].find(
          ([name, blobs]) => shows(change, blobs.get(path)) && (name === originName || !isRemoval(change))
        ) ?? []
      const waiting =
        tipWith(isCarriedAt) ??
        (checkout === undefined ? undefined : { state: "unmerged" as const, uncommitted_in: checkout }) ??
        successors.find(({ state }) => state === "unmerged")
      if (waiting) return waiting

      // Nowhere as it was completed. Only an edit that no task accounts for could still be this work.
      if (seen.isCutShort || origin === "another clone" || successors.some(({ state }) => state === "unknown"))
        return unknown
      if (wasAbandoned) return abandoned
      const isOwnPlace = origin === "here" || isProofBeside
      const wasCommitted = own.size > 0
      if (isRemoval(change) && shows(change, inHead)) return isOwnPlace && !wasCommitted ? uncommitted : unknown
      const isFaint = !isRemoval(change) && marksBySign(change).added.length === 0
      const mayBeIt = (step: PathChange) =>
        step.before !== step.after && (isFaint ? step.after !== change.after : edits.isUnexplained(step))
      const candidates = steps.filter(mayBeIt)
      if (wasCommitted)
        return inHead !== change.before && candidates.some(({ before }) => isFaint || before === null)
          ? unknown
          : abandoned
      if (isOwnPlace && mayBeIt(edited)) return uncommitted
      const next = candidates.filter(({ before }) => before === change.before).map((it) => follow(edits.asChange(it)))
      const amended =
        next.flatMap((fates) => (isOwnPlace && asHere(fates.get(head ?? ""))) || [])[0] ??
        tipWith((commit) => next.some((fates) => fates.get(commit)?.state === "in"))
      if (amended && (amended.state !== "unmerged" || amended.branch === proof.branch)) return amended
      if (inOrigin !== undefined && mayBeIt({ path, before: change.before, after: inOrigin }))
        return { state: "unmerged", uncommitted_in: originName }
      return candidates.length > 0 ? unknown : abandoned
    }
  }

  const whereIs = (completion: Completion): Whereabouts => {
    const { proof } = completion
    const settled = found.get(proof.id)
    if (settled) return settled
    // Two tasks may each have replaced the other's lines.
    found.set(proof.id, unknown)
    const changes = followedChanges(proof)
    const where = changes.length > 0 ? byMajority(changes.map(traceFiles(completion))) : unknown
    found.set(proof.id, where)
    return where
  }
  return whereIs
}
