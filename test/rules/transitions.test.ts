import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { decideTransition, refusalToClaim, transitions } from "../../src/services/domain/planning/transitions.ts"
import { WorkStatus } from "../../src/services/domain/sources/facts.ts"
import { aHolding, aSession, aWork } from "../support/records.ts"

const actions = ["progress", "block", "unblock", "cancel", "reopen", "complete"]
const statusAllowing = {
  progress: "ready",
  block: "in_progress",
  unblock: "blocked",
  cancel: "ready",
  reopen: "completed",
  complete: "in_progress"
}

/** The changes or the refusal. Every need is met unless the case says otherwise. */
const decide = (action, { work, given, ...situation } = {}) =>
  Either.merge(
    decideTransition(
      action,
      {
        work: aWork({ status: statusAllowing[action], ...work }),
        session: aSession(),
        holding: aHolding(),
        questions: [],
        ...situation
      },
      { next_action: "Go on", blocker: "No key", ...given }
    )
  )

const dependency = { code: "dependency_not_completed", detail: "waits for B" }
const parts = { code: "parts_open", detail: "has 2 open parts" }
const earlier = { code: "earlier_work_open", detail: "comes after B" }
const question = { id: "wait-1", work: "A", question: "Which rate?" }
const bob = aSession({ id: "session-bob", agent_id: "bob" })

describe("each action from each status", () => {
  const no = "InvalidTransition"
  // prettier-ignore
  const table = {
    //            progress       block      unblock        cancel       reopen     complete
    draft:       [no,            no,        no,            no,          no,        no],
    planned:     ["in_progress", no,        no,            "cancelled", no,        no],
    ready:       ["in_progress", no,        no,            "cancelled", no,        no],
    claimed:     ["in_progress", no,        no,            "cancelled", no,        no],
    in_progress: ["in_progress", "blocked", no,            "cancelled", no,        "completed"],
    blocked:     [no,            no,        "in_progress", "cancelled", no,        no],
    completed:   [no,            no,        no,            no,          "planned", no],
    cancelled:   [no,            no,        no,            no,          "planned", no],
    unknown:     [no,            no,        no,            no,          no,        no]
  }
  const outcomesFor = (work) => actions.map((action) => decide(action, { work })).map((it) => it._tag ?? it.status)

  it("is in the table", () => {
    expect([Object.keys(transitions), WorkStatus.literals]).toEqual([actions, Object.keys(table)])
  })

  it.each(Object.entries(table))("from %s", (status, outcomes) => expect(outcomesFor({ status })).toEqual(outcomes))

  it.each(Object.keys(table))("is refused for archived work that is %s", (status) => {
    expect(outcomesFor({ status, archived: true })).toEqual([no, no, no, no, no, no])
  })

  it("takes work that was completed in another checkout as completed", () => {
    expect(outcomesFor({ status: "in_progress", pending: "unmerged" })).toEqual([no, no, no, no, "planned", no])
  })

  it.each([
    ["complete", { status: "ready" }, "A is ready, and complete needs it to be in_progress."],
    ["reopen", { archived: true }, "A is archived, and reopen needs it to be completed or cancelled."],
    ["block", { pending: "unmerged" }, "A is completed in another checkout, and block needs it to be in_progress."]
  ])("says why %s is refused for %j", (action, work, message) => {
    expect(decide(action, { work })).toMatchObject({ message, hint: "See where it stands: awr work show A" })
  })
})

describe("what an action needs", () => {
  it.each([
    {
      lack: "no claim",
      situation: { holding: undefined },
      refuses: ["progress", "block", "complete"],
      refusal: ["ClaimConflict", "You hold no live claim on A."]
    },
    {
      lack: "another session's claim",
      situation: { session: bob },
      refuses: ["progress", "block", "complete"],
      refusal: ["ClaimConflict", "A is held by ann."]
    },
    {
      lack: "a claim but no session",
      situation: { session: undefined },
      refuses: ["progress", "block", "complete"],
      refusal: ["ClaimConflict", "A is held by ann."]
    },
    ...["dependency_not_completed", "missing_dependency", "dependency_cycle"].map((code) => ({
      lack: code,
      situation: { work: { obstacles: [{ code, detail: "needs B" }] } },
      refuses: ["progress", "unblock", "complete"],
      refusal: ["DependencyBlocked", "A needs B."]
    })),
    {
      lack: "open parts",
      situation: { work: { obstacles: [parts] } },
      refuses: ["complete"],
      refusal: ["DependencyBlocked", "A has 2 open parts."]
    },
    {
      lack: "an open question",
      situation: { questions: [question] },
      refuses: ["progress", "block", "unblock", "complete"],
      refusal: ["InvalidTransition", "The work waits for the user's answer to: Which rate?"]
    },
    {
      lack: "a blocker on the work",
      situation: { work: { blocker: "No key" } },
      refuses: ["complete"],
      refusal: ["InvalidTransition", "A is blocked: No key"]
    },
    ...[undefined, ""].flatMap((nothing) => [
      {
        lack: `the next action ${JSON.stringify(nothing)}`,
        situation: { given: { next_action: nothing } },
        refuses: ["progress", "unblock", "reopen"],
        refusal: ["InvalidInput", "This change needs a next action."]
      },
      {
        lack: `the blocker ${JSON.stringify(nothing)}`,
        situation: { given: { blocker: nothing } },
        refuses: ["block"],
        refusal: ["InvalidInput", "This change needs a blocker."]
      }
    ]),
    { lack: "earlier work open", situation: { work: { obstacles: [earlier] } }, refuses: [] }
  ])("with $lack, only $refuses are refused", ({ situation, refuses, refusal }) => {
    const refused = actions.map((action) => [action, decide(action, situation)]).filter(([, { _tag }]) => _tag)
    expect(refused.map(([action, { _tag, message }]) => [action, _tag, message])).toEqual(
      refuses.map((action) => [action, ...refusal])
    )
  })

  const everything = { blocker: "No key", obstacles: [parts, dependency] }
  it.each([
    [
      "A is ready, and complete needs it to be in_progress.",
      { work: { ...everything, status: "ready" }, session: bob }
    ],
    ["A is held by ann.", { work: everything, session: bob }],
    ["A is blocked: No key", { work: everything }],
    ["A waits for B.", { work: { obstacles: [parts, dependency] } }],
    ["A has 2 open parts.", { work: { obstacles: [parts] } }]
  ])("names the first of several: %s", (message, situation) => {
    expect(decide("complete", { ...situation, questions: [question] }).message).toBe(message)
  })

  it.each([
    ["A", "Once they have answered: awr answer A TEXT"],
    [null, "Reply to it: awr session reply"]
  ])("says how to answer a question about the work %s", (work, hint) => {
    const refusal = decide("progress", { questions: [{ ...question, work }] })
    expect(refusal).toMatchObject({ hint, details: { wait_id: "wait-1" } })
  })
})

describe("an allowed action", () => {
  it.each([
    ["progress", "work.progressed", { status: "in_progress", next_action: "Go on" }],
    ["block", "work.blocked", { status: "blocked", next_action: "Go on", blocker: "No key" }],
    ["unblock", "work.unblocked", { status: "in_progress", next_action: "Go on", blocker: null }],
    ["cancel", "work.cancelled", { status: "cancelled", next_action: "Go on", blocker: null }],
    ["reopen", "work.reopened", { status: "planned", next_action: "Go on", blocker: null }],
    ["complete", "work.completed", { status: "completed", next_action: "Go on" }]
  ])("%s is recorded as %s, and changes %j", (action, event, changes) => {
    expect(transitions[action].event).toBe(event)
    expect(decide(action)).toStrictEqual(changes)
    expect(decide(action, { given: { summary: "So far" } })).toStrictEqual({ ...changes, summary: "So far" })
  })

  it("leaves the texts that were given empty as they are", () => {
    expect(decide("complete", { given: { next_action: "", summary: "" } })).toStrictEqual({ status: "completed" })
  })
})

describe("claiming", () => {
  const is = (status) => ({ code: "status_not_selectable", detail: `is ${status}` })
  const blocker = { code: "active_blocker", detail: "is blocked: No key" }
  const deferred = { code: "deferred", detail: "is deferred" }
  const redo = "To take it up again: awr start A --redo"
  const changeLine = "Change that in work.yaml:7, or see what is free: awr ready"
  const changeFile = "Change that in work.yaml, or see what is free: awr ready"

  it.each([
    ["ready work", {}],
    ["work under way", { status: "in_progress", queue: "current", obstacles: [is("in_progress")] }],
    ["work out of turn", { queue: "waiting", obstacles: [earlier] }],
    ["a parent under way", { status: "in_progress", queue: "waiting", obstacles: [is("in_progress"), parts] }]
  ])("is allowed for %s", (_, work) => expect(refusalToClaim(aWork(work))).toBeUndefined())

  it("is refused for its dependencies alone, when nothing else halts the work", () => {
    const missing = { code: "missing_dependency", detail: "needs the unknown C" }
    expect(refusalToClaim(aWork({ queue: "blocked", obstacles: [earlier, dependency, missing] }))).toMatchObject({
      _tag: "DependencyBlocked",
      message: "A waits for B and needs the unknown C.",
      details: { diagnostics: [dependency, missing] }
    })
    expect(refusalToClaim(aWork({ queue: "waiting", obstacles: [dependency] }))._tag).toBe("DependencyBlocked")
  })

  it.each([
    ["A is completed.", redo, { status: "completed", queue: "closed" }],
    ["A is cancelled.", redo, { status: "cancelled", queue: "closed" }],
    ["A is completed.", redo, { status: "completed", queue: "closed", withheld: true }],
    ["A is blocked.", redo, { status: "blocked", obstacles: [is("blocked")] }],
    ["A is blocked: No key.", redo, { obstacles: [dependency, blocker] }],
    ["A is draft.", changeLine, { status: "draft", obstacles: [is("draft"), dependency] }],
    ["A is deferred.", changeFile, { queue: "waiting", obstacles: [deferred] }],
    ["A is blocked: No key and is deferred.", changeFile, { obstacles: [blocker, deferred] }],
    ["A has a halted parent.", changeFile, { obstacles: [{ code: "parent_halted", detail: "has a halted parent" }] }],
    [
      "A is archived.",
      "Archived work is only read. To see what is free: awr ready",
      { archived: true, queue: "closed" }
    ],
    [
      "A has no status.",
      changeLine,
      { status: "unknown", raw_status: null, obstacles: [{ code: "unknown_status", detail: "has no status" }] }
    ],
    [
      "A is on ice.",
      "Say what the word means, for example: awr init --status-map 'on ice=planned' --accept",
      { status: "unknown", raw_status: "on ice", obstacles: [{ code: "unknown_status", detail: "is on ice" }] }
    ],
    [
      "A is blocked: No key.",
      "Take the value out of that line. For the details: awr source list",
      { withheld: true, obstacles: [blocker] }
    ]
  ])("is refused with: %s %s", (message, hint, work) => {
    expect(refusalToClaim(aWork({ queue: "blocked", ...work }))).toMatchObject({
      _tag: "InvalidTransition",
      message,
      hint
    })
  })
})
