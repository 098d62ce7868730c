// What the journal keeps of an import, beside the sessions and evidence themselves.
import * as Schema from "effect/Schema"
import { Text } from "../sources/facts.ts"

export const ActorRole = Schema.Literal("contributor", "reviewer", "owner", "independent_approver")
export type ActorRole = typeof ActorRole.Type

/** Someone from the project's earlier history. Its ID is the name that the history gave it. */
export const Actor = Schema.Struct({
  id: Schema.String,
  kind: Schema.Literal("person", "agent", "unrecognized"),
  classification: Schema.Literal("person_retained", "preserved", "pending_confirmation"),
  /** The person whose delegation was proved. Only a preserved agent has one. */
  bound_to: Text,
  roles: Schema.Array(ActorRole),
  /** Roles that the history gave it and the import did not. */
  withheld_roles: Schema.Array(ActorRole),
  reason: Schema.String
})
export type Actor = typeof Actor.Type

/** A session as its history stated it. The session's own record moves on, so a repeat is recognized by this one. */
export const ImportMark = Schema.Struct({
  id: Schema.String,
  content: Schema.String,
  actor: Schema.String,
  started_at: Schema.Number,
  ended_at: Schema.NullOr(Schema.Number)
})
export type ImportMark = typeof ImportMark.Type
