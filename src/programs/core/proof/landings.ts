// Finds out whether each completion's changes are in this checkout. Most are settled by one look at HEAD.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import type { Versions } from "../../../services/Git.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { isWorkFile } from "../../../services/domain/completion/source-binding.ts"
import type { Io } from "../../../services/domain/errors.ts"
import { inClone, lacksClone } from "../../../services/domain/journal/checkouts.ts"
import { mostCommits } from "../../../services/domain/proof/history.ts"
import { isMost, isRemoval, showsIn } from "../../../services/domain/proof/marks.ts"
import type { Landing, Proof, ProvenChange } from "../../../services/domain/proof/proof.ts"
import { movesOf } from "../../../services/domain/proof/successors.ts"
import {
  followedChanges,
  landed,
  tracer,
  uncommitted,
  type Completion,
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
const budgetMs = 10_000
/** Clocks differ between machines. */
const day = 86_400_000

const pathsOfWork = (proof: Proof) => followedChanges(proof).map(({ path }) => path)
const pathsWithFile = (proofs: ReadonlyArray<Proof>) => [
  ...new Set(proofs.flatMap((proof) => [...pathsOfWork(proof), ...(proof.file ? [proof.file] : [])]))
]

type BlobsOf = (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string | null>, Io>
const blobsByPath = (paths: ReadonlyArray<string>, blobsOf: BlobsOf) =>
  Effect.map(blobsOf(paths), (blobs) => new Map(Arr.zip(paths, blobs)))

/** Work that was in an earlier HEAD is still in, if history has gone on without a revert or a change to its files. */
const stillCommitted = Effect.fnUntraced(function* (
  versions: Versions,
  { head: earlier, ids }: ProofFindings["committed"],
  head: string | null
) {
  const commits = head && earlier && head !== earlier ? yield* versions.log({ of: "new", after: earlier }) : []
  const hasGoneOn = head === earlier || commits.some(({ parents }) => parents.includes(earlier ?? ""))
  const wasIn = new Set(hasGoneOn && !commits.some(({ reverts }) => reverts) ? ids : [])
  const touched = new Set(commits.flatMap(({ changes }) => changes.map(({ path }) => path)))
  return (proof: Proof) => wasIn.has(proof.id) && !pathsOfWork(proof).some((path) => touched.has(path))
})

export const findLandings = Effect.fnUntraced(function* (
  versions: Versions,
  located: ReadonlyArray<LocatedProof>,
  earlier: Pick<ProofFindings, "committed" | "landings">
) {
  const { checkout: here, clone } = yield* Workspace
  const isWork = isWorkFile(yield* (yield* SourceIndex).project)
  const standing = located.flatMap(({ proof, isWithdrawn }) =>
    isWithdrawn || followedChanges(proof).length === 0 ? [] : proof
  )
  const head = standing.length === 0 ? null : ((yield* versions.resolve("HEAD")) ?? null)
  const others = [...versions.checkouts]
    .map(([name, root]) => [inClone(name, clone), root] as const)
    .filter(([name]) => name !== here)

  const found = new Map<string, Whereabouts>()
  const unsettled = () => standing.filter(({ id }) => !found.has(id))
  const settle = (as: Whereabouts, isSo: (proof: Proof) => boolean) => {
    for (const { id } of unsettled().filter(isSo)) found.set(id, as)
  }

  const contents = new Map<string, Buffer>()
  const shows = showsIn(contents)
  const load = (blobs: ReadonlyArray<string | null | undefined>) =>
    Effect.map(versions.read(blobs.flatMap((blob) => (blob && !contents.has(blob) ? blob : []))), (read) =>
      read.forEach((content, blob) => contents.set(blob, content))
    )
  /** Reads those of the files that their IDs say nothing of. */
  const lookAt = Effect.fnUntraced(function* (paths: ReadonlyArray<string>, blobsOf: BlobsOf) {
    const blobs = yield* blobsByPath(paths, blobsOf)
    const changes = unsettled().flatMap(followedChanges)
    yield* load(
      changes.map((it) => ([it.before, it.after].includes(blobs.get(it.path) ?? null) ? null : blobs.get(it.path)))
    )
    return blobs
  })
  const mostChanges = (proof: Proof, isSo: (change: ProvenChange) => boolean) =>
    isMost(followedChanges(proof).filter(isSo).length, followedChanges(proof))

  const originOf = (checkout: string | null): Completion["origin"] => {
    if (checkout === here) return "here"
    const isOurs = checkout === null || (clone === null ? lacksClone(checkout) : checkout.endsWith(inClone("", clone)))
    return isOurs ? { name: checkout ?? "" } : "another clone"
  }

  const look = Effect.gen(function* () {
    const deadline = performance.now() + budgetMs
    settle(landed, yield* stillCommitted(versions, earlier.committed, head))
    const blobsInHead: BlobsOf = (paths) =>
      head ? versions.blobsAt(paths.map((path) => [head, path])) : Effect.succeed(paths.map(() => null))
    const inHead = yield* lookAt([...new Set(unsettled().flatMap(pathsOfWork))], blobsInHead)
    const isInHead = (change: ProvenChange) => shows(change, inHead.get(change.path))
    settle(landed, (proof) => mostChanges(proof, (it) => isInHead(it) && !isRemoval(it)))

    // Git reads the whole folder of proofs for each one that it is asked about, so it is asked about few.
    const proofFiles = unsettled().flatMap(({ file }) => file ?? [])
    for (const [path, blob] of yield* blobsByPath(proofFiles, blobsInHead)) inHead.set(path, blob)
    const inFiles = yield* lookAt(pathsWithFile(unsettled()), (paths) => versions.hash(paths))
    settle(uncommitted, (proof) => mostChanges(proof, (it) => !isInHead(it) && shows(it, inFiles.get(it.path))))

    // A proof that was committed with or after changes to its paths has landed, however those were amended.
    const filed = unsettled().filter(
      (proof) =>
        inHead.get(proof.file ?? "") && followedChanges(proof).every(({ path, before }) => inHead.get(path) !== before)
    )
    if (filed.length > 0) {
      const since = filed.reduce((first, { at }) => Math.min(first, at), Infinity) - day
      const reverts = (yield* versions.log({ of: "reverts", since })).filter(({ reverts }) => reverts)
      const reverted = new Set(reverts.flatMap(({ changes }) => changes.map(({ path }) => path)))
      // A task's next proof has the name of its last one.
      yield* load(filed.map(({ file }) => inHead.get(file ?? "")))
      for (const proof of filed) {
        const isItsOwn = contents.get(inHead.get(proof.file ?? "") ?? "")?.includes(proof.id)
        if (isItsOwn && !pathsOfWork(proof).some((path) => reverted.has(path))) found.set(proof.id, landed)
      }
    }

    const open = new Set(unsettled())
    if (open.size === 0) return
    const paths = pathsWithFile([...open])
    const [history, tips, elsewhere] = yield* Effect.all(
      [
        versions.log({ of: "all", after: [...open].map(({ base }) => base) }),
        versions.tips,
        Effect.forEach(others, ([name, root]) =>
          Effect.map(
            blobsByPath(paths, (them) => versions.hash(them, root)),
            (blobs) => [name, blobs] as const
          )
        )
      ],
      { concurrency: 3 }
    )
    const commits = history.toReversed()
    const moves = movesOf(commits, new Set(paths))
    const followed = new Set([...paths, ...[...moves.values()].flatMap((to) => [...to])])
    yield* load([
      ...[...commits, ...located.map(({ proof }) => proof)].flatMap(
        ({ changes }) =>
          changes?.flatMap(({ path, before, after }) => (followed.has(path) ? [before, after] : [])) ?? []
      ),
      ...[inHead, inFiles, ...elsewhere.map(([, blobs]) => blobs)].flatMap((blobs) => paths.map((it) => blobs.get(it)))
    ])
    const completions = located.map(({ proof, checkout }) => ({
      proof,
      origin: originOf(checkout),
      wasAbandoned: earlier.landings[proof.id]?.state === "abandoned"
    }))
    const whereIs = tracer(
      completions,
      {
        ...{ commits, head, moves, inHead, inFiles, contents, shows, isWork },
        isCutShort: versions.isShallow || commits.length >= mostCommits,
        tips: tips.filter(({ commit }) => commit !== head),
        elsewhere: new Map(elsewhere)
      },
      found
    )
    // No timeout can end this loop.
    for (const it of completions) if (open.has(it.proof) && performance.now() < deadline) whereIs(it)
  })
  if (standing.length > 0) yield* Effect.ignore(Effect.timeout(look, budgetMs))

  const landings: Record<string, Landing> = {}
  const committed: Array<string> = []
  const watched = new Set<string>()
  for (const proof of standing) {
    const { isUncommitted, ...where }: Whereabouts = found.get(proof.id) ?? { state: "unknown" }
    landings[proof.id] = {
      agent: proof.by.name,
      branch: proof.branch,
      commit: null,
      uncommitted_in: isUncommitted ? here : null,
      ...where
    }
    if (where.state === "landed" && !isUncommitted) committed.push(proof.id)
    else {
      // Until a commit has it, work can come and go without any ref moving.
      const roots = isUncommitted || where.commit ? [] : others.map(([, root]) => root)
      for (const path of pathsOfWork(proof))
        [path, ...roots.map((root) => join(root, path))].forEach((it) => watched.add(it))
    }
  }
  return { landings, committed: { head, ids: committed }, watched: [...watched] }
})
