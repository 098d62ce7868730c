// A project that is uninitialized or stale has no work to show, but its organization report still goes beside the error.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../services/Journal.ts"
import { type AwrError, NotInitialized, SourceStale } from "../../services/domain/errors.ts"
import { Organization, staleReport, uninitializedReport } from "../../services/domain/organization/report.ts"
import { Texts } from "../../services/domain/sources/facts.ts"
import { BriefRow } from "./work-rows.ts"

/** What goes with `SourceStale`, whose fields it carries. */
const Stale = Schema.Struct({
  ok: Schema.Literal(false),
  organization: Organization,
  message: Schema.String,
  hint: Schema.String,
  details: Schema.Struct({ sources: Texts })
})

const Uninitialized = Schema.Struct({
  ok: Schema.Literal(false),
  root: Schema.String,
  former_root: Schema.optional(Schema.String),
  organization: Organization
})

export const Unread = Schema.Union(Uninitialized, Stale)

const whenStale = Effect.fnUntraced(function* ({ message, hint, details: given }: SourceStale) {
  const details = Schema.is(Stale.fields.details)(given) ? given : { sources: [] }
  const organization = staleReport(details.sources, yield* (yield* Journal).revision)
  return { ok: false as const, organization, message, hint, details }
})

export const orUnread = <A, R>(read: Effect.Effect<A, AwrError, R>) =>
  Effect.catchTags(read, {
    NotInitialized: ({ root, former_root }) =>
      Effect.succeed({ ok: false as const, root, former_root, organization: uninitializedReport }),
    SourceStale: whenStale
  })

export const whyUnread = (output: typeof Unread.Type) =>
  "root" in output ? new NotInitialized(output) : new SourceStale(output)

export const Tally = Schema.Record({ key: Schema.String, value: Schema.UndefinedOr(Schema.Number) })

export const BriefOrganization = Organization.pick("state", "gap_total")

export const briefOrganization = ({ state, gap_total }: Organization) => ({ state, gap_total })

export const UnreadSummary = Schema.Struct({ ok: Schema.Literal(false), organization: BriefOrganization })

export const unreadSummary = ({ ok, organization }: typeof Unread.Type) => ({
  ok,
  organization: briefOrganization(organization)
})

export const BriefRows = Schema.Array(BriefRow)
