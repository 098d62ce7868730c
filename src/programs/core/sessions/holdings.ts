import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import type { OnBranch, WorkKey } from "../../../services/domain/ids.ts"
import { describeHolder, type Holding, isLive, silenceMs } from "../../../services/domain/journal/claims.ts"
import { MaybeTime, type Session } from "../../../services/domain/journal/records.ts"
import { Text } from "../../../services/domain/sources/facts.ts"

export const lastHeardFrom = (session: Session) =>
  Effect.flatMap(Journal, (journal) => journal.events({ session: session.id, limit: 1 })).pipe(
    Effect.map(([last]) => last?.created_at ?? session.started_at)
  )

/** A conversation that is busy with the work shows that through its hooks, even when it does not call AWR. */
const signsOfLife = Effect.fnUntraced(function* (session: Session, now: number) {
  const journal = yield* Journal
  const conversations = [
    ...(session.caller.kind === "conversation"
      ? yield* journal.list("conversation", { ids: [session.caller.name] })
      : []),
    ...(yield* journal.list("conversation", { session: session.id }))
  ]
  const beats = yield* Effect.forEach(conversations, ({ id }) => journal.lastBeat(heartbeatKeys.conversation(id)))
  const heard = Math.max(yield* lastHeardFrom(session), ...Arr.getSomes(beats).map(({ at }) => at))
  return {
    silent: now - heard >= silenceMs,
    gone: conversations.length > 0 && conversations.every(({ ended }) => ended)
  }
})

/** Who holds what on a branch, by work key. */
export const holdingsOn = Effect.fnUntraced(function* (branch: OnBranch, work?: WorkKey) {
  const journal = yield* Journal
  const now = yield* journal.now
  const claims = (yield* journal.list("claim", { open: true, branch, work })).filter((claim) => isLive(claim, now))
  const sessions = yield* journal.list("session", { ids: claims.map(({ session_id }) => session_id) })
  const holdings = new Map<WorkKey, Holding>()
  for (const claim of claims) {
    const session = sessions.find(({ id }) => id === claim.session_id)
    if (session) holdings.set(claim.work, { claim, session, ...(yield* signsOfLife(session, now)) })
  }
  return holdings
})

/** Each holder costs a few queries, and a server's write lock is held through them. So ask for one where one will do. */
export const holdingOf = (work: WorkKey, branch: OnBranch) =>
  Effect.map(holdingsOn(branch, work), (holdings) => holdings.get(work))

export const ClaimView = Schema.Struct({
  id: Schema.String,
  session_id: Schema.String,
  agent_id: Schema.String,
  holder: Schema.String,
  checkout: Schema.String,
  silent: Schema.Boolean,
  branch_id: Text,
  expires_at: MaybeTime
})

export const claimView = ({ claim, session, silent, gone }: Holding): typeof ClaimView.Type => ({
  id: claim.id,
  session_id: session.id,
  agent_id: session.agent_id,
  holder: describeHolder({ claim, session, silent, gone }),
  silent,
  checkout: session.checkout,
  branch_id: claim.branch_id,
  expires_at: claim.expires_at
})
