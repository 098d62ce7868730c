import * as Schema from "effect/Schema"
import {
  AnswerText,
  callerFields,
  flag,
  required,
  text,
  workKey,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Wait } from "../../../services/domain/journal/records.ts"
import { partyName } from "../../../services/domain/proof/proof.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { answerQuestion } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"

const shownQuestions = 10

const answer = defineOperation({
  name: "answer",
  description: "Answer a question that a work item waits on, or correct an answer",
  cli: { positionals: ["work", "text"], example: 'awr answer CART-2 "Round half up"' },
  input: Schema.Struct({
    work: workKey,
    text: required(AnswerText, "The answer"),
    question: text("Which question: its number, its ID or a part of its text (default: the oldest open one)"),
    correct: flag("Replace an answer that was given (default: the last one)"),
    ...callerFields
  }),
  output: Schema.Struct({
    ...writtenFields,
    wait: Wait,
    still_open: Schema.Array(Schema.Struct({ ...Wait.fields, number: Schema.Number }))
  }),
  handler: answerQuestion,
  render: ({ wait, still_open }) =>
    lines(
      `${wait.earlier_reply ? "Corrected" : "Answered"}${wait.replied_by ? ` by ${partyName(wait.replied_by)}` : ""}: ${wait.question}`,
      section(
        "Still open",
        table(still_open.slice(0, shownQuestions).map(({ number, question }) => [`${number}. ${clip(question, 200)}`]))
      ),
      next(
        still_open[0]
          ? `awr answer ${keyWord(wait.work ?? "")} "…" --question ${still_open[0].number}`
          : "awr start shows the answer to whoever has the work"
      )
    )
})

export const operations = [answer]
