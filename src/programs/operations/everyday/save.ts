import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { carryLoops } from "../../../services/domain/checkpoints.ts"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { identify } from "../caller.ts"
import { between, callerFields, optional, required, upTo } from "../fields.ts"
import { defineOperation } from "../operation.ts"
import { lastCheckpoint, saveCheckpoint } from "../sessions.ts"
import { takeSnapshot } from "../snapshot.ts"
import { lines, next, numbered, section } from "../text.ts"

const save = defineOperation({
  name: "save",
  description: "Checkpoint your work, so that anyone can pick it up",
  cli: {
    flags: { open_loops: "open-loop", close_loops: "close-loop" },
    example: 'awr save --did "Wrote the tax test" --next "Make it pass" --open-loop "Ask about rounding"'
  },
  input: Schema.Struct({
    next: required(upTo(4096), "The very next thing to do"),
    did: optional(upTo(8192), "A step that is finished"),
    open_loops: optional(Schema.Array(upTo(4096)), "Something that must not be forgotten; it stays until closed"),
    close_loops: optional(Schema.Array(between(1)), "Close the open loop with this number"),
    ...callerFields
  }),
  output: Schema.Struct({ ok: Schema.Boolean, project_revision: Schema.Number, checkpoint: Checkpoint }),
  handler: Effect.fnUntraced(function* (input) {
    // An unreadable source does not stop a save: it authorizes nothing, and losing the place would be worse.
    yield* takeSnapshot()
    const journal = yield* Journal
    const checkpoint = yield* journal.transact(
      Effect.gen(function* () {
        const { session } = yield* identify(input)
        if (session?.status !== "active") {
          return yield* new InvalidTransition({
            message: "You have no work under way.",
            hint: "Take some first: awr start"
          })
        }
        const last = yield* lastCheckpoint(session)
        const open_loops = yield* carryLoops(last?.open_loops ?? [], input.open_loops, input.close_loops)
        return yield* saveCheckpoint(session, { next_action: input.next, digest: input.did, open_loops })
      })
    )
    return { ok: true, project_revision: checkpoint.project_revision, checkpoint }
  }),
  render: ({ checkpoint }) =>
    lines(
      `Saved ${shortKey(checkpoint.work ?? "your session")}.`,
      section("Open loops (--close-loop N closes one)", numbered(checkpoint.open_loops)),
      next("carry on; awr start brings all of this back")
    )
})

export const operations = [save]
