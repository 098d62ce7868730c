import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Services } from "../../../services/Services.ts"
import { type AwrError, explain } from "../../../services/domain/errors.ts"

export const Area = Schema.Literal("journal", "index", "sources", "claims", "writes", "hosts")
export type Area = typeof Area.Type

export const Diagnosis = Schema.Struct({
  area: Area,
  /** Damage is what keeps commands from working. A warning needs a look, and a note does not. */
  severity: Schema.Literal("damage", "warning", "note"),
  code: Schema.String,
  message: Schema.String,
  /** A command, where one can do it. */
  repair: Schema.String
})
export type Diagnosis = typeof Diagnosis.Type

export const sqliteMissing = "sqlite_missing"

/** A check that cannot even run has found something too. */
export const orFinding = (
  check: Effect.Effect<ReadonlyArray<Diagnosis>, AwrError, Services>,
  as: Pick<Diagnosis, "area" | "severity" | "code">
) =>
  Effect.catchAll(check, (error) => {
    const { message, hint, details } = explain(error)
    const code = details?.cause === "no_binding" ? sqliteMissing : as.code
    return Effect.succeed<ReadonlyArray<Diagnosis>>([{ ...as, code, message, repair: hint }])
  })
