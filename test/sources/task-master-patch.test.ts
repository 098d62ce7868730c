import { describe, expect, it } from "vitest"
import { taskMasterPatcher } from "../../src/layers/formats/task-master/patch.ts"
import { readTaskMaster } from "../../src/layers/formats/task-master/read.ts"
import type { NewWork, WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import { checkRoundTrips, ledgerOf, now, planned } from "../support/patching.ts"

const tasksWith = (settings?: string) => ledgerOf(readTaskMaster, taskMasterPatcher, "tasks.json", settings)
const ledger = tasksWith()
const file = (value: unknown, indent: string | number = 2) => ({
  "tasks.json": `${JSON.stringify(value, null, indent)}\n`
})
const part = { id: 1, title: "Part", description: "P", status: "pending", dependencies: [] }
const first = {
  id: 1,
  title: "一",
  description: "D",
  details: "E",
  testStrategy: "1. a\n2. b",
  status: "pending",
  dependencies: [],
  priority: "low",
  subtasks: [part]
}
const second = { id: 4, title: "Two", description: "D", status: "done", dependencies: [1] }
const tagged = (...tasks: Array<object>) => ({ master: { tasks, metadata: { taskCount: tasks.length } } })
const made = (id: number | string, title: string) => ({
  id,
  title,
  description: title,
  details: "",
  testStrategy: "",
  status: "pending",
  dependencies: [],
  priority: "medium",
  subtasks: []
})
const madePart = (id: number, title: string, dependencies: Array<unknown> = []) => ({
  id,
  title,
  description: title,
  details: "",
  status: "pending",
  dependencies
})

describe("changing a Task Master task", () => {
  it.each<[WorkChanges, object, Array<string>?]>([
    [{ status: "in_progress" }, { status: "in-progress" }],
    [{ status: "ready", blocker: null, tags: [] }, {}],
    [{ status: "claimed" }, {}, ["status"]],
    [
      { status: "completed", add_evidence: ["r"], next_action: "Go" },
      { status: "done" },
      ["add_evidence", "next_action"]
    ],
    [{ priority: "high" }, { priority: "high" }],
    [{ priority: "P1" }, { priority: "high" }],
    [{ priority: "soonish" }, {}, ["priority"]],
    [{ summary: "New\n\nE" }, { description: "New" }],
    [{ summary: "New" }, { description: "New", details: "" }],
    [{ acceptance: ["b", "c"] }, { testStrategy: "1. b\n2. c" }],
    [{ depends_on: ["4"] }, { dependencies: [4] }],
    [{ depends_on: ["other/4"] }, {}, ["depends_on"]]
  ])("writes %j as %j", (changes, fields, unheld = []) => {
    const texts = file(tagged({ ...first, ...fields }, second))
    expect(ledger.update(file(tagged(first, second)), "1", changes)).toEqual({ texts, unheld, keys: [] })
  })

  it("renews a timestamp that is there, and adds no field with a status", () => {
    const result = ledger.update(file({ tasks: [{ ...second, updatedAt: "then" }] }), "4", {
      status: "planned",
      priority: "high"
    })
    expect(result.texts).toEqual(file({ tasks: [{ ...second, status: "pending", updatedAt: new Date(now) }] }))
    expect(result.unheld).toEqual(["priority"])
  })

  it("changes only the value asked for, and can take that back", () =>
    checkRoundTrips(ledger, [
      file(tagged(first, second)),
      file({ tasks: [first] }, "\t"),
      file(tagged({ ...first, updatedAt: new Date(now) }), 0)
    ]))
})

describe("adding Task Master tasks", () => {
  it("numbers tasks and subtasks, which may name each other", () => {
    const result = ledger.append(
      file(tagged(first, second)),
      planned("a", "A", { depends_on: ["4"] }),
      planned("b", "B", { parent: "a" }),
      planned("c", "C", { parent: "a", depends_on: ["b", "1.1"] }),
      planned("d", "D", { parent: "1" }),
      planned("e", "E", { parent: "4" })
    )
    expect(result.keys).toEqual(["5", "5.1", "5.2", "1.2", "4.1"])
    const added = { ...made(5, "A"), dependencies: [4], subtasks: [madePart(1, "B"), madePart(2, "C", [1, "1.1"])] }
    expect(result.texts).toEqual(
      file(tagged({ ...first, subtasks: [part, madePart(2, "D")] }, { ...second, subtasks: [madePart(1, "E")] }, added))
    )
  })

  it("adds to the current tag, and keeps IDs that are text so", () => {
    const before = { ...tagged(first), next: { tasks: [{ ...second, id: "4" }] } }
    const result = tasksWith('{"currentTag": "next"}').append(file(before), planned("2", "A"))
    expect(result.keys).toEqual(["next/5"])
    expect(result.texts).toEqual(file({ ...before, next: { tasks: [...before.next.tasks, made("5", "A")] } }))
  })

  it("fills an empty list", () =>
    expect(ledger.append(file(tagged()), planned("x", "A")).texts).toEqual(file(tagged(made(1, "A")))))

  it.each<[NewWork, string | undefined]>([
    [{ ...planned("9", "A"), isChosen: true }, undefined],
    [{ ...planned("1", "A"), isChosen: true }, "id_unwritable"],
    [{ ...planned("X-1", "A"), isChosen: true }, "id_unwritable"],
    [planned("a", "A", { parent: "1.1" }), "field_unwritable"],
    [planned("a", "A", { tags: ["x"] }), "field_unwritable"]
  ])("answers %j with %s", (item, rule) => expect(ledger.append(file(tagged(first)), item).refused).toBe(rule))
})
