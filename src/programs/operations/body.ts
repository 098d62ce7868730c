import * as Effect from "effect/Effect"
import { decodeText, parseJson } from "../../services/domain/decode.ts"
import { InvalidInput, SourceFault } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { gravest } from "../../services/domain/secrets/screen.ts"
import { Files } from "../../services/Files.ts"
import { faultInFile, unapprovedIn } from "../../services/screening.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { between, optional } from "./fields.ts"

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

/** The journal bounds what it stores, so a stored body has no allowance unless the caller sets one. */
export const storedBodyBytes = optional(between(1), "With --full, refuse a body of more bytes than this")

export const requireWithin = (body: unknown, maxBytes = Infinity) => {
  const size = Buffer.byteLength(JSON.stringify(body))
  return size <= maxBytes
    ? Effect.void
    : new InvalidInput({
        message: `The body takes ${size} bytes, and the allowance is ${maxBytes}.`,
        hint: "Allow more with --max-bytes."
      })
}
