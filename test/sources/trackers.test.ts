import { describe, expect, it } from "vitest"
import { folderWith, keysOf, projectWith } from "../support/project.ts"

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

  it.each([{}, { "specs/a/tasks.md": "- [x] T001 Go\n" }])(
    "warns of a later feature, with its entry (%#)",
    async (files) => {
      const project = await projectWith(files)
      project.write("specs/b/tasks.md", "- [ ] T001 Go\n")
      project.write("specs/c/spec.md", "# No tasks yet\n")
      const { source_warnings } = await project.json("status")
      expect(source_warnings).toMatchObject([{ rule: "ledger_not_in_manifest", file: "specs/b/tasks.md" }])
      const entry = source_warnings[0].repair.replace(/.*/, "")
      project.write(".awr/project.toml", project.read(".awr/project.toml") + entry)
      const after = await project.json("ready")
      expect([keysOf(after.ready).includes("b/T001"), after.source_warnings]).toEqual([true, []])
    }
  )
})
