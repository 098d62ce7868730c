import { ClaimConflict } from "../errors.ts"
import { shortKey } from "../sources/projection.ts"
import { shellWord } from "../text/wording.ts"
import { bySession, type EventDraft } from "./events.ts"
import { type Claim, put, type Put, type Session } from "./records.ts"

/** A live claim and the session that has it. */
export interface Holding {
  readonly claim: Claim
  readonly session: Session
  /** Nothing has been heard from it for a while. That is only ever shown: no claim moves because of it. */
  readonly silent: boolean
  /** Its host reported that its conversation ended. */
  readonly gone: boolean
}

export const silenceMs = 30 * 60_000

export const isLive = (claim: Claim, now: number) =>
  claim.released_at === null && (claim.expires_at === null || claim.expires_at > now)

/** A name that tells two conversations of one host apart. */
export const holderName = ({ caller, agent_id }: Session) =>
  caller.kind === "conversation" ? `${agent_id} (conversation …${caller.name.slice(-6)})` : agent_id

export const describeHolder = ({ session, silent, gone }: Holding) =>
  holderName(session) +
  (session.checkout === "main" ? "" : ` in ${session.checkout}`) +
  (gone ? ", whose conversation has ended" : silent ? `, silent for over ${silenceMs / 60_000} minutes` : "")

export const claimConflict = (holding: Holding) => {
  const { claim, session } = holding
  return new ClaimConflict({
    message: `${shortKey(claim.work)} is held by ${describeHolder(holding)}.`,
    hint: `Take other work with \`awr start\`. Only if they are gone: awr start ${shellWord(shortKey(claim.work))} --take-over`,
    details: {
      work: claim.work,
      holder: session.agent_id,
      session_id: session.id,
      claim_id: claim.id,
      expires_at: claim.expires_at
    }
  })
}

export const sessionStarted = (session: Session): EventDraft => ({
  ...bySession(session),
  event_type: "session.started",
  summary: `${session.agent_id} started a session`,
  puts: [put("session", session)]
})

/** `also` holds what else the claim changes: lapsed claims, parking, the session's own work. */
export const claimAcquired = (claim: Claim, session: Session, also: ReadonlyArray<Put>): EventDraft => ({
  ...bySession(session),
  work: claim.work,
  event_type: "claim.acquired",
  summary: `${session.agent_id} claimed ${shortKey(claim.work)}`,
  payload: { claim_id: claim.id, expires_at: claim.expires_at },
  puts: [put("claim", claim), ...also]
})

export const claimsReleased = (claims: ReadonlyArray<Claim>, now: number) =>
  claims.map((claim): EventDraft => ({
    work: claim.work,
    session_id: claim.session_id,
    branch_id: claim.branch_id,
    event_type: "claim.released",
    summary: `The claim on ${shortKey(claim.work)} was released`,
    puts: [put("claim", { ...claim, released_at: now })]
  }))

export interface Ending {
  readonly status: Exclude<Session["status"], "active">
  readonly why: string
  /** Offer its work before anything new. */
  readonly park?: boolean
}

/** Ending a session releases its claims. */
export const sessionEnded = (
  session: Session,
  claims: ReadonlyArray<Claim>,
  ending: Ending & { readonly now: number }
): EventDraft => ({
  ...bySession(session),
  event_type: "session.ended",
  summary: `${session.agent_id}'s session ended: ${ending.why}`,
  payload: { status: ending.status },
  puts: [
    put("session", { ...session, status: ending.status, ended_at: ending.now }),
    ...claims.map((claim) => put("claim", { ...claim, released_at: ending.now })),
    ...(ending.park && session.work
      ? [
          put("parking", {
            ...bySession(session),
            id: session.id,
            work: session.work,
            checkout: session.checkout,
            taken_up: false
          })
        ]
      : [])
  ]
})
