// The fields that `work create` and `work edit` share.
import * as Schema from "effect/Schema"
import { callerFields, flag, lenientWriteFields, optional, text, upTo, Words } from "../../../services/domain/fields.ts"

/** A ledger takes one value for a list of one, and so does a JSON plan. */
export const oneOrMore = <A>(member: Schema.Schema<A>) => Schema.Union(Schema.Array(member), member)

export const listOf = <A extends string | number>(given: A | ReadonlyArray<A> | undefined) =>
  given === undefined || typeof given === "object" ? given : [given]

export const itemFields = {
  title: optional(upTo(4096), "What the work is, in a line"),
  summary: optional(upTo(16_384), "More about it"),
  priority: text("Its priority, such as P1"),
  next_action: optional(upTo(4096), "The first thing to do"),
  goal: optional(oneOrMore(Words), "A goal that it serves"),
  acceptance: optional(oneOrMore(upTo(4096)), "A criterion that it must meet"),
  depends_on: optional(oneOrMore(Words), "Work that must be completed first, by key or whole title"),
  kind: text("Its kind, such as feature or bug"),
  milestone: text("The milestone that it belongs to"),
  tags: optional(oneOrMore(Words), "A tag to give it")
}

export const acceptFields = {
  accept: flag("Write the change; without this it is only shown"),
  expected_preview: text("Write only if the preview still has this fingerprint"),
  ...lenientWriteFields,
  actor: text("Who to record as the author (default: the caller)"),
  reason: optional(upTo(4096), "Why this is done"),
  ...callerFields
}
export type AcceptInput = Schema.Struct.Type<typeof acceptFields>

export type ItemInput = Schema.Struct.Type<typeof itemFields>

/** The fields that are written as given. */
export const plainChanges = (item: Omit<ItemInput, "depends_on">) => ({
  title: item.title?.trim(),
  summary: item.summary,
  priority: item.priority?.trim(),
  next_action: item.next_action?.trim(),
  acceptance: listOf(item.acceptance)?.map((criterion) => criterion.trim()),
  kind: item.kind?.trim(),
  tags: listOf(item.tags)?.map((tag) => tag.trim()),
  milestone: item.milestone?.trim()
})
