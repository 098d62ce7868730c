import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { conflict } from "./support/conflicts.ts"
import { formats } from "./support/merge-ledgers.ts"
import { folderWith, projectAt } from "./support/project.ts"

const manifest = (path, adapter, write = true) =>
  `[project]\nname = "Merge"\n\n[[sources]]\ndomain = "ledger"\nrole = "primary"\npath = "${path}"\nadapter = "${adapter}"\n${write ? "write = true\n" : ""}`

const writing = (path, text) => (project) => project.write(path, text)

/** A project whose ledger is in conflict. `source` is what the manifest names. */
const inConflict = ({ path, adapter, source = path, write: _, ...options }, [base, ours, theirs]) => {
  const project = folderWith({
    ".awr/project.toml": manifest(source, adapter, options.writable),
    ...(base !== undefined && { [path]: base }),
    ...options.files
  })
  conflict(project, writing(path, ours), writing(path, theirs), options.command)
  return project
}

const task = (n, title, done = false) => ({ n, title, done })
const accept = ["source", "resolve", "--accept"]
const list = (...marks) => marks.map((mark) => `- [${mark[0]}] ${mark.slice(1)}\n`).join("")
const ticks = [list(" Paint", " Feed"), list("xPaint", " Feed"), list(" Paint", "xFeed")]
const ticked = list("xPaint", "xFeed")

it.each(Object.entries(formats))("keeps both ticks and both new tasks in %s", async (_, format) => {
  const project = inConflict(
    format,
    [
      [task(1, "Paint"), task(2, "Feed")],
      [task(1, "Paint", true), task(2, "Feed cats"), task(3, "Sand")],
      [task(1, "Paint"), task(2, "Feed", true), task(3, "Dig")]
    ].map(format.write)
  )
  expect(await project.json(...accept)).toMatchObject({ ok: true, files: [{ outcome: "settled" }] })
  expect(project.read(format.path)).toBe(
    format.write([task(1, "Paint", true), task(2, "Feed cats", true), task(3, "Sand"), task(4, "Dig")])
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

it("leads from the fault of a ledger that is only read to a finished merge", async () => {
  const project = inConflict({ ...formats.checklist, writable: false }, ticks)
  const marked = project.read("TODO.md")
  expect((await project.refusal("status")).hint).toContain("awr source resolve --accept")
  expect(await project.text("source", "resolve")).toContain("Next: awr init --allow-writes --accept && awr source")
  expect((await project.refusal(...accept)).hint).toContain("awr init --allow-writes --accept")
  await project.json("init", "--allow-writes", "--accept")
  expect(await project.json("source", "resolve")).toMatchObject({ ok: true, applied: false })
  expect(project.read("TODO.md")).toBe(marked)

  expect(await project.text(...accept)).toContain("Next: git add -- TODO.md")
  expect(project.git("ls-files", "--unmerged")).toContain("TODO.md")
  expect((await project.json("work", "list", "--status", "completed")).items).toHaveLength(2)
  expect((await project.json(...accept)).files).toMatchObject([{ outcome: "unmarked" }])
  project.git("add", "TODO.md")
  expect(await project.text(...accept)).toContain("No ledger has a merge conflict.")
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

it("leaves only the disputed value between markers, however often it runs", async () => {
  const project = inConflict(formats.checklist, [
    list(" Paint", " Feed", " Dig"),
    list("xPaint", " Feed cats", " Dig"),
    list(" Paint", " Feed dogs", "xDig")
  ])
  for (const _ of [1, 2]) {
    const { code, stdout, stderr } = await project.run(...accept)
    expect(code).toBe(1)
    expect(stdout).toContain('TODO.md:2: title of "Feed"')
    expect(stderr).toContain("git add -- TODO.md")
    expect(project.read("TODO.md")).toBe(
      `${list("xPaint")}<<<<<<< HEAD | title of "Feed"\n${list(" Feed cats")}=======\n${list(" Feed dogs")}>>>>>>> other\n${list("xDig")}`
    )
  }
})

it("keeps what a person has edited since, inside the markers and outside", async () => {
  const project = inConflict(formats.checklist, ticks)
  project.edit("TODO.md", "[x] Paint", "[x] Paint twice")
  project.write("TODO.md", project.read("TODO.md") + list(" Dig"))
  await project.json(...accept)
  expect(project.read("TODO.md")).toBe(list("xPaint twice", "xFeed", " Dig"))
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
