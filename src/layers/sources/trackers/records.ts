// Decoding other tools' records. Unknown fields pass, because those tools add fields with every release.
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"

export const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optional(Schema.NullOr(schema))

export const Scalar = Schema.Union(Schema.String, Schema.Number)
export const Id = Scalar.pipe(Schema.filter((id) => String(id).trim() !== ""))
export const Words = Schema.Union(Schema.String, Schema.Array(Schema.String))

/** A mismatch names the field and not its value, which may be long or private. */
export const decodeRecord = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownEither(schema)
  return (value: unknown): Either.Either<A, string> =>
    Either.mapLeft(decode(value), (error) => {
      const [issue] = ParseResult.ArrayFormatter.formatErrorSync(error)
      if (!issue || issue.path.length === 0) return "it is not a record of fields"
      return `its ${issue.path.join(".")} is ${issue._tag === "Missing" ? "missing" : "not of the expected form"}`
    })
}

export const skippedRecord = (what: string, problem: string, line: number): Diagnostic => ({
  rule: "tracker_record_skipped",
  message: `This ${what} is not read: ${problem}.`,
  repair: "Correct it, by hand or with the tool that wrote it.",
  line
})

export const textOf = (value: string | number | null | undefined) => String(value ?? "").trim() || null

export const listOf = (words: typeof Words.Type | null | undefined) =>
  (typeof words === "string" ? [words] : (words ?? [])).flatMap((word) => textOf(word) ?? [])

/** One criterion a line, without its bullet, box or number. */
export const criteriaOf = (words: typeof Words.Type | null | undefined) =>
  listOf(words)
    .flatMap((text) => text.split(/\r\n|[\r\n]/))
    .filter((line) => !/^#{1,6} /.test(line))
    .flatMap((line) => textOf(line.replace(/^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?(?:#\d+\s+)?/, "")) ?? [])

export const requiring = (keys: ReadonlyArray<string>) => [...new Set(keys)].map((key) => ({ key, required: true }))
