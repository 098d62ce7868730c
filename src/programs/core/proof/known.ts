// The proofs that bear on this checkout, and where their work is. Every command asks, so the answer is kept until a
// ref, a proof, the journal or a file of uncommitted work changes.
import * as Effect from "effect/Effect"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { hashOf, sha256 } from "../../../services/domain/hash.ts"
import { put, travels } from "../../../services/domain/journal/records.ts"
import { proofText } from "../../../services/domain/proof/proof-file.ts"
import type { Proof } from "../../../services/domain/proof/proof.ts"
import { proofsFolder } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { knownProofs, outcomeBehind } from "../../../services/proofs.ts"

interface Watch {
  readonly around: string
  readonly paths: ReadonlyArray<string>
  readonly signature: string
  readonly stamp: string
}

/** Brings `knownProofs` up to date, and gives a text that changes whenever they do. */
export const proofStamp = Effect.fnUntraced(function* (outcomeStamp: string) {
  const index = yield* SourceIndex
  const files = yield* Files
  const { verify } = yield* index.project
  const [folder] = yield* files.signatures([proofsFolder])
  const watch = (yield* index.memo("proofs/watch")) as Watch | undefined
  if (
    !watch &&
    !verify &&
    folder === "" &&
    (outcomeStamp === "" || (yield* (yield* Journal).count("outcome", { key: travels })) === 0)
  )
    return ""

  const around = hashOf([outcomeStamp, folder, verify !== undefined, yield* (yield* Git).refsSignature])
  const signatureOf = (paths: ReadonlyArray<string>) => Effect.map(files.signatures(paths), hashOf)
  if (watch?.around === around && watch.signature === (yield* signatureOf(watch.paths))) return watch.stamp

  const { lookAgain } = yield* Effect.promise(() => import("./look.ts"))
  const { findings, paths, isVerdictUnwritten } = yield* lookAgain(yield* knownProofs)
  const stamp = sha256(JSON.stringify([findings.landings, findings.here, findings.elsewhere]))
  yield* index.keepMemo("proofs", findings)
  yield* index.keepMemo("proofs/watch", {
    around: isVerdictUnwritten ? "" : around,
    paths,
    signature: yield* signatureOf(paths),
    stamp
  } satisfies Watch)
  return stamp
})

/** Takes back how the work ended. Its proof file goes too, unless that carries a request for changes. */
export const withdrawal = Effect.fnUntraced(function* (work: Work) {
  const outcome = yield* outcomeBehind(work)
  if (!outcome || outcome.state === "withdrawn") return []
  const filed = (yield* knownProofs).here.find(({ id }) => id === outcome.proof?.id)
  if (filed?.file && filed.review?.state !== "changes_requested") yield* (yield* Files).remove(filed.file)
  return [put("outcome", { ...outcome, state: "withdrawn" })]
})

/** Writes a task's proof file, in place of any that it had under another name. */
export const fileProof = Effect.fnUntraced(function* (work: Work, proof: Proof) {
  const files = yield* Files
  const earlier = (yield* knownProofs).here.find(({ id }) => id === work.proof_id)?.file
  if (earlier && earlier !== proof.file) yield* files.remove(earlier)
  if (proof.file) yield* files.overwrite(proof.file, proofText(proof))
})
