import { ClaimConflict } from "./errors.ts"
import { bySession, type EventDraft } from "./events.ts"
import { shortKey } from "./projection.ts"
import { type Claim, put, type Session } from "./records.ts"
import { shellWord } from "./wording.ts"

/** A live claim and the session that has it. */
export interface Holding {
  readonly claim: Claim
  readonly session: Session
}

export const isLive = (claim: Claim, now: number) =>
  claim.released_at === null && (claim.expires_at === null || claim.expires_at > now)

/** A name that tells two conversations of one host apart. */
export const holderName = ({ caller, agent_id }: Session) =>
  caller.kind === "conversation" ? `${agent_id} (conversation …${caller.name.slice(-6)})` : agent_id

export const claimConflict = ({ claim, session }: Holding) =>
  new ClaimConflict({
    message: `${shortKey(claim.work)} is held by ${holderName(session)}${session.checkout === "main" ? "" : ` in ${session.checkout}`}.`,
    hint: `See what else is free with \`awr ready\`, or look at it with: awr work show ${shellWord(shortKey(claim.work))}`,
    details: {
      work: claim.work,
      holder: session.agent_id,
      session_id: session.id,
      claim_id: claim.id,
      expires_at: claim.expires_at
    }
  })

export const sessionStarted = (session: Session): EventDraft => ({
  ...bySession(session),
  event_type: "session.started",
  summary: `${session.agent_id} started a session`,
  puts: [put("session", session)]
})

export const claimAcquired = (claim: Claim, session: Session): EventDraft => ({
  ...bySession(session),
  work: claim.work,
  event_type: "claim.acquired",
  summary: `${session.agent_id} claimed ${shortKey(claim.work)}`,
  payload: { claim_id: claim.id, expires_at: claim.expires_at },
  puts: [put("claim", claim)]
})

/** Ending a session releases its claims. */
export const sessionEnded = (
  session: Session,
  claims: ReadonlyArray<Claim>,
  ending: { readonly status: Exclude<Session["status"], "active">; readonly why: string; readonly now: number }
): EventDraft => ({
  ...bySession(session),
  event_type: "session.ended",
  summary: `${session.agent_id}'s session ended: ${ending.why}`,
  payload: { status: ending.status },
  puts: [
    put("session", { ...session, status: ending.status, ended_at: ending.now }),
    ...claims.map((claim) => put("claim", { ...claim, released_at: ending.now }))
  ]
})
