// Follows completions through history, for when a look at the files does not settle where their work is.
import * as Arr from "effect/Array"
import { memoized } from "../memo.ts"
import type { PathChange } from "./capture.ts"
import { fatesOf, type Fates } from "./fates.ts"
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
      isRewrite: () => false,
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

    const follow = (change: ProvenChange) => {
      /** The changes of later tasks that a step carries out on its lines. */
      const tasksIn = ({ before, after }: PathChange) =>
        laterAt(change.path).flatMap(({ change: later }) =>
          !shows(later, before) && shows(later, after) && (isRemoval(change) || edits.replaces(later, change))
            ? later
            : []
        )
      const isOwnPath = (path: string) => !seen.isWork(path) || proof.changes?.some((own) => own.path === path)
      return fatesOf(since, {
        shows: (blob) => shows(change, blob),
        isRemoval: isRemoval(change),
        stepIn: (commit) => stepsOf(commit).get(change.path),
        isRewrite: (step) => !tasksIn(step).every(isRemoval),
        isUndoneBy: (commit, step, replaced) =>
          proofStep(commit)?.after === null ||
          ([change.before, replaced].includes(step.after) &&
            commit.changes.every(({ path }) => isOwnPath(path)) &&
            tasksIn(step).length === 0)
      })
    }
    const atHead = (fates: Fates): Whereabouts | undefined => {
      const fate = fates.get(head ?? "")
      return fate && (fate.state === "in" ? landed : { state: "reverted", commit: fate.by })
    }
    const isInAny = (all: ReadonlyArray<Fates>) => (commit: string | undefined) =>
      all.some((fates) => fates.get(commit)?.state === "in")
    const originName = typeof origin === "string" ? undefined : origin.name

    const trailOf = (change: ProvenChange) => {
      const { path } = change
      const isEdit = ({ id, parents }: Commit) =>
        parents.length < 2 || tips.some(({ name, commit }) => name === "stash" && commit === id)
      const steps = since.flatMap((commit) => {
        const step = stepsOf(commit).get(path)
        return step && isEdit(commit) ? step : []
      })
      // A fix-up may be fixed up in its turn.
      const fixUps: Array<ProvenChange> = []
      for (const step of steps)
        if (edits.amends(step, change) || fixUps.some((it) => it.after === step.before && edits.amends(step, it)))
          fixUps.push(edits.asChange(step))
      const standIns = [
        ...[...(seen.moves.get(path) ?? [])].map((to) => ({ ...change, path: to, before: null })),
        ...fixUps
      ]
      return {
        change,
        steps,
        /** From HEAD to the working tree. */
        edit: { path, before: seen.inHead.get(path) ?? null, after: seen.inFiles.get(path) ?? null },
        /** The file under a new name, and fix-ups by hand. */
        standIns: standIns.filter((standIn) => !isRemoval(standIn)).map(follow),
        /** Where the later tasks are that replaced its lines. */
        successors: laterAt(path).flatMap(({ completion, change: later }) =>
          edits.replaces(later, change) ? whereIs(completion) : []
        )
      }
    }
    type Trail = ReturnType<typeof trailOf> & { readonly own: Fates }

    /** Its own lines never came here, but something in their place may have. */
    const carriedHere = ({ change, edit, standIns, successors }: Trail): Whereabouts | undefined => {
      const fates = [...standIns.map(atHead), ...successors]
      const [carried, reverted] = ["landed", "reverted"].map((state) => fates.find((it) => it?.state === state))
      if (carried ?? reverted) return carried ?? reverted
      if (isProofCommitted && (edit.before !== change.before || isRemoval(change))) return landed
      if (atHead(fatesOfProof)?.state === "reverted") return atHead(fatesOfProof)
      return edits.amends(edit, change) ? uncommitted : undefined
    }

    /** To revert what replaced its lines brings those back, unless the revert takes this work along. */
    const revertedWithSuccessor = (change: ProvenChange, own: Fates) => {
      const later = since.slice((own.get(head ?? "")?.order ?? 0) + 1).filter(({ reverts }) => reverts)
      if (later.length === 0) return undefined
      const { standIns, successors } = trailOf(change)
      const fates = [...standIns.map(atHead), ...successors]
      return fates.some((it) => it?.state === "landed")
        ? undefined
        : fates.find((it) => it?.state === "reverted" && later.some(({ id }) => id === it.commit))
    }

    /** A revert misses the lines that a later task has taken to another file. */
    const movedHere = (change: ProvenChange) => {
      const hasItsLines = (other: ProvenChange) =>
        marksBySign(other).added.some((mark) => marksBySign(change).added.includes(mark))
      return laterAt(change.path)
        .filter(
          (later) => edits.replaces(later.change, change) && followedChanges(later.completion.proof).some(hasItsLines)
        )
        .map(({ completion }) => whereIs(completion))
        .find(({ state }) => state === "landed")
    }

    const waitingElsewhere = ({ change, own, steps, standIns, successors }: Trail): Whereabouts | undefined => {
      const isFiledAt = (commit: string | undefined) =>
        steps.length > 0 && !isProofCommitted && fatesOfProof.get(commit)?.isVisible === true
      const [checkout] =
        [...seen.elsewhere].find(
          ([name, blobs]) => shows(change, blobs.get(change.path)) && (name === originName || !isRemoval(change))
        ) ?? []
      return (
        tipWith((tip) => own.get(tip)?.state !== "reverted" && (isInAny([own, ...standIns])(tip) || isFiledAt(tip))) ??
        (checkout ? { state: "unmerged", uncommitted_in: checkout } : successors.find((it) => it.state === "unmerged"))
      )
    }

    /** It is nowhere as it was completed. Only an edit that no task accounts for could still be this work. */
    const amendedOrLost = ({ change, own, steps, edit, successors }: Trail): Whereabouts => {
      if (seen.isCutShort || origin === "another clone" || successors.some(({ state }) => state === "unknown"))
        return unknown
      if (wasAbandoned) return abandoned
      const isOwnPlace = origin === "here" || isProofBeside
      const wasCommitted = own.size > 0
      if (isRemoval(change) && shows(change, edit.before)) return isOwnPlace && !wasCommitted ? uncommitted : unknown

      const hasNoLines = !isRemoval(change) && marksBySign(change).added.length === 0
      const mayBeIt = (step: PathChange) =>
        step.before !== step.after && (hasNoLines ? step.after !== change.after : edits.isUnexplained(step))
      const candidates = steps.filter(mayBeIt)
      if (wasCommitted) {
        const isInDoubt = edit.before !== change.before && candidates.some(({ before }) => hasNoLines || !before)
        return isInDoubt ? unknown : abandoned
      }
      if (isOwnPlace && mayBeIt(edit)) return uncommitted
      const next = candidates.filter(({ before }) => before === change.before).map((it) => follow(edits.asChange(it)))
      const here = isOwnPlace ? next.map(atHead).find(Boolean) : undefined
      if (here) return here
      const tip = tipWith(isInAny(next))
      if (tip && tip.branch === proof.branch) return tip
      const inOrigin = seen.elsewhere.get(originName ?? "")?.get(change.path)
      if (
        inOrigin !== undefined &&
        mayBeIt({ ...change, after: inOrigin }) &&
        !steps.some((it) => it.after === inOrigin)
      )
        return { state: "unmerged", uncommitted_in: originName }
      return candidates.length > 0 ? unknown : abandoned
    }

    return (change: ProvenChange): Whereabouts => {
      const [inHead, inFiles] = [seen.inHead, seen.inFiles].map((blobs) => shows(change, blobs.get(change.path)))
      if (inHead && !isRemoval(change)) return landed
      const own = follow(change)
      const fate = atHead(own)
      if (fate !== landed && inFiles && !inHead) return uncommitted
      if (fate) return (fate === landed ? revertedWithSuccessor(change, own) : movedHere(change)) ?? fate
      const trail = { ...trailOf(change), own }
      return carriedHere(trail) ?? waitingElsewhere(trail) ?? amendedOrLost(trail)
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
