import * as Effect from "effect/Effect"
import { parseJson } from "../../services/domain/decode.ts"
import { SourceFault } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { Files } from "../../services/Files.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"

const usualBytes = 65_536

/** A project file's text for display. A file over the allowance is refused, not cut. */
export const readBody = Effect.fnUntraced(function* (path: string, maxBytes = usualBytes) {
  const files = yield* Files
  yield* files.confine(path, (yield* (yield* SourceIndex).project).authorizedRoots)
  return yield* Effect.mapError(files.readText(path, maxBytes), (error) =>
    error._tag === "SourceFault" && error.fault.rule === "size_limit"
      ? new SourceFault({ path, fault: { ...error.fault, repair: "Allow more with --max-bytes." } })
      : error
  )
})

export const readJson = (path: string) =>
  Effect.flatMap(Files, (files) => files.readText(path, limits.inputBytes)).pipe(
    Effect.flatMap((text) => parseJson(path, text))
  )
