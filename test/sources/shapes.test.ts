import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { readJsonLedger } from "../../src/layers/formats/json/read.ts"
import { readMarkdownLedger } from "../../src/layers/formats/markdown/ledger.ts"
import { readYamlLedger } from "../../src/layers/formats/yaml/ledger.ts"
import { sha256 } from "../../src/services/domain/hash.ts"
import { keysOf, projectWith } from "../support/project.ts"

const readBy =
  (adapter) =>
  (text, path = "TODO.md", remembered = []) =>
    Either.getOrThrow(adapter({ path, text, domain: "ledger", options: {}, remembered }))
const [markdown, yaml, json] = [readMarkdownLedger, readYamlLedger, readJsonLedger].map(readBy)
const brief = ({ work }) =>
  work.map(({ external_key: key, title, status }) => `${key.startsWith("md-") ? "" : `${key} `}${title}: ${status}`)

describe("the work of a Markdown file", () => {
  it.each([
    [
      "headings with a status line",
      "# L\n## B-1: Dig\n**Status:** done\n## B-2: Sow\n- Status: open",
      ["B-1 Dig: completed", "B-2 Sow: planned"]
    ],
    [
      "headings with a table",
      "### 挖沟\n| 字段 | 值 |\n|-|-|\n| 状态 | 已完成 |\n### 播种\n| 字段 | 值 |\n|-|-|\n| 状态 | 待办 |",
      ["挖沟: completed", "播种: planned"]
    ],
    [
      "headings with a mark",
      "# L\n## ✅ 1. Dig\nText\n## 2. Sow (WIP)\nText\n## 3. Reap\nText",
      ["1 Dig: completed", "2 Sow: in_progress", "3 Reap: planned"]
    ],
    [
      "headings under a status",
      "# L\n## Open\n### Sow\nText\n## Resolved\n### Dig\nText",
      ["Sow: planned", "Dig: completed"]
    ],
    [
      "not the headings that detail rows",
      "| ID | Task | Status |\n|-|-|-|\n| T1 | Dig | todo |\n\n## T1: Digging\nStatus: todo",
      ["T1 Dig: planned"]
    ],
    [
      "not the phases around checkboxes",
      "## Phase 1\nStatus: done\n- [x] Dig\n## Phase 2\nStatus: open\n- [ ] Sow",
      ["Dig: completed", "Sow: planned"]
    ],
    [
      "headings with a few sentences each",
      "# To do\n## Mend the gate\nIt sags. Replace:\n- the hinge\n- the latch\n## Drain the pond\nIt floods.\n## Notes\nRain is due.",
      ["Mend the gate: planned", "Drain the pond: planned"]
    ],
    [
      "not the headings that introduce bullets",
      "# To do\n## Beds\nThese come first.\n- Dig\n## Barn\nStill to do:\n- Sweep",
      ["Dig: planned", "Sweep: planned"]
    ],
    [
      "not the sections beside milestones",
      "# L\n## How we work\nKindly.\n## M1 — Beds\n### M1-T1 — Dig\nDeep.\n## M2 — Barn\n### M2-T1 — Sweep\nAll of it.",
      ["M1 Beds: planned", "M1-T1 Dig: planned", "M2 Barn: planned", "M2-T1 Sweep: planned"]
    ],
    [
      "plain bullets",
      "# To do\n* Dig\n  * deep\n* ~~Sow~~\n## Done\n* Plan\n## Notes\n* Rain is due",
      ["Dig: planned", "Sow: completed", "Plan: completed"]
    ],
    [
      "bullets beside fewer headings",
      "- Dig — DONE (see a.c)\n- Sow\n## T-1: Reap\nText",
      ["Dig: completed", "Sow: planned", "T-1 Reap: planned"]
    ],
    [
      "rows under a status",
      "- [ ] Dig\n## Deferred\n| ID | Task |\n|-|-|\n| A1 | Sow |",
      ["Dig: planned", "A1 Sow: blocked"]
    ],
    [
      "a to-do table without statuses",
      "| # | Task |\n|-|-|\n| 1 | Dig |\n## Exit criteria\n- [ ] Deep",
      ["1 Dig: planned"]
    ],
    [
      "a status that no box can show",
      "- [ ] Dig\n  - Status: blocked\n- [ ] Sow\n  - Status: done",
      ["Dig: blocked", "Sow: planned"]
    ],
    ["bullets typed without a space", "- Dig\n-Sow", ["Dig: planned", "Sow: planned"]],
    ["bullets beside ticks", "- [x] Dig\n- Sow", ["Dig: completed", "Sow: planned"]],
    ["pasted bullets", "-\u00a0Dig\n\u00a0\u00a0-\u00a0deep\n- Sow", ["Dig: planned", "Sow: planned"]],
    ["pasted headings", "##\u00a0B-1:\u00a0Dig\nStatus: done", ["B-1 Dig: completed"]],
    ["pasted checkboxes", "- [\u00a0] Dig\n- ［x］ Sow", ["Dig: planned", "Sow: completed"]],
    [
      "a mark before an ID",
      "| ID | Task |\n|-|-|\n| ✅ A1 | Dig |\n| A2 | Sow |",
      ["A1 Dig: completed", "A2 Sow: planned"]
    ],
    ["a mark between box and ID", "- [ ] 🚧 T001 Dig", ["T001 Dig: in_progress"]],
    [
      "columns without the usual names",
      "| # | 做什么 | 情况 |\n|-|-|-|\n| 1 | 挖沟 | 已完成 |\n| 2 | 播种 | 未开始 |",
      ["1 挖沟: completed", "2 播种: planned"]
    ],
    ["no matrix of ticks", "| Tool | Linux | Mac |\n|-|-|-|\n| Spade | ✅ | ✅ |", []],
    [
      "no table about the checklist",
      "- [ ] T001 Dig\n\n| Requirement | Tasks | Status |\n|-|-|-|\n| Beds | T001 | done |",
      ["T001 Dig: planned"]
    ],
    [
      "a version as part of its title",
      "- [ ] Dig\n- [ ] 2.0 release notes\n- [ ] Sow",
      ["Dig: planned", "2.0 release notes: planned", "Sow: planned"]
    ],
    [
      "numbered tasks under any heading",
      "## 5. Acceptance\n- [ ] 5.1 Try it\n## 6. Docs\n- [ ] 6.1 Write",
      ["5.1 Try it: planned", "6.1 Write: planned"]
    ]
  ])("is %s", (_, text, expected) => {
    expect(brief(markdown(text))).toEqual(expected)
    expect(brief(markdown(text.replaceAll("\n", "\r\n")))).toEqual(expected)
  })

  it("is not the bullets of any document", () => {
    expect(markdown("# Guide\n- Be kind\n- Be brief", "docs/guide.md").work).toEqual([])
  })

  it.each([
    ["- [ ] Dig\n  - Acceptance criteria:\n    - [ ] Deep\n    - [x] Straight"],
    ["- [ ] Dig\n\n  **验收标准**\n  - [ ] Deep\n  - [ ] Straight"],
    ["## T-1: Dig\nStatus: open\n\n- [ ] Deep\n- [ ] Straight"],
    ["## T-1: Dig\n### Definition of Done\n- [ ] Deep\n- [ ] Straight"]
  ])("has criteria, not tasks, in %j", (text) => {
    expect(markdown(text).work).toMatchObject([{ title: "Dig", acceptance: ["Deep", "Straight"] }])
  })

  it("shows the list's own criteria in a task's context", async () => {
    const project = await projectWith({
      "TODO.md": "# Farm\n## Success criteria\n- [ ] No bed is dry\n## Tasks\n- [ ] Dig\n"
    })
    expect((await project.json("work", "list")).total).toBe(1)
    expect(await project.text("start")).toContain("Success: No bed is dry")
  })

  it("keeps a row's other cells", () => {
    const { work } = markdown("| Task | Status | Notes | 来源 |\n|-|-|-|-|\n| Dig | todo | Soon | docs/a.md |")
    expect(work[0].summary).toBe("Soon\n来源: docs/a.md")
  })

  it.each([
    ["(depends on T001)", ["T001"]],
    ["[blocked by T001, T002]", ["T001", "T002"]],
    ["【依赖：T001、T002】", ["T001", "T002"]],
    ["（前置：T002）", ["T002"]],
    ["`depends on Sow`", ["T002"]],
    ["← T001", ["T001"]],
    ["(after T001–T002)", ["T001", "T002"]],
    ["(depends on T099)", ["T099"]],
    ["(depends on T099 being merged)", ["T099"]],
    ["(depends on S3 access)", []],
    ["(depends on the weather)", []],
    ["(after 3 retries)", []],
    ["blocked by 403", []]
  ])("reads the remark %s", (remark, keys) => {
    const { work } = markdown(`- [ ] T001 Dig\n- [ ] T002 Sow\n- [ ] T003 Reap ${remark}`)
    expect(work[2].depends_on.map(({ key }) => key)).toEqual(keys)
  })

  it("keeps the items and keys of release 0.1.0 that the journal remembers", () => {
    const text = "- [ ] Dig\n  - Acceptance:\n    - [ ] Deep\n    - [ ] Straight\n- [ ] 2.0 notes\n- [ ] Sow"
    const [dig, deep, sow] = ["Dig", "Deep", "Sow"].map((title) => `md-${sha256(title)}`)
    expect(keysOf(markdown(text, "TODO.md", [deep, "2.0", "other"]).work)).toEqual([dig, deep, "2.0", sow])
  })
})

describe("YAML and JSON lists", () => {
  it("reads feature lists, with or without IDs", () => {
    const features = [
      { description: "Weigh a crate", steps: ["See grams"], passes: true },
      { description: "Print", passes: false }
    ]
    const read = json(JSON.stringify(features, null, "\t"))
    expect([brief(read), read.work[0].acceptance]).toEqual([
      ["Weigh a crate: completed", "Print: planned"],
      ["See grams"]
    ])
    const stories = {
      userStories: [{ id: "US-1", title: "Weigh", acceptanceCriteria: ["Grams"], priority: 1, passes: false }]
    }
    expect(json(JSON.stringify(stories)).work).toMatchObject([
      { external_key: "US-1", acceptance: ["Grams"], status: "planned" }
    ])
  })

  it("does not take the feature that several entries share for their title", () => {
    const entries = ["Weigh", "Print"].map((description) => ({ feature: "Crates", description, passes: false }))
    expect(brief(json(JSON.stringify(entries)))).toEqual(["Weigh: planned", "Print: planned"])
    expect(brief(json(JSON.stringify(entries.slice(1))))).toEqual(["Crates: planned"])
  })

  it("takes a status from a label", () => {
    const { work } = yaml(
      "features:\n  - { title: Dig, labels: [beds, status/done] }\n  - { title: Sow, labels: ['status: ready'], spec: In rows }"
    )
    expect([brief({ work }), work[1].summary]).toEqual([["Dig Dig: completed", "Sow Sow: ready"], "In rows"])
  })

  it("refuses JSON that only YAML would accept", () => {
    const fault = Either.flip(
      readJsonLedger({ path: "a.json", text: '[\n{"id": 1, "passes": true},]', domain: "ledger", options: {} })
    )
    expect(Either.getOrThrow(fault)).toMatchObject({ rule: "json_syntax", line: 2 })
  })

  it.each([
    [
      [1, 2],
      ["E1", "1", "E2", "2"]
    ],
    [
      [1, 1],
      ["E1", "E1.1", "E2", "E2.1"]
    ]
  ])("keys the tasks %j of two epics", (ids, keys) => {
    const epics = ids.map((id, at) => `  - { id: E${at + 1}, status: todo, tasks: [{ id: ${id}, status: todo }] }`)
    const { work } = yaml(["epics:", ...epics].join("\n"))
    expect([keysOf(work), work[3].parent]).toEqual([keys, "E2"])
  })

  it("makes a story in a map of statuses a part of its epic", () => {
    const { work } = yaml("development_status:\n  epic-1: backlog\n  1-1-dig: backlog\n  2-1-sow: backlog\n")
    expect(work.map(({ parent }) => parent)).toEqual([null, "epic-1", null])
  })

  it("reads the groups in a board's columns", () => {
    const board = "next:\n  beds:\n    - { id: A, title: Dig }\ndone:\n  - { id: B, title: Plan }\n"
    expect(brief(yaml(board))).toEqual(["A Dig: ready", "B Plan: completed"])
  })
})

describe("a file for each task", () => {
  it("links the files, and loses only an odd one", async () => {
    const project = await projectWith({
      "tickets/open/002-sow.md":
        "---\nstatus: open\ndeps: [1, 003-buy]\n---\n# Sow\n\nIn rows.\n\n## Acceptance Criteria\n\n- [ ] Even\n",
      "tickets/open/003-buy.md": "# Buy seed\n\n**Status:** todo\n",
      "tickets/open/004-odd.md": "---\nstatus: open\ntitle: a: b\n---\n",
      "tickets/done/001-dig.md": "---\ntitle: Dig\nstatus: open\n---\n",
      "tickets/README.md": "# Tickets\n",
      "tickets/TEMPLATE.md": "---\nstatus: open\n---\n"
    })
    const { items, source_warnings } = await project.json("work", "list")
    expect(brief({ work: items })).toEqual([
      "001-dig Dig: completed",
      "002-sow Sow: planned",
      "003-buy Buy seed: planned"
    ])
    expect(source_warnings).toMatchObject([{ file: "tickets/open/004-odd.md", line: 3 }])
    expect((await project.json("work", "show", "Sow")).work).toMatchObject({
      summary: "In rows.",
      acceptance: ["Even"],
      depends_on: [{ key: "001-dig" }, { key: "003-buy" }]
    })
  })
})
