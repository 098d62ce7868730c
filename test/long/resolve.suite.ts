import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { accept, conflict, inConflict, manifest, task, ticked, ticks, writing } from "../support/conflicts.ts"
import { formats } from "../support/merge-ledgers.ts"
import { folderWith, projectAt } from "../support/project.ts"

it.each(Object.entries(formats))("keeps both ticks and both new tasks in %s", async (_, format) => {
  const project = inConflict(
    format,
    [
      [task(1, "Paint"), task(2, "Feed")],
      [task(1, "Paint", true), task(2, "Feed cats"), task(3, "Sand", true)],
      [task(1, "Paint"), task(2, "Feed", true), task(3, "Dig", true)]
    ].map(format.write)
  )
  expect(await project.json(...accept)).toMatchObject({ ok: true, files: [{ outcome: "settled" }] })
  expect(project.read(format.path)).toBe(
    format.write([task(1, "Paint", true), task(2, "Feed cats", true), task(3, "Sand", true), task(4, "Dig", true)])
  )
})

describe("a Backlog.md task", () => {
  const backlog = { source: "backlog", path: "backlog/tasks/task-1 - Paint.md", adapter: "backlog-md-v1" }
  const file = (fields, boxes = "  ") =>
    `---\nid: task-1\n${fields.join("\n")}\n---\n\n## Acceptance Criteria\n\n- [${boxes[0]}] #1 Dry\n- [${boxes[1]}] #2 Red\n`

  it("keeps both sides' values and boxes, and the later stamp", async () => {
    const project = inConflict(backlog, [
      file(["title: Paint", "status: To Do"]),
      file(["title: Paint", "status: Done", "updated_date: '2026-01-02 09:00'"], "x "),
      file(["title: Paint it", "status: To Do", "updated_date: '2026-01-02 10:00'"], " x")
    ])
    await project.json(...accept)
    expect(project.read(backlog.path)).toBe(
      file(["title: Paint it", "status: Done", "updated_date: '2026-01-02 10:00'"], "xx")
    )
  })

  it("that both sides made is settled where they agree, and left where they are two tasks", async () => {
    const made = (...versions) =>
      inConflict(backlog, [undefined, ...versions.map((fields) => file([...fields, "status: To Do"]))])
    const same = made(["title: Paint", "updated_date: 2026-01-03"], ["title: Paint", "updated_date: 2026-01-02"])
    await same.json(...accept)
    expect(same.read(backlog.path)).toBe(file(["title: Paint", "updated_date: 2026-01-03", "status: To Do"]))
    const { out } = await made(["title: Paint"], ["title: Dig"]).run("--json", ...accept)
    expect(out.files[0].conflicts).toEqual([{ line: 3, item: "Paint", values: ["ID"] }])
  })
})

it.each([
  ["rebase", "other"],
  ["cherry-pick", "other"],
  ["stash", "pop"],
  ["-c", "merge.conflictStyle=diff3", "merge", "other"],
  ["-c", "merge.conflictStyle=zdiff3", "merge", "other"]
])("settles what git %s %s leaves", async (...command) => {
  const project = inConflict({ ...formats.checklist, command }, ticks)
  await project.json(...accept)
  expect(project.read("TODO.md")).toBe(ticked)
})

it.each([
  ["stored", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`, {}, "\uFEFF"],
  ["added by Git", (text) => text, { ".gitattributes": "*.md text eol=crlf\n" }, ""]
])("keeps CRLF that is %s, and any BOM", async (_, saved, files, bom) => {
  const project = inConflict({ ...formats.checklist, files }, ticks.map(saved))
  await project.json(...accept)
  expect(project.read("TODO.md")).toBe(bom + ticked.replaceAll("\n", "\r\n"))
})

it("works in a subfolder, on that project's ledger alone", async () => {
  const top = folderWith({ "app/.awr/project.toml": manifest("TODO.md", "markdown-ledger-v1") })
  const both = (text) => () => ["TODO.md", "app/TODO.md"].forEach((path) => top.write(path, text))
  both(ticks[0])()
  conflict(top, both(ticks[1]), both(ticks[2]))
  await projectAt(join(top.root, "app")).json(...accept)
  expect([top.read("app/TODO.md"), top.read("TODO.md")]).toEqual([ticked, expect.stringContaining("<<<<<<<")])
})

it.each([
  ["half-removed markers", (project) => project.edit("TODO.md", "=======\n", "")],
  ["markers that were staged", (project) => project.git("add", "TODO.md")]
])("writes nothing over %s, and names a way back that works", async (_, spoil) => {
  const project = inConflict(formats.checklist, ticks)
  spoil(project)
  const saved = project.read("TODO.md")
  expect((await project.refusal(...accept)).hint).toContain("git checkout --merge -- TODO.md")
  expect(project.read("TODO.md")).toBe(saved)
  project.git("checkout", "--merge", "--", "TODO.md")
  await project.json(...accept)
  expect(project.read("TODO.md")).toBe(ticked)
})

it("does not renumber a task whose ID the journal has a history for", async () => {
  const { path, adapter, write } = formats.YAML
  const project = folderWith({ ".awr/project.toml": manifest(path, adapter), [path]: write([task(1, "Paint")]) })
  const adding = (title) => writing(path, write([task(1, "Paint"), task(2, title)]))
  conflict(project, adding("Sand"), adding("Dig"))
  project.git("merge", "--abort")
  await project.json("start", "T-2")
  project.git("commit", "-am", "Start")
  expect(() => project.git("merge", "other")).toThrow()
  const { out } = await project.run("--json", ...accept)
  expect(out.files).toMatchObject([{ outcome: "partly", renumbered: [], conflicts: [{ values: ["ID"] }] }])
})

it("leaves a file that one side removed", async () => {
  const project = folderWith({ ".awr/project.toml": manifest("TODO.md", "markdown-ledger-v1"), "TODO.md": ticks[0] })
  conflict(project, writing("TODO.md", ticks[1]), () => project.git("rm", "TODO.md"))
  expect((await project.refusal(...accept)).hint).toContain("One side removed")
})
