import * as Schema from "effect/Schema"
import { callerFields, required, upTo, workKey, writtenFields } from "../../../services/domain/fields.ts"
import { Wait } from "../../../services/domain/journal/records.ts"
import { partyName } from "../../../services/domain/proof/proof.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { answerQuestion } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"

const answer = defineOperation({
  name: "answer",
  description: "Answer the question that a work item waits on",
  cli: { positionals: ["work", "text"], example: 'awr answer CART-2 "Round half up"' },
  input: Schema.Struct({
    work: workKey,
    text: required(upTo(8192), "The answer to its oldest open question"),
    ...callerFields
  }),
  output: Schema.Struct({ ...writtenFields, wait: Wait, still_open: Schema.Array(Wait) }),
  handler: answerQuestion,
  render: ({ wait, still_open: [open] }) =>
    lines(
      `Answered${wait.replied_by ? ` by ${partyName(wait.replied_by)}` : ""}: ${wait.question}`,
      open && `Still open: ${open.question}`,
      next(open ? `awr answer ${keyWord(open.work ?? "")} TEXT` : "awr start shows the answer to whoever has the work")
    )
})

export const operations = [answer]
