import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { describe, expect, it } from "vitest"
import { connect } from "./support/mcp.ts"
import { folderWith, keysOf, projectOf, projectWith } from "./support/project.ts"

const numbers = (count) => Array.from({ length: count }, (_, at) => at + 1)
const tokensOf = (value) => countTokens(JSON.stringify(value))
/** Characters so rare that nearly every byte is a token. */
const rare = (seed, length) => String.fromCodePoint(...numbers(length).map((at) => 0x20000 + seed * 97 + at * 13))

const summary = async (project, ...args) => {
  const { stdout, out } = await project.run(...args, "--response-view", "summary", "--json")
  expect(countTokens(stdout)).toBeLessThan(2000)
  return out
}

const checklist = (titleOf) =>
  projectWith({
    "specs/003-seasonal-menu-and-online-orders/tasks.md": numbers(60)
      .map((n) => `- [ ] Loaf ${n} ${titleOf(n)}\n`)
      .join("")
  })

describe("the summary view", () => {
  it.each([
    ["plain titles", () => "is baked"],
    ["long, rare titles", (n) => rare(n, 200)]
  ])("pages through 60 tasks with %s, each page under 2,000 tokens", async (_, titleOf) => {
    const project = await checklist(titleOf)
    const all = keysOf((await project.json("work", "list", "--limit", "100")).items)
    for (const [args, flag, read] of [
      [["ready", "--limit", "100"], "--offset", (it) => [it.ready, it.ready_total, it.next_offset]],
      [["status", "--queue", "ready"], "--offset", (it) => [it.ready, it.ready_count, it.next_offsets.ready]],
      [["work", "list"], "--cursor", (it) => [it.items, it.total, it.next_cursor]],
      [["search", "--type", "work"], "--offset", (it) => [it.hits, it.total, it.next_offset]]
    ]) {
      const seen = []
      for (let from = 0; from !== null;) {
        const [rows, total, next] = read(await summary(project, ...args, flag, `${from}`))
        expect(total).toBe(60)
        seen.push(...keysOf(rows))
        from = next ?? null
      }
      expect(seen).toEqual(all)
    }
  })

  it("holds with huge keys, warnings and every queue filled, and with an unreadable ledger", async () => {
    const key = (n) => `K${n}-${rare(n, 100)}`
    const project = await projectOf(
      ...numbers(160).map((n) => ({
        id: key(n),
        title: rare(n, 200),
        ...(n > 60 ? { status: rare(n, 30) } : [{}, { status: "in_progress" }, { depends_on: [key(3)] }][n % 3])
      }))
    )
    const status = await summary(project, "status", "--view", "full")
    expect(status).toMatchObject({ current_total: 20, ready_count: 20, waiting_count: 20, blocked_count: 100 })
    expect(status.source_warning_total).toBeGreaterThan(0)
    project.write("work-ledger.yaml", "work_items: [")
    const { call } = await connect(project, { refresh: true })
    for (const tool of ["project_status", "work_ready", "work_list"]) {
      const result = await call(tool, { response_view: "summary" })
      expect(JSON.stringify(result)).toContain('"source_issue_total":1')
      expect(tokensOf(result.structuredContent)).toBeLessThan(2000)
    }
  })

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
