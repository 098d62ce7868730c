import { rmSync, symlinkSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { companionsAmong } from "../src/services/domain/context/companions.ts"
import { labelDefinedBy, labelKey, labelsCitedIn } from "../src/services/domain/context/labels.ts"
import { headingCarries, referencesIn } from "../src/services/domain/context/references.ts"
import { ledgerOf, projectWith, temporaryFolder } from "./support/project.ts"

const file = (...lines) => `${lines.join("\n")}\n`

/** The first file is the list. */
const projectListing = (files) => projectWith(files, "--ledger", Object.keys(files)[0], "--goal", "Run a nursery")

const contextOf = async (project, title, ...flags) => {
  const { items } = await project.json("work", "list")
  const key = items.find((item) => item.title.includes(title)).external_key
  return (await project.run("context", "compile", "--json", "--work", key, ...flags)).out.work_context
}
const textOf = async (...args) => (await contextOf(...args)).rendered_context
const quotesOf = async (...args) => /\n## Cited by the work\n(.*?)(?:\n\n|\n$)/s.exec(await textOf(...args))?.[1]

describe("references", () => {
  it.each([
    ["_Requirements: 1.1, 2.3_", "REQ-1.1 REQ-2.3"],
    ["**Validates: Requirements 1.2 and 4**", "REQ-1.2 REQ-4"],
    ["_需求：1.1、2.2_", "REQ-1.1 REQ-2.2"],
    ["Requirements: 1.1-1.3, 2.1 (in 5 steps), 3.x", "REQ-1.1 REQ-1.2 REQ-1.3 REQ-2.1 REQ-3"],
    ["[US1] Water (FR-003, SC-010)", "US-1 FR-3 SC-10"],
    ["FR-001–FR-003 and REQ-AUTH-7", "FR-1 FR-2 FR-3 REQ-AUTH-7"],
    ["[P1] Update requirements.txt for version 1.2", ""]
  ])("%s cites %s", (text, keys) => expect(labelsCitedIn(text).map(labelKey).join(" ")).toBe(keys))

  it.each([
    ["### Requirement 2: Watering", "REQ-2"],
    ["### 用户故事 1 - 浇水", "US-1"],
    ["### 3.1 FR-004 Drainage", "FR-4"],
    ["- **FR-003**: Pots drain", "FR-3"],
    ["| `REQ-7` | Pots drain |", "REQ-7"],
    ["## S3 storage", undefined],
    ["- See FR-003", undefined]
  ])("%s defines %s", (line, key) => {
    const label = labelDefinedBy(line)
    expect(label && labelKey(label)).toBe(key)
  })

  it.each([
    ["[a](docs/a%20b.md#one 'title') [b](<c d.md>)", ["docs/a b.md#one", "c d.md#"]],
    ["`docs/a.md`, docs/b.md#two and (#three)", ["docs/a.md#", "docs/b.md#two", "#three"]],
    ["As `a.md` §3.1 and b.md, section 2 say", ["a.md#3.1", "b.md#2"]],
    ["[the guide][guide]", ["docs/guide.md#soil"]],
    ["Update README.md (#12), [x](https://example.test/a.md), https://example.test/b.md, `.env`", []],
    ["```\ncat docs/a.md\n```", []]
  ])("%s links to %j", (text, targets) =>
    expect(
      referencesIn([text], "[guide]: docs/guide.md#soil").links.map(({ path, anchor = "" }) => `${path}#${anchor}`)
    ).toEqual(targets)
  )

  it.each([
    ["T-1", "### T-1: Sow", true],
    ["T-1", "### Sow (T-1)", true],
    ["T-1", "### T-12: Reap", false],
    ["T-1", "## Spring (T-1 to T-4)", false],
    ["2", "### Task 2: Anything", true],
    ["2", "### 2. Sow", true],
    ["2", "## 2. Background", false]
  ])("task %s and the heading %s: %s", (id, heading, carries) =>
    expect(headingCarries(id, "Sow")(heading)).toBe(carries)
  )

  it("takes for a list's documents only those of its own subject", () => {
    const names = ["design.md", "notes.md", "prd-pots.md", "prd-seeds.md", "spec.pdf", "tasks-prd-pots.md"]
    expect(companionsAmong(names, "tasks-prd-pots.md")).toEqual(["prd-pots.md", "design.md"])
  })
})

describe("quotes", () => {
  it("give the cited criteria with their story, and a subtask its parent's", async () => {
    const project = await projectListing({
      "f/tasks.md": file("- [ ] 1. Water", "  - _Requirements: 1.1, 1.3, 2.1, 9.9_", "- [ ] 1.1 Fill the can"),
      "f/requirements.md": file(
        "### Requirement 1",
        "**User Story:** As a grower, I want wet soil.",
        "#### Acceptance Criteria",
        "1. Dry pots get water",
        "2. Wet pots get none",
        "3. Cacti wait",
        "   - for a month",
        "### Requirement 2",
        "2.1 The can is rinsed",
        "2.2 The can is hung up"
      )
    })
    const quotes = [
      "- f/requirements.md:4:",
      "    ### Requirement 1",
      "    **User Story:** As a grower, I want wet soil.",
      "    1. Dry pots get water",
      "    3. Cacti wait",
      "       - for a month",
      "- f/requirements.md:9:",
      "    ### Requirement 2",
      "    2.1 The can is rinsed"
    ].join("\n")
    expect(await quotesOf(project, "Water")).toBe(quotes)
    expect(await quotesOf(project, "Fill the can")).toBe(quotes)
  })

  it("give a story, a bullet and a row by their IDs, and no other task", async () => {
    const project = await projectListing({
      "f/tasks.md": file("- [x] T001 Dig", "- [ ] T002 [US1] Sow as in T001 (FR-002, SC-001)"),
      "f/spec.md": file(
        "### User Story 1 - Sowing",
        "Seeds go in rows.",
        "### User Story 10",
        "```",
        "- FR-002: only an example",
        "```",
        "- **FR-001**: Rows are straight",
        "- **FR-002**: Rows are labelled"
      ),
      "f/measures.md": file("| ID | Target |", "|---|---|", "| T001 | Dug |", "| SC-001 | Nine in ten sprout |")
    })
    expect((await quotesOf(project, "Sow")).split("\n")).toEqual([
      "- f/spec.md:1:",
      "    ### User Story 1 - Sowing",
      "    Seeds go in rows.",
      "- f/spec.md:8:",
      "    - **FR-002**: Rows are labelled",
      "- f/measures.md:4:",
      "    | ID | Target |",
      "    |---|---|",
      "    | SC-001 | Nine in ten sprout |"
    ])
  })

  it("give the section with the task's ID, and linked ones from the list's folder or the root", async () => {
    const project = await projectListing({
      "plan/TODO.md": file(
        "| ID | Task | Status |",
        "|---|---|---|",
        "| T-1 | Mix [soil](a.md#soil--sand), see `docs/b.md` and [pots](#pots) | todo |",
        "| T-12 | Sieve [it](a.md#gone) | todo |",
        "### T-1: Mixing",
        "Use the tub.",
        "### Pots",
        "Clay only."
      ),
      "plan/a.md": file("## Soil & sand", "Two to one.", "## Other", "Not this."),
      "docs/b.md": file("---", "title: B", "---", "<!-- a note -->", "", "Wear gloves.")
    })
    expect((await quotesOf(project, "Mix")).split("\n")).toEqual([
      "- plan/TODO.md:5:",
      "    ### T-1: Mixing",
      "    Use the tub.",
      "- plan/a.md:1:",
      "    ## Soil & sand",
      "    Two to one.",
      "- docs/b.md:4:",
      "    Wear gloves.",
      "- plan/TODO.md:7:",
      "    ### Pots",
      "    Clay only."
    ])
    expect(await quotesOf(project, "Sieve")).toBe("- plan/a.md: The linked section is not there.")
  })

  it("follow a YAML item's links, and leave its terms as they were", async () => {
    const project = await projectListing({ "work-ledger.yaml": ledgerOf({ id: "A", summary: "See docs/a.md#soil" }) })
    const before = await contextOf(project, "Do A")
    project.write("docs/a.md", file("# Soil", "Loam."))
    const after = await contextOf(project, "Do A")
    expect(after.rendered_context).toContain("- docs/a.md:1:\n    # Soil\n    Loam.\n")
    expect(after.terms_hash).toBe(before.terms_hash)
    expect(after.context_hash).not.toBe(before.context_hash)
  })

  it("are clipped to a share of the budget, and left out when there is no room", async () => {
    const rows = Array.from({ length: 400 }, (_, at) => `Row ${at + 2} holds beans.`)
    const project = await projectListing({
      "TODO.md": file("- [ ] Sow [rows](a.md#rows)"),
      "a.md": file("# Rows", ...rows)
    })
    expect(await quotesOf(project, "Sow")).toMatch(/ {4}Row 158 holds beans\.\n {4}\[Continues at a\.md:159\]$/)
    expect(await quotesOf(project, "Sow", "--budget", "600")).toMatch(/\[Continues at a\.md:32\]$/)
    const { required_tokens } = await contextOf(project, "Sow")
    expect(await textOf(project, "Sow", "--budget", `${required_tokens}`)).toMatch(/Left out for space: .*1 quote/)
  })

  it("hold no secret, nothing from outside the project and nothing but Markdown", async () => {
    const outside = join(temporaryFolder(), "outside.md")
    writeFileSync(outside, "Another project's notes.\n")
    const project = await projectListing({
      "TODO.md": file(`- [ ] Sow [a](a.md#login) [b](out.md) [c](env.md) [d](gone.md) [e](bad.md) [f](${outside})`)
    })
    project.write("a.md", file("# Login", `Use ghp_${"a1B2c3".repeat(6)}`))
    project.write(".env", "COLOUR=green\n")
    project.write("bad.md", Buffer.from([0xff, 0xfe, 0x00]))
    symlinkSync(outside, join(project.root, "out.md"))
    symlinkSync(".env", join(project.root, "env.md"))
    expect(await quotesOf(project, "Sow")).toBe("- a.md:1: Not quoted, since it may hold a secret.")
    rmSync(join(project.root, "a.md"))
    expect(await quotesOf(project, "Sow")).toBeUndefined()
  })

  it("are not looked up for an item whose text is withheld", async () => {
    const project = await projectListing({
      "work-ledger.yaml": ledgerOf({ id: "A", summary: "d/a.md" }),
      "d/a.md": file("Loam.")
    })
    project.edit("work-ledger.yaml", "Do A", `Use ghp_${"a1B2c3".repeat(6)}`)
    expect(await quotesOf(project, "Withheld")).toBeUndefined()
  })
})

describe("named files", () => {
  it("are the feature's documents and the rule files, without their text", async () => {
    const project = await projectListing({ "changes/pots/tasks.md": file("- [ ] Sow") })
    const paths = [
      ...["design.md", "proposal.md", "notes.md", "specs/clay/spec.md"].map((name) => `changes/pots/${name}`),
      ...["a", "b", "c", "d", "e"].map((name) => `.cursor/rules/${name}.mdc`),
      ...["AGENTS.md", "changes/CLAUDE.md", ".cursorrules", ".kiro/steering/tech.md"]
    ]
    for (const path of paths) project.write(path, "Unquoted.\n")
    const text = await textOf(project, "Sow")
    expect(text).toContain(
      "Documents: changes/pots/proposal.md, changes/pots/design.md, changes/pots/specs/clay/spec.md\n"
    )
    expect(text).toContain(
      file(
        "- Follow AGENTS.md and changes/CLAUDE.md, not repeated here.",
        "- More rules, not repeated here: .cursorrules, .cursor/rules/, .kiro/steering/tech.md"
      )
    )
    expect(text).not.toContain("Unquoted")
  })
})
