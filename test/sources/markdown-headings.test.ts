import * as Either from "effect/Either"
import { describe, expect, it } from "vitest"
import { readHeadings } from "../../src/layers/formats/markdown/documents/headings.ts"
import { readRules } from "../../src/layers/formats/markdown/documents/rules.ts"
import type { SourceOptions } from "../../src/services/domain/sources/manifest.ts"

const goals = (text: string, options: SourceOptions = {}) =>
  Either.getOrThrow(readHeadings({ path: "docs/GOALS.md", text, domain: "goal", options })).goals
const rules = (text: string, options: SourceOptions = {}) =>
  readRules({ path: "RULES.md", text, domain: "rules", options })

describe("headings", () => {
  it("makes a goal of each heading, with its own body as written", () => {
    const text =
      "---\na: b\n---\nIntro\n\n# Grow *more* {#grow status=active}\n\n**Much** more.\n```\n# no\n```\n\n## 收成\n"
    expect(goals(text.replaceAll("\n", "\r\n"), { status: "draft", priority: "P1" })).toMatchObject([
      { external_key: "docs/GOALS.md#preamble", summary: "Intro", place: { start_line: 4, end_line: 4 } },
      {
        external_key: "docs/GOALS.md#grow",
        title: "Grow more",
        status: "active",
        priority: "P1",
        summary: "**Much** more.\n```\n# no\n```",
        place: { start_line: 6, end_line: 11 }
      },
      { external_key: "docs/GOALS.md#收成", status: "draft", summary: null }
    ])
  })

  it("numbers repeated anchors around the explicit ones", () => {
    const found = goals("# Sow\n# Sow\n# Reap {#sow-2}\n# GET /beds/{id}", { key_prefix: "g" })
    expect(found.map((goal) => goal.external_key)).toEqual(["g#sow", "g#sow-3", "g#sow-2", "g#get-beds-id"])
  })

  it.each([
    ["- Aside\n\n**Success criteria:**\n- One\n- Two\n\nLater:\n- Aside", ["One", "Two"]],
    ["说明\n验收标准\n\n1. 一\n2. 二", ["一", "二"]],
    ["- Done when:\n  - One\n- Aside", ["One"]],
    ["Success criteria: One\nthing", ["One thing"]],
    ["- [ ] One\n- Aside\n- [x] Two", ["One", "Two"]],
    ["## Acceptance criteria\n- One", ["One"]],
    ["- Aside", []]
  ])("finds the criteria in %j", (body, expected) => {
    expect(goals(`# Grow\n${body}`)[0]?.success_criteria).toEqual(expected)
  })

  it("reads plans for the plan domain", () => {
    const read = readHeadings({
      path: "PLAN.md",
      text: "# Spring\nDig.",
      domain: "plan",
      options: { kind: "milestone" }
    })
    expect(Either.getOrThrow(read)).toMatchObject({ goals: [], plans: [{ kind: "milestone", summary: "Dig." }] })
  })
})

describe("rules", () => {
  const defaults = { severity: "hard", scope: "project", value: "*" } as const

  it.each([
    ["{severity=soft scope=path value=src/**/a/*.{c,h}}", {}, "soft", { type: "path", value: "src/**/a/*.{c,h}" }, []],
    ['{scope=tag value="night shift"}', defaults, "hard", { type: "tag", value: "night shift" }, []],
    ["", defaults, "hard", { type: "project", value: "*" }, []],
    ["{scope=path}", defaults, "hard", null, ["value"]],
    ["", {}, null, null, ["severity", "scope", "value"]]
  ])("reads %j over the defaults %j", (attributes, options, severity, scope, unresolved) => {
    expect(Either.getOrThrow(rules(`# Gates ${attributes}\n\nShut *them*.\n`, options)).rules).toMatchObject([
      { external_key: "RULES.md#gates", title: "Gates", text: "Shut *them*.", severity, scope, unresolved }
    ])
  })

  it.each([
    ["{severity=hrad}", "severity=hard"],
    ["{scope=folder}", "scope=path"],
    ["{severity=}", "name=value"],
    ["{severity=hard severity=soft}", "Keep one"],
    ["{scope=path value=../x}", "relative"],
    ["{#a}", "own anchor"]
  ])("refuses %s with its line and a repair", (attributes, repair) => {
    const fault = Either.getOrThrow(Either.flip(rules(`# A {#a}\n\n# B ${attributes}`)))
    expect(fault).toMatchObject({ line: 3, repair: expect.stringContaining(repair) })
  })

  it("warns of a misspelt attribute", () => {
    expect(Either.getOrThrow(rules("# A {severty=soft}")).warnings).toMatchObject([
      { rule: "heading_attribute_unknown", line: 1 }
    ])
  })
})
