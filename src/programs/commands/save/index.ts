import * as Schema from "effect/Schema"
import {
  loopFields,
  loopFlags,
  optional,
  ownWorkFields,
  requestKey,
  required,
  upTo,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Checkpoint, Wait } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, numbered, section } from "../../../services/domain/text/layout.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { saveProgress } from "../../core/sessions/checkpoints.ts"
import { defineOperation } from "../../runtime/operation.ts"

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
    ...ownWorkFields,
    request_key: requestKey
  }),
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint, wait: Schema.NullOr(Wait) }),
  handler: saveProgress,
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
