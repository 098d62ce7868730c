import { describe, expect, it } from "vitest"
import { WorkStatus } from "../../src/services/domain/sources/facts.ts"
import { priorityRank, readStatus, unmappedStatus } from "../../src/services/domain/sources/vocabulary.ts"

const spellings = {
  completed: ["Done", " CLOSED ", "✅", "✔️", "[X]", "已完成", "DONE (merged)", "✅ **Done** — not a small job"].concat(
    ["Merged to main", "✅ 2025-03-04", "完成（4/4）", "done 2025/03/04"]
  ),
  planned: ["todo", "To-Do", "pending", "[ ]", "❌ **NOT DONE.** Owed", "not_started", "未完成", "📅 计划中"],
  ready: ["ready-for-dev", "就绪"],
  in_progress: [
    "InProgress",
    "🚧",
    "[~]",
    "PARTIAL — one part done",
    "✅ partial",
    "部分完成（5/5）",
    "Ready for review"
  ],
  blocked: ["Blocked by T-3", "on-hold", "已阻塞"],
  cancelled: ["Won't fix", "canceled", "REJECTED: too slow", "已取消"],
  unknown: [
    "",
    "-",
    "done?",
    "done (partially)",
    "done except tests",
    "done by Friday",
    "done (2/5)",
    "完成 60%"
  ].concat(["❌ done", "[ ] done", "~~done~~", "undone", "✅ sort of", "constructor"])
}

describe("readStatus", () => {
  it.each(WorkStatus.literals)("reads the canonical word %s as itself", (word) => expect(readStatus(word)).toBe(word))

  it.each(Object.entries(spellings).flatMap(([status, words]) => words.map((word) => [word, status])))(
    "reads %j as %s",
    (word, status) => expect(readStatus(word)).toBe(status)
  )

  it.each([
    ["Closed", "cancelled"],
    ["**closed** (stale)", "cancelled"],
    ["SIGNED OFF — in May", "completed"],
    ["signed off (partly)", "unknown"],
    ["🟣", "ready"],
    ["🟤", "unknown"],
    ["done", "completed"]
  ])("lets a mapping decide %j", (word, status) => {
    expect(readStatus(word, { closed: "cancelled", "Signed-Off": "completed", "🟣": "ready" })).toBe(status)
  })
})

describe("unmappedStatus", () => {
  it("shows both ways to map the word", () => {
    const warning = unmappedStatus("Simmering", 7)
    expect(warning).toMatchObject({ rule: "work_status_unmapped", line: 7 })
    expect(warning.repair).toContain("--status-map Simmering=planned")
    expect(warning.repair).toContain('status_map = { "Simmering" = "planned" }')
  })

  it("suggests a mapping that covers a long cell", () => {
    const cell = "FOLDED (in spring): see the notes of the other plan"
    expect(unmappedStatus(cell, 1).repair).toContain("--status-map folded=planned,")
    expect(readStatus(cell, { folded: "planned" })).toBe("planned")
  })
})

describe("priorityRank", () => {
  it("sorts by meaning, then the unrecognised, then the absent", () => {
    const ordered = ["P0", "high", "中", "Low", "lowest", "P10", "whenever", null]
    expect(ordered.toReversed().toSorted((a, b) => priorityRank(a) - priorityRank(b))).toEqual(ordered)
  })

  it.each([
    ["critical", "P0"],
    ["🔴 **High**", "1"],
    ["紧急", "p0"],
    ["🟡", "medium"],
    ["—", null]
  ])("ranks %j with %j", (one, other) => expect(priorityRank(one)).toBe(priorityRank(other)))
})

describe("remarks after a finished status", () => {
  it.each([
    ["Done, tests pending", "unknown"],
    ["Complete (code only, needs QA)", "unknown"],
    ["Fixed (unverified)", "unknown"],
    ["Done / Blocked", "unknown"],
    ["Closed (duplicate)", "cancelled"],
    ["Done / Merged", "completed"],
    ["Done (lists pending orders)", "completed"],
    ["✅ Passed", "completed"],
    ["Passed", "unknown"]
  ])("reads %j as %s", (raw, status) => expect(readStatus(raw)).toBe(status))
})
