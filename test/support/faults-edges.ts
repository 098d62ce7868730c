// Edges that count each file and database step of a command, and fail the one that they are told to.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { FilesLive } from "../../src/layers/files/Files.ts"
import { AroundStatement } from "../../src/layers/sql/sqlite.ts"
import { Io } from "../../src/services/domain/errors.ts"
import { Files } from "../../src/services/Files.ts"

const fileWrites = ["create", "replace", "overwrite", "remove", "removeFolder"]
/** Their contract has no failure. */
const infallible = ["realPath"]

/** A step that publishes something: once it is done, a crash no longer undoes it. */
export const publishes = (step) => step.endsWith(" COMMIT") || fileWrites.includes(step.split(" ")[1])

/**
 * Fails `every` step of that name, or the step numbered `at`. For that, `how` is one of:
 * - "once": the step fails and does nothing.
 * - "after": the step takes effect, and then reports a failure.
 * - "onwards": the step and every later one fail, as on a disk that has gone.
 * With `meanwhile`, that function is called before the step, which does not fail.
 */
export const failing = ({ at = -1, how = "once", every, meanwhile } = {}) => {
  const steps = []
  const step = (name, run, failure) =>
    Effect.suspend(() => {
      const number = steps.push(name) - 1
      if (number !== at && name !== every && !(how === "onwards" && number > at)) return run
      if (meanwhile) return Effect.zipRight(Effect.sync(meanwhile), run)
      return Effect.zipRight(how === "after" ? run : Effect.void, Effect.fail(failure()))
    })

  const fileStep =
    (verb, method) =>
    (path, ...rest) =>
      step(
        `file ${verb} ${path}`,
        method(path, ...rest),
        () => new Io({ message: `Cannot use ${path}: EIO.`, hint: "Check the path and its permissions." })
      )
  const files = Layer.effect(
    Files,
    Effect.map(Files, (live) =>
      Object.fromEntries(
        Object.entries(live).map(([verb, method]) => [
          verb,
          infallible.includes(verb) ? method : fileStep(verb, method)
        ])
      )
    )
  )
  const statements = Layer.succeed(AroundStatement, (run, { database, text }) =>
    step(`${database} ${text.trim().replace(/\s+/g, " ").slice(0, 60)}`, run, () =>
      Object.assign(new Error("disk I/O error"), { code: "SQLITE_IOERR" })
    )
  )
  return { steps, edges: { files: Layer.provide(files, FilesLive), statements } }
}
