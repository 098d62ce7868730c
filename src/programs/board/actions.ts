// What the page may do. Each action is one of the command line's operations, with nothing but the fields named here.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { Journal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { decodeInput, describeMismatch, parseJson } from "../../services/domain/decode.ts"
import { InvalidInput, InvalidTransition } from "../../services/domain/errors.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { WorkKey } from "../../services/domain/ids.ts"
import { describeHolder } from "../../services/domain/journal/claims.ts"
import { Texts } from "../../services/domain/sources/facts.ts"
import { shortKey } from "../../services/domain/sources/projection.ts"
import { clip } from "../../services/domain/text/wording.ts"
import { findRecord } from "../core/project/lookup.ts"
import { type OperationCall, runOperation } from "../runtime/nested.ts"
import { describeReview } from "../views/proofs.ts"
import type { Acted, ActionRequest, NewTask } from "./model.ts"
import { answerMark, stateMark } from "./read/offers.ts"
import { readBoardState } from "./read/state.ts"

const MaybeText = Schema.optional(Schema.String)

const Request: Schema.Schema<ActionRequest> = Schema.Union(
  Schema.Struct({
    kind: Schema.Literal("add"),
    form: Schema.String,
    title: Schema.String,
    criteria: Texts,
    after: Texts,
    priority: MaybeText,
    ledger: MaybeText
  }),
  Schema.Struct({
    kind: Schema.Literal("answer", "correct", "approve", "send_back", "unblock", "release", "cancel", "reopen"),
    work: MaybeText,
    question: MaybeText,
    seen: Schema.String,
    text: MaybeText
  })
)

type Taken = Exclude<ActionRequest, NewTask>

const adding = ({ kind, form, ...task }: NewTask): OperationCall => ({
  operation: "add",
  input: { ...task, request_key: `board/${hashOf([form, task])}` }
})

const overtaken = (message: string) =>
  new InvalidTransition({
    message,
    hint: "Nothing was changed. Close this form and look again; what you typed is kept.",
    details: { rule: "changed_meanwhile" }
  })

const answering = Effect.fnUntraced(function* ({ kind, question = "", seen, text = "" }: Taken) {
  const wait = yield* findRecord("wait", question, "status")
  if (answerMark(wait) !== seen)
    return yield* overtaken(
      `${wait.replied_by?.name ?? "Someone"} has ${wait.status} this meanwhile: ${clip(wait.reply ?? "", 300)}`
    )
  // A session that has no work can ask too, and only a script's command reaches that question.
  return wait.work
    ? { operation: "answer", input: { work: wait.work, question, text, correct: kind === "correct" } }
    : {
        operation: "session reply",
        input: { wait: question, reply: text, expected_revision: yield* (yield* Journal).revision }
      }
})

/** Someone else may have acted since the page was drawn. An approval must not go to a proof that nobody saw. */
const refuseIfChanged = Effect.fnUntraced(function* ({ work: key = "", seen }: Taken) {
  const holding = (yield* readBoardState).holdings.get(WorkKey.make(key))
  const [work] = yield* (yield* SourceIndex).work({ keys: [key] })
  if (stateMark(work, holding) === seen) return
  const now = [
    work ? `is ${work.status.replace("_", " ")}` : "is not in this checkout's ledger",
    ...(work?.review
      ? [work.review.state === "waiting" ? "waits for review" : `was ${describeReview(work.review)}`]
      : []),
    ...(holding ? [`is held by ${describeHolder(holding)}`] : [])
  ]
  return yield* overtaken(`${shortKey(key)} has changed meanwhile. Now it ${now.join(", and ")}.`)
})

const callFor = Effect.fnUntraced(function* (request: ActionRequest) {
  if (request.kind === "add") return adding(request)
  const { kind, work, text } = request
  if (kind === "answer" || kind === "correct") return yield* answering(request)
  yield* refuseIfChanged(request)
  const said = text?.trim() || undefined
  return {
    approve: { operation: "review", input: { work, approve: true } },
    send_back: { operation: "review", input: { work, changes: text ?? "" } },
    unblock: { operation: "work unblock", input: { work, reason: said, next_action: said } },
    release: { operation: "work release", input: { work } },
    cancel: { operation: "work cancel", input: { work, reason: said } },
    reopen: { operation: "work reopen", input: { work, reason: said, next_action: said } }
  }[kind]
})

/** The index's lock keeps this checkout's other writers out between the look and the write. */
export const act = Effect.fnUntraced(function* (body: string) {
  const refuse = (what: string) =>
    new InvalidInput({ message: `That is no action of the board: ${what}.`, hint: "Reload the page." })
  const given = yield* Either.mapLeft(parseJson("The request", body), () => refuse("it is not JSON"))
  const request = yield* Either.mapLeft(decodeInput(Request, given), (mismatch) => refuse(describeMismatch(mismatch)))
  const reply = yield* (yield* SourceIndex).exclusively(Effect.flatMap(callFor(request), runOperation))
  if (reply.failure) return yield* Effect.fail(reply.failure)
  // The next command is for a terminal, and the revision for a script.
  return { said: reply.text().replace(/\n+Next: .*$| \(revision \d+\)$/gm, "") } satisfies Acted
})
