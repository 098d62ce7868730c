// Finds out whether each completion's changes are in this checkout. Most are settled by one look at HEAD.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isAbsolute, join } from "node:path"
import type { Versions } from "../../../services/Git.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import type { Io } from "../../../services/domain/errors.ts"
import { inClone, lacksClone } from "../../../services/domain/journal/checkouts.ts"
import { showsIn } from "../../../services/domain/proof/marks.ts"
import type { Landing, Proof } from "../../../services/domain/proof/proof.ts"
import {
  followedChanges,
  isMost,
  traceWork,
  type Sightings,
  type Whereabouts
} from "../../../services/domain/proof/trail.ts"
import type { ProofFindings } from "../../../services/proofs.ts"

export interface LocatedProof {
  readonly proof: Proof
  /** Null for one that only a proof file tells of. */
  readonly checkout: string | null
  readonly isWithdrawn: boolean
}

/** What is not settled by then stays unknown until the next look. */
const budget = "10 seconds"

const pathsOfWork = (proof: Proof) => followedChanges(proof).map(({ path }) => path)

/** The checkout that it was done in, unless that is this one. */
const originOf = Effect.fnUntraced(function* (versions: Versions, { proof, checkout }: LocatedProof) {
  const { checkout: here, clone } = yield* Workspace
  if (checkout === here) return {}
  const [, root] = [...versions.checkouts].find(([name]) => inClone(name, clone) === checkout) ?? []
  const isInThisClone =
    checkout !== null && (clone === null ? lacksClone(checkout) : checkout.endsWith(inClone("", clone)))
  const blobs = root ? yield* versions.hash(pathsOfWork(proof), root) : undefined
  return { root, origin: { name: checkout ?? "", isInThisClone, blobs } }
})

export const findLandings = Effect.fnUntraced(function* (
  versions: Versions,
  completions: ReadonlyArray<LocatedProof>,
  earlier: Pick<ProofFindings, "committed" | "landings">
) {
  const { checkout } = yield* Workspace
  const isWork = isWorkFile(yield* (yield* SourceIndex).project)
  const standing = completions.filter(({ proof, isWithdrawn }) => !isWithdrawn && followedChanges(proof).length > 0)
  const found = new Map<string, Whereabouts>()
  const watched = new Set<string>()
  const head = standing.length === 0 ? null : ((yield* versions.resolve("HEAD")) ?? null)

  const contents = new Map<string, Buffer>()
  const shows = showsIn(contents)
  const load = (blobs: ReadonlyArray<string | null>) =>
    Effect.map(versions.read(blobs.filter((blob) => blob && !contents.has(blob))), (read) =>
      read.forEach((content, blob) => contents.set(blob, content))
    )
  const unsettled = () => standing.filter(({ proof }) => !found.has(proof.id))

  /** Settles the work that one set of files plainly shows, and gives the blob at each path that it looked at. */
  const settleBy = Effect.fnUntraced(function* (
    blobsOf: (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string | null>, Io>,
    as: Whereabouts
  ) {
    const paths = [
      ...new Set(unsettled().flatMap(({ proof }) => [...pathsOfWork(proof), ...(proof.file ? [proof.file] : [])]))
    ]
    const blobs = new Map(Arr.zip(paths, yield* blobsOf(paths)))
    const changes = unsettled().flatMap(({ proof }) => followedChanges(proof))
    yield* load(
      changes.flatMap(({ path, before, after }) =>
        [before, after].includes(blobs.get(path) ?? null) ? [] : (blobs.get(path) ?? [])
      )
    )
    for (const { proof } of unsettled()) {
      const own = followedChanges(proof)
      if (isMost(own.filter((change) => shows(change, blobs.get(change.path))).length, own)) found.set(proof.id, as)
    }
    return blobs
  })

  const look = Effect.gen(function* () {
    if (head && earlier.committed.head) {
      const moved = yield* Effect.option(versions.diff(earlier.committed.head, head))
      const touched = Option.map(moved, (changes) => new Set(changes.map(({ path }) => path)))
      const wasIn = new Set(earlier.committed.ids)
      for (const { proof } of standing) {
        if (
          wasIn.has(proof.id) &&
          Option.exists(touched, (paths) => !pathsOfWork(proof).some((path) => paths.has(path)))
        )
          found.set(proof.id, { state: "landed" })
      }
    }
    const inHead = yield* settleBy(
      (paths) => (head ? versions.blobsAt(paths.map((path) => [head, path])) : Effect.succeed(paths.map(() => null))),
      { state: "landed" }
    )
    for (const { proof } of unsettled()) for (const path of pathsOfWork(proof)) watched.add(path)
    const inFiles = yield* settleBy((paths) => versions.hash(paths), { state: "landed", isUncommitted: true })

    // A proof that was committed with or after changes to its paths has landed, however those were amended.
    const filed = unsettled().filter(
      ({ proof }) =>
        inHead.get(proof.file ?? "") && followedChanges(proof).every(({ path, before }) => inHead.get(path) !== before)
    )
    if (filed.length > 0) {
      const reverts = yield* versions.log({
        of: "head",
        revertsSince: Math.min(...filed.map(({ proof }) => proof.at)) - 86_400_000
      })
      const reverted = new Set(
        reverts.flatMap(({ isRevert, changes }) => (isRevert ? changes.map(({ path }) => path) : []))
      )
      for (const { proof } of filed)
        if (!pathsOfWork(proof).some((path) => reverted.has(path))) found.set(proof.id, { state: "landed" })
    }

    const tips = unsettled().length > 0 ? (yield* versions.tips).filter(({ commit }) => commit !== head) : []
    for (const completion of unsettled()) {
      const { proof } = completion
      const paths = pathsOfWork(proof)
      const query = { paths: [...paths, ...(proof.file ? [proof.file] : [])], after: proof.base }
      const [ours, all, blobs, { root, origin }] = yield* Effect.all(
        [
          head ? versions.log({ ...query, of: "head" }) : Effect.succeed([]),
          versions.log({ ...query, of: "all" }),
          versions.blobsAt(tips.flatMap(({ commit }) => paths.map((path) => [commit, path] as const))),
          originOf(versions, completion)
        ],
        { concurrency: 2 }
      )
      const versionsSeen = [...ours, ...all].flatMap(({ changes }) =>
        changes.flatMap(({ path, after }) => (paths.includes(path) ? [after] : []))
      )
      yield* load([...versionsSeen, ...blobs, ...(origin?.blobs ?? [])])
      if (root) for (const path of paths) watched.add(join(root, path))
      const sightings: Sightings = {
        head: ours,
        all,
        others: completions.flatMap((other) => (other.proof.id === proof.id ? [] : (other.proof.changes ?? []))),
        inHead: paths.map((path) => inHead.get(path) ?? null),
        inFiles: paths.map((path) => inFiles.get(path) ?? null),
        inTips: tips.map((tip, at) => ({ ...tip, blobs: blobs.slice(at * paths.length, (at + 1) * paths.length) })),
        origin,
        isShallow: versions.isShallow,
        wasAbandoned: earlier.landings[proof.id]?.state === "abandoned"
      }
      found.set(proof.id, traceWork(proof, sightings, shows, isWork))
    }
  })
  if (standing.length > 0) yield* Effect.ignore(Effect.timeout(look, budget))

  const landings: Record<string, Landing> = {}
  const committed: Array<string> = []
  for (const { proof } of standing) {
    const { isUncommitted, ...where }: Whereabouts = found.get(proof.id) ?? { state: "unknown" }
    landings[proof.id] = {
      agent: proof.by.name,
      branch: proof.branch,
      commit: null,
      uncommitted_in: isUncommitted ? checkout : null,
      ...where
    }
    if (where.state === "landed" && !isUncommitted) committed.push(proof.id)
  }
  const stillOpen = new Set(standing.flatMap(({ proof }) => (committed.includes(proof.id) ? [] : pathsOfWork(proof))))
  return {
    landings,
    committed: { head, ids: committed },
    watched: [...watched].filter((path) => isAbsolute(path) || stillOpen.has(path))
  }
})
