// The history file, version 1.
import * as Schema from "effect/Schema"
import { Digest, upTo } from "../fields.ts"
import { EvidenceLevel, Sha } from "../sources/facts.ts"
import { ActorRole } from "./records.ts"

const orNull = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.NullOr(schema), { default: () => null })

const listOf = <A, I>(schema: Schema.Schema<A, I>) =>
  Schema.optionalWith(Schema.Array(schema), { nullable: true, default: () => [] })

const Name = upTo(256).pipe(Schema.filter((name) => name === name.trim() || "must not begin or end with a space"))
const Line = upTo(4096)
const Paragraph = upTo(8192)

/** `Date.parse` alone takes a missing zone for this machine's, and 30 February for a day in March. */
const isDateTime = (text: string) => {
  const day = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/.exec(text)?.[1]
  return day !== undefined && !Number.isNaN(Date.parse(text)) && new Date(day).toISOString().startsWith(day)
}

/** The years 1973 to 5138. A number outside them is in seconds or microseconds. */
const isMilliseconds = (time: number) => Number.isInteger(time) && time >= 1e11 && time < 1e14

const Time = Schema.Union(Schema.String, Schema.Number).pipe(
  Schema.filter(
    (time) =>
      (typeof time === "string" ? isDateTime(time) : isMilliseconds(time)) ||
      "must be a time with its zone, such as 2025-03-01T09:30:00Z, or Unix milliseconds"
  ),
  Schema.transform(Schema.Number, { decode: (time) => new Date(time).getTime(), encode: (time) => time })
)

const Delegation = Schema.Struct({
  person: Name,
  agent: Name,
  granted_at: Time,
  revoked_at: orNull(Time),
  proof: orNull(Schema.Struct({ path: Line, sha256: Digest }))
}).pipe(Schema.filter((it) => (it.revoked_at ?? Infinity) >= it.granted_at || "is revoked before it is granted"))
export type Delegation = typeof Delegation.Type

const PastSession = Schema.Struct({
  id: Name,
  actor: Name,
  work: orNull(Line),
  provider: orNull(Name),
  model: orNull(Name),
  status: Schema.Literal("active", "ended", "interrupted", "incomplete"),
  started_at: Time,
  ended_at: orNull(Time),
  claim: orNull(Schema.Struct({ acquired_at: Time, expires_at: orNull(Time) })),
  checkpoint: orNull(
    Schema.Struct({ created_at: Time, next_action: Paragraph, digest: orNull(Paragraph), open_loops: listOf(Line) })
  )
}).pipe(
  Schema.filter(({ status, started_at, ended_at, claim, work }) => {
    if (status === "active" && ended_at !== null) return "is active, so it takes no ended_at"
    if (status !== "active" && ended_at === null) return "is over, so it needs ended_at"
    if ((ended_at ?? Infinity) < started_at) return "ends before it starts"
    return claim === null || work !== null || "has a claim, so it needs work"
  })
)
export type PastSession = typeof PastSession.Type

const PastEvidence = Schema.Struct({
  external_key: Name,
  work: orNull(Line),
  evidence_type: upTo(128),
  level: EvidenceLevel,
  summary: Paragraph,
  locator: Line,
  scope: listOf(Line),
  sha256: orNull(Digest),
  source_sha: orNull(Sha),
  command: orNull(Paragraph),
  verified_at: orNull(Time)
})
export type PastEvidence = typeof PastEvidence.Type

export const historyVersion = 1

export const History = Schema.Struct({
  version: Schema.Literal(historyVersion),
  actors: listOf(Schema.Struct({ id: Name, kind: Name, roles: listOf(ActorRole) })),
  delegations: listOf(Delegation),
  sessions: listOf(PastSession),
  evidence: listOf(PastEvidence)
})
export type History = typeof History.Type
