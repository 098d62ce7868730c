// A proof as a committed file.
import * as Either from "effect/Either"
import { posix } from "node:path"
import { decodeInput, decodeText, describeMismatch, parseJson } from "../decode.ts"
import { hashOf } from "../hash.ts"
import type { WorkFact } from "../sources/facts.ts"
import { proofsFolder } from "../sources/manifest.ts"
import { shortKey } from "../sources/projection.ts"
import { slugOf } from "../text/wording.ts"
import { Proof } from "./proof.ts"

/** The name is safe on every file system, whatever its letter case, and the same in every clone. */
export const proofPath = (label: string, ...identity: ReadonlyArray<string>) =>
  `${proofsFolder}/${slugOf(label) || "task"}-${hashOf(identity).slice(0, 8)}.json`

export const taskProofPath = ({ external_key: key, title }: Pick<WorkFact, "external_key" | "title">) =>
  proofPath(shortKey(key) === key ? key : title, key, title)

export const isProofPath = (path: string) => posix.dirname(path) === proofsFolder && path.endsWith(".json")

export const proofText = (proof: Proof) => `${JSON.stringify(proof, null, 2)}\n`

/** Fields that a later release adds are ignored. A file's own place counts, not the one that it states. */
export const decodeProof = (path: string, bytes: Uint8Array): Either.Either<Proof, string> =>
  decodeText(path, bytes).pipe(
    Either.flatMap((text) => parseJson(path, text)),
    Either.mapLeft(({ message }) => message),
    Either.flatMap((json) =>
      Either.mapLeft(decodeInput(Proof, json, "ignore"), (mismatch) => `${path}: ${describeMismatch(mismatch)}.`)
    ),
    Either.map((proof) => ({ ...proof, file: path }))
  )
