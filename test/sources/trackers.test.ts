import * as Clock from "effect/Clock"
import { describe, expect, it } from "vitest"
import { folderWith, keysOf, minutes, projectWith } from "../support/project.ts"

const listed = async (project) => {
  const { items, source_warnings } = await project.json("work", "list")
  const statuses = Object.fromEntries(items.map(({ external_key, status }) => [external_key, status]))
  return { statuses, warnings: JSON.stringify(source_warnings) }
}
const ready = async (project) => keysOf((await project.json("ready")).ready).sort()

const task = (id, status, more = "") => `---\nid: ${id}\ntitle: Do ${id}\nstatus: ${status}\n${more}---\n`

describe("other tools' tasks", () => {
  it("reads a Backlog.md folder", async () => {
    const project = await projectWith({
      ".backlog/completed/app-1 - A.md": task("app-1", "Done"),
      ".backlog/completed/app-5 - G.md": "---\nid: APP-5\ntitle: No status\n---\n",
      ".backlog/tasks/app-2 - B.md":
        task("APP-2", "To Do", "assignee: @ada\nmilestone:\ndependencies: [task-1]\n") +
        "## Acceptance Criteria\n- [ ] #1 It prints\n",
      ".backlog/tasks/app-3 - C.md": task("APP-3", "To Do", "dependencies: [2]\n"),
      ".backlog/tasks/app-4 - D.md": "No front matter",
      ".backlog/drafts/draft-1 - E.md": task("draft-1", "To Do"),
      ".backlog/archive/tasks/app-2 - Old.md": task("APP-2", "To Do"),
      ".backlog/docs/doc-1 - F.md": task("doc-1", "To Do")
    })
    const { statuses, warnings } = await listed(project)
    expect(statuses).toMatchObject({
      "APP-1": "completed",
      "APP-3": "planned",
      "APP-5": "completed",
      "DRAFT-1": "draft"
    })
    expect(statuses).not.toHaveProperty("DOC-1")
    expect(warnings).toContain("app-4 - D.md")
    expect(await ready(project)).toEqual(["APP-2"])
    expect(await project.text("work", "show", "APP-2")).toContain("It prints")
  })

  it("counts no leading zeros in a Backlog.md ID, in a link or in a command", async () => {
    const project = await projectWith({
      "backlog/tasks/back-007 - A.md": task("BACK-007", "Done"),
      "backlog/tasks/back-70 - B.md": task("BACK-70", "To Do", "dependencies: [task-7, back-007]\n"),
      "backlog/tasks/back-100 - C.md": task("BACK-100", "To Do", "dependencies: [task-070]\n")
    })
    expect(await ready(project)).toEqual(["BACK-70"])
    const shown = async (name) => (await project.json("work", "show", name)).work
    for (const name of ["task-7", "back-7"]) expect((await shown(name)).external_key).toBe("BACK-007")
    expect((await shown("TASK-0100")).depends_on).toEqual([{ key: "BACK-70", required: true }])
    expect((await project.refusal("work", "show", "draft-7")).code).toBe("NotFound")
  })

  it("reads beads, where only blocking links block", async () => {
    const issue = (id, status, ...links) =>
      JSON.stringify({ id, title: id, status, dependencies: links.map(([type, to]) => ({ type, depends_on_id: to })) })
    const lines = [
      issue("b-1", "parked"),
      issue("b-2", "open", ["related", "b-1"]),
      issue("b-3", "open", ["blocks", "b-2"]),
      issue("b-4", "open", ["parent-child", "b-3"]),
      issue("b-5", "odd"),
      "{ torn"
    ]
    const project = await projectWith({ ".beads/issues.jsonl": lines.join("\n") }, "--status-map", "parked=blocked")
    const { statuses, warnings } = await listed(project)
    expect(statuses).toMatchObject({ "b-1": "blocked", "b-5": "unknown" })
    expect(warnings).toMatch(/not valid JSON/)
    expect(await ready(project)).toEqual(["b-2"])
  })

  it("reads Task Master with and without tags", async () => {
    const subtasks = [
      { id: 1, title: "One", status: "done" },
      { id: 2, title: "Two", status: "pending", dependencies: [1] }
    ]
    const tasks = [{ id: 7, title: "Seven", status: "in-progress", subtasks }]
    const tagged = JSON.stringify({ master: { tasks }, fix: { tasks } })
    expect(await ready(await projectWith({ ".taskmaster/tasks/tasks.json": tagged }))).toEqual(["7.2", "fix/7.2"])
    const legacy = await projectWith({ "plan.json": JSON.stringify({ tasks }) }, "--ledger", "plan.json")
    expect(await ready(legacy)).toEqual(["7.2"])
    const torn = folderWith({ ".taskmaster/tasks/tasks.json": '{\n"tasks": [\n}' })
    expect((await torn.refusal("init", "--accept", "--ledger", ".taskmaster")).message).toContain("tasks.json:3")
  })

  it("takes every feature's list, but no archived one", async () => {
    const folders = ["specs/a", ".kiro/specs/b", "openspec/changes/c", "openspec/changes/archive/d"]
    const project = await projectWith(Object.fromEntries(folders.map((at) => [`${at}/tasks.md`, "- [ ] T001 Go\n"])))
    expect(await ready(project)).toEqual(["a/T001", "b/T001", "c/T001"])
    expect((await project.json("status")).source_warning_total).toBe(0)
  })

  it("finishes a Backlog.md task only by the last configured status, in the configured folder", async () => {
    const project = await projectWith({
      "backlog.config.yml": "project_name: farm\nbacklog_directory: work/board\nstatuses: [Inbox, Done, Signed off]\n",
      "work/board/tasks/1.md": task("task-1", "Done"),
      "work/board/tasks/2.md": task("task-2", "Signed off"),
      "work/board/tasks/3.md": task("task-3", "Inbox", "dependencies: [task-1]\n"),
      "work/board/tasks/4.md": task("task-4", "Inbox", "dependencies: [task-2]\n")
    })
    expect(await ready(project)).toEqual(["TASK-4"])
    project.edit("backlog.config.yml", "Done, Signed off", "Signed off, Done")
    expect(await ready(project)).toEqual(["TASK-3"])
  })

  it("takes Backlog.md's markers in a code fence for text, and reports an ID in two folders", async () => {
    const sample = "```\n## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 Sample\n<!-- AC:END -->\n```\n"
    const project = await projectWith({
      "backlog/tasks/task-1 - A.md": `${task("task-1", "To Do")}${sample}## Acceptance Criteria\n- [ ] #1 Real\n`,
      "backlog/completed/task-1 - B.md": task("task-1", "Done")
    })
    expect((await project.json("work", "show", "task-1")).work.acceptance).toEqual(["Real"])
    expect((await listed(project)).warnings).toContain("TASK-1 is already used at backlog/tasks/task-1 - A.md:1")
  })

  it("offers what beads offers, and a deferred issue once its time has come", async () => {
    const project = folderWith()
    const soon = new Date((await project.use(Clock.currentTimeMillis)) + minutes(5)).toISOString()
    const issues = [
      { id: "gate", issue_type: "gate" },
      { id: "gated", dependencies: [{ type: "blocks", depends_on_id: "gate" }] },
      { id: "pin", pinned: true },
      { id: "wisp", ephemeral: true },
      { id: "later", defer_until: soon },
      { id: "later.1", dependencies: [{ type: "parent-child", depends_on_id: "later" }] },
      { id: "plain" }
    ].map((issue) => JSON.stringify({ title: issue.id, status: "open", ...issue }))
    project.write(".beads/issues.jsonl", [...issues, '{"_type":"memory","key":"k","value":"v"}'].join("\n"))
    await project.json("init", "--accept")
    expect([await ready(project), (await listed(project)).warnings]).toEqual([["plain"], "[]"])
    project.time.advance(minutes(6))
    expect(await ready(project)).toEqual(["later.1", "plain"])
  })

  it("tells a beads project without an export how to make one", async () => {
    const project = folderWith({ ".beads/metadata.json": '{ "backend": "dolt" }' })
    expect(await project.text("init")).toContain("bd export -o .beads/issues.jsonl")
  })

  it("follows Task Master's current tag, and a subtask's reference to a task", async () => {
    const subtasks = [{ id: 1, title: "Sub", status: "pending", dependencies: [1] }]
    const tasks = [
      { id: 1, title: "Done", status: "done" },
      { id: 2, title: "Two", status: "pending", subtasks }
    ]
    const project = await projectWith({
      ".taskmaster/tasks/tasks.json": JSON.stringify({ master: { tasks }, fix: { tasks } }),
      ".taskmaster/state.json": '{ "currentTag": "fix" }'
    })
    expect(keysOf((await project.json("ready")).ready)).toEqual(["fix/2.1", "2.1"])
    project.write(".taskmaster/state.json", '{ "currentTag": "master" }')
    expect(keysOf((await project.json("ready")).ready)).toEqual(["2.1", "fix/2.1"])
  })
})
