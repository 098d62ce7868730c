import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { patchInPieces } from "../../src/layers/formats/yaml/patch/patch.ts"
import type { LedgerEdit, WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import type { SourceOptions } from "../../src/services/domain/sources/manifest.ts"

/** The new text, or the rule that refused it. */
const patch = (text: string, edit: LedgerEdit, options: SourceOptions = {}) =>
  Either.getOrElse(patchInPieces({ path: "ledger.yaml", domain: "ledger", text, options }, edit), ({ rule }) => rule)
const update = (text: string, changes: WorkChanges, options?: SourceOptions) =>
  patch(text, { _tag: "Update", key: "A", changes }, options)
const append = (text: string, fields: WorkChanges = { status: "ready" }, key = "N", options?: SourceOptions) =>
  patch(text, { _tag: "Append", items: [{ key, fields }] }, options)
const ledger = (fields: string) =>
  `work_items:\n  - id: A\n${fields.replace(/^(?=.)/gm, "    ")}\n  # next\n  - id: B\n`

describe("updating an item", () => {
  it.each<[string, WorkChanges, string]>([
    ["status:   ready # why", { status: "blocked" }, "status:   blocked # why"],
    ["status: DONE", { status: "completed", blocker: null }, "status: DONE"],
    ["title: 'a'", { title: "it's" }, "title: 'it''s'"],
    ['title: "a"', { title: "b" }, 'title: "b"'],
    ["title: a", { title: "123" }, 'title: "123"'],
    ["title: a", { title: "no" }, 'title: "no"'],
    ["title: a", { title: "- x: y #z\n\u0085" }, 'title: "- x: y #z\\n\\u0085"'],
    ["priority: 1", { priority: "2" }, "priority: 2"],
    ["blocker: # none", { blocker: "CI" }, "blocker: CI # none"],
    ["blocker: CI # ask", { blocker: null }, "blocker: null # ask"],
    ["summary: | # c\n   old\nx: 1", { summary: "a\n\nb" }, "summary: |- # c\n   a\n\n   b\nx: 1"],
    ["summary: > # c\n  old", { summary: " a" }, 'summary: " a" # c'],
    ["x: |+\n  kept\n", { next_action: "Go" }, "x: |+\n  kept\n\nnext_action: Go"],
    ["dependencies: [X] # c", { depends_on: ["X", "Y,"] }, 'dependencies: [X, "Y,"] # c'],
    ["depends_on: [X, {id: Y, required: false}]", { depends_on: ["Y"] }, "depends_on: [{id: Y, required: false}]"],
    ["depends_on: # c\n- X", { depends_on: [] }, "depends_on: [] # c"],
    ["depends_on: [X, ]", { depends_on: [] }, "depends_on: [ ]"],
    ["acceptance:\n- a # 1\n- b # 2\n- c # 3", { acceptance: ["z", "a", "c"] }, "acceptance:\n- z\n- a # 1\n- c # 3"],
    ["acceptance:\n- a # 1\n- b # 2", { acceptance: ["b", "a"] }, "acceptance:\n- b # 2\n- a # 1"],
    ["acceptance: a # c", { acceptance: ["a", "b"] }, "acceptance: # c\n  - a\n  - b"],
    ["goal: g\ngoals: [g]", { goals: ["h"] }, "goal: h\ngoals: [h]"],
    ["goal: g", { goals: ["g", "h"] }, "goal: [g, h]"],
    ["evidence: []", { add_evidence: ["r"] }, "evidence: [r]"],
    ["evidence: [\n  q # c\n  ]", { add_evidence: ["r"] }, "evidence: [\n  q, # c\n  r\n  ]"],
    [
      "evidence:\n  - path: q",
      { add_evidence: ["q", "r"], evidence_level: "released" },
      "evidence:\n  - path: q\n  - r\nverification:\n  evidence_level: released"
    ],
    ["evidence_level: none", { evidence_level: "released" }, "evidence_level: released"],
    ["verification: { by: me }", { evidence_level: "released" }, "verification: { by: me, evidence_level: released }"],
    ["x: 1", { ordinary_completion: { at: 5, by: "5" } }, 'x: 1\nordinary_completion:\n  at: 5\n  by: "5"'],
    ["x: &x !t 1\nstatus: ready", { status: "blocked" }, "x: &x !t 1\nstatus: blocked"],
    ["<<: { status: ready }", { status: "blocked" }, "<<: { status: ready }\nstatus: blocked"]
  ])("turns %j with %j into %j", (before, changes, after) => {
    for (const eol of ["\n", "\r\n", "\r"]) {
      expect(update(ledger(before).replaceAll("\n", eol), changes)).toBe(ledger(after).replaceAll("\n", eol))
    }
  })

  it.each<[string, WorkChanges, string]>([
    ["tasks:\r\n- id: A", { kind: "bug" }, "tasks:\r\n- id: A\r\n  kind: bug"],
    ['{"work_items": [{"id": "A"}]}', { kind: "bug" }, '{"work_items": [{"id": "A", "kind": "bug"}]}'],
    ["s:\n  A: todo # c\n  B: DONE\n", { status: "completed", blocker: null }, "s:\n  A: DONE # c\n  B: DONE\n"],
    ["s:\n  A: todo\n  B: review\n", { status: "in_progress" }, "s:\n  A: in_progress\n  B: review\n"],
    ["s:\n  A: todo\n  B: done (May)\n", { status: "completed" }, "s:\n  A: completed\n  B: done (May)\n"],
    [
      "- &a {id: A, status: todo}\n- {<<: *a, id: B, status: done}",
      { status: "completed" },
      "- &a {id: A, status: done}\n- {<<: *a, id: B, status: done}"
    ],
    ["- &a {id: A, status: todo}\n- {<<: *a, id: B}", { status: "completed" }, "yaml_target_shared"],
    ["s:\n  A: todo\n", { status: "completed", next_action: "Go" }, "field_unwritable"],
    [ledger("status: &s ready"), { status: "blocked" }, "yaml_target_shared"],
    [ledger("x: &s ready\nstatus: *s"), { status: "blocked" }, "yaml_target_shared"],
    [ledger("status: !!str ready"), { status: "blocked" }, "yaml_target_shared"],
    ["a: &a {id: A}\nwork_items: [*a]", { status: "blocked" }, "yaml_target_shared"],
    ["work_items: [{id: A}, {id: A}]", { status: "blocked" }, "duplicate_id"],
    ["work_items: []", { status: "blocked" }, "work_not_found"]
  ])("answers %j and %j with %j", (before, changes, after) => expect(update(before, changes)).toBe(after))

  it("writes mapped names and spellings", () => {
    const field_map = { status: "stage", next_action: "then" }
    const changes = { status: "completed", next_action: "Go" } as const
    const text = ledger("stage: todo")
    expect(update(text, changes, { field_map, status_map: { Fin: "completed" } })).toBe(ledger("stage: Fin\nthen: Go"))
    expect(update(text, changes, { field_map, status_map: { a: "completed", b: "completed" } })).toBe(
      "status_spelling_ambiguous"
    )
  })

  it("refuses text that would not say what was asked", () => {
    expect(update(ledger("status: ready"), { status: "draft" }, { status_map: { draft: "planned" } })).toBe(
      "write_unverified"
    )
  })

  it("writes keys without the prefix", () => {
    const edit = { _tag: "Update", key: "p/A", changes: { depends_on: ["p/B", "q/B"] } } as const
    expect(patch(ledger("x: 1"), edit, { key_prefix: "p" })).toBe(ledger("x: 1\ndepends_on: [B, q/B]"))
  })

  it("parses only the part of a large file that holds the item", () => {
    const items = Array.from(
      { length: 15_000 },
      (_, n) => `  - id: W-${n}\n    status: ${n === 5000 ? "[@" : "ready"}\n`
    )
    const text = `work_items:\n${items.join("")}`
    const patched = patch(text, { _tag: "Update", key: "W-9000", changes: { status: "blocked" } })
    expect(patched === text.replace("W-9000\n    status: ready", "W-9000\n    status: blocked")).toBe(true)
  })
})

describe("appending items", () => {
  const added = "work_items:\n  - id: N1\n    status: ready\n"
  it.each([
    ["work_items: []\n", added],
    ["work_items:\nx: 1\n", `${added}x: 1\n`],
    ["", added],
    ["# mine\n", `# mine\n${added}`],
    ["goals:\n- id: G", "goals:\n- id: G\nwork_items:\n- id: N1\n  status: ready"],
    ["work_items: {} # c\n", "work_items: # c\n  N1:\n    status: ready\n"],
    ["work_items:\n    A:\n        x: 1\n", "work_items:\n    A:\n        x: 1\n    N1:\n        status: ready\n"],
    [
      "tasks:\n- id: A\n\n- id: B\n  # own\n# end\n",
      "tasks:\n- id: A\n\n- id: B\n  # own\n\n- id: N1\n  status: ready\n# end\n"
    ],
    ["-   external_key: 'A'\n", "-   external_key: 'A'\n-   external_key: 'N1'\n    status: 'ready'\n"],
    ["tasks:\n- {id: A}\n", "tasks:\n- {id: A}\n- {id: N1, status: ready}\n"],
    ['[{"id": "A"}]', '[{"id": "A"}, {"id": "N1", "status": "ready"}]'],
    ["s:\n  A: done\n", "s:\n  A: done\n  N1: ready\n"],
    ["work_items: [{id: N1}]", "duplicate_id"]
  ])("turns %j into %j", (before, after) => expect(append(before, { status: "ready" }, "N1")).toBe(after))

  it("follows the names and shapes of the other items", () => {
    const before = "work_items:\n- id: 1\n  label: a\n  status: todo\n  dependencies: []\n  acceptance:\n  - a\n"
    const fields = { title: "b", status: "planned", depends_on: ["1"], acceptance: ["c: d"] } as const
    expect(append(before, fields, "2", { field_map: { title: "label" } })).toBe(
      `${before}- id: 2\n  label: b\n  status: todo\n  dependencies: [1]\n  acceptance:\n  - "c: d"\n`
    )
  })

  it("refuses fields that an ID-to-status map cannot hold", () => {
    expect(append("s:\n  A: done\n", { title: "T" })).toBe("field_unwritable")
  })
})
