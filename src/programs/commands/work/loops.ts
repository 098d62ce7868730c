import * as Schema from "effect/Schema"
import { between, lenientWriteFields, required, workKey, writtenFields } from "../../../services/domain/fields.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next, numbered } from "../../../services/domain/text/layout.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { closeLeftovers } from "../../core/sessions/leftovers.ts"
import { defineOperation } from "../../runtime/operation.ts"

export const closeLoop = defineOperation({
  name: "work close-loop",
  description: "Close a loop that was still open when its work was completed",
  cli: { positionals: ["work", "close_loops"], example: "awr work close-loop CART-2 1" },
  input: Schema.Struct({
    work: workKey,
    close_loops: required(
      Schema.Array(between(1)).pipe(Schema.filter((numbers) => numbers.length > 0 || "needs a number")),
      "Its number, as awr status shows it"
    ),
    ...lenientWriteFields
  }),
  output: Schema.Struct({ ...writtenFields, work: Schema.String, open_loops: Texts }),
  handler: closeLeftovers,
  render: ({ work, open_loops }) =>
    lines(
      `${shortKey(work)} has ${plural(open_loops.length, "open loop")} left.`,
      numbered(open_loops),
      next("awr status")
    )
})
