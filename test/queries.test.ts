import { describe, expect, it } from "vitest"
import { folderWith, keysOf, ledgerOf, orchard, projectOf, projectWith } from "./support/project.ts"

describe("readiness", () => {
  it("names what holds each item back, through finished dependencies too", async () => {
    const project = await projectOf(
      { id: "OPEN" },
      { id: "DONE", status: "done", depends_on: ["OPEN"] },
      { id: "INDIRECT", depends_on: ["DONE"] },
      { id: "OPTIONAL", depends_on: [{ id: "OPEN", required: false }] },
      { id: "LOST", depends_on: ["NOWHERE"] },
      { id: "HEN", depends_on: ["EGG"] },
      { id: "EGG", depends_on: ["HEN"] },
      { id: "OMELETTE", depends_on: ["EGG"] },
      { id: "STUCK", blocker: "No keys" },
      { id: "ODD", status: "perhaps" },
      { id: "DRAFT", status: "draft" },
      { id: "SHELVED", archived: true }
    )
    const { items } = await project.json("work", "list")
    const codes = Object.fromEntries(items.map((item) => [item.external_key, item.diagnostics.map(({ code }) => code)]))
    expect(codes).toMatchObject({
      INDIRECT: ["dependency_not_completed"],
      LOST: ["missing_dependency"],
      HEN: ["dependency_cycle", "dependency_not_completed"],
      OMELETTE: ["dependency_not_completed"],
      STUCK: ["active_blocker"],
      ODD: ["unknown_status"],
      DRAFT: ["status_not_selectable"]
    })
    expect(keysOf((await project.json("ready")).ready)).toEqual(["OPEN", "OPTIONAL"])
  })

  it("moves claimed work from ready to current, in a ledger that it cannot write", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] One\n- [ ] Two\n- [ ] Three\n" })
    await project.as("ada").json("start", "Two")
    const status = await project.json("status")
    expect([status.current_total, status.ready_count]).toEqual([1, 2])
    expect(status.current[0]).toMatchObject({ title: "Two", claim: { agent_id: "ada" } })
    expect((await project.json("status", "--queue", "ready", "--offset", "1")).ready[0].title).toBe("Three")
  })
})

describe("the organization report", () => {
  it.each([
    ["ready", [{ id: "A" }], []],
    ["blocked", [{ id: "A", blocker: "x" }], ["active_blocker"]],
    ["needs_organization", [{ id: "A", acceptance: undefined }], ["work_structure_incomplete"]],
    ["needs_organization", [{ id: "A", goal: "OTHER" }], ["work_goal_unresolved", "goal_work_missing"]],
    ["needs_organization", [{ id: "A", kind: "intake" }], ["intake_work_only"]],
    ["needs_organization", [], ["ledger_empty", "goal_work_missing"]],
    ["awaiting_verification", [{ id: "A", status: "done" }], ["completion_not_checked"]],
    ["closed_without_completion", [{ id: "A", status: "cancelled" }], []]
  ])("is %s for %j", async (state, items, gaps) => {
    const { organization } = await (await projectOf(...items)).json("intake", "inspect")
    expect([organization.state, organization.gaps.map(({ code }) => code)]).toEqual([state, gaps])
  })

  it("is the same wherever it is shown, sampled at 100 with exact totals", async () => {
    const items = Array.from({ length: 120 }, (_, at) => ({ id: `W-${at}`, acceptance: undefined }))
    const project = folderWith({ "work-ledger.yaml": ledgerOf(...items) })
    const { organization } = await project.json("init", "--accept")
    expect([organization.gaps.length, organization.gap_total, organization.truncated]).toEqual([100, 120, true])
    for (const args of [["ready"], ["intake", "inspect"], ["status", "--view", "full"]]) {
      expect((await project.json(...args)).organization).toEqual(organization)
    }
  })

  it.each(["status", "ready"])("is not_initialized for %s in a folder without a project", async (command) => {
    const { code, out } = await folderWith().run(command, "--json")
    expect([code, out.organization.state]).toEqual([1, "not_initialized"])
  })
})

describe("lists", () => {
  it("pages work by cursor, and filters it by status and goal", async () => {
    const project = await projectOf({ id: "A" }, { id: "B", status: "done" }, { id: "C", goal: undefined })
    const first = await project.json("work", "list", "--limit", "2")
    const second = await project.json("work", "list", "--limit", "2", "--cursor", first.next_cursor)
    expect([keysOf(first.items), keysOf(second.items), second.next_cursor]).toEqual([["A", "B"], ["C"], null])
    expect(keysOf((await project.json("work", "list", "--status", "ready", "--goal", "G")).items)).toEqual(["A"])
    expect((await project.refusal("work", "list", "--goal", "H")).hint).toBe("The goals are: G")
  })

  it("aligns columns by their width on a terminal", async () => {
    const project = await projectOf({ id: "任务一" }, { id: "B" })
    expect(await project.text("work", "list")).toContain("  任务一  ready  Do 任务一\n  B       ready  Do B\n")
  })

  it("draws the graph around a root, with titles as text", async () => {
    const project = await projectOf(
      { id: "A", title: JSON.stringify('x"] --> evil["<b>') },
      { id: "B", depends_on: ["A"] },
      { id: "C", depends_on: ["B"] },
      { id: "APART" }
    )
    expect(await project.text("work", "graph", "--root", "B", "--format", "mermaid")).toBe(
      [
        "flowchart LR",
        '  n0["B: Do B (ready)"]',
        '  n1["A: x#34;#93; --#62; evil#91;#34;#60;b#62; (ready)"]',
        '  n2["C: Do C (ready)"]',
        "  n1 --> n0",
        "  n0 --> n2\n"
      ].join("\n")
    )
  })

  it("refuses a stored body over the allowance that the caller sets", async () => {
    const project = await projectOf({ id: "A" })
    const { project_revision } = await project.json("start", "A")
    const [{ id }] = (await project.json("proposal", "list")).items
    for (const command of [
      ["event", "show", `${project_revision}`],
      ["proposal", "show", id]
    ]) {
      expect((await project.refusal(...command, "--full", "--max-bytes", "1")).hint).toContain("--max-bytes")
      await project.json(...command, "--full", "--max-bytes", "9000")
    }
  })

  it("shows a decision and a source, and refuses a body over its allowance", async () => {
    const project = await orchard()
    expect((await project.json("decision", "show", "0001")).decision.decision).toContain("integer number of cents")
    expect((await project.json("source", "show", "RULES.md", "--content")).content).toBe(project.read("RULES.md"))
    expect((await project.refusal("source", "show", "RULES.md", "--content", "--max-bytes", "9")).hint).toContain(
      "--max-bytes"
    )
  })
})

describe("search", () => {
  it.each([
    ["检索", ["ZH"]],
    ["文档 api", ["ZH"]],
    ["档文", []],
    ["RECEI", ["EN"]],
    ["cafe", ["EN"]],
    ['"receipt" OR NOT (x* title:', []],
    ["*", []]
  ])("for %s finds %j", async (text, keys) => {
    const project = await projectOf({ id: "ZH", title: "实现文档检索API" }, { id: "EN", summary: "The café receipt" })
    expect(keysOf((await project.json("search", text)).hits)).toEqual(keys)
  })

  it("covers rules and decisions, and filters by type and status", async () => {
    const project = await orchard()
    expect((await project.json("search", "money")).hits.map(({ kind }) => kind).sort()).toEqual(["decision", "rule"])
    expect(keysOf((await project.json("search", "--type", "work", "--status", "completed")).hits)).toEqual(["CART-1"])
  })
})
