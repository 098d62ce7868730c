import { mkdirSync, renameSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { folderWith, keysOf, ledgerOf, projectWith } from "./support/project.ts"

const list = "- [x] Dig\n- [ ] Sow\n"
const long = Array.from({ length: 30 }, (_, at) => `- [ ] Check ${at}\n`).join("")
const card = (status) => `---\nstatus: ${status}\n---\n# A task\n`
const intake = ".awr/intake/work-ledger.yaml"
const ledgersOf = ({ preview }) => preview.sources.filter(({ domain }) => domain === "ledger").map(({ path }) => path)
const keys = async (project) => keysOf((await project.json("work", "list")).items)
const committed = (files) => {
  const project = folderWith(files)
  for (const words of ["init", "add -A", "commit -m All"]) project.git(...words.split(" "))
  return project
}

describe("the list that init takes", () => {
  it.each([
    ["has any name", { "docs/garden.md": list, "notes.md": "# Notes\n" }, "docs/garden.md"],
    [
      "was made for AWR, even if it is empty",
      { "TODO.md": list, "work-ledger.yaml": "work_items: []\n" },
      "work-ledger.yaml"
    ],
    ["is the one generated earlier", { "TODO.md": list, [intake]: ledgerOf({ id: "A" }) }, intake],
    ["holds work", { "tasks.md": "# Tasks\n\nSee below.\n", "docs/board.md": list }, "docs/board.md"],
    [
      "is the one that AGENTS.md points to",
      { "TODO.md": list, "docs/plan.md": list, "AGENTS.md": "Take the next task from `docs/plan.md`." },
      "docs/plan.md"
    ],
    [
      "does not call itself outdated",
      { "TODO.md": `> Deprecated: see the roadmap\n\n${list}`, "ROADMAP.md": list },
      "ROADMAP.md"
    ],
    [
      "is no checklist or example, however long",
      { "plan.md": list, "docs/release-checklist.md": long, "examples/TODO.md": long },
      "plan.md"
    ],
    ["is generated beside a template", { ".github/x": "", "templates/tasks.md": list }, intake],
    ["is a pattern of siblings", { "docs/work/a/list.md": list, "docs/work/b/list.md": list }, "docs/work/*/list.md"],
    ["is a numbered series", { "docs/sprint-1.md": list, "docs/sprint-2.md": list }, "docs/sprint-*.md"],
    [
      "is a folder of tasks",
      { "notes/issues/a.md": card("open"), "notes/issues/b.md": card("closed") },
      "notes/issues"
    ],
    [
      "is one even if older files have no status",
      {
        "issues/a.md": card("open"),
        "issues/b.md": card("open"),
        ...Object.fromEntries([1, 2, 3].map((n) => [`issues/${n}.md`, "# Old\n"]))
      },
      "issues"
    ],
    [
      "is Ralph's, not the requirements that it was made from",
      {
        "tasks/prd-beds.md": long,
        "tasks/prd-barn.md": long,
        "tools/ralph/prd.json": '{ "userStories": [{ "id": "US-1", "title": "Dig", "passes": false }] }'
      },
      "tools/ralph/prd.json"
    ],
    ["is a PRD if there is no other", { "tasks/prd-beds.md": long }, "tasks/prd-beds.md"],
    ["is JSON", { "prd.json": '[{ "id": "A", "passes": false }]', "config.json": '{ "status": "open" }' }, "prd.json"]
  ])("%s", async (_, files, path) => {
    expect(ledgersOf(await folderWith(files).json("init"))).toEqual([path])
  })

  it("may lie in a hidden folder if Git tracks it, but not be ignored", async () => {
    const project = committed({ ".agent/tasks.md": list, ".gitignore": "TODO.md\n", "TODO.md": list })
    project.write(".cache/TODO.md", list)
    const output = await project.json("init")
    expect([ledgersOf(output), output.preview.passed_over]).toEqual([[".agent/tasks.md"], []])
    expect(output.preview.notes).toEqual([expect.stringContaining("ignored or a link, without --ledger: TODO.md")])
  })

  it("is the one that Git changed lately", async () => {
    const project = folderWith({ "a/TODO.md": list, "b/TODO.md": list })
    const then = project.with({ env: { GIT_COMMITTER_DATE: "2020-01-01T00:00:00Z" } })
    for (const words of ["init", "add a", "commit -m Old"]) then.git(...words.split(" "))
    for (let count = 0; count < 12; count++) project.git("commit", "--allow-empty", "-m", "More")
    for (const words of ["add b", "commit -m New"]) project.git(...words.split(" "))
    expect((await project.json("init")).preview.passed_over).toMatchObject([
      { path: "a/TODO.md", reason: "Git changed it less lately" }
    ])
  })

  it("names each runner-up with a flag that takes it", async () => {
    const project = folderWith({ "TODO.md": list, "old/sprint-1.md": list, "old/sprint-2.md": list })
    expect(await project.text("init")).toMatch(
      /old\/sprint-\*\.md +4 items, 2 open +it looks like an archive +--ledger 'old\/sprint-\*\.md'/
    )
    await project.json("init", "--ledger", "old/sprint-*.md", "--accept")
    expect((await project.json("status")).new_sources).toEqual([])
    expect((await project.json("work", "list")).total).toBe(4)
  })

  it("is joined by decisions that are found by their content", async () => {
    const record = "# Use clay\n\nStatus: Accepted\n\n## Decision\n\nClay.\n"
    const project = await projectWith({ "TODO.md": list, "notes/why/clay.md": record })
    expect((await project.json("decision", "list")).items).toMatchObject([{ title: "Use clay" }])
  })
})

describe("a pattern", () => {
  const archive = (project, name) => {
    mkdirSync(join(project.root, "openspec/changes/archive"), { recursive: true })
    renameSync(...[name, `archive/2026-01-02-${name}`].map((path) => join(project.root, "openspec/changes", path)))
  }
  const changes = {
    "openspec/changes/rye/tasks.md": "- [ ] 1.1 Sow\n",
    "openspec/changes/oat/tasks.md": "- [ ] 1.1 Sow\n"
  }

  it("reads new files, and links one file to another", async () => {
    const project = await projectWith({ "specs/a/tasks.md": "- [ ] A-1 Dig\n" })
    project.write("specs/b/tasks.md", "- [ ] B-1 Sow (depends on A-1)\n")
    expect((await project.json("work", "show", "B-1")).work.depends_on).toEqual([{ key: "a/A-1", required: true }])
    expect((await project.refusal("start", "--new", "Reap")).hint).toContain("specs/b/tasks.md:1:\n- [ ] B-2 Reap")
  })

  it.each([[[]], [Object.keys(changes).flatMap((path) => ["--ledger", path])]])(
    "or an entry for each change keeps an archived one, with its key (%#)",
    async (flags) => {
      const project = await projectWith(changes, ...flags)
      archive(project, "rye")
      expect((await project.json("work", "show", "rye/1.1")).work.archived).toBe(true)
      expect(keysOf((await project.json("ready")).ready)).toEqual(["oat/1.1"])
    }
  )

  it("gives the name of an archived change to a new one", async () => {
    const project = await projectWith(changes)
    archive(project, "rye")
    project.write("openspec/changes/rye/tasks.md", "- [ ] 1.1 Reap\n")
    expect(await keys(project)).toEqual(["oat/1.1", "rye/1.1", "archive/2026-01-02-rye/1.1"])
  })

  it("is not among the files that a verification binds", async () => {
    const project = await projectWith(changes)
    await project.json("start")
    await project.json("verify", "--", process.execPath, "-e", "0")
    project.edit("openspec/changes/rye/tasks.md", "[ ]", "[x]")
    expect((await project.json("done", "--check", "1=Seen")).completion).toBe("verified")
  })
})

describe("an update", () => {
  const manifest = ".awr/project.toml"

  it("is announced, previewed and added behind the user's own text", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] 1. Dig\n" })
    project.write(manifest, `# Ask first\r\n${project.read(manifest).replaceAll("\n", "\r\n")}# The end`)
    const before = project.read(manifest)
    project.write("RULES.md", "# Metric\n\nUse grams.\n")
    project.write("docs/backlog.md", "- [ ] 1. Sow\n")
    project.write("docs/adr/1.md", "# Clay\n\nStatus: accepted\n")
    expect(await project.text("status")).toContain("New, and not read yet: docs/backlog.md, RULES.md, docs/adr.")
    expect((await project.json("init", "--update")).preview.changed).toEqual([
      "docs/backlog.md",
      "RULES.md",
      "docs/adr"
    ])
    await project.json("init", "--accept")
    expect(project.read(manifest)).toBe(before)

    expect((await project.json("init", "--update", "--accept")).state).toBe("updated")
    expect(project.read(manifest).startsWith(before)).toBe(true)
    expect(project.read(manifest)).not.toMatch(/(?<!\r)\n/)
    expect([await keys(project), (await project.json("status")).new_sources]).toEqual([["1", "docs/1"], []])
    expect((await project.json("init", "--update", "--accept")).state).toBe("already_initialized")
  })

  it("leaves what init passed over, until a flag names it", async () => {
    const project = await projectWith({ "TODO.md": list, "BACKLOG.md": "- [ ] Reap\n" }, "--ledger", "TODO.md")
    expect((await project.json("init", "--update", "--accept")).preview.changed).toEqual([])
    await project.json("init", "--ledger", "BACKLOG.md", "--accept")
    expect((await project.json("work", "list")).total).toBe(3)
  })

  it("maps a word in place, and keeps the comments around it", async () => {
    const project = await projectWith({ "TODO.md": "| Task | Status |\n|-|-|\n| Dig | ripe |\n| Sow | raw |\n" })
    project.edit(manifest, 'role = "primary"', 'role   = "primary" # mine')
    const before = project.read(manifest).split("\n")
    for (const word of ["ripe=completed", "raw=planned"]) await project.json("init", "--status-map", word, "--accept")
    expect((await project.json("status")).counts).toEqual({ completed: 1, planned: 1 })
    expect(project.read(manifest).split("\n")).toEqual(expect.arrayContaining(before))
  })

  it("adds a pattern beside the entries of single features, which keep their keys", async () => {
    const project = await projectWith({ "specs/a/tasks.md": "- [ ] T001 Dig\n" }, "--ledger", "specs/a/tasks.md")
    project.write("specs/b/tasks.md", "- [ ] T001 Sow\n")
    expect((await project.json("status")).new_sources).toEqual(["specs/*/tasks.md"])
    await project.json("init", "--update", "--accept")
    expect(await keys(project)).toEqual(["a/T001", "b/T001"])
  })
})

describe("a finding of the secret screen", () => {
  const url = `postgres://shop:${["Xk29", "fjq8", "Lm47"].join("")}@db.example.test/shop`

  it.each(["README.md", "docs/design.md", "docs/adr/1.md"])("in %s does not stop init", async (path) => {
    const project = folderWith({ "TODO.md": list, [path]: `# Set-up\n\nStatus: accepted\n\nUse ${url}\n` })
    const said = (await project.text("init", "--accept")) + (await project.text("start"))
    expect(said).toContain(`${path}:5`)
    expect(said).not.toContain("Xk29")
  })

  it("withholds one item, whose dependents wait", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] T1 Dig\n- [ ] T2 Sow (depends on T1)\n- [ ] T3 Reap\n" })
    project.edit("TODO.md", "Dig", `Dig ${url}`)
    const status = await project.json("status")
    expect([status.blocked, status.waiting, status.ready].map(keysOf)).toEqual([["T1"], ["T2"], ["T3"]])
    expect(await project.text("status")).toContain("TODO.md:1")
    expect((await project.refusal("start", "T1", "--redo")).hint).toContain("Take the value out")
    expect(JSON.stringify(status) + project.read(".awr/index.db")).not.toContain("Xk29")
  })
})
