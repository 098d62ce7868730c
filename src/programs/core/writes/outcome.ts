// A disk can fail after a write has taken effect. The caller must hear that, or they would do it twice.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { type AwrError, Io, Storage } from "../../../services/domain/errors.ts"

/** The writes of this call that have, or may have, taken effect. */
class Writes extends Context.Reference<Writes>()("awr/call/Writes", { defaultValue: () => ({ count: 0 }) }) {}

/** Call it just before the step that makes a write stand: that step can take effect and still report a failure. */
export const writeMayApply = Effect.map(Writes, (writes) => void writes.count++)

/** Takes that back, once the write is known to have done nothing. */
export const writeNotApplied = Effect.map(Writes, (writes) => void writes.count--)

/** That index is gone by now, and nothing was written, so the command can simply start again. */
export const isRetryableIndexDamage = (error: AwrError) =>
  error._tag === "Storage" && error.details?.index_discarded === true && !error.details.write_outcome

const withWarning = (error: AwrError) => {
  if ((error._tag !== "Storage" && error._tag !== "Io") || error.details?.write_outcome) return error
  return new (error._tag === "Io" ? Io : Storage)({
    message: `${error.message} The write may have taken effect even so.`,
    hint: `${error.hint}\nBefore you repeat the command, see what it did: awr event history`,
    details: { ...error.details, write_outcome: "unknown" }
  })
}

export const reportingUncertainWrites = <A, R>(call: Effect.Effect<A, AwrError, R>) =>
  Effect.suspend(() => {
    const writes = { count: 0 }
    return Effect.mapError(Effect.provideService(call, Writes, writes), (error) =>
      writes.count > 0 ? withWarning(error) : error
    )
  })
