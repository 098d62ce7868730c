import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { editLines } from "../../src/layers/formats/markdown/patch/text/editor.ts"
import { setLabelled } from "../../src/layers/formats/markdown/patch/text/labelled.ts"
import type { WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import type { WorkStatus } from "../../src/services/domain/sources/facts.ts"
import { append, keyAt, type Setting, tryPatch, update, workIn } from "./markdown-patching.ts"

/** `«old→new»` marks what a write changes. */
const versions = (marked: string) =>
  ["$1", "$2"].map((side) => marked.replace(/«([^→]*)→([^»]*)»/g, side)) as [string, string]

const table = "| ID | Task | Status |\n|---|---|---|\n"
const kiro = { path: ".kiro/specs/till/tasks.md" }

describe("a status", () => {
  it.each<[string, string, WorkStatus, Setting?]>([
    ["a box", "- [« →x»] Tax\n- [ ] Till\n", "completed"],
    ["the file's capital X", "1. [« →X»] Tax\r\n2. [X] Till", "completed"],
    ["a quoted, starred box", "> * [« →x»]* Tax\n", "completed"],
    ["a mark in use", "- [« →/»] Tax\n- [/] Till\n", "in_progress"],
    ["a mark of the legend", "`[~]` = in progress\n\n- [« →~»] Tax\n", "in_progress"],
    ["Kiro's mark", "- [« →-»] 1. Tax\n- [~] 2. Till\n- [-] 3. Bag\n", "in_progress", kiro],
    ["a strike in use", "- [ ] «Tax→~~Tax~~»\n- [ ] ~~Till~~\n", "cancelled"],
    ["a line under a box", "- [ ] Tax\n  - Status: «todo→blocked»\n", "blocked"],
    ["a box and its line", "- [« →x»] Tax\n  - Status: «todo→done»\n", "completed"],
    [
      "the table's word",
      `${table}| 1 | Tax | «Open→✅ Done» |\n| 2 | Till | ✅ Done (May) |\n| 3 | Bag | Open |`,
      "completed"
    ],
    [
      "a word without its report",
      `${table}| 1 | Tax | «**Todo**→**Done.**» |\n| 2 | Till | **Done.** Ran well |\n| 3 | Bag | **Todo** |`,
      "completed"
    ],
    ["a word beside a remark", `${table}| 1 | Tax | «Todo→Done» (#12) |`, "completed"],
    ["a default in the table's style", `${table}| 1 | Tax | «⬜ **TODO**→🚧 **IN PROGRESS**» |`, "in_progress"],
    ["a default in Chinese", "|任务|状态|\n|-|-|\n|加税|«待开始→已完成»|", "completed"],
    [
      "a mapped word",
      `${table}| 1 | Tax | «todo→fertig» |`,
      "completed",
      { options: { status_map: { fertig: "completed" } } }
    ],
    [
      "an aligned cell",
      "| Task | Status |\n| ---- | ------ |\n| Tax  | «todo  →完成  » |\n| Till | 完成   |\n| Bag  | todo   |",
      "completed"
    ],
    [
      "a mark before a row's ID",
      "| ID | Task | Owner |\n|-|-|-|\n| «→✅ »T1 | Tax | A |\n| ✅ T2 | Till | B |\n| ✅ T3 | Bag | B |",
      "completed"
    ],
    ["a plain bullet", "- «→✅ »Tax\n- Till\n", "completed"],
    ["the file's strike", "- «Tax→~~Tax~~»\n- ~~Till~~\n", "completed"],
    ["the file's trailing word", "- Tax«→ (done)»\n- Till (done, May 3)\n", "completed"],
    ["a box that only finished items have", "- «→[x] »Tax\n- [x] Till\n- Bag\n", "completed"],
    ["a bullet under a status", "## Doing\n- «→✅ »Tax\n- Till\n", "completed"],
    ["a heading's line", "## T-1: Tax\n\n**Status:** «Todo→Done» · **Owner:** Ana\n", "completed"],
    ["a heading's subsection", "## T-1: Tax\n\n### Status\n\n«todo→blocked»\n", "blocked"],
    ["a heading's mark", "## T-1: Tax«→ ✅»\n\n## T-2: Till ✅\n", "completed"],
    [
      "a described heading",
      "# To do\n\n## «→✅ »Tax\n\nAdd it.\n\n## Till\n\nOpen it.\n\n## Bag\n\nFill it.\n",
      "completed"
    ]
  ])("is written and undone in %s", (_, marked, status, setting) => {
    const [before, after] = versions(marked)
    expect(update(before, 0, { status }, setting)).toMatchObject({ text: after, unheld: [] })
    expect(update(after, 0, { status: workIn(before, setting)[0]?.status }, setting).text).toBe(before)
  })

  it.each<[string, string, WorkChanges, ReadonlyArray<string>, Setting?]>([
    ["a checklist has no mark for it", "- [ ] Tax\n", { status: "in_progress" }, ["status"]],
    ["Kiro's mark means queued", "- [ ] 1. Tax\n- [~] 2. Till\n", { status: "in_progress" }, ["status"], kiro],
    [
      "the legend gives the mark another meaning",
      "`[-]` cancelled\n\n- [ ] Tax\n- [-] Till\n",
      { status: "in_progress" },
      ["status"]
    ],
    [
      "the item says it all",
      "- [x] Tax\n",
      { status: "completed", blocker: null, tags: [], evidence_level: undefined },
      []
    ],
    [
      "it would add lines",
      "- [x] Tax\n",
      { status: "completed", summary: "Did it", add_evidence: ["a"] },
      ["add_evidence", "summary"]
    ]
  ])("changes nothing where %s", (_, text, changes, unheld, setting) => {
    expect(update(text, 0, changes, setting)).toMatchObject({ text, unheld })
  })
})

describe("a field", () => {
  it.each<[string, string, WorkChanges]>([
    ["a title after its ID", "- [ ] **T1** [P] «Tax→VAT» <!-- note -->\n", { title: "VAT" }],
    ["a title with emphasis on two lines", "- [ ] **T1: «Add** the\n  *tax*→VAT**»\n- [ ] T2 Till\n", { title: "VAT" }],
    ["a title in a link", `${table}| 1 | [«Tax→a\\|b»](tax.md) | todo |`, { title: "a|b" }],
    [
      "a title that stated a dependency",
      "- [ ] T2 «Tax (after T1)→VAT\n  - Depends on: T1»\n- [ ] T1 Till",
      { title: "VAT" }
    ],
    ["a marked heading", "## T-1: «Tax→VAT» (done) {#tax}\n", { title: "VAT" }],
    ["its line", "- [ ] Tax\n\t- **Priority:** «low→high»\n", { priority: "high" }],
    ["a line like the others", "- [ ] Tax\n«→\t* **Kind:** bug\n»- [ ] Till\n\t* **Priority:** low\n", { kind: "bug" }],
    ["a marker", "- [ ] T001 [«P2→P1»] Tax\n", { priority: "P1" }],
    ["markers and a line", "- [ ] T001 [P] «[US1] →»Tax«→\n  - Tags: money»\n", { tags: ["money", "P"] }],
    ["a remark", "- [ ] T3 Tax (depends on «T1→T1, T2»)\n- [ ] T1 Till\n- [ ] T2 Bag", { depends_on: ["T1", "T2"] }],
    ["no remark", "- [ ] T3 Tax« (depends on T1)→»\n- [ ] T1 Till", { depends_on: [] }],
    ["its comment", '- [ ] Tax <!-- awr:id="a" kind=«"bug"→"chore"» -->\n', { kind: "chore" }],
    ["no comment", '- [ ] Tax« <!-- awr:blocker="Ana" -->→»\n', { blocker: null }],
    [
      "criteria, with their ticks",
      "- [ ] Tax\n  - Done when:\n    - [x] A\n    - [«x] B→ ] C»\n",
      { acceptance: ["A", "C"] }
    ],
    [
      "a summary like a field",
      '- [ ] Tax«\n  - Old→ <!-- awr:summary="Owner: nobody" -->»\n',
      { summary: "Owner: nobody" }
    ],
    ["a tick and a cleared line", "- [« →x»] Tax\n«  - Blocker: Ana\n→»", { status: "completed", blocker: null }],
    [
      "its column",
      '| Task | Status | Done when |\n|-|-|-|\n| Tax | todo | «-→["A","B"]» |',
      { acceptance: ["A", "B"] }
    ],
    ["a cell that the row lacks", "| Task | Status | Next |\n|-|-|-|\n| Tax | todo |«→ Ask |»", { next_action: "Ask" }],
    ["a row without the column", `${table}| 1 | Tax«→ <!-- awr:goals=["g"] -->» | todo |`, { goals: ["g"] }],
    [
      "a section",
      "## T-1: Tax\n\n- **Status:** todo\n«→- **Priority:** P1\n»\n«Old.→New.»\n",
      { priority: "P1", summary: "New." }
    ]
  ])("is written to %s", (_, marked, changes) => {
    const [before, after] = versions(marked)
    expect(update(before, 0, changes)).toMatchObject({ text: after, unheld: [] })
  })

  it("names a dependency by an ID that outlives its title", () => {
    const before = "- [ ] Print receipt\n- [ ] Add tax\n"
    const { text } = update(before, 0, { depends_on: [keyAt(before, 1)] })
    const [receipt, tax] = workIn(text.replace("Add tax", "Charge VAT"))
    expect(tax).toMatchObject({ external_key: receipt?.depends_on[0]?.key, trusted_id: true })
    expect(receipt?.trusted_id).toBeUndefined()
  })

  it.each([
    "«Status: a→Status: b\\*c\\*»",
    "- **Status**: «a→b\\*c\\*»  ",
    "**Status: «a→b\\*c\\*»** <!-- c -->",
    "```\nStatus: a\n```\n| Status | «a→b\\*c\\*» |\n|-|-|\n| Owner | Ana |\n| Size | S |"
  ])("is found by its label in %j", (marked) => {
    const [before, after] = versions(marked)
    const editor = editLines(before)
    expect(setLabelled(editor, { line: 1, endLine: 9 }, (name) => name === "status", "b*c*")).toBe(true)
    expect(editor.result()).toBe(after)
  })
})

describe("a new item", () => {
  it.each<[string, string, WorkChanges?, Setting?]>([
    ["an empty file", "«→- [ ] New\n»"],
    ["a file without work", "# To do\n«→\n- [ ] New\n»"],
    ["a loose, numbered list", "1. [ ] Tax\r\n\r\n2. [x] Till«→\r\n\r\n3. [ ] New»"],
    ["the open section", "## Open\n* [ ] Tax\n  * [ ] VAT\n«→* [ ] New\n»\n## Done\n* [x] Till\n"],
    ["an empty section", "## Todo\n«→\n- [ ] New\n»\n## Done\n- [x] Till\n"],
    ["a section of its own", "# List\n\n«→## To do\n\n- [ ] New\n\n»## Archive\n\n- [x] Till\n"],
    ["the file's IDs", "- [ ] **T-1**: Tax\n«→- [ ] **T-9**: New\n»"],
    [
      "a prefixed ledger",
      "- [ ] T-1 Tax\n«→- [ ] T-9 New\n  - Depends on: T-1\n»",
      { depends_on: ["a/T-1"] },
      { options: { key_prefix: "a" } }
    ],
    ["its parent's numbering", "- [ ] 1. Tax\n  - [ ] 1.2 VAT\n«→  - [ ] 1.3 New\n»- [ ] 2. Till\n", { parent: "1" }],
    ["a parent without parts", "- [ ] T-1 Tax\n\t- Note\n«→\t- [ ] T-9 New\n»", { parent: "T-1" }],
    ["a state without a box", '- [ ] Tax\n«→- [ ] New <!-- awr:status="draft" -->\n»', { status: "draft" }],
    ["a finished bullet", '## Done\n- T-1 Tax\n«→- ⬜ T-9 New <!-- awr:parent="T-1" -->\n»', { parent: "T-1" }],
    ["plain bullets", "- Tax\n«→- New\n  - Acceptance: A\n»", { acceptance: ["A"] }],
    [
      "an aligned table",
      "| #  | Task   | Status |\n|----|--------|--------|\n| 9  | 加税   | Open   |\n«→| 10 | New    | Open   |\n»"
    ],
    [
      "a table, as a part",
      `${table}| T-1 | Tax | todo |\n«→| T-9 | New <!-- awr:parent="T-1" --> | todo |\n»| T-2 | Till | todo |`,
      { parent: "T-1" }
    ],
    ["headings", "## T-1: Tax\n\n- Status: open\n«→\n## T-9: New\n\n- Status: open\n\nWhy.\n»", { summary: "Why." }],
    ["a finished heading", "# Tasks\n\n## T-1: Tax ✅\n«→\n### T-9: New\n\nStatus: todo\n»", { parent: "T-1" }],
    [
      "described headings",
      "# To do\n\n## Tax\n\nAdd it.\n\n## Till\n\nOpen it.\n«→\n## New\n\nPriority: P1\n»",
      { priority: "P1" }
    ]
  ])("follows %s", (_, marked, fields, setting) => {
    const [before, after] = versions(marked)
    expect(append(before, [{ key: "T-9", fields: { title: "New", ...fields } }], setting).text).toBe(after)
  })

  it.each(["- [ ] Tax\n", "- Tax\n", "| Task | Status |\n|-|-|\n| Tax | todo |\n", "## T-1: Tax\nStatus: todo\n"])(
    "can name the others of its plan in %j",
    (before) => {
      const { text, keys } = append(before, [
        { key: "a", fields: { title: "First", depends_on: ["c"], acceptance: ["One, two", "Three"] } },
        { key: "b", fields: { title: "Part", parent: "a", goals: ["g"] } },
        { key: "c", isChosen: true, fields: { title: "Tax" } }
      ])
      expect(keys[2]).toBe("c")
      expect(workIn(text)).toMatchObject([
        { external_key: keyAt(before, 0) },
        { depends_on: [{ key: "c" }] },
        { parent: keys[0] },
        { trusted_id: true }
      ])
    }
  )

  it.each(["1. Tax", "Tax (depends on T1)", "~~Tax~~", "Tax (optional)"])(
    "is refused if %j would not stay text",
    (title) => {
      const result = tryPatch('- [ ] Till <!-- awr:id="T1" -->\n- [ ] Bag\n', {
        _tag: "Append",
        items: [{ key: "k", fields: { title } }]
      })
      expect(Either.getOrThrow(Either.flip(result)).message).toContain("would read differently, as")
    }
  )
})
