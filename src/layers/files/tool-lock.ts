// The locks of Backlog.md and Task Master. Both use proper-lockfile, and take one for abandoned after ten seconds.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schedule from "effect/Schedule"
import * as fs from "node:fs"
import { dirname } from "node:path"
import lockfile from "proper-lockfile"
import { codeOf } from "../../services/domain/causes.ts"
import { SourceConflict } from "../../services/domain/errors.ts"
import { ioError } from "./failures.ts"

const staleMs = 10_000
const pauseMs = 100
/** Long enough for the lock of a process that was killed to go stale. */
const attempts = (staleMs + 2000) / pauseMs

/** Some of Task Master's commands lock with a file of the same name. */
const rmdirSync = (path: string) => (fs.lstatSync(path).isDirectory() ? fs.rmdirSync(path) : fs.unlinkSync(path))

/** A sandbox keeps every program in it from making a lock in Git's folder. A lock that is there is still waited for. */
const isDenied = (cause: unknown) => ["EROFS", "EACCES", "EPERM"].some((code) => code === codeOf(cause))

const take = (path: string) => {
  try {
    fs.mkdirSync(dirname(path), { recursive: true })
    return lockfile.lockSync(path, {
      lockfilePath: path,
      realpath: false,
      stale: staleMs,
      fs: { ...fs, rmdirSync },
      // The default throws from a timer. The file's fingerprint guards the write even then.
      onCompromised: () => {}
    })
  } catch (cause) {
    if (isDenied(cause)) return () => {}
    throw cause
  }
}

export const holdLock = (name: string, path: string) =>
  Effect.acquireRelease(
    Effect.try({
      try: () => take(path),
      catch: (cause) =>
        codeOf(cause) === "ELOCKED"
          ? new SourceConflict({
              message: `Another program holds the lock ${name}. Nothing was written.`,
              hint: "Run the command again when it has finished.",
              details: { rule: "tool_lock_held", path: name }
            })
          : ioError("lock", name)(cause)
    }),
    // A lock that cannot be removed goes stale.
    (release) => Effect.sync(() => Either.try(release))
  ).pipe(
    Effect.retry({
      while: ({ _tag }) => _tag === "SourceConflict",
      times: attempts,
      schedule: Schedule.spaced(pauseMs)
    }),
    Effect.asVoid,
    Effect.interruptible
  )
