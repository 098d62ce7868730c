import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { NotFound } from "../../../services/domain/errors.ts"
import { Wait } from "../../../services/domain/records.ts"
import { findBranch } from "../branches.ts"
import { commit } from "../commit.ts"
import { required, upTo, workKey, writtenFields } from "../fields.ts"
import { findWorkKey, keyWord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { closeQuestion, openQuestions } from "../questions.ts"
import { lines, next } from "../text.ts"

const answer = defineOperation({
  name: "answer",
  description: "Answer the question that a work item waits on",
  cli: { positionals: ["work", "text"], example: 'awr answer CART-2 "Round half up"' },
  input: Schema.Struct({ work: workKey, text: required(upTo(8192), "The answer to its oldest open question") }),
  output: Schema.Struct({ ...writtenFields, wait: Wait, still_open: Schema.Array(Wait) }),
  handler: (input) =>
    commit({ name: "answer", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const [wait, ...still_open] = yield* openQuestions((yield* findBranch()).id, yield* findWorkKey(input.work))
        if (!wait)
          return yield* new NotFound({ message: "That work has no open question.", hint: "See what waits: awr status" })
        return { wait: yield* closeQuestion(wait, input.text), still_open }
      })
    ),
  render: ({ wait, still_open: [open] }) =>
    lines(
      `Answered: ${wait.question}`,
      open && `Still open: ${open.question}`,
      next(open ? `awr answer ${keyWord(open.work ?? "")} TEXT` : "awr start shows the answer to whoever has the work")
    )
})

export const operations = [answer]
