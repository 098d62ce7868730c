// The kinds of text that a caller may give, in an argument or in a file.
import * as Schema from "effect/Schema"

export const Words = Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank"))

export const upTo = (bytes: number) =>
  Words.pipe(Schema.filter((text) => Buffer.byteLength(text) <= bytes || `takes at most ${bytes} bytes`))

export const Digest = Schema.String.pipe(
  Schema.filter((hash) => /^(sha256:)?[0-9a-f]{64}$/i.test(hash) || "must be 64 hex digits")
)
