import * as Effect from "effect/Effect"
import { partyName } from "../../../services/domain/proof/proof.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { clip } from "../../../services/domain/text/wording.ts"
import { Journal } from "../../../services/Journal.ts"
import { InvalidTransition, NotFound } from "../../../services/domain/errors.ts"
import { WaitId, type OnBranch, type WorkKey } from "../../../services/domain/ids.ts"
import { bySession } from "../../../services/domain/journal/events.ts"
import { put, type Checkpoint, type Session, type Wait } from "../../../services/domain/journal/records.ts"
import { findRecord, findWorkKey, keyWord } from "../project/lookup.ts"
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
    ...(wait.reply !== null && { earlier_reply: wait.reply }),
    status,
    closed_revision: (yield* journal.revision) + 1
  }
  yield* journal.record({
    work: wait.work,
    branch_id: wait.branch_id,
    event_type: `wait.${status}`,
    summary: wait.reply === null ? reply : `Corrected: ${reply}`,
    payload: { wait_id: wait.id },
    puts: [put("wait", closed)]
  })
  return closed
})

/** All of the work's questions, oldest first. A question's number is its place here, so it never changes. */
export const questionsOf = (branch: OnBranch, work: WorkKey) =>
  Effect.flatMap(Journal, (journal) => journal.list("wait", { work, branch })).pipe(
    Effect.map((waits) => waits.toReversed())
  )

const isOpen = ({ status }: Wait) => status === "waiting_user"

const questionNamed = (all: ReadonlyArray<Wait>, name: string) => {
  const isNumber = /^\d+$/.test(name)
  const exact = all.filter(({ id, question }, at) =>
    isNumber ? at + 1 === Number(name) : [id, question].includes(name)
  )
  const matches =
    exact.length > 0 || isNumber
      ? exact
      : all.filter(({ question }) => question.toLowerCase().includes(name.toLowerCase()))
  // A question may be asked again once it has been answered.
  const [only, rival] = matches.some(isOpen) ? matches.filter(isOpen) : matches
  if (only && !rival) return Effect.succeed(only)
  const listed = all.map((wait, at) => `${at + 1}. ${clip(wait.question)}${isOpen(wait) ? "" : ` (${wait.status})`}`)
  return new NotFound({
    message: `"${clip(name)}" names ${only ? "several" : "none"} of that work's questions.`,
    hint: all.length > 0 ? lines("Give --question its number:", listed.slice(-10)) : "See what waits: awr status"
  })
}

/** Unless one is named, an answer goes to the oldest open question, and a correction to the one answered last. */
const questionMeant = (all: ReadonlyArray<Wait>, work: WorkKey, { question, correct }: AnswerRequest) => {
  if (question !== undefined) return questionNamed(all, question)
  const [last] = all
    .filter(({ status }) => status === "answered")
    .sort((a, b) => (b.closed_revision ?? 0) - (a.closed_revision ?? 0))
  const wait = correct ? last : all.find(isOpen)
  if (wait) return Effect.succeed(wait)
  return new NotFound({
    message: correct ? "That work has no answer to correct." : "That work has no open question.",
    hint: last ? `To replace the last answer: awr answer ${keyWord(work)} "…" --correct` : "See what waits: awr status"
  })
}

interface AnswerRequest extends CallerInput {
  readonly work: string
  readonly text: string
  readonly question?: string
  readonly correct?: boolean
}

export const answerQuestion = (input: AnswerRequest) =>
  commit({ name: "answer", input, despiteFaults: true }, () =>
    Effect.gen(function* () {
      const work = yield* findWorkKey(input.work)
      const all = yield* questionsOf((yield* findBranch()).id, work)
      const wait = yield* questionMeant(all, work, input)
      const numberOf = (it: Wait) => all.indexOf(it) + 1
      if (!isOpen(wait) && !input.correct) {
        const by = wait.replied_by ? ` by ${partyName(wait.replied_by)}` : ""
        return yield* new InvalidTransition({
          message: `That question is already ${wait.status}${by}: ${clip(wait.reply ?? "", 300)}`,
          hint: `To replace that: awr answer ${keyWord(work)} "…" --question ${numberOf(wait)} --correct`
        })
      }
      return {
        wait: yield* closeQuestion(wait, input.text, input),
        still_open: all.filter((it) => it !== wait && isOpen(it)).map((it) => ({ ...it, number: numberOf(it) }))
      }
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
