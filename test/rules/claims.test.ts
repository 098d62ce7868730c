import { describe, expect, it } from "vitest"
import {
  claimAcquired,
  claimConflict,
  claimsReleased,
  describeHolder,
  isLive,
  sessionEnded
} from "../../src/services/domain/journal/claims.ts"
import { aClaim, aHolding, aSession } from "../support/records.ts"

describe("a claim", () => {
  it.each([
    [{ expires_at: 1000 }, 999, true],
    [{ expires_at: 1000 }, 1000, false],
    [{ expires_at: 1000 }, 1001, false],
    [{ expires_at: 0 }, 0, false],
    [{ expires_at: null }, Number.MAX_SAFE_INTEGER, true],
    [{ released_at: 500 }, 500, false],
    [{ released_at: 0 }, 500, false],
    [{ released_at: 500, expires_at: 1000 }, 600, false],
    [{ released_at: 500 }, 400, false]
  ])("with %j, at %d, is live: %s", (fields, now, live) => expect(isLive(aClaim(fields), now)).toBe(live))

  it("is acquired in one event, with whatever else it changes", () => {
    const claim = aClaim({ work: "B", expires_at: 1000 })
    const lapsed = { kind: "claim", record: aClaim({ id: "claim-0", released_at: 90 }) }
    expect(claimAcquired(claim, aSession(), [lapsed])).toEqual({
      event_type: "claim.acquired",
      summary: "ann claimed B",
      work: "B",
      session_id: "session-ann",
      branch_id: null,
      payload: { claim_id: "claim-1", expires_at: 1000 },
      puts: [{ kind: "claim", record: claim }, lapsed]
    })
  })

  it("is released in an event of its own", () => {
    const other = { id: "claim-2", work: "B", session_id: "session-bob", branch_id: "side" }
    expect(claimsReleased([aClaim(), aClaim(other)], 700)).toEqual([
      {
        event_type: "claim.released",
        summary: "The claim on A was released",
        work: "A",
        session_id: "session-ann",
        branch_id: null,
        puts: [{ kind: "claim", record: aClaim({ released_at: 700 }) }]
      },
      {
        event_type: "claim.released",
        summary: "The claim on B was released",
        work: "B",
        session_id: "session-bob",
        branch_id: "side",
        puts: [{ kind: "claim", record: aClaim({ ...other, released_at: 700 }) }]
      }
    ])
  })
})

describe("a holder", () => {
  it.each([
    ["ann", {}],
    ["ann (conversation …456789)", { session: aSession({ caller: { kind: "conversation", name: "0123456789" } }) }],
    ["ann in worktree side", { session: aSession({ checkout: "worktree side" }) }],
    ["ann, silent for over 30 minutes", { silent: true }],
    ["ann, whose conversation has ended", { silent: true, gone: true }]
  ])("is described as: %s", (text, fields) => expect(describeHolder(aHolding(fields))).toBe(text))

  it("is named to whoever loses to them", () => {
    expect(claimConflict(aHolding({ claim: aClaim({ work: "A 1", expires_at: 1000 }) }))).toMatchObject({
      _tag: "ClaimConflict",
      message: "A 1 is held by ann.",
      hint: "Take other work with `awr start`. Only if they are gone: awr start 'A 1' --take-over",
      details: { work: "A 1", holder: "ann", session_id: "session-ann", claim_id: "claim-1", expires_at: 1000 }
    })
  })
})

describe("ending a session", () => {
  it.each(["ended", "interrupted", "incomplete"])("as %s releases each of its claims in the same event", (status) => {
    const leased = { id: "claim-2", work: "B", expires_at: 5000 }
    expect(sessionEnded(aSession(), [aClaim(), aClaim(leased)], { status, why: "time is up", now: 700 })).toEqual({
      event_type: "session.ended",
      summary: "ann's session ended: time is up",
      work: "A",
      session_id: "session-ann",
      branch_id: null,
      payload: { status },
      puts: [
        { kind: "session", record: aSession({ status, ended_at: 700 }) },
        { kind: "claim", record: aClaim({ released_at: 700 }) },
        { kind: "claim", record: aClaim({ ...leased, released_at: 700 }) }
      ]
    })
  })

  const putsOf = (session, claims, park) =>
    sessionEnded(aSession(session), claims, { status: "ended", why: "stopped", now: 700, park }).puts

  it.each([
    [true, "A", [aClaim()], ["session", "claim", "parking"]],
    [true, "A", [], ["session", "parking"]],
    [true, null, [aClaim()], ["session", "claim"]],
    [false, "A", [aClaim()], ["session", "claim"]],
    [undefined, "A", [], ["session"]]
  ])("parks only its own work, and only when asked (park: %s, work: %s, case %#)", (park, work, claims, kinds) => {
    expect(putsOf({ work }, claims, park).map(({ kind }) => kind)).toEqual(kinds)
  })

  it("parks the work on the session's branch and in its checkout", () => {
    const puts = putsOf({ branch_id: "side", checkout: "worktree two" }, [aClaim({ work: "B" })], true)
    expect(puts.at(-1).record).toEqual({
      id: "session-ann",
      work: "A",
      session_id: "session-ann",
      branch_id: "side",
      checkout: "worktree two",
      taken_up: false
    })
  })
})
