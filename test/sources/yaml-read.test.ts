import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { readYamlLedger } from "../../src/layers/formats/yaml/ledger.ts"
import type { SourceOptions } from "../../src/services/domain/sources/manifest.ts"

const attempt = (text: string, options: SourceOptions = {}) =>
  readYamlLedger({ path: "ledger.yaml", domain: "ledger", text, options })
const read = (text: string, options?: SourceOptions) =>
  Either.getOrThrowWith(attempt(text, options), (fault) => new Error(JSON.stringify(fault)))
const faultOf = (text: string, options?: SourceOptions) => Either.getOrThrow(Either.flip(attempt(text, options)))
const item = (...lines: Array<string>) => `work_items:\n  - id: A\n${lines.map((line) => `    ${line}\n`).join("")}`

const full = `goals:
  ship:
    title: Ship it
    status: active
    acceptance: Sold
milestones:
  - id: M1
    name: First
    success_criteria: [Out]
work_items:
  # The first one.
  - external_key: 007
    title: no
    status: In_Progress
    priority: 1.10
    score: -3
    goals: ship
    deliverables: [src/a.ts]
    required_for_v1: true
    summary: >
      Two
      lines
    dependencies: [B, { key: C, required: false }]
    evidence: [a.json, { path: b.json, summary: Ran }]
    verification: { evidence_level: implemented }
    ordinary_completion: { version: 1, by: "7" }
    custom: { anything: [goes] }

  - { id: B, status: completed, evidence_level: none, blocker: ~ }
`

describe("reading a YAML ledger", () => {
  it("reads every kind of record, with its spelling and place", () => {
    const { goals, plans, work, warnings } = read(full)
    expect(goals).toMatchObject([{ external_key: "ship", title: "Ship it", success_criteria: ["Sold"] }])
    expect(goals[0]?.place).toEqual({ pointer: "/goals/ship", start_line: 2, end_line: 5 })
    expect(plans).toMatchObject([{ external_key: "M1", kind: "milestone", title: "First", acceptance: ["Out"] }])
    expect(work).toMatchObject([
      {
        external_key: "007",
        title: "no",
        status: "in_progress",
        raw_status: "In_Progress",
        priority: "1.10",
        score: -3,
        goals: ["ship"],
        paths: ["src/a.ts"],
        required: true,
        summary: "Two lines",
        depends_on: [
          { key: "B", required: true },
          { key: "C", required: false }
        ],
        evidence: [
          { locator: "a.json", summary: null },
          { locator: "b.json", summary: "Ran" }
        ],
        evidence_level: "implemented",
        ordinary_completion: { version: 1, by: "7" },
        place: { pointer: "/work_items/0", start_line: 12, end_line: 27 }
      },
      { title: "B", status: "completed", evidence_level: null, blocker: null, required: false }
    ])
    expect(warnings).toEqual([])
  })

  it.each(["\r\n", "\r"])("reads the same facts with %j line endings", (eol) => {
    expect(read(full.replaceAll("\n", eol))).toEqual(read(full))
  })

  it.each(["work_items: []", "work_items:\n", "work_items: {}", "tasks: []", "[]", "goals: []", "work_items:\n---\n"])(
    "takes %j for an empty ledger",
    (text) => expect(read(text)).toMatchObject({ work: [], warnings: [] })
  )

  it.each([
    ["a top-level list", "- id: A\n  status: done\n- id: B\n  status: todo", "A=completed B=planned"],
    ["another list name", "epics: [{id: E}]\ntasks:\n- {id: A, state: done}", "A=completed"],
    ["lists in groups", "one:\n  status: done\n  tickets: [{id: A, status: todo}]", "A=planned"],
    ["a list of groups", "- name: P\n  tasks: [{title: T, status: done}]", "P/T=completed"],
    ["a map of ID to status", "project: x\nprogress:\n  a-1: done\n  a-2: odd", "a-1=completed a-2=unknown"],
    ["a file that is such a map", "A: done\nB: todo", "A=completed B=planned"],
    ["an unfamiliar list name", "features: [{id: A, status: done}]", "A=completed"],
    ["a board", "todo: [Paint]\ndone: [Sand]", "Paint=planned Sand=completed"],
    ["subtasks", "tasks: [{id: 1, status: todo, subtasks: [{id: 1, status: done}, note]}]", "1=planned 1.1=completed"],
    ["references beside the list", "tasks: [{id: A, status: done}]\nsprint: {tasks: [A]}", "A=completed"],
    [
      "merge keys",
      "base: &b {status: done}\nwork_items: [{<<: *b, id: A}, {<<: [*b], id: B, status: ready}]",
      "A=completed B=ready"
    ]
  ])("finds work in %s", (_, text, expected) => {
    expect(read(text).work.map((work) => `${work.external_key}=${work.status}`)).toEqual(expected.split(" "))
  })

  it("takes other tools' field names only where they fit", () => {
    const text = "s:\n  name: Stage\n  tasks: [{id: A, name: N, description: D, labels: [x], assignee: {a: b}}]"
    expect(read(text).work).toMatchObject([{ title: "N", summary: "D", tags: ["x"], owner: null, section: "Stage" }])
  })

  it("applies field_map and status_map", () => {
    const options = { field_map: { title: "summary", status: "stage" }, status_map: { Done: "ready" } } as const
    expect(read(item("summary: S", "stage: DONE"), options).work).toMatchObject([
      { title: "S", summary: null, status: "ready" }
    ])
    expect(faultOf(item("stage: a", "status: a"), options)).toMatchObject({ rule: "field_conflict", line: 4 })
  })

  it("prefixes keys, parents and the dependencies that the file holds", () => {
    const { work } = read("work_items: [{id: A}, {id: B, parent: A, depends_on: [A, Z]}]", { key_prefix: "p" })
    expect(work[1]).toMatchObject({ external_key: "p/B", parent: "p/A", depends_on: [{ key: "p/A" }, { key: "Z" }] })
  })

  it("warns of a missing status, once of each strange word, and of work that it leaves out", () => {
    const text = "work_items:\n- id: A\n- {id: B, status: odd}\n- {id: C, status: ODD}\ntasks: [{id: D, status: done}]"
    expect(read(text).warnings.map(({ rule, line }) => [rule, line])).toEqual([
      ["work_status_missing", 2],
      ["work_status_unmapped", 3],
      ["work_list_skipped", 5]
    ])
  })

  it.each([
    ["yaml_syntax", item("tags: [@x]"), 3, 12, "/work_items/0/tags/0", "double quotes"],
    ["yaml_syntax", item("title: Fix: it"), 3, 12, "/work_items/0/title", "double quotes"],
    ["yaml_syntax", item('title: "open', "status: done"), 3, 12, "/work_items/0/title", "Close the quote"],
    ["yaml_syntax", item("tags: [a, b", "status: done"), 3, 11, "/work_items/0/tags", "Close the quote or bracket"],
    ["duplicate_key", item("status: a", "status: b"), 4, 5, "/work_items/0/status", "Keep one"],
    ["missing_id", "work_items:\n  - title: T", 2, 5, "/work_items/0", '"id:"'],
    ["alias_conflict", item("goal: a", "goals: [b]"), 4, 12, "/work_items/0/goals", "Keep one"],
    ["alias_conflict", "work_items:\n  A: {id: B}", 2, 6, "/work_items/A", "Remove the id"],
    ["wrong_type", item("acceptance:", "  - a: b"), 4, 9, "/work_items/0/acceptance/0", '"a: b"'],
    ["wrong_type", item("score: high"), 3, 12, "/work_items/0/score", "score: 5"],
    ["wrong_type", item("required: maybe"), 3, 15, "/work_items/0/required", "required: true"],
    ["wrong_type", item("depends_on: B"), 3, 17, "/work_items/0/depends_on", "[B]"],
    ["wrong_type", "work_items: none", 1, 13, "/work_items", "[]"],
    ["yaml_alias_unknown", item("title: *bold"), 3, 12, "/work_items/0/title", "&bold"],
    ["yaml_alias_unknown", "work_items: &a [*a]", 1, 17, "/work_items/0", "&a"],
    ["yaml_multiple_documents", "work_items: []\n---\na: b", 2, 1, "/work_items", "join"],
    ["ledger_not_found", "name: x", 1, 1, "", "work_items"]
  ])("places %s in %j", (rule, text, line, column, pointer, repair) => {
    expect(faultOf(text)).toMatchObject({ rule, line, column, pointer, repair: expect.stringContaining(repair) })
  })

  it.each([
    ["duplicate_id", "  - id: A\n", 3, 9, "/work_items/1/id", "of its own"],
    ["missing_id", "  - title: T\n", 3, 5, "/work_items/1", '"id:"'],
    ["wrong_type", "  - { id: B, score: high }\n", 3, 21, "/work_items/1/score", "score: 5"]
  ])("loses only the record with a %s", (rule, odd, line, column, pointer, repair) => {
    const { work, warnings } = read(`work_items:\n  - { id: A, status: todo }\n${odd}  - { id: C, status: todo }\n`)
    expect(work.map(({ external_key }) => external_key)).toEqual(["A", "C"])
    expect(warnings).toMatchObject([{ rule, line, column, pointer, repair: expect.stringContaining(repair) }])
  })

  it("allows 64 levels of nesting and no more", () => {
    const nested = (levels: number) => `work_items: []\nx: ${"[".repeat(levels - 1)}a${"]".repeat(levels - 1)}`
    expect(read(nested(64)).work).toEqual([])
    for (const levels of [65, 200_000]) {
      expect(faultOf(nested(levels))).toMatchObject({
        rule: "yaml_nesting_limit",
        line: 2,
        pointer: expect.stringMatching(/^\/x\/0/)
      })
    }
  })

  it("refuses an alias bomb without expanding it", () => {
    const levels = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`).join()}]\n`)
    expect(faultOf(`a0: &a0 x\n${levels.join("")}work_items: []`).rule).toBe("yaml_alias_limit")
  })
})

describe("habits of other layouts", () => {
  it("reads a flag as the status, unless a status is stated", () => {
    const text = "tasks:\n- {id: A, done: true}\n- {id: B, completed: false}\n- {id: C, done: true, status: blocked}\n"
    expect(read(text).work.map(({ status }) => status)).toEqual(["completed", "planned", "blocked"])
  })

  it("reads prose titles, several owners, unquoted colons and no dependencies", () => {
    const text = `tasks:
- id: A
  text: "# Prune\\n\\nBefore March"
  owner: [Ana, Bo]
  dependencies: none
  acceptance_criteria:
    - Height: under 3 m
`
    expect(read(text).work).toMatchObject([
      { title: "Prune", owner: "Ana, Bo", depends_on: [], acceptance: ["Height: under 3 m"] }
    ])
  })
})
