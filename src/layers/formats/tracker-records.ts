// Decoding other tools' records. Unknown fields pass, because those tools add fields with every release.
import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { prefixedBy } from "../../services/domain/planning/keys.ts"
import {
  type Diagnostic,
  type Facts,
  noFacts,
  unstatedWork,
  type WorkFact,
  type WorkStatus
} from "../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../services/domain/sources/manifest.ts"
import { readStatus, unmappedStatus } from "../../services/domain/sources/vocabulary.ts"

export const maybe = <A, I>(schema: Schema.Schema<A, I>) => Schema.optional(Schema.NullOr(schema))

export const JsonScalar = Schema.Union(Schema.String, Schema.Number)
export const Id = JsonScalar.pipe(Schema.filter((id) => String(id).trim() !== ""))
export const WordList = Schema.Union(Schema.String, Schema.Array(Schema.String))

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

export const wordsOf = (words: typeof WordList.Type | null | undefined) =>
  (typeof words === "string" ? [words] : (words ?? [])).flatMap((word) => textOf(word) ?? [])

/** One criterion a line, without its bullet, box or number. */
export const criteriaIn = (words: typeof WordList.Type | null | undefined) =>
  wordsOf(words)
    .flatMap((text) => text.split(/\r\n|[\r\n]/))
    .filter((line) => !/^#{1,6} /.test(line))
    .flatMap((line) => textOf(line.replace(/^\s*(?:(?:[-*+]|\d+[.)])\s+)?(?:\[.\]\s+)?(?:#\d+\s+)?/, "")) ?? [])

export const requiring = (keys: ReadonlyArray<string>) => [...new Set(keys)].map((key) => ({ key, required: true }))

export interface TrackerItem extends Partial<Omit<WorkFact, "status">> {
  readonly external_key: string
  readonly title: string
  readonly place: WorkFact["place"]
  /** A state that no status word overrides, such as that of a file among the drafts. */
  readonly fixedStatus?: WorkStatus | undefined
  /** The state to use when AWR does not know the status word: the tool's own meaning, or that of the file's folder. */
  readonly ownStatus?: WorkStatus | undefined
}

export const factsOf = (
  items: ReadonlyArray<TrackerItem>,
  skipped: ReadonlyArray<Diagnostic>,
  options: SourceOptions
): Facts => {
  const prefixed = prefixedBy(options)
  const unmapped = new Map<string, Diagnostic>()
  const work = items.map(({ fixedStatus, ownStatus, ...item }): WorkFact => {
    const raw = item.raw_status ?? null
    const read = fixedStatus ?? (raw === null ? (ownStatus ?? "planned") : readStatus(raw, options.status_map))
    const status = read === "unknown" ? (ownStatus ?? read) : read
    if (status === "unknown" && raw !== null && !item.archived && !unmapped.has(raw)) {
      unmapped.set(raw, unmappedStatus(raw, item.place.start_line))
    }
    return {
      ...unstatedWork,
      ...item,
      status,
      external_key: prefixed(item.external_key),
      parent: item.parent ? prefixed(item.parent) : null,
      depends_on: (item.depends_on ?? []).map((link) => ({ ...link, key: prefixed(link.key) }))
    }
  })
  return { ...noFacts, work, warnings: [...skipped, ...unmapped.values()] }
}
