import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { readMarkdownLedger } from "../../src/layers/formats/markdown/ledger.ts"
import { sha256 } from "../../src/services/domain/hash.ts"
import type { SourceOptions } from "../../src/services/domain/sources/manifest.ts"

const attempt = (text: string, options: SourceOptions = {}) =>
  readMarkdownLedger({ path: "tasks.md", text, domain: "ledger", options })
const read = (text: string, options?: SourceOptions) => Either.getOrThrow(attempt(text, options))
const fault = (text: string, options?: SourceOptions) => Either.getOrThrow(Either.flip(attempt(text, options)))
const warnings = (text: string) => read(text).warnings.map(({ rule, line }) => `${rule}:${line}`)
const keys = (text: string) => read(text).work.map((item) => item.external_key)
const table = (header: string, ...rows: Array<string>) =>
  [header, header.replace(/[^|]+/g, "---"), ...rows].map((row) => `| ${row} |\n`).join("")
const byTitle = (title: string) => `md-${sha256(title)}`

describe("tables", () => {
  it("reads every field of a row, with CRLF line ends", () => {
    const text = `# Farm\n## Spring\n${table(
      "ID|Task|Status|Owner|Priority|Goal|Acceptance Criteria|Next step|Files|Notes",
      "**007**|Fix `a\\|b` in [Vec<T>](x.md)|✅ **Done** (May)|Ana|P1|G-1，G-2|Fast; small|Ship|src/**/a/**, *.{c,h}|One<br>two"
    )}`
    expect(read(text.replaceAll("\n", "\r\n")).work).toMatchObject([
      {
        external_key: "007",
        title: "Fix `a|b` in Vec<T>",
        status: "completed",
        raw_status: "✅ Done (May)",
        owner: "Ana",
        priority: "P1",
        goals: ["G-1", "G-2"],
        acceptance: ["Fast; small"],
        next_action: "Ship",
        paths: ["src/**/a/**", "*.{c,h}"],
        summary: "One\ntwo",
        section: "Spring",
        place: { start_line: 5, end_line: 5 }
      }
    ])
  })

  it.each([
    ["编号|工作项|状态", "1.10|浇水|进行中", "1.10", "浇水", "in_progress"],
    ["Plan|Status|Topic", "01|PENDING|Sow", "01", "Sow", "planned"],
    ["Task|Description|State", "T-1|Sow|done", "T-1", "Sow", "completed"],
    ["#|Item|OK", "#4|Sow|[x]", "4", "Sow", "completed"],
    ["Task|Status", "🔄 Sow|doing", byTitle("Sow"), "Sow", "in_progress"],
    ["Task|Owner", "[x] Sow|Ana", byTitle("Sow"), "Sow", "completed"],
    ["Task|Progress|Review status", "Sow|40%|blocked", byTitle("Sow"), "Sow", "blocked"],
    ["Task|Status", "Sow|", byTitle("Sow"), "Sow", "unknown"],
    ["Task|File", "Sow|a.c", byTitle("Sow"), "Sow", "unknown"],
    ["Module|Status", "Sow|done", byTitle("Sow"), "Sow", "completed"]
  ])("understands %s over %s", (header, row, external_key, title, status) => {
    expect(read(table(header, row)).work).toMatchObject([{ external_key, title, status }])
  })

  it("reads a JSON array as several criteria", () => {
    const { work } = read(table("Task|Status|验收", 'Sow|todo|["Say \\"hi\\"", "Two, three"]'))
    expect(work[0]?.acceptance).toEqual(['Say "hi"', "Two, three"])
  })

  it("follows field_map and status_map, and refuses a table with both names", () => {
    const options = { field_map: { title: "Chore", status: "Stage" }, status_map: { ripe: "ready" } } as const
    expect(read(table("Chore|Stage", "Sow|Ripe"), options).work).toMatchObject([{ title: "Sow", status: "ready" }])
    expect(fault(table("Chore|Title|Stage", "a|b|c"), options)).toMatchObject({ rule: "field_conflict", line: 1 })
  })

  it("names both lines of a repeated ID", () => {
    const text = table("ID|Task|Status", "A|Sow|todo", "A|Reap|todo", "A|Sow|todo")
    expect(read(text).warnings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/line 3 .* line 4, which gets another key/),
      expect.stringMatching(/line 3 .* line 5, which is not read/)
    ])
    expect(keys(text)).toEqual(["A", "section/A"])
  })

  it("warns once for each unknown word", () => {
    const text = table("Task|Status", "a|ripe", "b|Ripe", "c|raw", "d|")
    expect(warnings(text)).toEqual(["work_status_unmapped:3", "work_status_unmapped:5", "work_status_missing:6"])
  })

  it.each([
    ["None", []],
    ["— (first)", []],
    ["T1，T2", ["T1", "T2"]],
    ["T1–T3", ["T1", "T2", "T3"]],
    ["T1-T3", ["T1", "T2", "T3"]],
    ["after T1 and X-9", ["T1", "X-9"]],
    ["T1; soft: T2, T3", ["T1", "T2?", "T3?"]],
    ["Weed", ["T2"]],
    ["#6", ["006"]],
    ["legal approval", ["legal approval"]],
    ["before T1", []]
  ])("reads the dependency cell %j", (cell, expected) => {
    const rows = ["T1|Sow|todo|", "T2|Weed|todo|", "T3|Water|todo|", "006|Dig|todo|", `T9|Reap|todo|${cell}`]
    const found = read(table("ID|Task|Status|Depends on", ...rows)).work.at(-1)?.depends_on
    expect(found?.map(({ key, required }) => (required ? key : `${key}?`))).toEqual(expected)
  })
})

describe("checklists", () => {
  it.each([
    ["- [X] Sow", "Sow", "completed"],
    ["1. [ ] Sow\n   the field", "Sow the field", "planned"],
    ["* [~] Sow", "Sow", "in_progress"],
    ["- [-] Sow", "Sow", "in_progress"],
    ["- [?] Sow", "Sow", "unknown"],
    ["- [] Sow", "Sow", "planned"],
    ["- [x]播种", "播种", "completed"],
    ["> - [ ] Edit __init__.py and `- [ ] `", "Edit __init__.py and `- [ ] `", "planned"],
    ["- [ ] ~~Sow~~", "Sow", "cancelled"],
    ["---\n- [ ] Sow", "Sow", "planned"],
    ["---\nstatus: done\n---\n- [ ] S3 bucket", "S3 bucket", "planned"],
    ["- [ ] UTF-8 names", "UTF-8 names", "planned"],
    ["- [ ] 3 retries", "3 retries", "planned"]
  ])("reads %j", (text, title, status) => {
    expect(read(text).work).toMatchObject([{ external_key: byTitle(title), title, status }])
  })

  it.each([
    ["T004 [P] [US1] Sow", "T004"],
    ["1.10 Sow", "1.10"],
    ["2. Sow", "2"],
    ["**FARM-7**: Sow", "FARM-7"],
    ["Task 3.1: Sow", "3.1"],
    ['Sow <!-- awr:id="T-4" -->', "T-4"],
    ["Sow\n  <!-- awr:id=1.10 -->", "1.10"]
  ])("takes the ID from %j", (text, external_key) => {
    expect(read(`- [ ] ${text}`).work).toMatchObject([{ external_key, title: "Sow" }])
  })

  it("prefixes keys, parents and dependencies within the file", () => {
    const text = "- [ ] 1. Sow\n  - Beds\n    - [ ] 1.1 Dig\n- [ ] 2. Reap (depends on 1.1, X-9)"
    expect(read(text, { key_prefix: "farm" }).work).toMatchObject([
      { external_key: "farm/1", parent: null, summary: "Beds" },
      { external_key: "farm/1.1", parent: "farm/1" },
      { external_key: "farm/2", parent: null, depends_on: [{ key: "farm/1.1" }, { key: "X-9" }] }
    ])
  })

  it("reads labelled lines under a checkbox as its fields", () => {
    const text = "- [ ] Sow\n  - Owner: Ana\n  - Acceptance:\n    - Straight\n    - Deep\n  - Mind the frost"
    expect(read(text).work).toMatchObject([
      { owner: "Ana", acceptance: ["Straight", "Deep"], summary: "Mind the frost", place: { end_line: 6 } }
    ])
  })

  it("lets a comment refine an empty box, but not a ticked one", () => {
    const comment = '<!-- awr:status="blocked" awr:acceptance=["a]", "b"] -->'
    expect(read(`- [ ] Sow ${comment}\n- [x] Reap ${comment}`).work).toMatchObject([
      { status: "blocked", acceptance: ["a]", "b"] },
      { status: "completed" }
    ])
  })

  it("leaves out an item whose comment is not JSON", () => {
    const text = "- [ ] Reap\n- [ ] Sow <!-- awr:id=T-4 -->"
    expect([keys(text), warnings(text)]).toEqual([[byTitle("Reap")], ["comment_value_invalid:2"]])
  })
})

describe("keys", () => {
  it("tells repeated titles apart by heading, whatever their order", () => {
    const [north, south] = ["## North\n- [ ] Sow\n", "## South\n- [x] Sow\n"]
    expect(new Set(keys(north + south)).size).toBe(2)
    expect(keys(north + south)).toEqual(keys(south + north).reverse())
  })

  it("keeps identical lines", () => expect(new Set(keys("- [ ] Sow\n- [ ] Sow\n- [ ] Sow")).size).toBe(3))

  it("qualifies numbers that start again under each heading", () => {
    const part = table("#|Task|Status|Deps", "1|Sow|todo|", "2|Reap|todo|1")
    const { work } = read(`## North\n${part}## South\n${part}`)
    expect(work.map((item) => item.external_key)).toEqual(["north/1", "north/2", "south/1", "south/2"])
    expect(work[3]?.depends_on).toEqual([{ key: "south/1", required: true }])
  })
})

describe("what is not work", () => {
  it.each([
    ["```\n- [ ] Example\n```", ["work_skipped:5"]],
    ["<details>\n- [ ] Hidden\n</details>", ["work_skipped:5"]],
    ["-[ ] Cramped", ["work_skipped:4"]],
    ["### [x] Heading", ["work_skipped:4"]],
    ["| T9 | Stray | todo |", ["work_skipped:4"]],
    ["- ✅ Emoji\n- ✅ Again", ["work_skipped:4"]],
    ["- [ ]", ["work_skipped:4"]],
    ["Legend:\n- [x] Done\n- [ ] Not started", ["work_skipped:5", "work_skipped:6"]],
    [table("Status|Description", "done|Finished"), ["table_skipped:4"]],
    [table("Date|Event|Task|Status", "May 1|Moved|Sow|done"), ["table_skipped:4"]],
    [table("Phase|Status|Tasks", "Spring|done|4"), ["table_skipped:4"]],
    [table("Task|File", "Sow|a.c"), ["table_skipped:4"]],
    [table("Task|Status", "**Autumn**|", "|todo", "Total|3"), ["row_skipped:6", "row_skipped:7", "row_skipped:8"]],
    [table("Risk|Remedy", "Frost|Fleece"), []],
    ["- `[x]` means done\n- [P] means parallel\n- [x](x.md)", []]
  ])("skips %j", (text, expected) => {
    const ledger = `- [ ] Real\n# More\n\n${text}`
    expect(keys(ledger)).toEqual([byTitle("Real")])
    expect(warnings(ledger)).toEqual(expected)
  })

  it("refuses nesting that would overflow the stack", () => {
    expect(fault(`${">".repeat(10_000)} deep`).rule).toBe("markdown_nesting")
  }, 60_000)
})
