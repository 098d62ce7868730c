// Reminds an agent that has not saved. Each reminder is given once for a save, whatever the host would allow.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import type { Conversation } from "../../../services/domain/hosts/conversations.ts"
import type { Session } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { hasChanges, lastSaveOf, sinceSave } from "../context/since-save.ts"
import { holdingOf } from "../sessions/holdings.ts"
import { openQuestions } from "../sessions/questions.ts"
import { conversationOf, recordConversation } from "./conversation.ts"

const longStretchMs = 15 * 60_000

const howToSave = 'awr save --did "…" --next "…"'

/** Gives what is unsaved, unless this reminder has been given since the last save. It is then noted as given. */
const once = Effect.fnUntraced(function* (
  conversation: Conversation,
  session: Session,
  mark: "reminded" | "sent_back",
  afterMs: number
) {
  const journal = yield* Journal
  if (!session.work) return undefined
  const { at, isSaved } = yield* lastSaveOf(session)
  const save = `${session.id} ${at}`
  const ageMs = (yield* journal.now) - Math.max(at, session.started_at)
  if (conversation[mark] === save || ageMs < afterMs) return undefined
  // Work that waits for the user, or that someone else has taken, is not this conversation's to save.
  const holder = (yield* holdingOf(session.work, session.branch_id))?.session.id
  if (holder !== session.id || (yield* openQuestions(session.branch_id, session.work)).length > 0) return undefined
  const since = yield* sinceSave(session)
  if (isSaved && since.changes === "known" && !hasChanges(since)) return undefined
  if (isSaved && since.changes !== "known" && ageMs < longStretchMs) return undefined
  yield* journal.transact(
    Effect.flatMap(conversationOf(conversation.id, conversation.client), (now) =>
      recordConversation(now, { ...now, [mark]: save }, "reminded to save")
    )
  )
  const changes = [
    since.commit_total > 0 && plural(since.commit_total, "commit"),
    since.file_total > 0 && plural(since.file_total, "changed file")
  ].filter(Boolean)
  return {
    key: shortKey(session.work),
    minutes: Math.floor(ageMs / 60_000),
    what: changes.length > 0 ? ` (${changes.join(", ")})` : ""
  }
})

export const reminder = (conversation: Conversation, session: Session) =>
  Effect.map(
    once(conversation, session, "reminded", longStretchMs),
    (unsaved) =>
      unsaved &&
      `AWR: ${unsaved.key} has not been saved for ${unsaved.minutes} minutes${unsaved.what}. Save your place: ${howToSave}`
  )

export const reasonToGoOn = (conversation: Conversation, session: Session) =>
  Effect.map(
    once(conversation, session, "sent_back", 0),
    (unsaved) =>
      unsaved &&
      `AWR: ${unsaved.key} has unsaved work${unsaved.what}. Before you stop, save your place (${howToSave}) or finish it (awr verify, then awr done).`
  )
