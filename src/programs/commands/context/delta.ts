import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { between, fromCheckpoint, limit, optional, subjectFields } from "../../../services/domain/fields.ts"
import { Text, Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { selectContext } from "../../core/context/selection.ts"
import { findRecord } from "../../core/project/lookup.ts"
import { queryFields, queryResult, takeSnapshot, unreadableSource } from "../../core/project/snapshot.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { eventLine, EventLine, eventTable } from "../../views/history.ts"

export const delta = defineOperation({
  name: "context delta",
  description: "Show what changed since a checkpoint or a revision",
  cli: { example: "awr context delta --work CART-2" },
  input: Schema.Struct({
    ...subjectFields,
    checkpoint: fromCheckpoint,
    after_revision: optional(between(0), "Start after this project revision"),
    event_limit: limit(1000, 12),
    entity_limit: limit(1000, 24)
  }),
  output: Schema.Struct({
    ...queryFields,
    work: Text,
    checkpoint_id: Text,
    after_revision: Schema.Number,
    changed_sources: Texts,
    changed_entities: Texts,
    entity_total: Schema.Number,
    events: Schema.Array(EventLine),
    event_total: Schema.Number,
    event_counts: Schema.Record({ key: Schema.String, value: Schema.Number })
  }),
  handler: Effect.fnUntraced(function* ({ event_limit = 12, entity_limit = 24, ...input }) {
    if (input.checkpoint !== undefined && input.after_revision !== undefined) {
      return yield* new InvalidInput({
        message: "Give a checkpoint or a revision, not both.",
        hint: "Leave out one of the two."
      })
    }
    const snapshot = yield* takeSnapshot()
    const journal = yield* Journal
    const { work, session, branch } = yield* selectContext(input)
    const owner = { work: work?.external_key, branch: branch.id }
    const [latest] =
      work && input.after_revision === undefined ? yield* journal.list("checkpoint", { ...owner, limit: 1 }) : []
    const checkpoint = input.checkpoint ? yield* findRecord("checkpoint", input.checkpoint, "work history KEY") : latest
    const after = input.after_revision ?? checkpoint?.project_revision ?? session?.started_revision ?? 0

    const marks = yield* journal.list("source", { key: (yield* Workspace).checkout, changedAfter: after })
    const changed = { changedAfter: after }
    const event_counts = yield* journal.tally({ ...owner, after })
    return {
      ...queryResult(snapshot),
      work: work?.external_key ?? null,
      checkpoint_id: checkpoint?.id ?? null,
      after_revision: after,
      changed_sources: (yield* (yield* SourceIndex).sources)
        .filter(({ id }) => marks.some(({ source_id }) => source_id === id))
        .map(({ path }) => path),
      changed_entities: (yield* journal.list("fact", { ...changed, limit: entity_limit })).map(({ id }) => id),
      entity_total: yield* journal.count("fact", changed),
      events: (yield* journal.events({ ...owner, after, limit: event_limit })).map(eventLine),
      event_total: Object.values(event_counts).reduce((total, count) => total + count, 0),
      event_counts
    }
  }),
  render: (output) =>
    lines(
      `Since revision ${output.after_revision}${output.work ? `, for ${shortKey(output.work)}` : ""}: ${output.changed_sources.join(", ") || "no source"} changed`,
      section(`Changed (${output.entity_total})`, table(output.changed_entities.map((name) => [shortKey(name)]))),
      section(`Events (${output.event_total})`, eventTable(output.events)),
      next("awr context compile")
    ),
  failure: unreadableSource
})
