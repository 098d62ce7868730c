import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { claimWork, endSession, openSession } from "../src/programs/core/sessions/lifecycle.ts"
import { contractFingerprint } from "../src/services/domain/management/contract.ts"
import { assess, decide } from "../src/services/domain/management/decision.ts"
import { guide } from "../src/services/domain/management/guidance.ts"
import { put } from "../src/services/domain/journal/records.ts"
import { Journal } from "../src/services/Journal.ts"
import { ledgerOf, projectOf } from "./support/project.ts"

const bounded = {
  observed_at: 1,
  note: "One small fix.",
  single_outcome: true,
  bounded_scope: true,
  single_executor: true,
  no_deferred_wait: true,
  independently_schedulable_units: 1,
  plan_valid: true,
  outcome_known: true
}
const quiet = {
  fingerprint: "f",
  records: [],
  admissionGaps: [],
  unresolvedDependencies: [],
  unsettledExecutions: [],
  handoffCandidate: false
}
const recorded = (changes = {}) => ({
  records: [{ id: "r", contract_fingerprint: "f", observation: bounded, mode: "lightweight", reasons: [], ...changes }]
})
const codes = ({ reasons }) => reasons.map(({ code }) => code)

const started = async (...items) => {
  const project = (await projectOf({ id: "A" }, ...items)).as("ann")
  await project.json("start", "A")
  return project
}
const assessed = (project, ...flags) => project.json("work", "assess", "A", ...flags)
const prepared = (project, ...flags) => project.json("work", "prepare", "A", ...flags)
const guidance = async (project, ...flags) => (await prepared(project, "--response-view", "action", ...flags)).guidance
const journalled = (project, draft) =>
  project.use(
    Effect.flatMap(Journal, (journal) => journal.transact(journal.record({ summary: "Set up", work: "A", ...draft })))
  )

/** Writes the input of `work manage` and gives its command line. */
const request = async (project, observation, changes = {}) => {
  const { project_revision: expected_revision, contract_fingerprint } = await assessed(project)
  const input = { work: "A", expected_revision, request_key: `k${expected_revision}`, contract_fingerprint }
  project.write("assessment.json", JSON.stringify({ ...input, observation, ...changes }))
  return ["work", "manage", "--input", "assessment.json"]
}
const manage = async (project, observation) => project.json(...(await request(project, observation)))

describe("the decision", () => {
  it.each([
    ["single_outcome", false, "multiple_outcomes"],
    ["bounded_scope", false, "scope_requires_planning"],
    ["single_executor", false, "handoff_or_collaboration"],
    ["no_deferred_wait", false, "deferred_wait"],
    ["independently_schedulable_units", 2, "independent_work_units"],
    ["plan_valid", false, "plan_invalidated"],
    ["outcome_known", false, "query_outcome_before_retry"]
  ])("is continuous when %s is %s, and undetermined while it is unknown", (property, value, code) => {
    const expected = { mode: "continuous", reasons: [{ code, basis: "host_assertion", reference: property }] }
    expect(decide({ ...bounded, [property]: value }, quiet)).toMatchObject(expected)
    expect(decide({ observed_at: 1, note: "n", [property]: value }, quiet)).toMatchObject(expected)
    for (const unknown of [null, undefined]) {
      const decision = decide({ ...bounded, [property]: unknown }, quiet)
      expect(decision).toMatchObject({ mode: "undetermined", reasons: [], unknown_observations: [property] })
    }
  })

  it.each([
    ["unresolved_dependencies", "source", "waits for B", { unresolvedDependencies: ["waits for B"] }],
    ["work_contract_changed", "source", "old", recorded({ contract_fingerprint: "old" })],
    ["persistent_wait", "runtime_record", "w", { wait: "w" }],
    ["work_handoff", "runtime_record", "h", { handoff: "h" }],
    ["cross_session_resume", "runtime_record", "s", { resume: "s" }],
    ["execution_result_requires_query", "runtime_record", "x", { unsettledExecutions: ["x"] }],
    ["continuous_management_retained", "runtime_record", "r", recorded({ mode: "continuous" })]
  ])("is continuous for %s, whatever the host says", (code, basis, reference, facts) => {
    const decision = decide(bounded, { ...quiet, ...facts })
    expect(decision).toMatchObject({ mode: "continuous", reasons: [{ code, basis, reference }] })
  })

  it.each([
    [{ active_elapsed_ms: 1_799_999, completed_rework_cycles: 2 }, []],
    [{ active_elapsed_ms: 1_800_000 }, ["active_time_threshold"]],
    [{ completed_rework_cycles: 3 }, ["rework_cycle_threshold"]]
  ])("stays lightweight with the counters %j", (counters, reevaluation_signals) => {
    const decision = decide({ ...bounded, ...counters }, { ...quiet, handoffCandidate: true })
    expect(decision).toMatchObject({ mode: "lightweight", reevaluation_signals })
    expect(decision.required_actions.includes("reassess")).toBe(reevaluation_signals.length > 0)
  })

  it("adds to the upkeep of every task, and takes nothing away", () => {
    const always = decide(bounded, quiet).required_actions
    expect(always).toHaveLength(5)
    const actions = decide(bounded, { ...quiet, unsettledExecutions: ["x"] }).required_actions
    expect(actions.slice(0, 6)).toEqual(["query_unknown_outcomes", ...always])
    expect(actions.slice(6)).toContain("checkpoint_at_boundaries")
  })
})

describe("guidance", () => {
  const calm = {
    work: "A",
    sessionInactive: false,
    unsettledExecutions: [],
    questions: [],
    gaps: [],
    blockers: [],
    handoffCandidate: false,
    management: assess({ ...quiet, ...recorded() }),
    unansweredSignals: [],
    holding: true
  }
  const ladder = (text) => [
    ["The session is no longer active", { sessionInactive: true }],
    ["An action's result is unknown", { unsettledExecutions: [text] }],
    ["The work waits for the user", { questions: [text] }],
    ["The context has gaps", { gaps: [text] }],
    ["The work cannot go ahead", { blockers: [text] }],
    ["The work cannot go ahead", { rival: text }],
    ["The conversation is nearly full", { handoffCandidate: true }],
    ["An assessment is due", { management: assess(quiet), holding: false }],
    ["Nothing is in the way", {}]
  ]

  it.each(["x", "y".repeat(254), '界😀"\u0001'.repeat(900)])("keeps its order and its size (%#)", (text) => {
    const rungs = ladder(text)
    rungs.forEach(([when], at) => {
      const facts = rungs.slice(at).map(([, fact]) => fact)
      const given = guide(Object.assign({ ...calm, work: text, namedSession: "0".repeat(26) }, ...facts))
      expect(given.when).toBe(when)
      expect(Buffer.byteLength(JSON.stringify(given))).toBeLessThanOrEqual(1024)
      expect(given.basis.isWellFormed()).toBe(true)
    })
  })
})

describe("the contract fingerprint", () => {
  it("follows the terms of the work and not its progress", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const after = async (fields) => {
      project.write("work-ledger.yaml", ledgerOf({ id: "B" }, { id: "A", ...fields }))
      return (await assessed(project)).contract_fingerprint
    }
    const first = (await assessed(project)).contract_fingerprint
    expect(await after({ status: "in_progress", next_action: "Go on", evidence: ["log.txt"] })).toBe(first)
    const terms = { title: "New", summary: "New", kind: "bug", acceptance: ["New"], paths: ["a"], tags: ["t"] }
    for (const [name, value] of Object.entries({ ...terms, goal: undefined, depends_on: ["B"] })) {
      expect(await after({ [name]: value }), name).not.toBe(first)
    }
  })

  it("binds the ordinary policy only where it covers the work", async () => {
    const { work } = await (await projectOf({ id: "A", kind: "chore" })).json("work", "show", "A")
    const under = (policy) => contractFingerprint(work, policy && { policy_id: "p", ...policy })
    expect(under({ work_items: ["B"] })).toBe(under())
    expect(under({ work_items: ["A"] })).not.toBe(under())
    expect(under({ kinds: ["chore"] })).toBe(under({ work_items: ["A", "B"] }))
    expect(under({ kinds: ["chore"], policy_id: "q" })).not.toBe(under({ kinds: ["chore"] }))
  })
})

describe("work assess and work manage", () => {
  it("begins undetermined and records the host's word under its agent", async () => {
    const project = await started()
    const before = await assessed(project)
    expect(before).toMatchObject({ observation: null, record_required: true, decision: { mode: "undetermined" } })
    expect(before.decision.unknown_observations).toHaveLength(7)
    const ledger = project.read("work-ledger.yaml")
    expect((await manage(project, bounded)).project_revision).toBe(before.project_revision + 1)
    const after = await assessed(project, "--explain")
    expect(after).toMatchObject({
      observation: bounded,
      observation_basis: "host_assertion",
      observed_by: "ann",
      record_required: false,
      admission_gaps: [],
      decision: { mode: "lightweight" }
    })
    expect(after.explanation.map(({ verdict }) => verdict)).toEqual(Array(7).fill("lightweight"))
    expect(project.read("work-ledger.yaml")).toBe(ledger)
    expect(await project.text("work", "assess", "A")).toMatch(/^A is lightweight[^]*Next: awr work prepare A\n$/)
  })

  it("does not fill an unknown property from an earlier record", async () => {
    const project = await started()
    await manage(project, bounded)
    const { decision } = await manage(project, { ...bounded, plan_valid: null })
    expect(decision).toMatchObject({ mode: "undetermined", unknown_observations: ["plan_valid"] })
  })

  it("asks for an external run's result until the host says that it has it", async () => {
    const project = await started()
    await manage(project, bounded)
    await project.json("execution", "register", "--key", "ci", "--purpose", "Build", "--reference", "ci://1")
    expect((await guidance(project)).next_action).toMatch(/^ask the executor.*awr work manage/)
    project.time.advance(1)
    await manage(project, bounded)
    expect(codes((await assessed(project)).decision)).toEqual(["continuous_management_retained"])
    expect((await guidance(project)).when).toBe("Nothing is in the way")
    expect((await project.json("execution", "inspect", "ci")).observation.status).toBe("unknown")
  })

  it("never downgrades, and judges a part on its own", async () => {
    const project = await started({ id: "B", parent: "A" })
    await manage(project, { ...bounded, single_executor: false })
    await manage(project, bounded)
    expect(codes((await manage(project, bounded)).decision)).toEqual(["continuous_management_retained"])
    expect(await assessed(project)).toMatchObject({ record_required: false, decision: { mode: "continuous" } })
    expect((await project.json("work", "assess", "B")).decision.mode).toBe("undetermined")
  })

  it("drops the observation when the contract changes", async () => {
    const project = await started()
    const { contract_fingerprint } = await manage(project, bounded)
    project.edit("work-ledger.yaml", "A works", "A works offline")
    const changed = await assessed(project)
    expect(changed).toMatchObject({ observation: null, record_required: true })
    expect(changed.decision.required_actions[0]).toBe("plan_again")
    const stale = await request(project, bounded, { contract_fingerprint })
    expect((await project.refusal(...stale)).code).toBe("SourceConflict")
    expect(codes((await manage(project, bounded)).decision)).toEqual(["work_contract_changed"])
    expect(await assessed(project)).toMatchObject({ record_required: false, decision: { mode: "continuous" } })
  })

  it("returns the first receipt for a repeat, and refuses other content or an old revision", async () => {
    const project = await started()
    const line = await request(project, bounded, { request_key: "one" })
    const first = await project.json(...line)
    expect(await project.json(...line)).toEqual(first)
    const other = await request(project, { ...bounded, note: "Other" }, { request_key: "one" })
    expect((await project.refusal(...other)).code).toBe("MutationConflict")
    const late = await request(project, bounded, { expected_revision: first.project_revision - 1 })
    expect((await project.refusal(...late)).code).toBe("RevisionConflict")
    expect((await assessed(project)).project_revision).toBe(first.project_revision)
  })

  it.each([
    { note: " " },
    { observed_at: undefined },
    { independently_schedulable_units: 0 },
    { plan_valid: "yes" },
    { plan_vaild: true }
  ])("refuses the observation %o", async (fault) => {
    const project = await started()
    const error = await project.refusal(...(await request(project, { ...bounded, ...fault })))
    expect(error.code).toBe("InvalidInput")
    expect(error.message).toContain(Object.keys(fault)[0])
  })

  it("refuses a caller who is not on the work", async () => {
    const bob = (await started({ id: "B" })).as("bob")
    expect((await bob.refusal(...(await request(bob, bounded)))).code).toBe("InvalidTransition")
    await bob.json("start", "B")
    expect((await bob.refusal(...(await request(bob, bounded)))).code).toBe("ClaimConflict")
  })

  it("asks for one reassessment after active time, and none after idle time", async () => {
    const project = await started()
    await manage(project, bounded)
    project.time.advance(24 * 3_600_000)
    expect((await assessed(project)).decision).toMatchObject({ mode: "lightweight", reevaluation_signals: [] })
    await manage(project, { ...bounded, active_elapsed_ms: 1_800_000 })
    expect((await guidance(project)).basis).toBe("The mode is lightweight: active_time_threshold.")
    await manage(project, { ...bounded, active_elapsed_ms: 1_900_000 })
    expect((await guidance(project)).when).toBe("Nothing is in the way")
  })

  it("keeps admission apart from the mode", async () => {
    const project = await projectOf({ id: "A", depends_on: ["B"], goal: undefined, acceptance: undefined }, { id: "B" })
    const { admission_gaps, decision } = await assessed(project)
    expect(admission_gaps).toEqual(["goal_missing", "missing_acceptance", "dependency_not_completed"])
    expect(decision.reasons).toEqual([{ code: "unresolved_dependencies", basis: "source", reference: "waits for B" }])
  })

  it("remembers a wait after its answer", async () => {
    const project = await started()
    await manage(project, bounded)
    const { checkpoint } = await project.json("save", "--next", "Apply the answer")
    const wait = {
      id: "w",
      work: "A",
      session_id: checkpoint.session_id,
      branch_id: null,
      checkpoint_id: checkpoint.id,
      question: "Which port?",
      status: "waiting_user",
      reply: null,
      created_at: 1,
      closed_revision: null
    }
    await journalled(project, { event_type: "session.waiting", puts: [put("wait", wait)] })
    const { continuity } = await prepared(project)
    expect(continuity).toMatchObject({ state: "waiting_user", waits: [{ question: "Which port?" }] })
    expect((await guidance(project)).next_action).toMatch(/awr answer A "…"$/)
    const answered = { ...wait, status: "answered", reply: "8080" }
    await journalled(project, { event_type: "session.replied", puts: [put("wait", answered)] })
    const { management, ...after } = await prepared(project)
    expect(after.continuity).toEqual({ state: "available", waits: [] })
    expect(management.record_required).toBe(true)
    expect(codes(management.decision)).toEqual(["persistent_wait"])
  })

  it.each([
    ["work.handed_off", "work_handoff"],
    ["session.resumed", "cross_session_resume"]
  ])("reads %s from the journal, for that work only", async (event_type, code) => {
    const project = await started({ id: "B" })
    const { id } = await journalled(project, { event_type })
    expect((await assessed(project)).decision.reasons).toEqual([{ code, basis: "runtime_record", reference: id }])
    expect((await project.json("work", "assess", "B")).decision.reasons).toEqual([])
  })
})

describe("work prepare", () => {
  it("gives the compiled context, and takes nothing", async () => {
    const project = await projectOf({ id: "A" })
    const compiled = await project.json("context", "compile", "--work", "A")
    const out = await prepared(project)
    expect(out).toMatchObject({ stage: "prepared", ready: true, active_claims: [], work: { external_key: "A" } })
    expect(out.context.work_context).toEqual(compiled.work_context)
    expect(out.project_revision).toBe(compiled.project_revision)
    expect(await project.text("work", "prepare", "A")).toMatch(/A works[^]*Next: .*awr start A\n$/)
    expect((await project.refusal("work", "prepare", "A", "--budget", "5")).code).toBe("BudgetExceeded")
  })

  it.each([
    ["summary", 2],
    ["action", 6]
  ])("leaves out of the %s view exactly what it lists", async (view, omissions) => {
    const project = await started()
    const full = await prepared(project)
    const { guidance, response_view, ...concise } = await prepared(project, "--response-view", view)
    expect(guidance?.next_action).toBe(view === "action" ? full.next_action : undefined)
    expect(response_view.omitted_fields).toHaveLength(omissions)
    for (const path of [...response_view.omitted_fields, "response_view"]) {
      const names = path.split(".")
      const owner = names.slice(0, -1).reduce((value, name) => value[name], full)
      expect(owner).toHaveProperty(names.at(-1))
      Reflect.deleteProperty(owner, names.at(-1))
    }
    expect(concise).toEqual(full)
  })

  it("returns an incomplete context in full, beside the error", async () => {
    const project = await projectOf({ id: "A", acceptance: undefined })
    const { code, out, error } = await project.run("--json", "work", "prepare", "A", "--response-view", "action")
    expect([code, error.code, out.ok]).toEqual([1, "ContextIncomplete", false])
    expect(out.response_view).toEqual({ view: "full", requested: "action", omitted_fields: [] })
    expect(out.context.work_context.selected_chunks).not.toHaveLength(0)
    expect(out.guidance.when).toBe("The context has gaps")
  })

  it("names a holder until the lease runs out, and notices an ended session", async () => {
    const project = await projectOf({ id: "A" })
    const { work } = await project.json("work", "show", "A")
    const transact = (steps) => project.use(Effect.flatMap(Journal, (journal) => journal.transact(steps)))
    const open = (name) =>
      transact(openSession({ agent_id: name, caller: { kind: "agent", name }, branch_id: null }, work))
    const ann = await open("ann")
    await transact(claimWork(ann, work, 1000))
    const { id: session } = await open("bob")
    expect((await guidance(project, "--session", session)).basis).toBe("It is held by ann.")
    expect((await project.refusal(...(await request(project, bounded, { session })))).code).toBe("ClaimConflict")
    project.time.advance(1000)
    expect(await prepared(project)).toMatchObject({ ready: true, active_claims: [] })
    expect((await project.json(...(await request(project, bounded, { session })))).observed_by).toBe("bob")
    await transact(endSession(ann, { status: "ended", why: "left" }))
    expect((await guidance(project, "--session", ann.id)).when).toBe("The session is no longer active")
  })
})
