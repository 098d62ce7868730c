import { describe, expect, it } from "vitest"
import { atRevision, labels, minutes, projectOf, projectWith, scripted } from "./support/project.ts"

const setUp = async (...flags) => {
  const project = await projectOf({ id: "A" }, { id: "B", depends_on: ["A"] })
  const script = scripted(project)
  const { session, claim } = await script.json("session", "start", ...labels("ada"), "--work", "A", "--claim", ...flags)
  return { project, script, session, claim, as: ["--session", session.id] }
}
const checkpoint = (next, ...more) => [
  "session",
  "checkpoint",
  "--context-hash",
  "h",
  "--digest",
  "d",
  "--next-action",
  next,
  ...more
]

describe("revisions and request keys", () => {
  it("refuses a write based on an old revision, or on one that a source edit has outdated", async () => {
    const { project, script, as } = await setUp()
    const old = await atRevision(project)
    await script.json(...checkpoint("one", ...as))
    expect(await project.refusal(...checkpoint("two", ...as), ...old)).toMatchObject({
      code: "RevisionConflict",
      details: { expected: Number(old[1]), actual: Number(old[1]) + 1 }
    })
    const current = await atRevision(project)
    project.edit("work-ledger.yaml", "Do B", "Do more")
    expect((await project.refusal(...checkpoint("two", ...as), ...current)).code).toBe("RevisionConflict")
  })

  it.each([
    ["journal", (text) => checkpoint(text)],
    ["ledger", (text) => ["work", "progress", "A", "--reason", "r", "--next-action", text]]
  ])(
    "answers a repeated %s write with its first receipt, and refuses other content under its key",
    async (_kind, write) => {
      const { project, as } = await setUp()
      const flags = [...as, "--request-key", "k", ...(await atRevision(project))]
      const first = await project.json(...write("one"), ...flags)
      expect(await project.json(...write("one"), ...flags)).toEqual(first)
      expect((await project.refusal(...write("two"), ...flags)).code).toBe("MutationConflict")
      expect(await atRevision(project)).toEqual(["--expected-revision", `${first.project_revision}`])
    }
  )
})

describe("claims", () => {
  it("lapse with their lease, and then the old holder's writes are refused", async () => {
    const { project, script, as } = await setUp("--ttl-ms", `${minutes(5)}`)
    const rival = ["session", "start", ...labels("bob"), "--work", "A", "--claim"]
    project.time.advance(minutes(5) - 1)
    expect((await script.refusal(...rival)).details.holder).toBe("ada")
    project.time.advance(1)
    expect((await script.refusal("work", "progress", "A", ...as, "--reason", "r", "--next-action", "n")).code).toBe(
      "ClaimConflict"
    )
    await script.json(...rival)
    expect((await script.refusal(...checkpoint("late", ...as))).details.holder).toBe("bob")
  })

  it("are renewed by claiming again, and never edit the ledger", async () => {
    const { project, script, claim, as } = await setUp("--ttl-ms", "1000")
    const renewed = await script.json("work", "claim", "A", ...as, "--ttl-ms", "9000")
    expect(renewed.claim).toEqual({ ...claim, expires_at: claim.expires_at + 8000 })
    await script.json("work", "release", "A", ...as, "--claim", claim.id)
    expect((await project.json("work", "show", "A")).ready).toBe(true)
  })

  it("are refused on work that waits, leaving no session behind", async () => {
    const { project, script } = await setUp()
    expect((await script.refusal("session", "start", ...labels("bob"), "--work", "B", "--claim")).code).toBe(
      "DependencyBlocked"
    )
    expect((await project.json("session", "list")).total).toBe(1)
  })

  it("pass to another session by handoff", async () => {
    const { project, script, as } = await setUp()
    const { session } = await script.json("session", "start", ...labels("bob"))
    await script.json("work", "handoff", "A", ...as, "--to-session", session.id)
    expect((await project.json("work", "show", "A")).active_claims[0].agent_id).toBe("bob")
    expect((await project.as("bob").json("start")).session.id).toBe(session.id)
    expect((await script.refusal(...checkpoint("late", ...as))).code).toBe("InvalidTransition")
  })

  it("are separate on each runtime branch", async () => {
    const { project, script } = await setUp()
    await script.json("branch", "create", "trial", "--actor", "bob", "--reason", "r")
    expect((await project.json("ready", "--branch", "trial")).ready_total).toBe(1)
    await script.json("branch", "switch", "trial", "--actor", "bob", "--reason", "r")
    expect(await project.as("bob").text("start", "A")).toContain("branch trial")
    expect((await project.json("branch", "show")).active_sessions).toBe(1)
    expect((await project.json("branch", "list")).branches.map(({ name }) => name)).toEqual(["main", "trial"])
  })
})

describe("resume", () => {
  it("inherits the claim, its lease and every open loop, once", async () => {
    const { script, session, claim, as } = await setUp("--ttl-ms", "5000")
    await script.json(...checkpoint("one", ...as, "--open-loop", "Keep me"))
    await script.json(...checkpoint("two", ...as))
    const resume = ["session", "resume", "--from-session", session.id, ...labels("bob")]
    expect((await script.refusal(...resume, "--budget", "10")).code).toBe("BudgetExceeded")

    const { resumed, context_ready, context } = await script.json(...resume)
    expect([context_ready, resumed.claim.expires_at, resumed.session.predecessor_id]).toEqual([
      true,
      claim.expires_at,
      session.id
    ])
    expect(context.work_context.rendered_context).toContain("Next action: two\nOpen loops:\n1. Keep me")
    expect((await script.refusal(...resume)).details.successor).toBe(resumed.session.id)
  })

  it("and transitions wait for an answer", async () => {
    const { script, as } = await setUp()
    const { wait } = await script.json("session", "wait", "--question", "Which?", ...checkpoint("n", ...as).slice(2))
    const resume = ["session", "resume", "--work", "A", "--no-claim", ...labels("bob")]
    for (const write of [resume, ["work", "progress", "A", ...as, "--reason", "r", "--next-action", "n"]]) {
      expect((await script.refusal(...write)).details.wait_id).toBe(wait.id)
    }
    await script.json("session", "reply", wait.id, "--reply", "That one")
    expect((await script.json(...resume)).resumed.claim).toBe(null)
  })
})

describe("transitions", () => {
  it("follow the table, and write only their own fields", async () => {
    const { project, script, as } = await setUp()
    const step = (action, ...flags) => ["work", action, "A", ...as, "--reason", "r", ...flags]
    const item = () => /- id: A\n([^]*?) {2}- id: B/.exec(project.read("work-ledger.yaml"))[1]
    const before = item()

    expect((await script.refusal(...step("block", "--blocker", "b"))).code).toBe("InvalidTransition")
    expect((await script.refusal(...step("progress"))).hint).toBe("Add --next-action.")
    await script.json(...step("progress", "--next-action", "Begin A"))
    expect(item()).toBe(before.replace("ready", "in_progress"))
    await script.json(...step("block", "--blocker", "No keys"))
    expect(item()).toBe(`${before.replace("ready", "blocked")}    blocker: No keys\n`)
    await script.json(...step("unblock", "--next-action", "Begin A"))
    await script.json(...step("cancel"))
    expect((await project.json("work", "show", "A")).active_claims).toEqual([])
    const { transition } = await script.json(...step("reopen", "--next-action", "Begin A"))
    expect(transition).toEqual({ action: "reopen", from: "cancelled", to: "planned" })
    expect(await project.json("work", "show", "A")).toMatchObject({ ready: true, work: { blocker: null } })
  })

  it("leave another's work alone, and a read-only ledger too", async () => {
    const { script } = await setUp()
    expect((await script.refusal("work", "cancel", "A", "--agent", "bob", "--reason", "r")).details.holder).toBe("ada")
    const readOnly = scripted(await projectWith({ "TODO.md": "- [ ] One\n" }))
    expect((await readOnly.refusal("work", "cancel", "One", "--reason", "r")).code).toBe("MutationUnsupported")
  })

  it("in summary name what they leave out, and where it is", async () => {
    const { project, script, as } = await setUp()
    const summary = await script.json(
      "work",
      "progress",
      "A",
      ...as,
      "--reason",
      "r",
      "--next-action",
      "n",
      "--response-view",
      "summary"
    )
    expect([summary.proposal.edit, summary.event.payload]).toEqual([undefined, undefined])
    const [proposal, event] = await Promise.all(
      summary.response_view.full_receipt.map((line) => project.json(...line.split(" ").slice(1)))
    )
    expect([proposal.proposal.edit.changes, event.event.payload.to]).toEqual([summary.changes, "in_progress"])
  })
})

describe("events", () => {
  it("reach the context when critical, page by cursor and show in the delta", async () => {
    const { project, script, as } = await setUp()
    await script.json(...checkpoint("n", ...as))
    project.write("payload.json", '{"exit_code": 1}')
    await script.json(
      "event",
      "append",
      "--type",
      "test.failed",
      "--summary",
      "Disk full",
      "--importance",
      "critical",
      "--payload",
      "payload.json",
      ...as
    )
    project.edit("work-ledger.yaml", "Do B", "Do more")
    expect(await project.text("context", "compile", ...as)).toContain("- [critical] test.failed: Disk full")
    expect(await project.json("context", "delta", ...as)).toMatchObject({
      changed_entities: ["work:B"],
      event_counts: { "test.failed": 1 }
    })

    const first = await project.json("work", "history", "A", "--limit", "3")
    const second = await project.json("work", "history", "A", "--cursor", first.next_cursor)
    expect([...first.events, ...second.events].map(({ event_type }) => event_type)).toEqual([
      "test.failed",
      "checkpoint.saved",
      "claim.acquired",
      "session.started"
    ])
  })

  it("refuse lifecycle types and unknown payload fields", async () => {
    const { project, script } = await setUp()
    expect((await script.refusal("event", "append", "--type", "work.completed", "--summary", "s")).message).toContain(
      "only AWR records"
    )
    project.write("payload.json", '{"colour": 1}')
    expect(
      (await script.refusal("event", "append", "--type", "x", "--summary", "s", "--payload", "payload.json")).message
    ).toContain("colour is unexpected")
  })
})
