import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { readDecision } from "../../src/layers/formats/markdown/documents/decision.ts"

const attempt = (text: string, name = "0003-drip.md") =>
  readDecision({ path: `adr/${name}`, text, domain: "decisions", options: {} })
const read = (text: string, name?: string) => Either.getOrThrow(attempt(text, name))

describe("decision records", () => {
  it.each([
    ["# Drip\n## Status\n\nAccepted\n\nSupersedes [2](2.md)", "accepted"],
    ["# Drip\n## Status\n\nAccepted\n\nSuperseded by [4](4.md)", "superseded"],
    ["# Drip\n## Status\n\n~~Accepted~~ Deprecated", "deprecated"],
    ["# Drip\n## Status\n\n- [ ] Proposed\n- [x] Accepted", "accepted"],
    ["# Drip\n## Status\n2024-01-02 Proposed\n2024-02-02 Accepted", "accepted"],
    ["# Drip\n## Status\n- Accepted 2024-01-02\n- Rejected 2024-03-02", "rejected"],
    ["# 滴灌\n## 状态\n已接受\n\n已被 ADR-4 取代", "superseded"],
    ["# Drip\n\n**Status**\n\nAccepted\n\n## Context\nDry.", "accepted"],
    ["# Drip\n**Status:**\nAccepted", "accepted"],
    ["# Drip\n## Status: Rejected", "rejected"],
    ["# Drip\n* Status: deprecated (too dry)", "deprecated"],
    ["# Drip\n> **Date**: 2024-01-02 · **Status**: ✅ Approved", "accepted"],
    ["# Drip\n|||\n|-|-|\n| Status | Draft |\n| Superseded by | N/A |", "proposed"],
    ["# Drip\n| Date | Status |\n|-|-|\n| May | Accepted |", "accepted"],
    ["# 滴灌\n- **状态：**已采纳", "accepted"],
    ["# 滴灌\n狀態：已否決", "rejected"],
    ["---\nstatus: superseded by ADR-4\n---\n## Context\nDry.", "superseded"],
    ["---\nstatus: accepted\nsuperseded_by: ADR-4\n---\n# Drip", "superseded"],
    ["# Drip\nStatus: Proposed → Accepted", "accepted"],
    ["# Drip\nStatus: proposed | accepted | rejected", "unknown"],
    ["# Drip\nStatus: simmering", "unknown"],
    ["# Drip\n## Context\nStatus: accepted", "unknown"],
    ["# Drip\nStatus: accepted\n## Options\n### Status\nRejected", "accepted"]
  ])("reads %j as %s", (text, status) => expect(read(text).decisions).toMatchObject([{ status }]))

  it("reads front matter and whole sections", () => {
    const head = "---\nid: 007\nstatus: accepted\ndate: 2024-01-02\ndecision-makers: [Ana, Bo]\n关联任务: [T-1]\n---\n"
    const body =
      "# Drip\n- Paths: src/**/pump/**, `*.c`\n## Context\nDry.\n## Decision Outcome\nUse *drip*.\n### How\nSlowly.\n## More\nNo."
    expect(read((head + body).replaceAll("\n", "\r\n")).decisions).toMatchObject([
      {
        external_key: "007",
        title: "Drip",
        date: "2024-01-02",
        deciders: ["Ana", "Bo"],
        affected_keys: ["T-1"],
        paths: ["src/**/pump/**", "*.c"],
        decision: "Use *drip*.\n### How\nSlowly.",
        rationale: "Dry."
      }
    ])
  })

  it("falls back on the path, the file name and the opening prose", () => {
    expect(read("Status: accepted\n\nWe water at dawn.").decisions).toMatchObject([
      { external_key: "adr/0003-drip.md", title: "0003-drip", decision: "We water at dawn." }
    ])
  })

  it.each(["README.md", "index.md", "template.md", "0000-adr-template.md"])("finds no decision in %s", (name) => {
    expect(read("# Title\nStatus: {proposed | accepted}", name)).toMatchObject({ decisions: [], warnings: [] })
  })

  it("keeps any other record without a status, and warns", () => {
    expect(read("# Templates", "0004-use-a-template.md")).toMatchObject({
      decisions: [{ status: "unknown" }],
      warnings: [{ rule: "decision_status_unknown" }]
    })
  })

  it("accepts two spellings of one status", () => {
    expect(read("---\nstatus: accepted\n---\n# Drip\n- 状态：已接受").decisions).toMatchObject([{ status: "accepted" }])
  })

  it.each([
    ["---\nstatus: accepted\n---\n# Drip\n- Status: rejected", "decision_conflict", 5],
    ["# Drip\nID: A\nID: B", "decision_conflict", 3],
    ["---\nstatus: accepted\nstatus: rejected\n---", "front_matter_invalid", 3]
  ])("refuses %j", (text, rule, line) => {
    expect(Either.getOrThrow(Either.flip(attempt(text)))).toMatchObject({ rule, line })
  })
})
