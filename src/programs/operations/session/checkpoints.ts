import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { Checkpoint, Wait } from "../../../services/domain/records.ts"
import { actingSession } from "../caller.ts"
import { commit } from "../commit.ts"
import {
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
} from "../fields.ts"
import { findRecord, findWorkKey } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { ask, closeQuestion } from "../questions.ts"
import { saveCheckpoint } from "../sessions.ts"
import { lines, next } from "../text.ts"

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

const save = Effect.fnUntraced(function* (input: typeof CheckpointInput.Type) {
  const session = yield* actingSession(input, input.work && (yield* findWorkKey(input.work)))
  return { session, checkpoint: yield* saveCheckpoint(session, input) }
})

export const sessionCheckpoint = defineOperation({
  name: "session checkpoint",
  description: "Save where a session stands; the ledger is not touched",
  cli: { flags, example: `awr session checkpoint ${example}` },
  input: CheckpointInput,
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint }),
  handler: (input) =>
    commit({ name: "session checkpoint", input, despiteFaults: true }, () =>
      Effect.map(save(input), ({ checkpoint }) => ({ checkpoint }))
    ),
  render: ({ checkpoint, project_revision }) =>
    lines(`Checkpoint ${checkpoint.id} (revision ${project_revision})`, next("awr context delta"))
})

export const sessionWait = defineOperation({
  name: "session wait",
  description: "Checkpoint, and wait for the user's answer to a question",
  cli: { flags, example: `awr session wait --question "Which rate?" ${example}` },
  input: Schema.Struct({ question: required(upTo(4096), "What the user must decide"), ...CheckpointInput.fields }),
  output: Schema.Struct({ ...writtenFields, checkpoint: Checkpoint, wait: Wait }),
  handler: (input) =>
    commit({ name: "session wait", input, despiteFaults: true }, () =>
      Effect.flatMap(save(input), ({ session, checkpoint }) =>
        Effect.map(ask(session, checkpoint, input.question), (wait) => ({ checkpoint, wait }))
      )
    ),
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
    reply: required(upTo(8192), "The answer, or why none is needed"),
    cancel: flag("Withdraw the question"),
    ...writeFields
  }),
  output: Schema.Struct({ ...writtenFields, wait: Wait }),
  handler: (input) =>
    commit({ name: "session reply", input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const wait = yield* findRecord("wait", input.wait, "session show")
        if (wait.status === "waiting_user") return { wait: yield* closeQuestion(wait, input.reply, input.cancel) }
        return yield* new InvalidTransition({
          message: `That question is already ${wait.status}.`,
          hint: `See it: awr session show ${wait.session_id}`
        })
      })
    ),
  render: ({ wait, project_revision }) =>
    lines(`The question is ${wait.status} (revision ${project_revision})`, next("awr start"))
})
