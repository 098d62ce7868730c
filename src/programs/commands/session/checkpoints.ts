import * as Schema from "effect/Schema"
import {
  AnswerText,
  callerFields,
  flag,
  loopFields,
  loopFlags,
  optional,
  required,
  text,
  upTo,
  Words,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Checkpoint, Wait } from "../../../services/domain/journal/records.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { checkpointSession, waitForUser } from "../../core/sessions/checkpoints.ts"
import { replyToWait } from "../../core/sessions/questions.ts"
import { defineOperation } from "../../runtime/operation.ts"

const CheckpointInput = Schema.Struct({
  context_hash: required(upTo(256), "The hash of the context that was used"),
  digest: required(upTo(8192), "What was finished"),
  next_action: required(upTo(4096), "The very next thing to do"),
  ...loopFields,
  changed_entities: optional(Schema.Array(upTo(4096)), "Something that was changed"),
  ...callerFields,
  work: text("Of the caller's sessions, the one for this work"),
  ...writeFields
})

const flags = {
  ...loopFlags,
  changed_entities: "changed-entity",
  expected_revision: ["expected-revision", "expected-project-revision"]
}
const example = '--context-hash HASH --digest "Wrote the test" --next-action "Make it pass" --expected-revision 13'

export const sessionCheckpoint = defineOperation({
  name: "session checkpoint",
  description: "Save where a session stands; the ledger is not touched",
  cli: { flags, example: `awr session checkpoint ${example}` },
  input: CheckpointInput,
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint }),
  handler: checkpointSession,
  render: ({ checkpoint, project_revision }) =>
    lines(`Checkpoint ${checkpoint.id} (revision ${project_revision})`, next("awr context delta"))
})

export const sessionWait = defineOperation({
  name: "session wait",
  description: "Checkpoint, and wait for the user's answer to a question",
  cli: { flags, example: `awr session wait --question "Which rate?" ${example}` },
  input: Schema.Struct({ question: required(upTo(4096), "What the user must decide"), ...CheckpointInput.fields }),
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint, wait: Wait }),
  handler: waitForUser,
  render: ({ wait, project_revision }) =>
    lines(
      `Waiting for an answer (revision ${project_revision})`,
      next(`awr session reply ${wait.id} --reply TEXT --expected-revision ${project_revision}`)
    )
})

export const sessionReply = defineOperation({
  name: "session reply",
  description: "Answer or cancel a wait",
  cli: { positionals: ["wait"], example: 'awr session reply ID --reply "7%" --expected-revision 15' },
  input: Schema.Struct({
    wait: required(Words, "The wait's ID"),
    reply: required(AnswerText, "The answer, or why none is needed"),
    cancel: flag("Withdraw the question"),
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, wait: Wait }),
  handler: replyToWait,
  render: ({ wait, project_revision }) =>
    lines(`The question is ${wait.status} (revision ${project_revision})`, next("awr start"))
})
