// Input fields that several operations share. A field's description is its help text.
import * as Schema from "effect/Schema"
import { Sha } from "./sources/facts.ts"

export const Words = Schema.String.pipe(Schema.filter((text) => text.trim() !== "" || "must not be blank"))

export const upTo = (bytes: number) =>
  Words.pipe(Schema.filter((text) => Buffer.byteLength(text) <= bytes || `takes at most ${bytes} bytes`))

/** What a printed command has in the answer's place. An agent would take it for the user's decision. */
const isAnswerPlaceholder = (text: string) =>
  /^(?:[.…\s]*|TEXT|<(?:your |the )?(?:[Aa]nswer|ANSWER|TEXT|reply)>)$/.test(
    text.trim().replace(/^["'“‘]+|["'”’]+$/g, "")
  )

export const AnswerText = upTo(8192).pipe(
  Schema.filter(
    (text) => !isAnswerPlaceholder(text) || "is only a placeholder; write the answer itself, in more words if need be"
  )
)

export const Digest = Schema.String.pipe(
  Schema.filter((hash) => /^(sha256:)?[0-9a-f]{64}$/i.test(hash) || "must be 64 hex digits")
)

export const required = <A>(schema: Schema.Schema<A>, description: string) => schema.annotations({ description })

export const optional = <A>(schema: Schema.Schema<A>, description: string) =>
  Schema.optional(schema).annotations({ description })

export const between = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  Schema.Number.pipe(
    Schema.filter(
      (value) =>
        (Number.isInteger(value) && value >= least && value <= most) ||
        `must be a whole number ${most === Number.MAX_SAFE_INTEGER ? `of at least ${least}` : `from ${least} to ${most}`}`,
      { jsonSchema: { type: "integer", minimum: least, ...(most < Number.MAX_SAFE_INTEGER && { maximum: most }) } }
    )
  )

export const flag = (description: string) => optional(Schema.Boolean, description)
export const text = (description: string) => optional(Words, description)
export const texts = (description: string) => optional(Schema.Array(Words), description)

export const workKey = required(Words, "The work item: its key or ID, a unique prefix or a unique part of its title")
export const cached = flag("Answer from the index without looking at the files")
export const budget = optional(between(1, 100_000), "The most tokens that the context may take")
export const limit = (most: number, usual: number) => optional(between(1, most), `How many to show (${usual})`)
export const offset = optional(between(0), "Skip this many")
export const maxBytes = optional(between(1, 16 * 1024 * 1024), "The largest body to return (65536)")

export const callerFields = {
  session: text("Act as this session"),
  conversation: text("Act as this host conversation (default: the one that the host names)"),
  agent: text("Act as this named agent (default: AWR_AGENT)")
}

export const ownWorkFields = { work: text("Which of your tasks, by its key"), ...callerFields }

export const Cursor = Schema.String.pipe(
  Schema.filter((cursor) => /^\d{1,15}$/.test(cursor) || "must be the next_cursor of an earlier page")
)

export const branch = text("The runtime branch, by name or ID (default: this checkout's)")
export const sourceShaField = optional(Sha, "Judge evidence against this source SHA")
export const reason = required(upTo(4096), "Why this is done")
export const ttlMs = optional(between(1), "Let the claim expire after this many milliseconds")

const revision = "The project revision that this write is based on"
export const requestKey = optional(upTo(256), "Makes a retry safe: a repeat returns the first result")

/** What a script's write carries. */
export const writeFields = { expected_revision: required(between(0), revision), request_key: requestKey }

/** The same, where a person may leave the revision out. */
export const lenientWriteFields = { expected_revision: optional(between(0), revision), request_key: requestKey }

/** What every write's output begins with. */
export const writtenFields = { ok: Schema.Boolean, project_revision: Schema.Number }

export const loopFields = {
  open_loops: optional(Schema.Array(upTo(4096)), "Something that must not be forgotten; it stays until closed"),
  close_loops: optional(Schema.Array(between(1)), "Close the open loop with this number")
}
export const loopFlags = { open_loops: "open-loop", close_loops: "close-loop" }

export const commandField = required(
  Schema.Array(Schema.String).pipe(Schema.filter(([program]) => Boolean(program) || "must name a program")),
  "The command and its arguments, after --. No shell reads them"
)

export const subjectFields = {
  work: text("The work item (default: the session's, or the only one under way)"),
  ...callerFields
}

export const scopeFields = {
  goals: texts("Show this goal instead of the linked ones"),
  paths: texts("A file that the work touches, for choosing rules"),
  tags: texts("A tag of the work, for choosing rules"),
  source_sha: sourceShaField
}
export const scopeFlags = { goals: "goal", paths: "path", tags: "tag" }

export const fromCheckpoint = text("Start from this checkpoint instead of the latest")

/** The journal bounds what it stores, so a stored body has no allowance unless the caller sets one. */
export const storedBodyBytes = optional(between(1), "With --full, refuse a body of more bytes than this")
