import { describe, expect, it } from "vitest"
import { keysOf, minutes, projectOf, projectWith, worktreeOf } from "./support/project.ts"

const started = async (caller, ...args) => (await caller.json("start", ...args)).work.external_key
const statusOf = async (project, name) => (await project.json("work", "show", name)).work
const todo = "- [ ] Water the beds\n- [ ] Pick the apples\n"

describe("switching and stopping", () => {
  it("parks the present work when another is named, and offers parked work first", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" }, { id: "C" })
    await started(project, "C")
    await project.json("save", "--next", "Half way")
    expect((await project.json("start", "B")).notes).toEqual(["Parked C."])
    const text = await project.as("bob").text("start")
    expect(text).toMatch(/^Continuing C\.[^]*Next action: Half way/)
  })

  it("keeps the present work when the other cannot be started", async () => {
    const project = await projectOf({ id: "A" }, { id: "B", depends_on: ["A"] })
    const { session } = await project.json("start")
    await project.refusal("start", "B")
    expect((await project.json("start")).session.id).toBe(session.id)
  })

  it("blocks and cancels in a YAML ledger, and --redo takes the work up again", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    await started(project)
    await project.json("stop", "--blocked", "No keys: ask #ops")
    expect(await statusOf(project, "A")).toMatchObject({
      raw_status: "blocked",
      blocker: "No keys: ask #ops",
      pending: null
    })
    expect((await project.refusal("start", "A")).hint).toContain("awr start A --redo")
    expect(await started(project)).toBe("B")
    await project.json("stop", "--cancel")
    expect((await statusOf(project, "B")).raw_status).toBe("cancelled")
    expect((await project.json("start", "A", "--redo")).work).toMatchObject({
      raw_status: "in_progress",
      blocker: null
    })
  })

  it("holds closed work to its dependencies, and a refused --redo leaves the ledger alone", async () => {
    const project = await projectOf(
      { id: "A" },
      { id: "B", status: "completed", depends_on: ["A"] },
      { id: "C", status: "cancelled", depends_on: ["B"] }
    )
    const before = project.read("work-ledger.yaml")
    for (const key of ["B", "C"]) {
      expect(await project.refusal("start", key, "--redo")).toMatchObject({
        code: "DependencyBlocked",
        message: `${key} waits for A.`
      })
    }
    expect(project.read("work-ledger.yaml")).toBe(before)
  })

  it("refuses done for work that was ticked by hand while a dependency is open again", async () => {
    const project = await projectOf({ id: "A", status: "completed" }, { id: "B", depends_on: ["A"] })
    await started(project)
    await project.json("verify", "--", process.execPath, "-e", "0")
    project.edit("work-ledger.yaml", "status: completed", "status: ready")
    project.edit("work-ledger.yaml", "status: in_progress", "status: completed")
    expect((await project.refusal("done", "--check", "1=Seen")).code).toBe("DependencyBlocked")
  })

  it("keeps a block in the journal for a read-only ledger", async () => {
    const project = await projectWith({ "TODO.md": todo })
    await started(project)
    expect((await project.json("stop", "--blocked", "No hose")).ledger_edit).toContain("TODO.md:1")
    expect(await statusOf(project, "Water")).toMatchObject({
      status: "blocked",
      blocker: "No hose",
      pending: "not_in_ledger"
    })
    expect((await project.json("start")).work.title).toBe("Pick the apples")
    expect((await project.json("start", "Water", "--redo")).work.blocker).toBe(null)
    expect(project.read("TODO.md")).toBe(todo)
  })

  it("lets the ledger have the last word once it has agreed", async () => {
    const project = await projectOf({ id: "A" })
    await started(project)
    await project.json("stop", "--cancel")
    project.edit("work-ledger.yaml", "cancelled", "ready")
    expect(await started(project)).toBe("A")
  })

  it("files a new item, or prints the line to add", async () => {
    const project = await projectOf({ id: "W-09" })
    expect((await project.json("start", "--new", "Fix the gate")).work).toMatchObject({
      external_key: "W-10",
      status: "in_progress"
    })
    const readOnly = await projectWith({ "TODO.md": todo })
    expect((await readOnly.refusal("start", "--new", "Fix the gate")).hint).toContain("- [ ] Fix the gate")
  })
})

describe("questions", () => {
  it("shows the question until it is answered, then the answer, and offers the work to nobody meanwhile", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const ada = project.as("ada")
    await started(ada)
    await ada.json("save", "--next", "Apply the rate", "--ask", "Which rate?")
    expect(await ada.text("start")).toContain("- Which rate?\n  Not answered yet.")
    await ada.json("stop")
    expect(keysOf((await project.json("status")).waiting)).toEqual(["A"])
    expect(await started(project.as("bob"))).toBe("B")

    await project.json("answer", "A", "Seven percent")
    expect(await ada.text("start")).toContain("- Which rate?\n  Answer: Seven percent")
    expect((await project.refusal("answer", "A", "Again")).code).toBe("NotFound")
  })
})

describe("held work", () => {
  it("is taken over from its checkpoint, with every open loop, and the old holder's writes are refused", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const [ada, bob] = [project.as("ada"), project.as("bob")]
    await started(ada)
    await ada.json("save", "--next", "Go on", "--open-loop", "Ada's worry")
    await started(bob, "A", "--take-over")
    await bob.json("save", "--next", "Finish")
    expect(await bob.text("start")).toContain("Next action: Finish\nOpen loops:\n1. Ada's worry")
    for (const write of [
      ["save", "--next", "Mine"],
      ["stop", "--cancel"]
    ]) {
      expect(await ada.refusal(...write)).toMatchObject({ code: "ClaimConflict", details: { holder: "bob" } })
    }
    expect(await started(ada)).toBe("B")
  })

  it("is flagged and offered, never reassigned, when its holder has been silent for 30 minutes", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" }, { id: "C" }, { id: "D" })
    await started(project.conversation("first"))
    project.time.advance(minutes(29))
    expect(await started(project.conversation("second"))).toBe("B")
    project.time.advance(minutes(1))

    const third = project.conversation("third")
    const { code, hint } = await third.refusal("start")
    expect(code).toBe("ClaimConflict")
    expect(hint).toMatch(/awr start A --take-over\n.*awr start C$/)
    expect((await project.json("status")).current.map(({ claim }) => claim.silent)).toEqual([true, false])
    expect(await started(project.as("named"))).toBe("C")
    expect(await started(third, "--take-over")).toBe("A")
  })

  it("of a person, or waiting for an answer, is still theirs a month later", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" }, { id: "C" })
    const [ada, bob] = [project.as("ada"), project.as("bob")]
    await started(project)
    await started(ada)
    await ada.json("save", "--next", "Apply the rate", "--ask", "Which rate?")
    project.time.advance(minutes(30 * 24 * 60))
    for (const [key, holder] of [
      ["A", "tester"],
      ["B", "ada"]
    ]) {
      expect(await project.text("work", "show", key)).toMatch(new RegExp(`${holder}.*silent`))
      expect((await bob.refusal("start", key)).details.holder).toBe(holder)
    }
    expect(await started(bob)).toBe("C")
    for (const holder of [project, ada]) await holder.json("save", "--next", "Still mine")
  })

  it("of a person is offered to a conversation at once", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    await started(project)
    expect((await project.conversation("c").refusal("start")).details).toMatchObject({ work: "A", next_work: "B" })
    expect((await project.json("ready")).ready_total).toBe(1)
  })

  it("keeps its history when its line is reworded", async () => {
    const project = await projectWith({ "TODO.md": todo })
    await started(project)
    await project.json("save", "--did", "Found the hose", "--next", "Turn the tap", "--ask", "How long?")
    project.edit("TODO.md", "- [ ] Water the beds", "- [ ] New first line\n- [ ] Water all the beds")

    expect(await project.text("start")).toMatch(
      /^Continuing[^]*Water all the beds[^]*TODO\.md:2[^]*Turn the tap[^]*How long\?[^]*Found the hose/
    )
    expect((await project.json("status")).waiting_count).toBe(1)
  })
})

describe("worktrees", () => {
  it("share claims, and each writes its own ledger", async () => {
    const main = await projectOf({ id: "A" }, { id: "B" })
    const other = worktreeOf(main, "other")
    const before = main.read("work-ledger.yaml")
    expect(await started(other)).toBe("A")
    expect(main.read("work-ledger.yaml")).toBe(before)
    expect(other.git("status", "--porcelain")).toBe(" M work-ledger.yaml\n")
    expect((await main.refusal("start", "A")).message).toBe("A is held by tester in worktree other.")
    expect(await started(main)).toBe("B")
  })

  it("do not offer work that another has blocked", async () => {
    const main = await projectOf({ id: "A" })
    const other = worktreeOf(main, "other")
    await started(other)
    await other.json("stop", "--blocked", "No keys")
    expect((await main.json("status")).blocked[0].diagnostics[0].detail).toBe("is blocked: No keys")
  })
})
