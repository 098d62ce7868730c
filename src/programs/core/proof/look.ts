// Reads the proofs afresh: the files here, those on unmerged branches, and the journal's.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Freshness } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Git, type Versions } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { travels } from "../../../services/domain/journal/records.ts"
import { limits } from "../../../services/domain/limits.ts"
import { decodeProof, isProofPath, proofText } from "../../../services/domain/proof/proof-file.ts"
import { proofsFolder } from "../../../services/domain/sources/manifest.ts"
import type { ProofFindings } from "../../../services/proofs.ts"
import { findLandings } from "./landings.ts"

/** Git and AWR replace a file, which shows in its folder. Up to here, an edit in place is watched for as well. */
const mostWatchedProofs = 200

const readProofFiles = Effect.fnUntraced(function* (earlier: ProofFindings) {
  const files = yield* Files
  const entries = yield* Effect.orElseSucceed(files.list(proofsFolder), () => [])
  const paths = entries.map(({ name }) => `${proofsFolder}/${name}`).filter(isProofPath)
  const stats = yield* files.signatures(paths)
  const known = new Map(earlier.here.map((proof) => [proof.file, proof]))
  const read = yield* Effect.forEach(paths, (path, at) => {
    const proof = earlier.signatures[path] === stats[at] ? known.get(path) : undefined
    if (proof) return Effect.succeed(Either.right(proof))
    return Effect.match(files.read(path, limits.inputBytes), {
      onFailure: ({ message }) => Either.left(message),
      onSuccess: (bytes) => decodeProof(path, bytes)
    })
  })
  return {
    here: Arr.getRights(read),
    faults: Arr.getLefts(read),
    signatures: Object.fromEntries(paths.map((path, at) => [path, stats[at] ?? ""]))
  }
})

const proofsOnBranches = Effect.fnUntraced(
  function* (versions: Versions) {
    const commits = yield* versions.log({ of: "unmerged", path: proofsFolder })
    const latest = new Map(
      commits.toReversed().flatMap(({ changes }) => changes.map(({ path, after }) => [path, after] as const))
    )
    const contents = yield* versions.read([...latest.values()])
    return [...latest].flatMap(([path, blob]) => {
      const bytes = isProofPath(path) && blob ? contents.get(blob) : undefined
      return bytes ? Arr.getRights([decodeProof(path, bytes)]) : []
    })
  },
  Effect.orElseSucceed(() => [])
)

export const lookAgain = Effect.fnUntraced(function* (earlier: ProofFindings) {
  const versions = yield* (yield* Git).versions
  const outcomes = yield* (yield* Journal).list("outcome", { key: travels })
  const journalled = new Map(outcomes.map(({ proof }) => [proof?.id, proof]))
  const { here: read, faults, signatures } = yield* readProofFiles(earlier)

  // A verdict that was given in another checkout goes into the file here.
  let isVerdictUnwritten = false
  const here = yield* Effect.forEach(read, (proof) =>
    Effect.gen(function* () {
      const review = journalled.get(proof.id)?.review
      if (!proof.file || !review || (review.at ?? 0) <= (proof.review?.at ?? 0)) return proof
      const write = (yield* Files).overwrite(proof.file, proofText({ ...proof, review }))
      const isWritten = (yield* Freshness) === "source_refresh" && (yield* Effect.isSuccess(write))
      isVerdictUnwritten ||= !isWritten
      return isWritten ? { ...proof, review } : proof
    })
  )

  const hereIds = new Set(here.map(({ id }) => id))
  const onBranches = versions && (yield* (yield* SourceIndex).project).verify ? yield* proofsOnBranches(versions) : []
  const elsewhere = onBranches.filter(({ id }) => !hereIds.has(id) && !journalled.has(id))
  const completions = [
    ...outcomes.flatMap(({ proof, checkout, state }) =>
      proof ? { proof, checkout, isWithdrawn: state !== "completed" } : []
    ),
    ...[...here, ...elsewhere]
      .filter(({ id, task }) => task && !journalled.has(id))
      .map((proof) => ({ proof, checkout: null, isWithdrawn: false }))
  ]
  const { landings, committed, watched } = versions
    ? yield* findLandings(versions, completions, earlier)
    : { ...earlier, landings: {}, watched: [] }
  const proofFiles = Object.keys(signatures)
  return {
    findings: { here, elsewhere, landings, faults, committed, signatures } satisfies ProofFindings,
    paths: [...watched, ...(proofFiles.length <= mostWatchedProofs ? proofFiles : [])],
    isVerdictUnwritten
  }
})
