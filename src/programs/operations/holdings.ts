import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { holderName, type Holding, isLive } from "../../services/domain/claims.ts"
import { Text } from "../../services/domain/facts.ts"
import { MaybeTime } from "../../services/domain/records.ts"
import { Journal } from "../../services/Journal.ts"

/** Who holds what on a branch, by work key. */
export const holdingsOn = Effect.fnUntraced(function* (branch: string | null) {
  const journal = yield* Journal
  const now = yield* journal.now
  const claims = (yield* journal.list("claim", { open: true, branch })).filter((claim) => isLive(claim, now))
  const sessions = yield* journal.list("session", { ids: claims.map(({ session_id }) => session_id) })
  return new Map(
    claims.flatMap((claim) =>
      sessions.filter(({ id }) => id === claim.session_id).map((session) => [claim.work, { claim, session }] as const)
    )
  ) as ReadonlyMap<string, Holding>
})

export const ClaimView = Schema.Struct({
  id: Schema.String,
  session_id: Schema.String,
  agent_id: Schema.String,
  holder: Schema.String,
  checkout: Schema.String,
  branch_id: Text,
  expires_at: MaybeTime
})

export const claimView = ({ claim, session }: Holding): typeof ClaimView.Type => ({
  id: claim.id,
  session_id: session.id,
  agent_id: session.agent_id,
  holder: holderName(session),
  checkout: session.checkout,
  branch_id: claim.branch_id,
  expires_at: claim.expires_at
})
