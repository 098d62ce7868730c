// The manifest's [verify] table: what must pass, and which concerns hold work for review.
import * as Schema from "effect/Schema"
import ms from "ms"
import { Words } from "../fields.ts"
import { Texts } from "../sources/facts.ts"

export const ConcernKind = Schema.Literal(
  "no_change",
  "tests_removed",
  "tests_skipped",
  "tests_changed",
  "checks_changed",
  "criteria_changed",
  "passes_without_change"
)
export type ConcernKind = typeof ConcernKind.Type

/** Nothing for a bare number, which could mean any unit. */
export const millisecondsOf = (duration: string | undefined) => {
  const length = duration && /[a-z]$/i.test(duration) ? Number(ms(duration as ms.StringValue)) : 0
  return length > 0 ? length : undefined
}

export const Timeout = Schema.String.pipe(
  Schema.filter((duration) => millisecondsOf(duration) !== undefined || "must be a duration, such as 90s or 30m")
)

export const VerifySettings = Schema.Struct({
  commands: Schema.Array(Words).pipe(Schema.filter((commands) => commands.length > 0 || "needs at least one command")),
  prepare: Schema.optional(Words),
  timeout: Schema.optional(Timeout),
  tests: Schema.optional(Texts),
  prove: Schema.optional(Schema.Boolean),
  review: Schema.optional(Schema.Union(Schema.Literal("always", "never"), Schema.Array(ConcernKind)))
})
export type VerifySettings = typeof VerifySettings.Type

/** Honest work often changes an expectation, or has no test that fails without it. */
const usuallyHolding = ConcernKind.literals.filter(
  (kind) => kind !== "tests_changed" && kind !== "passes_without_change"
)

export const holdingKinds = (settings: VerifySettings | null | undefined): ReadonlyArray<ConcernKind> => {
  const review = settings ? settings.review : "never"
  return review === "never" ? [] : review === "always" ? ConcernKind.literals : (review ?? usuallyHolding)
}

export const needsReview = (
  settings: VerifySettings | null | undefined,
  concerns: ReadonlyArray<{ readonly kind: ConcernKind }>
) => settings?.review === "always" || concerns.some(({ kind }) => holdingKinds(settings).includes(kind))

/** The ways in which a table asks for less than it did. Asking for more is no concern. */
export const weakenings = (
  was: VerifySettings | null | undefined,
  is: VerifySettings | null | undefined
): ReadonlyArray<string> => {
  if (!was) return []
  const holdsLess =
    holdingKinds(was).some((kind) => !holdingKinds(is).includes(kind)) ||
    (was.review === "always" && is?.review !== "always")
  return [
    ...was.commands
      .filter((command) => !is?.commands.includes(command))
      .map((command) => `no longer requires: ${command}`),
    ...(was.tests ?? [])
      .filter((pattern) => !is?.tests?.includes(pattern))
      .map((pattern) => `no longer counts as tests: ${pattern}`),
    ...(is && was.prove && !is.prove ? ["no longer has prove = true"] : []),
    ...(is && was.prove && was.prepare !== is.prepare ? ["has another prepare command"] : []),
    ...(is && holdsLess ? ["holds less for review"] : [])
  ]
}

export const throughShell = (line: string) =>
  process.platform === "win32" ? ["cmd", "/d", "/s", "/c", line] : ["sh", "-c", line]
