import { describe, expect, it } from "vitest"
import { readTaskFile } from "../../src/layers/formats/markdown/shapes/task-file.ts"
import { taskFilePatcher } from "../../src/layers/formats/task-files/patch.ts"
import type { WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import { checkRoundTrips, ledgerOf, planned, type Texts } from "../support/patching.ts"

const ledger = ledgerOf(readTaskFile, taskFilePatcher, "issues")
const path = "issues/007-one.md"
const done: WorkChanges = { status: "completed" }

describe("changing a task file", () => {
  it.each<[string, WorkChanges, string, Array<string>?]>([
    ["---\nstate: open # c\n---\n# A\n", done, "---\nstate: closed # c\n---\n# A\n"],
    ["# Keep it open\n\nStatus: open\n", done, "# Keep it open\n\nStatus: closed\n"],
    ["# A\n\n- **Status:** TODO\n", { status: "in_progress" }, "# A\n\n- **Status:** IN-PROGRESS\n"],
    ["# A\n\n**Status**: ✅ **Done**\n", { status: "planned" }, "# A\n\n**Status**: Todo\n"],
    ["# A\n\n| | |\n|-|-|\n| Status | pending |\n", done, "# A\n\n| | |\n|-|-|\n| Status | completed |\n"],
    ["# A\n\n## 状态\n\n待办\n", done, "# A\n\n## 状态\n\n已完成\n"],
    ["# A\n\nStatus: todo\n", { ...done, blocker: "CI" }, "# A\n\nStatus: done\n", ["blocker"]],
    ["# A\n\nStatus: todo\nBlocker: CI\n", { blocker: null }, "# A\n\nStatus: todo\nBlocker: none\n"],
    [
      "---\nstatus: todo\n---\n",
      { tags: ["ui"], summary: "S" },
      "---\nstatus: todo\ntags:\n  - ui\n---\n",
      ["summary"]
    ],
    [
      "Status: todo\n\n## Done when\n\n- [x] *a*\n",
      { acceptance: ["a", "b"] },
      "Status: todo\n\n## Done when\n\n- [x] *a*\n- [ ] b\n"
    ]
  ])("turns %j with %j into %j", (before, changes, after, unheld = []) =>
    expect(ledger.update({ [path]: before }, "007-one", changes)).toEqual({
      texts: { [path]: after },
      unheld,
      keys: []
    })
  )

  it("borrows a sibling's word", () => {
    const texts = { [path]: "Status: open\n", "issues/b.md": "Status: Resolved\n" }
    expect(ledger.update(texts, "007-one", done).texts[path]).toBe("Status: Resolved\n")
  })

  it.each([
    ["issues/todo/a.md", "# A\n", done],
    ["issues/done/a.md", "# A\n\nStatus: done\n", { status: "planned" } as const]
  ])("leaves a status that the folder of %s gives", (path, text, changes) =>
    expect(ledger.update({ [path]: text }, "a", changes)).toEqual({
      texts: { [path]: text },
      unheld: ["status"],
      keys: []
    })
  )

  it("changes only the value asked for, and can take that back", () =>
    checkRoundTrips(
      ledger,
      [
        { [path]: '---\nid: N-7\ntitle: "一"\nstatus: open\n---\n\nText\n' },
        { [path]: "# N-7: 一\n\n**Status:**\tTodo\n" }
      ],
      20
    ))
})

describe("adding a task file", () => {
  it.each<[Texts, string, string]>([
    [{}, "issues/N-8.md", "---\nid: N-8\ntitle: New one\nstatus: todo\n---\n\nWhy\n"],
    [
      { [path]: "# One\n\n- **Status:** open\n\n## Context\n\nText\n" },
      "issues/008-new-one.md",
      "# New one\n\n- **Status:** open\n\n## Context\n\nWhy\n"
    ],
    [
      { "issues/N-7/task.md": "# N-7: One\n\n## Status\n\nDone\n" },
      "issues/N-8/task.md",
      "# N-8: New one\n\n## Status\n\nTodo\n\n## Description\n\nWhy\n"
    ],
    [
      {
        "issues/open/new-one.md": "---\nname: A\nlabels: [x]\nstatus: open\ncreated: 2020-01-01\n---\n",
        "issues/done/z.md": "# Z\n"
      },
      "issues/open/new-one-2.md",
      "---\nname: New one\nlabels: []\nstatus: open\ncreated: '2026-01-02'\n---\n\nWhy\n"
    ],
    [
      { "issues/done/1.md": "# Z\n\nStatus: done\n" },
      "issues/2.md",
      "# New one\n\nStatus: todo\n\n## Description\n\nWhy\n"
    ]
  ])("beside %j makes %s", (texts, path, text) =>
    expect(ledger.append(texts, planned("N-8", "New one", { summary: "Why" })).texts).toEqual({
      ...texts,
      [path]: text
    })
  )

  it("lets new files name each other", () => {
    const { texts, keys } = ledger.append(
      { [path]: "# One\n\nStatus: open\n" },
      planned("a", "A"),
      planned("b", "B", { parent: "a", depends_on: ["a"] })
    )
    expect(keys).toEqual(["008-a", "009-b"])
    expect(ledger.work(texts)[2]).toMatchObject({ parent: "008-a", depends_on: [{ key: "008-a" }] })
  })
})
