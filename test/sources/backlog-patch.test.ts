import { describe, expect, it } from "vitest"
import { backlogPatcher } from "../../src/layers/formats/backlog/patch.ts"
import { readBacklog } from "../../src/layers/formats/backlog/read.ts"
import type { WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import { checkRoundTrips, ledgerOf, planned } from "../support/patching.ts"

const backlogWith = (settings?: string) => ledgerOf(readBacklog, backlogPatcher, "backlog", settings)
const ledger = backlogWith()
const path = "backlog/tasks/task-3 - One.md"
const task = `---
id: task-3
title: "一: one"
status: To Do
assignee: @ada
updated_date: '2026-01-02 03:04'
labels: []
dependencies:
  - '2' # first
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
Old\ttext
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 a
- [x] #2 b
<!-- AC:END -->
`
const unmarked = task.replace(/<!--.*\n/g, "")

describe("changing a Backlog.md task", () => {
  it.each<[WorkChanges, string, string, Array<string>?]>([
    [{ status: "in_progress" }, "To Do", "In Progress"],
    [{ status: "blocked", blocker: "CI" }, "", "", ["status", "blocker"]],
    [{ status: "completed", priority: "high" }, "To Do", "Done", ["priority"]],
    [{ priority: "high" }, "first\n", "first\npriority: high\n"],
    [{ priority: "P0" }, "first\n", "first\npriority: high\n"],
    [{ priority: "P2" }, "first\n", "first\npriority: medium\n"],
    [{ priority: "trivial" }, "first\n", "first\npriority: low\n"],
    [{ priority: "soonish" }, "", "", ["priority"]],
    [{ tags: ["ui"] }, "labels: []", "labels:\n  - ui"],
    [{ depends_on: ["TASK-2", "TASK-1"] }, "first\n", "first\n  - 'task-1'\n"],
    [{ summary: "New\n\ntext" }, "Old\ttext", "New\n\ntext"],
    [{ acceptance: ["b", "c"] }, "- [ ] #1 a\n- [x] #2 b", "- [x] #1 b\n- [ ] #2 c"]
  ])("writes %j", (changes, old, written, unheld = []) => {
    for (const text of [task, unmarked]) {
      const texts = { [path]: text.replace(old, written) }
      expect(ledger.update({ [path]: text }, "TASK-3", changes)).toEqual({ texts, unheld, keys: [] })
    }
  })

  it("writes the configured statuses, and dates the change", () => {
    const board = backlogWith("statuses: [Inbox, Review, Doing, Blocked, Live]")
    const old = { [path]: task.replace("To Do", "Inbox").replace("2026-01-02", "2020-01-01") }
    for (const [status, word] of [
      ["completed", "Live"],
      ["in_progress", "Doing"],
      ["blocked", "Blocked"]
    ] as const)
      expect(board.update(old, "TASK-3", { status }).texts[path]).toBe(task.replace("To Do", word))
  })

  it("adds the sections that a task lacks", () => {
    const bare = task.slice(0, task.indexOf("\n## D"))
    const { texts } = ledger.update({ [path]: bare }, "TASK-3", { summary: "Old\ttext", acceptance: ["a", "b"] })
    expect(texts[path]).toBe(task.replace("[x]", "[ ]"))
  })

  it.each([
    ["backlog/completed/task-3 - One.md", "TASK-3"],
    ["backlog/archive/tasks/task-3 - One.md", "archive/tasks/task-3 - One"]
  ])("does not reopen %s", (path, key) =>
    expect(ledger.update({ [path]: task.replace("To Do", "Done") }, key, { status: "planned" }).refused).toBe(
      "task_put_away"
    )
  )

  it("changes only the value asked for, and can take that back", () =>
    checkRoundTrips(ledger, [{ [path]: task }, { [path]: unmarked }]))
})

describe("adding Backlog.md tasks", () => {
  it("starts an empty folder as its settings say", () => {
    const board = backlogWith("task_prefix: back\nzero_padded_ids: 3\ndefinition_of_done: [Tested]")
    const { texts, keys } = board.append(
      {},
      planned("a", "Fix: a/b (now)?"),
      planned("b", "B", { parent: "a", depends_on: ["a"], acceptance: ["x"] })
    )
    expect(keys).toEqual(["BACK-001", "BACK-001.01"])
    expect(Object.keys(texts)[0]).toBe("backlog/tasks/back-001 - Fix-a-b-now.md")
    expect(texts["backlog/tasks/back-001.01 - B.md"]).toBe(
      "---\nid: BACK-001.01\ntitle: B\nstatus: To Do\nassignee: []\ncreated_date: '2026-01-02 03:04'\nlabels: []\n" +
        "dependencies:\n  - BACK-001\nparent_task_id: BACK-001\nordinal: 2000\n---\n\n" +
        "## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [ ] #1 x\n<!-- AC:END -->\n\n" +
        "## Definition of Done\n<!-- DOD:BEGIN -->\n- [ ] #1 Tested\n<!-- DOD:END -->\n"
    )
  })

  it("never takes the ID of an archived, completed or unreadable file", () => {
    const texts = {
      [path]: task,
      "backlog/archive/tasks/task-7 - Old.md": task.replace("task-3", "task-7"),
      "backlog/completed/task-3.1 - Torn.md": ""
    }
    expect(ledger.append(texts, planned("a", "A"), planned("b", "B", { parent: "TASK-3" })).keys).toEqual([
      "TASK-8",
      "TASK-3.2"
    ])
    expect(ledger.append(texts, { ...planned("TASK-07", "A"), isChosen: true }).refused).toBe("id_unwritable")
  })

  it("keeps a long title's file name short", () => {
    const [name = ""] = Object.keys(ledger.append({}, planned("a", "任".repeat(300))).texts)
    expect(Buffer.byteLength(name)).toBeLessThan(255)
  })

  it("refuses what a task cannot hold", () =>
    expect(ledger.append({}, planned("a", "A", { next_action: "Go" })).refused).toBe("field_unwritable"))
})
