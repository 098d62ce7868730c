import { readdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { parse as parseToml } from "smol-toml"
import { describe, expect, it } from "vitest"
import { folderWith, keysOf, ledgerOf, projectWith, temporaryFolder } from "./support/project.ts"

const todo = "- [x] Parse\n- [ ] Print\n"
const tableOf = (...rows) => `| ID | Title | Status |\n|---|---|---|\n${rows.map((row) => `| ${row} |\n`).join("")}`
const listing = (project) => readdirSync(project.root, { recursive: true }).sort()
const manifestOf = (project) => parseToml(project.read(".awr/project.toml"))
const sourcesOf = (project) => manifestOf(project).sources.map(({ domain, role, path }) => `${domain} ${role} ${path}`)
const workOf = async (project) => (await project.json("work", "list")).items

describe("the preview", () => {
  it("writes nothing, and shows what was understood and what was not", async () => {
    const project = folderWith({ "TODO.md": tableOf("A | Parse | done", "B | Print | frobbed") })
    const { preview, organization } = await project.json("init")
    expect(preview.sources[0]).toMatchObject({
      path: "TODO.md",
      statuses: { completed: 1, unknown: 1 },
      first_titles: ["Parse", "Print"]
    })
    expect(organization.business_execution_ready).toBe(false)
    const text = await project.text("init", "--goal", "Read it all")
    expect(text).toMatch(/TODO\.md:4: .*"frobbed".*\n.*--status-map/)
    expect(text).toMatch(/Next: awr init --goal 'Read it all' --accept\n$/)
    expect(listing(project)).toEqual(["TODO.md"])
  })

  it("has one fingerprint in any folder, while each project gets its own key", async () => {
    const [one, other] = [folderWith({ "TODO.md": todo }), folderWith({ "TODO.md": todo })]
    const { fingerprint } = (await one.json("init")).preview
    for (const project of [one, other]) await project.json("init", "--accept", "--expected-preview", fingerprint)
    expect(manifestOf(one).project.external_key).not.toBe(manifestOf(other).project.external_key)
  })

  it("cannot be accepted once a source or a flag differs", async () => {
    const project = folderWith({ "TODO.md": todo })
    const accept = ["init", "--accept", "--expected-preview", (await project.json("init")).preview.fingerprint]
    expect((await project.refusal(...accept, "--goal", "Other")).code).toBe("SourceConflict")
    project.edit("TODO.md", "[ ]", "[x]")
    expect((await project.refusal(...accept)).code).toBe("SourceConflict")
    expect(listing(project)).toEqual(["TODO.md"])
  })
})

describe("acceptance", () => {
  it("gives a blank project a draft goal and intake work that is not business work", async () => {
    const project = folderWith()
    const { created, organization } = await project.json("init", "--accept")
    expect(created).toEqual([".awr/intake/GOALS.md", ".awr/intake/work-ledger.yaml", ".awr/project.toml"])
    expect(organization).toMatchObject({ state: "needs_organization", goals: [{ status: "draft" }] })
    expect(keysOf(await workOf(project))).toEqual(["INTAKE-001"])
    expect(manifestOf(project).project.context_profile).toBe("minimal")
    expect(manifestOf(project).sources[0].options.ordinary_work_policy.kinds).toEqual(["intake"])
  })

  it("reads conventional files in any letter case, and generates nothing beside them", async () => {
    const project = await projectWith({
      "work-ledger.yaml": ledgerOf({ id: "A" }),
      "docs/Rules.md": "# Be kind\n\nAlways.\n",
      "docs/adr/0001-x.md": "# X\n\nStatus: Accepted\n",
      "readme.md": "# Hello\n",
      "CLAUDE.md": "# Notes\n"
    })
    expect(sourcesOf(project)).toEqual([
      "ledger primary work-ledger.yaml",
      "rules primary docs/Rules.md",
      "decisions supporting docs/adr",
      "plan supporting CLAUDE.md",
      "plan supporting readme.md"
    ])
    expect(manifestOf(project).sources[1].options).toEqual({ severity: "hard", scope: "project", value: "*" })
  })

  it("uses --goal only when the project states none, and says so otherwise", async () => {
    const goalless = await folderWith({ "ledger.yaml": "work_items: []\n" }).json("init", "--goal", "Mine")
    expect(goalless.organization.goals).toMatchObject([{ title: "Mine", status: "active", source_declared: true }])
    const stated = await folderWith({ "ledger.yaml": ledgerOf({ id: "A" }) }).json("init", "--goal", "Mine")
    expect(stated.organization.goals).toMatchObject([{ key: "G" }])
    expect(stated.preview.notes).toEqual([expect.stringContaining("--goal is not used")])
  })

  it("turns plan headings into planned reviews", async () => {
    const project = await projectWith({ "PLAN.md": "Intro\n\n# Search: #1 [a]\n\n# Export\n", "README.md": "# Hi\n" })
    expect((await workOf(project)).slice(1)).toMatchObject([
      { title: "Review plan section: Search: #1 [a]", status: "planned" },
      { title: "Review plan section: Export", status: "planned" }
    ])
  })

  it.each([
    ['Ship *C#* <b>"now"</b> & [1] \\ `x` {y} 文档 #', undefined],
    ["Ship {#other status=draft} it", "Ship…"],
    ["Ship\n# Another goal\n```\n<<<<<<< HEAD", "Ship"]
  ])("keeps the goal %j as text", async (goal, title = goal) => {
    const { organization } = await folderWith().json("init", "--goal", goal, "--accept")
    expect(organization.goals).toMatchObject([{ key: ".awr/intake/GOALS.md#intake-goal", title, status: "active" }])
  })

  it("keeps odd paths and mapped words as text", async () => {
    const path = "工作 [1] 'x'.md"
    const flags = ["--ledger", path, "--status-map", 'a"b.c=blocked', "--field-map", "title=What]"]
    const project = await projectWith({ [path]: '| What] | Status |\n|---|---|\n| Parse | a"b.c |\n' }, ...flags)
    expect(await workOf(project)).toMatchObject([{ title: "Parse", status: "blocked" }])
  })

  it("fails on a faulty source with its line, but only leaves out a faulty README", async () => {
    const project = folderWith({
      "ledger.yaml": "work_items:\n  - id: A\n    id: B\n",
      "README.md": Buffer.from([255])
    })
    const { details } = await project.refusal("init", "--accept")
    expect(details).toMatchObject({
      location: { locator: "project://ledger.yaml", line: 3 },
      repair: expect.any(String)
    })
    expect((await project.run("init")).code).toBe(1)
    expect(listing(project)).toEqual(["README.md", "ledger.yaml"])

    project.write("ledger.yaml", ledgerOf({ id: "A" }))
    expect((await project.json("init", "--accept")).preview.notes).toEqual([expect.stringContaining("README.md")])
    expect(sourcesOf(project)).toEqual(["ledger primary ledger.yaml"])
  })

  it("changes nothing a second time, and refuses flags that it would have to ignore", async () => {
    const project = await projectWith({ "TODO.md": todo })
    const manifest = project.read(".awr/project.toml")
    expect(await project.text("init")).toContain("already initialized")
    expect(await project.json("init", "--accept")).toMatchObject({ state: "already_initialized", created: [] })
    expect((await project.refusal("init", "--accept", "--goal", "New")).details.flags).toEqual(["--goal"])
    expect(project.read(".awr/project.toml")).toBe(manifest)
  })

  it("reuses generated files whose manifest is gone, and never overwrites one that it cannot see", async () => {
    const project = await projectWith({}, "--goal", "First")
    rmSync(join(project.root, ".awr/project.toml"))
    project.write(".gitignore", ".awr/\n")
    expect((await project.refusal("init", "--accept")).code).toBe("SourceConflict")
    project.write(".gitignore", "")
    const { created, organization } = await project.json("init", "--accept")
    expect(created).toEqual([".awr/project.toml"])
    expect(organization.goals).toMatchObject([{ title: "First" }])
  })

  it("neither reads nor writes outside the project", async () => {
    const [project, outside] = [folderWith(), folderWith({ "TODO.md": todo })]
    expect((await project.refusal("init", "--ledger", join(outside.root, "TODO.md"))).code).toBe("RuleViolation")
    symlinkSync(outside.root, join(project.root, ".awr"))
    expect((await project.refusal("init", "--accept")).code).toBe("RuleViolation")
    expect(listing(outside)).toEqual(["TODO.md"])
  })
})

describe("rival ledgers", () => {
  const rivals = { "api/TODO.md": tableOf("T1 | Serve | todo"), "web/TODO.md": tableOf("T1 | Draw | todo") }

  it("ask for a choice and say how to make it", async () => {
    const project = folderWith(rivals)
    const { state, organization } = await project.json("init")
    expect(state).toBe("needs_choice")
    expect(organization.gap_counts.authority_ambiguous).toBe(2)
    expect((await project.refusal("init", "--accept")).hint).toContain("awr init --ledger api/TODO.md")
    expect(listing(project)).not.toContain(".awr")
  })

  it("are told apart by their folders when chosen together", async () => {
    const project = await projectWith(rivals, "--ledger", "api/TODO.md", "--ledger", "web/TODO.md")
    expect(keysOf(await workOf(project))).toEqual([expect.stringMatching(/^api.T1/), expect.stringMatching(/^web.T1/)])
  })

  it("are named from the working directory inside the project, and from the root outside it", async () => {
    const project = folderWith(rivals)
    const chosen = async (cwd, path) =>
      (await project.with({ cwd }).json("--project", project.root, "init", "--ledger", path)).preview.sources[0].path
    expect(await chosen(join(project.root, "web"), "TODO.md")).toBe("web/TODO.md")
    expect(await chosen(temporaryFolder(), "api/TODO.md")).toBe("api/TODO.md")
  })
})
