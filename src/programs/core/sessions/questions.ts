import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import { WaitId, type OnBranch, type WorkKey } from "../../../services/domain/ids.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { put, type Checkpoint, type Session, type Wait } from "../../../services/domain/journal/records.ts"
import { findRecord, findWorkKey } from "../project/lookup.ts"
import { commit, type WriteInput } from "../writes/commit.ts"
import { findBranch } from "./branches.ts"
import { identify, partyOf, type CallerInput } from "./caller.ts"

/** Oldest first. Without `work`, those of all work on the branch. */
export const openQuestions = (branch: OnBranch, work?: WorkKey) =>
  Effect.flatMap(Journal, (journal) => journal.list("wait", { open: true, branch })).pipe(
    Effect.map((waits) => waits.filter((wait) => work === undefined || wait.work === work).reverse())
  )

export const askQuestion = Effect.fnUntraced(function* (session: Session, checkpoint: Checkpoint, question: string) {
  const journal = yield* Journal
  const asked = (yield* journal.list("wait", { open: true })).find(
    (wait) => wait.question === question && wait.work === session.work && wait.branch_id === session.branch_id
  )
  if (asked) return asked
  const wait: Wait = {
    ...bySession(session),
    id: WaitId.make(yield* journal.newId),
    checkpoint_id: checkpoint.id,
    question,
    status: "waiting_user",
    reply: null,
    created_at: yield* journal.now,
    closed_revision: null
  }
  yield* journal.record({
    ...bySession(session),
    event_type: "wait.opened",
    summary: question,
    puts: [put("wait", wait)]
  })
  return wait
})

export const closeQuestion = Effect.fnUntraced(function* (wait: Wait, reply: string, by: CallerInput, cancel = false) {
  const journal = yield* Journal
  const status = cancel ? "cancelled" : "answered"
  const closed: Wait = {
    ...wait,
    reply,
    replied_by: partyOf(yield* identify(by)),
    status,
    closed_revision: (yield* journal.revision) + 1
  }
  yield* journal.record({
    work: wait.work,
    branch_id: wait.branch_id,
    event_type: `wait.${status}`,
    summary: reply,
    payload: { wait_id: wait.id },
    puts: [put("wait", closed)]
  })
  return closed
})

export const answerQuestion = (input: CallerInput & { readonly work: string; readonly text: string }) =>
  commit({ name: "answer", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const [wait, ...still_open] = yield* openQuestions((yield* findBranch()).id, yield* findWorkKey(input.work))
      if (!wait)
        return yield* new NotFound({ message: "That work has no open question.", hint: "See what waits: awr status" })
      return { wait: yield* closeQuestion(wait, input.text, input), still_open }
    })
  )

export const replyToWait = (
  input: WriteInput & { readonly wait: string; readonly reply: string; readonly cancel?: boolean }
) =>
  commit({ name: "session reply", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const wait = yield* findRecord("wait", input.wait, "session show")
      if (wait.status === "waiting_user") return { wait: yield* closeQuestion(wait, input.reply, {}, input.cancel) }
      return yield* new InvalidTransition({
        message: `That question is already ${wait.status}.`,
        hint: `See it: awr session show ${wait.session_id}`
      })
    })
  )
