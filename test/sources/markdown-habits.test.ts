import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { conflictMarker } from "../../src/layers/formats/conflict-marker.ts"
import { readMarkdownLedger } from "../../src/layers/formats/markdown/ledger.ts"

const read = (text: string) =>
  Either.getOrThrow(readMarkdownLedger({ path: "tasks.md", text, domain: "ledger", options: {} })).work
const lastDependencies = (text: string) =>
  read(text)
    .at(-1)
    ?.depends_on.map(({ key }) => key)

describe("checklists that tools write", () => {
  it.each([
    ["Sow. Depends on T001.", ["T001"]],
    ["Sow (FR-1; depends on T001 and T002)", ["T001", "T002"]],
    ["Sow (depends on T001 (beds, paths), T002)", ["T001", "T002"]],
    ["Sow (after T002)", ["T002"]],
    ["播种（依赖 T001、T002）", ["T001", "T002"]],
    ["Sow (after 3 dry days)", []],
    ["Sow (depends on the weather)", []],
    ["Sow (depends on internationalization-and-localization-support)", []],
    ["Fix orders blocked by 403", []]
  ])("reads the dependencies of %j", (title, keys) =>
    expect(lastDependencies(`- [x] T001 Dig\n- [x] T002 Rake\n- [ ] T003 ${title}\n`)).toEqual(keys)
  )

  it("finds parents by number, within one section", () => {
    const work = read("- [ ] 2. Beds\n- [ ] 2.1 Dig\n- [ ] 2.2 Rake\n- [ ] 21. Paths\n# Later\n- [ ] 21.1 Pave\n")
    expect(work.map(({ parent }) => parent)).toEqual([null, "2", "2", null, null])
  })

  it("keeps markers as tags", () =>
    expect(read("- [ ]* 1.1 Weed\n- [ ] T002 [P] [US1, US2] Sow\n")).toMatchObject([
      { title: "Weed", tags: ["optional"] },
      { title: "Sow", tags: ["P", "US1", "US2"] }
    ]))
})

describe("numbers in a dependency cell", () => {
  const rows = (cell: string) =>
    `| ID | Task | Status | Deps |\n|-|-|-|-|\n| 04 | Dig | done | |\n| 05 | Sow | todo | ${cell} |\n`
  it.each(["Stage 4", "orchard plan 05"])("does not take %j for a row", (cell) =>
    expect(lastDependencies(rows(cell))).toEqual([cell])
  )
  it("takes a stage for a row where the rows are stages", () =>
    expect(lastDependencies(`# Stages\n${rows("Stage 4")}`)).toEqual(["04"]))
})

it("takes only a whole word in a Required column for yes", () => {
  const rows = ["yes", "Y", "Yes (v1)", "yet to decide", "no"].map((cell, at) => `| Task ${at} | todo | ${cell} |`)
  const work = read(["| Title | Status | Required |", "|---|---|---|", ...rows].join("\n"))
  expect(work.map(({ required }) => required)).toEqual([true, true, true, false, false])
})

it.each([
  ["```\n<<<<<<< HEAD\n```", undefined],
  ["````md\n```\n<<<<<<< HEAD\n```\n````", undefined],
  ["~~~\n```\n~~~\n<<<<<<< HEAD", 4],
  ["```inline``` code\n<<<<<<< HEAD", 2],
  ["```\r\ncode\r\n```\r\n<<<<<<< HEAD", 4],
  ["One\rTwo\r<<<<<<< HEAD", 3]
])("in %j finds a merge conflict on line %s", (text, line) => {
  expect(conflictMarker("tasks.md", text)?.line).toBe(line)
})
