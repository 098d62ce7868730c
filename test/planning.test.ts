import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { dominantPattern, numberedId } from "../src/services/domain/planning/keys.ts"
import { keysOf, ledgerOf, projectAt, projectOf, projectWith, temporaryFolder } from "./support/project.ts"

const file = "work-ledger.yaml"
const create = (title, ...flags) => ["work", "create", "--title", title, ...flags]
const edit = (key, ...flags) => ["work", "edit", key, ...flags, "--accept"]
const plan = ["work", "create", "--input", "-", "--accept"]
const piping = (project, value) => project.with({ stdin: JSON.stringify(value) })
const added = async (project, ...args) => keysOf((await project.json(...create(...args), "--accept")).created)

const manifest = (...ledgers) =>
  [
    '[project]\nname = "P"\ncontext_profile = "minimal"',
    ...ledgers.map(
      ([path, options = ""]) =>
        `[[sources]]\ndomain = "ledger"\nrole = "primary"\npath = "${path}"\nadapter = "yaml-ledger-v1"\n` +
        `[sources.options]\n${options}`
    )
  ].join("\n")

describe("work create", () => {
  it("previews without writing or reserving, then writes what it showed", async () => {
    const project = await projectOf({ id: "T-007" })
    const before = project.read(file)
    const args = create("Add search", "--criterion", "Finds: titles", "--depends-on", "T-007")
    const shown = await project.json(...args)
    const entry = [
      "  - id: T-008",
      "    title: Add search",
      "    status: planned",
      "    goal: G",
      "    depends_on: [T-007]",
      '    acceptance: ["Finds: titles"]'
    ]
    expect(shown.preview.diff).toEqual(entry.map((line) => `+ ${line}`))
    expect(await project.json(...args)).toEqual(shown)
    expect(await project.text(...args)).toMatch(/Nothing was written[^]*--accept\n$/)
    expect(project.read(file)).toBe(before)

    const pins = ["--expected-preview", shown.preview.fingerprint, "--expected-revision", `${shown.project_revision}`]
    expect(await project.json(...args, "--accept", ...pins, "--actor", "ann")).toMatchObject({
      applied: true,
      created: [{ external_key: "T-008", title: "Add search" }],
      incomplete: [{ external_key: "T-008", lacks: ["next_action"] }],
      proposal: { status: "applied", actor: "ann" },
      event: { event_type: "work.created", work: "T-008" }
    })
    expect(project.read(file)).toBe(`${before}${entry.join("\n")}\n`)
  })

  it("refuses an outdated preview or revision, but answers a repeated key with its first receipt", async () => {
    const project = await projectOf({ id: "T-1" })
    const { preview, project_revision } = await project.json(...create("A"))
    const pinned = create("A", "--accept", "--expected-preview", preview.fingerprint)
    const first = await project.json(...pinned, "--request-key", "k")
    const written = project.read(file)

    expect(await project.json(...pinned, "--request-key", "k")).toEqual(first)
    expect((await project.refusal(...pinned)).code).toBe("SourceConflict")
    expect((await project.refusal(...create("B", "--accept", "--request-key", "k"))).code).toBe("MutationConflict")
    const old = await project.refusal(...create("B", "--accept", "--expected-revision", `${project_revision}`))
    expect(old.code).toBe("RevisionConflict")
    expect(project.read(file)).toBe(written)
  })

  it("files a plan in a blank project, and start takes its first item", async () => {
    const project = await projectWith({}, "--goal", "Build a kiln")
    const step = (title, more) => ({ title, acceptance: `${title} is done`, next_action: "Measure", ...more })
    const { created } = await piping(project, [
      step("Lay the base"),
      step("Build the walls", { depends_on: [1] }),
      step("Fire it", { id: "FIRE", depends_on: ["build the walls"] }),
      step("Unload", { depends_on: "FIRE" })
    ]).json(...plan)
    expect(keysOf(created)).toEqual(["TASK-001", "TASK-002", "FIRE", "TASK-003"])
    expect(project.read(".awr/intake/work-ledger.yaml").match(/depends_on: .*/g)).toEqual([
      "depends_on: [TASK-001]",
      "depends_on: [TASK-002]",
      "depends_on: [FIRE]"
    ])
    await project.json("start")
    expect(keysOf((await project.json("work", "list", "--status", "in_progress")).items)).toEqual(["TASK-001"])
  })

  it("takes one item as an object, and links no goal when several are open", async () => {
    const second = "  - { id: H, title: Other, status: active, summary: More }\nwork_items:"
    const project = await projectWith({ [file]: ledgerOf({ id: "T-1" }).replace("work_items:", second) })
    const { incomplete } = await piping(project, { title: "A", acceptance: ["a"], next_action: "Go" }).json(...plan)
    expect(incomplete).toEqual([{ external_key: "T-2", lacks: ["goal"] }])
  })

  it("reads a JSON number as a position, and a string as a key", async () => {
    const project = await projectOf({ id: "1" })
    await piping(project, [{ title: "A" }, { title: "B", depends_on: [1, "1"] }]).json(...plan)
    expect(project.read(file)).toContain("depends_on: [2, 1]")
  })

  it.each([
    [[{ title: "A", goal: "H" }], 'no goal "H"'],
    [[{ title: "A", depends_on: "T-1" }], '"T-1" is no known work'],
    [[{ title: "A", acceptance: ["x", " x"] }], '"x" twice'],
    [[{ title: "A", id: "T-10" }], "T-10 already exists"],
    [[{ id: "X" }, { id: "X" }], "ID X twice"],
    [
      [
        { id: "X", depends_on: 2 },
        { id: "Y", depends_on: "X" }
      ],
      "X → Y → X"
    ],
    [[{ id: "GHOST", depends_on: "T-10" }], "GHOST → T-10 → GHOST"],
    [[{ title: "A" }, { title: "A" }, { title: "B", depends_on: "A" }], 'have the title "A"'],
    [[{ title: "A" }, { summary: "B" }], "Item 2 of the list has no title"],
    [[], "empty"]
  ])("refuses %j", async (items, message) => {
    const project = await projectOf({ id: "T-10", depends_on: ["GHOST"] })
    const before = project.read(file)
    expect((await piping(project, items).refusal(...plan)).message).toContain(message)
    expect(project.read(file)).toBe(before)
    expect(await added(project, "Next")).toEqual(["T-11"])
  })

  it.each([
    [["A-1", "B_009", "B_002"], "B_010"],
    [["T099", "T100"], "T101"],
    [["7", "12"], "13"],
    [["login", "oauth2"], undefined]
  ])("follows %j with %s", (ids, expected) => {
    const pattern = dominantPattern(ids)
    expect(pattern && numberedId(pattern, pattern.highest + 1)).toBe(expected)
  })

  it("finds the highest ID in the middle of a long ledger", async () => {
    const items = Array.from({ length: 300 }, (_, at) => ({ id: `T-${at === 150 ? 350 : at + 1}` }))
    expect(await added(await projectOf(...items), "A")).toEqual(["T-351"])
  })

  it("gives two worktrees different IDs", async () => {
    const main = await projectOf({ id: "T-1" })
    main.git("init", "-q")
    main.git("add", "-A")
    main.git("commit", "-qm", "Begin")
    const other = projectAt(join(temporaryFolder(), "other"))
    main.git("worktree", "add", "-q", other.root)

    expect(await added(main, "A")).toEqual(["T-2"])
    expect(await added(other, "B")).toEqual(["T-3"])
    expect(await added(main, "C")).toEqual(["T-4"])
    expect(other.read(file).match(/T-\d$/gm)).not.toContain("T-2")
    expect((await other.refusal(...create("D", "--id", "T-4", "--accept"))).message).toContain("another checkout")
  })

  it("asks which ledger, and minds its key prefix", async () => {
    const project = await projectOf({ id: "T-1" }, { id: "T-2" })
    project.write("web.yaml", "work_items:\n  - id: W-01\n    status: ready\n")
    project.write(".awr/project.toml", manifest([file], ["web.yaml", 'key_prefix = "web"']))
    expect((await project.refusal(...create("A"))).hint).toContain("work-ledger.yaml, web.yaml")
    const flags = ["--ledger", "web.yaml", "--depends-on", "W-01", "--depends-on", "T-2"]
    expect(await added(project, "A", ...flags)).toEqual(["web/W-02"])
    expect(project.read("web.yaml")).toMatch(/- id: W-02\n[^]*depends_on: \[W-01, T-2\]/)
    expect(await added(project, "B", "--ledger", file)).toEqual(["T-3"])
  })

  it("adds only a name to an ID-to-status ledger", async () => {
    const project = await projectWith({ [file]: "progress:\n  login: done\n  logout: planned\n" })
    expect(await added(project, "Add search")).toEqual(["add-search"])
    expect(project.read(file)).toBe("progress:\n  login: done\n  logout: planned\n  add-search: planned\n")
    expect(await project.refusal(...create("B", "--summary", "More"))).toMatchObject({
      code: "MutationUnsupported",
      details: { rule: "field_unwritable" }
    })
  })

  it.each([
    ["# Tasks\n\n- [ ] Dig\n", "after tasks.md:3:\n- [ ] Plant"],
    ["| ID | Title | Status |\n|---|---|---|\n| T-1 | Dig | ready |\n", "after tasks.md:3:\n| T-2 | Plant | ready |"]
  ])("says what to write in a Markdown ledger", async (text, hint) => {
    const project = await projectWith({ "tasks.md": text })
    const refusal = await project.refusal(...create("Plant", "--accept"))
    expect(refusal).toMatchObject({ code: "MutationUnsupported", hint: expect.stringContaining(hint) })
    expect((await project.refusal(...edit("Dig", "--title", "Hoe"))).hint).toBe(
      'Edit tasks.md:3 yourself: set title to "Hoe"'
    )
    expect(project.read("tasks.md")).toBe(text)
  })
})

describe("a plan", () => {
  it.each([
    ["  Acceptance: It is level\n  Priority: P1\n"],
    ["Acceptance: It is level\nPriority: P1\n"],
    ["  Priority: P1\n  Acceptance:\n  - It is level\n"]
  ])("may give a task's fields without bullets", async (fields) => {
    const project = await projectOf({ id: "A" })
    await project.with({ stdin: `- [ ] Pour the\n  floor\n${fields}` }).json("add", "--plan", "-")
    const { work } = await project.json("work", "show", "Pour")
    expect([work.title, work.priority, work.acceptance]).toEqual(["Pour the floor", "P1", ["It is level"]])
  })
})

describe("work edit", () => {
  it("changes only what differs", async () => {
    const project = await projectOf({ id: "A", status: "draft" }, { id: "B" })
    const before = project.read(file)
    const args = ["work", "edit", "A", "--activate", "--goal", "G", "--title", "Dig"]
    const { preview, changed } = await project.json(...args)
    expect(changed).toEqual(["title", "status"])
    expect(preview).toMatchObject({
      line: 5,
      diff: ["-     title: Do A", "-     status: draft", "+     title: Dig", "+     status: planned"]
    })
    expect(project.read(file)).toBe(before)
    await project.text(...args, "--accept", "--expected-preview", preview.fingerprint)
    expect(project.read(file)).toBe(before.replace("Do A", "Dig").replace("draft", "planned"))
    expect((await project.refusal(...args)).message).toBe("A already says that, so there is nothing to change.")
    expect((await project.refusal(...edit("B", "--activate"))).code).toBe("InvalidTransition")
    expect((await project.refusal(...edit("B"))).message).toBe("Name a field to change.")
  })

  it("replaces and clears dependencies, and refuses a cycle however long", async () => {
    const chain = Array.from({ length: 250 }, (_, at) => ({ id: `T-${at}`, depends_on: at ? [`T-${at - 1}`] : [] }))
    const project = await projectOf(...chain)
    expect((await project.refusal(...edit("T-0", "--depends-on", "T-2"))).message).toContain("T-0 → T-2 → T-1 → T-0")
    expect((await project.refusal(...edit("T-0", "--depends-on", "T-0"))).message).toContain("T-0 → T-0")
    expect((await project.refusal(...edit("T-0", "--depends-on", "T-249"))).details.rule).toBe("dependency_cycle")
    await piping(project, { depends_on: [] }).json(...edit("T-1", "--input", "-"))
    await project.json(...edit("T-0", "--depends-on", "T-249"))
    expect(keysOf((await project.json("ready")).ready)).toEqual(["T-1"])
  })

  it("keeps the title and criteria of completed work", async () => {
    const project = await projectOf({ id: "A", status: "completed" })
    for (const flag of ["--title", "--acceptance"]) {
      expect((await project.refusal(...edit("A", flag, "New"))).hint).toContain("awr work reopen A")
    }
    expect((await project.json(...edit("A", "--summary", "Notes"))).changed).toEqual(["summary"])
  })

  it("leaves held work to its holder", async () => {
    const project = await projectOf({ id: "A" })
    await project.as("ann").json("start", "A")
    const refusal = await project.as("bob").refusal(...edit("A", "--priority", "P0"))
    expect(refusal).toMatchObject({ code: "ClaimConflict", details: { holder: "ann" } })
    expect((await project.as("ann").json(...edit("A", "--priority", "P0"))).changed).toEqual(["priority"])
  })
})
