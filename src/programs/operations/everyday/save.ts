import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { shortKey } from "../../../services/domain/projection.ts"
import { Checkpoint, Wait } from "../../../services/domain/records.ts"
import { actingSession } from "../caller.ts"
import { commit } from "../commit.ts"
import { callerFields, loopFields, loopFlags, optional, requestKey, required, upTo, writtenFields } from "../fields.ts"
import { keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { ask } from "../questions.ts"
import { saveCheckpoint } from "../sessions.ts"
import { lines, next, numbered, section } from "../text.ts"

const save = defineOperation({
  name: "save",
  description: "Checkpoint your work, so that anyone can pick it up",
  cli: {
    flags: loopFlags,
    example: 'awr save --did "Wrote the tax test" --next "Make it pass" --open-loop "Check the rounding"'
  },
  input: Schema.Struct({
    next: required(upTo(4096), "The very next thing to do"),
    did: optional(upTo(8192), "A step that is finished"),
    ...loopFields,
    ask: optional(upTo(4096), "A question that the user must answer"),
    ...callerFields,
    request_key: requestKey
  }),
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint, wait: Schema.NullOr(Wait) }),
  // An unreadable source does not stop a save: it authorizes nothing, and losing the place would be worse.
  handler: (input) =>
    commit({ name: "save", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const session = yield* actingSession(input)
        const checkpoint = yield* saveCheckpoint(session, { ...input, next_action: input.next, digest: input.did })
        return { checkpoint, wait: input.ask ? yield* ask(session, checkpoint, input.ask) : null }
      })
    ),
  render: ({ checkpoint, wait }) =>
    lines(
      `Saved ${shortKey(checkpoint.work ?? "your session")}.`,
      section("Open loops (--close-loop N closes one)", numbered(checkpoint.open_loops)),
      next(
        wait?.work
          ? `put the question to the user, then awr answer ${keyWord(wait.work)} TEXT`
          : "carry on; awr start brings all of this back"
      )
    )
})

export const operations = [save]
