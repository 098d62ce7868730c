// A Markdown file as its YAML front matter and the lines below it.
import * as Either from "effect/Either"
import { parseDocument } from "yaml"

export interface FrontMatterFile {
  readonly fields: unknown
  readonly body: ReadonlyArray<string>
  readonly lineCount: number
}

/** Backlog.md accepts `assignee: @ada`, although YAML reserves the sign. */
const quoteHandles = (line: string) =>
  /^(?:assignee|reporter):|^\s*- +@/.test(line) ? line.replace(/(?<=(?:^\w+:|^\s*-|[[,]) *)@[^,\]"']*/g, '"$&"') : line

export const parseFrontMatter = (text: string): Either.Either<FrontMatterFile, { problem: string; line: number }> => {
  const lines = text.trimEnd().split(/\r\n|[\r\n]/)
  const end = lines.findIndex((line, at) => at > 0 && line.trimEnd() === "---")
  if (lines[0]?.trimEnd() !== "---" || end < 0) return Either.left({ problem: "it has no front matter", line: 1 })
  const invalid = (line: number) => ({ problem: "its front matter is not valid YAML", line })
  return Either.try({
    try: () => {
      // Read as numbers, the IDs 1.1 and 1.10 would be the same.
      const yaml = lines.slice(1, end).map(quoteHandles).join("\n")
      const document = parseDocument(yaml, { schema: "failsafe", customTags: ["null"], logLevel: "error" })
      const [error] = document.errors
      if (error) return Either.left(invalid((error.linePos?.[0].line ?? 0) + 1))
      const fields: unknown = document.toJS()
      return Either.right({ fields, body: lines.slice(end + 1), lineCount: lines.length })
    },
    catch: () => invalid(1)
  }).pipe(Either.flatMap((parsed) => parsed))
}
