// What the file system throws, as errors that name the path and the next step.
import * as Effect from "effect/Effect"
import { codeOf, reasonOf } from "../../services/domain/causes.ts"
import { Io, NotFound } from "../../services/domain/errors.ts"
import { RefusedLink } from "./own-files.ts"

const isMissing = (cause: unknown) => codeOf(cause) === "ENOENT" || codeOf(cause) === "ENOTDIR"

export const ioError = (verb: string, path: string) => (cause: unknown) =>
  cause instanceof RefusedLink
    ? new Io({ message: `${cause.message}.`, hint: cause.hint, details: { path } })
    : new Io({
        message: `Cannot ${verb} ${path}: ${reasonOf(cause)}.`,
        hint:
          codeOf(cause) === "ENOSPC" ? "Free some disk space and try again." : "Check the path and its permissions.",
        details: { path }
      })

export const reading = <A>(path: string, read: () => A) =>
  Effect.try({
    try: read,
    catch: (cause) =>
      isMissing(cause)
        ? new NotFound({ message: `${path} does not exist.`, hint: "Check the path.", details: { path } })
        : ioError("read", path)(cause)
  })
