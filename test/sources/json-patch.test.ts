import { describe, expect, it } from "vitest"
import { jsonPatcher } from "../../src/layers/formats/json/patch.ts"
import { readJsonLedger } from "../../src/layers/formats/json/read.ts"
import { readYamlLedger } from "../../src/layers/formats/yaml/ledger.ts"
import { yamlPatcher } from "../../src/layers/formats/yaml/patch/patch.ts"
import type { WorkChanges } from "../../src/services/domain/planning/ledger-edit.ts"
import { checkRoundTrips, ledgerOf, planned } from "../support/patching.ts"

const json = ledgerOf(readJsonLedger, jsonPatcher, "list")
const yaml = ledgerOf(readYamlLedger, yamlPatcher, "list")
const file = (value: unknown, indent: string | number = 2) => ({ list: `${JSON.stringify(value, null, indent)}\n` })
const story = { id: "A", title: "一", acceptanceCriteria: ["a"], priority: 1, passes: false, notes: "" }
const feature = { category: "ui", description: "一", steps: ["a"], passes: false }
const done: WorkChanges = { status: "completed" }

describe("a JSON ledger", () => {
  it.each<[object, WorkChanges, object, Array<string>?]>([
    [
      {},
      { ...done, add_evidence: ["r"], evidence_level: "released", next_action: "Go" },
      { passes: true },
      ["next_action", "add_evidence", "evidence_level"]
    ],
    [{}, { status: "in_progress" }, {}, ["status"]],
    [{}, { status: "ready", blocker: null }, {}],
    [{ passes: "false" }, done, { passes: "true" }],
    [{ status: "todo" }, done, { status: "completed", passes: true }],
    [{}, { priority: "high" }, { priority: "high" }],
    [{}, { acceptance: [] }, { acceptanceCriteria: [] }],
    [{ acceptanceCriteria: [] }, { acceptance: ["a", "b"] }, { acceptanceCriteria: ["a", "b"] }],
    [{}, { tags: ["ui"] }, { tags: ["ui"] }]
  ])("with %j writes %j as %j", (before, changes, after, unheld = []) => {
    const texts = file({ userStories: [{ ...story, ...after }] })
    expect(json.update(file({ userStories: [{ ...story, ...before }] }), "A", changes)).toEqual({
      texts,
      unheld,
      keys: []
    })
  })

  it("gives a new item its neighbours' keys", () => {
    const added = (id: string, priority: number) => ({
      ...story,
      id,
      title: id.toLowerCase(),
      acceptanceCriteria: [],
      priority
    })
    expect(
      json.append(file({ userStories: [story] }, "\t"), planned("B", "b"), planned("C", "c", { parent: "B" })).texts
    ).toEqual(file({ userStories: [story, added("B", 2), { ...added("C", 3), parent: "B" }] }, "\t"))
  })

  it("gives an ID in a list without any only to an item that another names", () => {
    const { texts, keys } = json.append(
      file([feature]),
      planned("T-1", "b"),
      planned("T-2", "c", { depends_on: ["T-1"] })
    )
    const added = { ...feature, category: "", steps: [] }
    expect(texts).toEqual(
      file([feature, { ...added, description: "b", id: "T-1" }, { ...added, description: "c", depends_on: ["T-1"] }])
    )
    expect(keys).toEqual(
      json
        .work(texts)
        .slice(1)
        .map(({ external_key }) => external_key)
    )
  })

  it("keeps a title that is prose when a summary joins it", () => {
    const { texts } = json.append(file([{ story: "a", passes: true }]), planned("T-1", "b", { summary: "Why" }))
    expect(json.work(texts)[1]).toMatchObject({ title: "b", summary: "Why" })
  })

  it("leaves a field alone that has another shape", () => {
    const texts = file([
      { ...feature, id: "A", steps: [{ text: "a", ok: true }] },
      { ...feature, id: "B" }
    ])
    expect(json.update(texts, "A", { acceptance: ["b"] })).toEqual({ texts, unheld: ["acceptance"], keys: [] })
  })

  it("starts an empty list as JSON", () =>
    expect(json.append({ list: "[]" }, planned("A", "a")).texts).toEqual({
      list: '[{"id": "A", "title": "a", "status": "planned"}]'
    }))

  it("changes only the value asked for, and can take that back", () =>
    checkRoundTrips(json, [
      file({ userStories: [story, { ...story, id: "B" }] }),
      file([feature], "\t"),
      file([story], 0)
    ]))
})

describe("a YAML ledger of another tool", () => {
  it.each<[string, WorkChanges, string, Array<string>?]>([
    ["done: No # c", done, "done: Yes # c"],
    ["done: false", { status: "blocked", blocker: "CI" }, "done: false", ["status", "blocker"]],
    ["labels: [ui, status:todo]", { status: "blocked" }, "labels: [ui, status:blocked]"],
    ["labels: [ui, state/todo]", { tags: ["api"] }, "labels: [api, state/todo]"],
    ["status: todo", { ...done, add_evidence: ["r"] }, "status: completed", ["add_evidence"]],
    ["evidence: [q]", { add_evidence: ["r"] }, "evidence: [q, r]"]
  ])("turns %j with %j into %j", (before, changes, after, unheld = []) => {
    const list = (field: string) => ({ list: `tasks:\n- id: A\n  ${field}\n` })
    expect(yaml.update(list(before), "A", changes)).toEqual({ texts: list(after), unheld, keys: [] })
  })

  it.each([
    ["tasks:\n- id: A\n", "- id: B\n  title: b\n  status: planned\n  parent: A\n", "B"],
    ["tasks:\n- id: A\n  subtasks:\n  - id: 1\n    done: true\n", "  - id: 2\n    title: b\n    done: false\n", "A.2"],
    [
      "tasks:\n- id: Z\n  children:\n  - id: Y\n- id: A\n",
      "  children:\n  - id: B\n    title: b\n    status: planned\n",
      "B"
    ]
  ])("adds a part of A to %j", (before, added, key) =>
    expect(yaml.append({ list: before }, planned("B", "b", { parent: "A" }))).toEqual({
      texts: { list: before + added },
      keys: [key],
      unheld: []
    })
  )

  it("nests a new item in another new one", () => {
    const list = "work_items:\n- id: A\n  subtasks:\n  - id: 1\n"
    const { texts, keys } = yaml.append(
      { list },
      planned("B", "b", { tags: ["ui"] }),
      planned("C", "c", { parent: "B" }),
      planned("D", "d", { parent: "B", depends_on: ["C"] })
    )
    expect(keys).toEqual(["B", "B.1", "B.2"])
    expect(yaml.work(texts).slice(2)).toMatchObject([
      { tags: ["ui"] },
      { parent: "B" },
      { depends_on: [{ key: "B.1" }] }
    ])
  })

  it("changes only the value asked for, and can take that back", () =>
    checkRoundTrips(yaml, [
      { list: 'todo:\n- text: "一"\n  done: no\n' },
      { list: 'issues:\n- title: "一"\n  labels: [status:todo]\n- title: b\n  labels: [status:todo]\n' }
    ]))
})
