import * as Schema from "effect/Schema"
import { flag, optional, ownWorkFields, upTo } from "../../../services/domain/fields.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { Stopped, stopWork } from "../../core/sessions/stop.ts"
import { rewrittenFields } from "../../core/writes/commit.ts"
import { defineOperation } from "../../runtime/operation.ts"
import { unwrittenNote } from "../../views/work-rows.ts"

const Input = Schema.Struct({
  blocked: optional(upTo(4096), "Block the work, for this reason"),
  cancel: flag("Cancel the work"),
  ...ownWorkFields
}).pipe(Schema.filter((input) => !(input.blocked && input.cancel) || "Give --blocked or --cancel, not both"))

const stop = defineOperation({
  name: "stop",
  description: "Put your work down: park it with its checkpoint, or block or cancel it",
  cli: { example: 'awr stop --blocked "Waiting for the tax rate"' },
  input: Input,
  output: Schema.Struct({ ...rewrittenFields, ...Stopped.fields }),
  handler: stopWork,
  render: ({ work, state, ...output }) =>
    lines(
      work && state !== "left" ? `${shortKey(work)} is ${state}.` : "Your session has ended.",
      unwrittenNote(output),
      work && state === "blocked" && `To take it up again: awr start ${keyWord(work)} --redo`,
      next(work && state === "parked" ? `awr start ${keyWord(work)} picks it up again` : "awr start")
    )
})

export const operations = [stop]
