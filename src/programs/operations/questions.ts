import * as Effect from "effect/Effect"
import { bySession } from "../../services/domain/events.ts"
import { type Checkpoint, put, type Session, type Wait } from "../../services/domain/records.ts"
import { Journal } from "../../services/Journal.ts"

/** Oldest first. Without `work`, those of all work on the branch. */
export const openQuestions = (branch: string | null, work?: string) =>
  Effect.flatMap(Journal, (journal) => journal.list("wait", { open: true, branch })).pipe(
    Effect.map((waits) => waits.filter((wait) => work === undefined || wait.work === work).reverse())
  )

export const ask = Effect.fnUntraced(function* (session: Session, checkpoint: Checkpoint, question: string) {
  const journal = yield* Journal
  const asked = (yield* journal.list("wait", { open: true })).find(
    (wait) => wait.question === question && wait.work === session.work && wait.branch_id === session.branch_id
  )
  if (asked) return asked
  const wait: Wait = {
    ...bySession(session),
    id: yield* journal.newId,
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

export const closeQuestion = Effect.fnUntraced(function* (wait: Wait, reply: string, cancel = false) {
  const journal = yield* Journal
  const closed: Wait = {
    ...wait,
    reply,
    status: cancel ? "cancelled" : "answered",
    closed_revision: (yield* journal.revision) + 1
  }
  yield* journal.record({
    work: wait.work,
    branch_id: wait.branch_id,
    event_type: `wait.${closed.status}`,
    summary: reply,
    payload: { wait_id: wait.id },
    puts: [put("wait", closed)]
  })
  return closed
})
