// Questions about the project's files that need no index.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { relative, sep } from "node:path"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { decodeText, parseJson } from "../../../services/domain/decode.ts"
import { InvalidInput, RuleViolation, SourceFault } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import {
  describeFinding,
  findSecrets,
  gravest,
  policyVersion,
  textsIn
} from "../../../services/domain/secrets/screen.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { faultInFile, unapprovedIn } from "../../../services/screening.ts"

export const exists = (path: string) => Effect.flatMap(Files, (files) => Effect.map(files.stat(path), Option.isSome))

/** With forward slashes, and empty for the root itself. */
export const pathFrom = (root: string, path: string) => relative(root, path).replaceAll(sep, "/")

export const manifestOnDisk = Effect.gen(function* () {
  const text = yield* (yield* Files).readText(manifestPath, limits.manifestBytes)
  return yield* (yield* SourceIndex).decodeManifest(manifestPath, text)
})

export const isLocal = Effect.gen(function* () {
  return (yield* exists(manifestPath)) && (yield* manifestOnDisk).project.local === true
})

const usualBytes = 65_536

/** A project file's text for display. A file over the allowance is refused, not cut, and so is one with a secret. */
export const readBody = Effect.fnUntraced(function* (path: string, maxBytes = usualBytes) {
  const files = yield* Files
  yield* files.confine(path, (yield* (yield* SourceIndex).project).authorizedRoots)
  const bytes = yield* Effect.mapError(files.read(path, maxBytes), (error) =>
    error._tag === "SourceFault" && error.fault.rule === "size_limit"
      ? new SourceFault({ path, fault: { ...error.fault, repair: "Allow more with --max-bytes." } })
      : error
  )
  const text = yield* decodeText(path, bytes)
  const finding = gravest(yield* unapprovedIn(path, bytes, text))
  return finding ? yield* new SourceFault({ path, fault: faultInFile(path, finding) }) : text
})

export const readJson = (path: string) =>
  Effect.flatMap(Files, (files) => files.readText(path, limits.inputBytes)).pipe(
    Effect.flatMap((text) => parseJson(path, text))
  )

export const requireWithin = (body: unknown, maxBytes = Infinity) => {
  const size = Buffer.byteLength(JSON.stringify(body))
  return size <= maxBytes
    ? Effect.void
    : new InvalidInput({
        message: `The body takes ${size} bytes, and the allowance is ${maxBytes}.`,
        hint: "Allow more with --max-bytes."
      })
}

export const refuseSecrets = (input: unknown) => {
  for (const [path, text] of textsIn(input)) {
    const finding = gravest(findSecrets(text))
    if (!finding) continue
    return new RuleViolation({
      message: `${path.join(".") || "The input"} holds ${describeFinding(finding)}. Nothing was done.`,
      hint: "Name the secret instead of giving it, as in ${NAME} or [redacted]. A command can read it from its environment.",
      details: { category: finding.category, policy_version: policyVersion, field: path.join(".") }
    })
  }
  return Effect.void
}
