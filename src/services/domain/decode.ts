import * as Either from "effect/Either"
import * as ParseResult from "effect/ParseResult"
import * as Schema from "effect/Schema"
import { SourceFault } from "./errors.ts"

export interface Mismatch {
  readonly path: ReadonlyArray<PropertyKey>
  readonly problem: string
}

const plainTypes: ReadonlyArray<readonly [RegExp, string]> = [
  [/^(\{|Struct )/, "an object"],
  [/^readonly/i, "a list"],
  [/^number$/, "a number"],
  [/^string$/, "text"],
  [/^boolean$/, "true or false"]
]

const plainly = (type: string) => plainTypes.find(([pattern]) => pattern.test(type))?.[1] ?? type

/** Decodes outside input. Unknown keys fail unless they are allowed, and a failure is one short sentence. */
export const decodeInput = <A, I>(
  schema: Schema.Schema<A, I>,
  input: unknown,
  unknownKeys: "error" | "ignore" = "error"
): Either.Either<A, Mismatch> =>
  Either.mapLeft(Schema.decodeUnknownEither(schema)(input, { onExcessProperty: unknownKeys }), (error) => {
    const issues = ParseResult.ArrayFormatter.formatErrorSync(error)
    // A union reports once per member; the deepest report is the member that was meant.
    const deepest = issues.reduce((best, issue) => (issue.path.length > best.path.length ? issue : best))
    const expected = issues
      .filter((issue) => issue.path.join() === deepest.path.join())
      .flatMap((issue) => /^Expected (?!undefined|null)(.*?), actual (.*)$/s.exec(issue.message)?.slice(1, 2) ?? [])
      .map((type) => plainly(type))
    const problem = expected.length > 0 ? `must be ${expected.join(" or ")}` : deepest.message
    return { path: deepest.path, problem }
  })

export const describeMismatch = ({ path, problem }: Mismatch) =>
  path.length === 0 ? problem : `${path.map(String).join(".")} ${problem}`

const utf8 = new TextDecoder("utf-8", { fatal: true })

/** Drops a leading BOM. */
export const decodeText = (path: string, bytes: Uint8Array): Either.Either<string, SourceFault> =>
  Either.try({
    try: () => utf8.decode(bytes),
    catch: () =>
      new SourceFault({
        path,
        fault: { rule: "not_utf8", message: "The file is not UTF-8 text.", repair: "Save it again as UTF-8." }
      })
  })

export const parseJson = (path: string, text: string): Either.Either<unknown, SourceFault> =>
  Either.try({
    try: () => JSON.parse(text),
    catch: (cause) => {
      // The parser's own message quotes the text, which may hold anything.
      const position = /position (\d+)/.exec(String(cause))?.[1]
      const line = position === undefined ? undefined : text.slice(0, Number(position)).split("\n").length
      const repair = "Correct it: JSON takes double quotes, and neither comments nor trailing commas."
      return new SourceFault({ path, fault: { rule: "json_syntax", message: "This is not valid JSON.", repair, line } })
    }
  })
