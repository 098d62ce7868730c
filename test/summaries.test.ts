import { describe, expect, it } from "vitest"
import { connect } from "./support/mcp.ts"
import { folderWith, projectOf, projectWith } from "./support/project.ts"
import { checklist, expectWholePaging, numbers, rare, summary, tokensOf } from "./support/summaries.ts"

describe("the summary view", () => {
  it("pages through 60 tasks with plain titles, each page under 2,000 tokens", () =>
    expectWholePaging(() => "is baked"))

  it("says what it leaves out, and leaves the default as it is", async () => {
    const project = await projectOf({ id: "A" })
    const { ready, response_view } = await summary(project, "ready")
    expect(ready).toEqual([{ external_key: "A", title: "Do A", status: "ready" }])
    expect(response_view.omitted_fields).toEqual(
      expect.arrayContaining(["source_warnings", "blocked_sample", "ready[].source_ref", "organization.gaps"])
    )
    expect(tokensOf((await summary(project, "status")).response_view)).toBeLessThan(350)
    expect(await project.json("ready", "--response-view", "full")).toEqual(await project.json("ready"))
    expect(await summary(folderWith(), "status")).toEqual({
      ok: false,
      organization: { state: "not_initialized", gap_total: 1 }
    })
  })

  it("pages through events, sessions and decisions", async () => {
    const project = await projectWith({
      "TODO.md": "- [ ] Bake\n",
      ...Object.fromEntries(
        numbers(30).map((n) => [`docs/adr/${1000 + n}-choice.md`, `# ${rare(n, 60)}\n\nStatus: accepted\n`])
      )
    })
    await project.json("start")
    for (const n of numbers(20)) await project.json("save", "--did", rare(n, 60), "--next", rare(n, 60))
    const { events } = await project.json("event", "history")
    const first = await summary(project, "event", "history")
    const second = await summary(project, "event", "history", "--cursor", first.next_cursor)
    expect(second.events[0].project_revision).toBe(events[first.events.length].project_revision)
    const decisions = await summary(project, "decision", "list")
    expect([decisions.total, decisions.next_cursor]).toEqual([30, `${decisions.items.length}`])
    expect(await summary(project, "session", "list")).toMatchObject({ total: 1, sessions: [{ status: "active" }] })
  })

  it.each(["core", "all"])("is offered and described in the %s tools, with no request ID", async (tools) => {
    const { client, ok } = await connect(await checklist(() => "is baked"), { tools, refresh: true })
    expect(await ok("project_status", { response_view: "summary" })).toMatchObject({
      ready_count: 60,
      next_offsets: { ready: 5 }
    })
    const pointing = (await client.listTools()).tools.filter(({ description }) => description.includes('"summary"'))
    expect(pointing.map(({ name }) => name)).toEqual(
      ["project_status", ...(tools === "all" ? ["work_ready", "work_list", "search", "session_list"] : [])].map(
        (name) => `awr_${name}`
      )
    )
  })
})
