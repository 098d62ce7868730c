// What the summaries of all lists share: their opening fields, the account of what is left out, and the bound.
import * as Predicate from "effect/Predicate"
import * as Schema from "effect/Schema"
import { optional } from "../../services/domain/fields.ts"
import { WorkKey } from "../../services/domain/ids.ts"
import { Texts } from "../../services/domain/sources/facts.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { queryFields, type QueryResult } from "../core/project/snapshot.ts"

/**
 * Never too low. No token is shorter than a byte, each word of AWR's own field names is at most two tokens,
 * and a control character may be printed as a six-byte escape.
 */
export const tokensAtMost = (value: object) =>
  Buffer.byteLength(
    JSON.stringify(value)
      .replace(/(?<=[{,]")[a-z_]+(?=":)/g, (name) => "..".repeat(name.split("_").length))
      .replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, "......")
  )

const costOf = (text: string) => tokensAtMost([text]) - '[""]'.length

/** The text, or as much of it as takes at most `tokens`, ending in an ellipsis. */
export const cut = (text: string, tokens: number) => {
  if (costOf(text) <= tokens) return text
  let length = tokens
  while (costOf(clip(text, length)) > tokens) length -= 1
  return clip(text, length)
}

export const listView = optional(
  Schema.Literal("full", "summary"),
  "summary keeps the JSON under 2,000 tokens, with totals and a way to page"
)

const mostTokens = 2000
/** Kept free for `response_view`, which holds only AWR's own words. */
const accountTokens = 350
/** Kept free for the failure that goes beside an unreadable source. */
const failureTokens = 500
/** No more than this many of even the shortest rows could fit. */
const mostRows = 60

export const summaryFields = {
  ok: Schema.Boolean,
  project_revision: Schema.Number,
  freshness_basis: queryFields.freshness_basis,
  /** Only the gravest. */
  source_issues: Schema.Array(
    Schema.Struct({
      path: Schema.String,
      line: Schema.optional(Schema.Number),
      message: Schema.String,
      blocking: Schema.Boolean
    })
  ),
  source_issue_total: Schema.Number,
  source_warning_total: Schema.Number,
  response_view: Schema.Struct({ view: Schema.Literal("summary"), omitted_fields: Texts, next_page: Schema.String })
}
export type Summarized = Schema.Struct.Type<typeof summaryFields>

export const cutKey = (key: string) => WorkKey.make(cut(key, 240))
export const cutText = (text: string) => cut(text, 120)

const opening = ({ ok, project_revision, freshness_basis, source_issues, source_warning_total }: QueryResult) => ({
  ok,
  project_revision,
  freshness_basis,
  source_issues: source_issues
    .toSorted((a, b) => Number(b.blocking) - Number(a.blocking))
    .slice(0, 1)
    .map(({ file, path, line, message, blocking }) => ({
      path: cutText(file ?? path),
      line,
      message: cutText(message),
      blocking
    })),
  source_issue_total: source_issues.length,
  source_warning_total
})

const omittedFrom = (full: unknown, kept: unknown, path = ""): ReadonlyArray<string> => {
  if (Array.isArray(full) && Array.isArray(kept)) return omittedFrom(full[0], kept[0], `${path}[]`)
  if (!Predicate.isRecord(full) || !Predicate.isRecord(kept)) return []
  return Object.keys(full).flatMap((name) => {
    const inner = path === "" ? name : `${path}.${name}`
    return name in kept ? omittedFrom(full[name], kept[name], inner) : [inner]
  })
}

interface Listing<Body> {
  /** How many rows the full output has. */
  readonly rows: number
  /** The summary's own fields, were it to show that many of them. */
  readonly body: (shown: number) => Body
  /** How to ask for the rest. */
  readonly nextPage: string
  /** Lists with rows of one shape, whose omitted fields are named once, as `*[].field`. */
  readonly alike?: ReadonlyArray<string>
}

/** Shows as many rows as fit, and always one, so that paging moves on. */
export const summarize = <Body extends object>(
  full: QueryResult,
  { rows, body, nextPage, alike = [] }: Listing<Body>
): Body & Summarized => {
  const head = opening(full)
  const room = mostTokens - accountTokens - (full.ok ? 0 : failureTokens) - tokensAtMost(head)
  let shown = Math.min(rows, mostRows)
  while (shown > 1 && tokensAtMost(body(shown)) > room) shown -= 1
  const kept = { ...head, ...body(shown) }
  const omitted = omittedFrom(full, kept).map((path) =>
    path.replace(/^\w+(?=\[\])/, (list) => (alike.includes(list) ? "*" : list))
  )
  return { ...kept, response_view: { view: "summary", omitted_fields: [...new Set(omitted)], next_page: nextPage } }
}

export const byOffset = "Repeat with offset set to next_offset, unless that is null."
export const byCursor = "Repeat with cursor set to next_cursor, unless that is null."

/** Where the next page begins, if there is one. */
export const offsetAfter = (offset: number, shown: number, total: number) =>
  offset + shown < total ? offset + shown : null
