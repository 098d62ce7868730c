import * as Either from "effect/Either"
import * as fc from "effect/FastCheck"
import { describe, expect, it } from "vitest"
import { loadAdapter } from "../../src/layers/formats/adapters.ts"
import { sidesOf } from "../../src/services/domain/merging/markers.ts"
import { mergeLedger } from "../../src/services/domain/merging/merge.ts"
import { formats } from "../support/merge-ledgers.ts"

const merger = async ({ path, adapter }) => {
  const read = await loadAdapter[adapter]()
  return (base, ours, theirs) =>
    Either.getOrThrowWith(
      mergeLedger({
        read: (text) => read({ path, text, domain: "ledger", options: {} }),
        texts: { base, ours, theirs },
        numbersMove: adapter === "markdown-ledger-v1",
        mayRenumber: () => true,
        labels: { ours: "HEAD", theirs: "other" }
      }),
      (reason) => new Error(reason)
    )
}
const disputes = ({ conflicts }) => conflicts.map(({ item, values }) => `${item}: ${values}`)

describe.each(Object.entries(formats))("random edits of a ledger in %s", (_, format) => {
  const names = ["Paint fence", "Feed cats", "Write 报告", "Fix gate", "Order seeds"]
  const edits = fc.record({
    changes: fc.array(fc.record({ tick: fc.boolean(), edit: fc.constantFrom("", "", "", "reword", "remove") }), {
      minLength: 4,
      maxLength: 4
    }),
    added: fc.integer({ min: 0, max: 2 })
  })

  it("merge to the text of the merged tasks, or to a dispute about exactly the right ones", async () => {
    const merge = await merger(format)
    const base = names.map((title, at) => ({ n: at + 1, title, done: false }))
    const changed = (task, change, side) =>
      change?.edit === "remove"
        ? undefined
        : { ...task, done: !!change?.tick, title: task.title + (change?.edit ? ` ${side}` : "") }
    const fresh = (count, side, after) =>
      Array.from({ length: count }, (_, at) => ({ n: after + at + 1, title: `New${side}${at}`, done: false }))

    fc.assert(
      fc.property(edits, edits, (a, b) => {
        const [ours, theirs] = [
          base.map((task, at) => changed(task, a.changes[at], "today")),
          base.map((task, at) => changed(task, b.changes[at], "soon"))
        ]
        const isDisputed = (at) =>
          ours[at] && theirs[at]
            ? ours[at].title !== names[at] && theirs[at].title !== names[at]
            : [ours[at], theirs[at]].some((task) => task && (task.done || task.title !== names[at]))
        const settled = (at) =>
          ours[at] &&
          theirs[at] && {
            ...(ours[at].title === names[at] ? theirs[at] : ours[at]),
            done: ours[at].done || theirs[at].done
          }
        const write = (tasks, ...added) => format.write([...tasks.filter(Boolean), ...added.flat()])
        const [ourNew, theirNew] = [fresh(a.added, "a", 5), fresh(b.added, "b", 5)]
        const merged = merge(write(base), write(ours, ourNew), write(theirs, theirNew))

        const renumbered = theirNew.map((task, at) =>
          at < a.added ? { ...task, n: 6 + Math.max(a.added, b.added) + at } : task
        )
        const taking = (side) => {
          const { ours: text, theirs: other } = sidesOf(merged.text)
          return side === ours ? text : other
        }
        expect(merged.conflicts.map(({ item }) => item).sort()).toEqual(names.filter((_, at) => isDisputed(at)).sort())
        // A tick on a line of its own is settled even in a disputed task.
        const ticks = (text) => text.replace(/\[x\]/g, "[ ]").replace(/\b(?:done|pending)\b/g, "todo")
        const compared = merged.conflicts.length > 0 ? ticks : (text) => text
        for (const side of [ours, theirs]) {
          const tasks = base.map((_, at) => (isDisputed(at) ? side[at] : settled(at)))
          expect(compared(taking(side))).toBe(compared(write(tasks, ourNew, renumbered)))
        }
      }),
      { seed: 17, numRuns: 15 }
    )
  })
})

describe("a Markdown list", async () => {
  const merge = await merger(formats.checklist)
  it.each([
    [
      "keeps tasks that both sides moved to Done, and a rewording of one",
      "## Todo\n\n- [ ] Paint fence\n- [ ] Feed cats\n- [ ] Fix gate\n\n## Done\n",
      "## Todo\n\n- [ ] Feed cats\n- [ ] Fix gate\n\n## Done\n\n- [x] Paint fence\n",
      "## Todo\n\n- [ ] Paint fence red\n- [ ] Fix gate\n\n## Done\n\n- [x] Feed cats\n",
      "## Todo\n\n- [ ] Fix gate\n\n## Done\n\n- [x] Paint fence red\n- [x] Feed cats\n"
    ],
    [
      "keeps a new part under its task",
      "- [ ] Paint\n",
      "- [ ] Paint\n- [ ] Feed\n",
      "- [ ] Paint\n  - [ ] Sand\n",
      "- [ ] Paint\n  - [ ] Sand\n- [ ] Feed\n"
    ],
    [
      "keeps a new task out of the other side's new section",
      "- [ ] Paint\n",
      "- [ ] Paint\n\n## Later\n\n- [ ] Feed\n",
      "- [ ] Paint\n- [ ] Sand\n",
      "- [ ] Paint\n- [ ] Sand\n\n## Later\n\n- [ ] Feed\n"
    ],
    [
      "says once what both sides added",
      "- [ ] Paint",
      "- [ ] Paint\n- [ ] Feed\n- [ ] Sand",
      "- [x] Paint\n- [ ] Feed",
      "- [x] Paint\n- [ ] Feed\n- [ ] Sand"
    ],
    [
      "follows a task through a renumbering",
      "1. [ ] Paint\n2. [ ] Feed\n",
      "1. [ ] Sand\n2. [ ] Paint\n3. [ ] Feed\n",
      "1. [x] Paint\n2. [ ] Feed\n",
      "1. [ ] Sand\n2. [x] Paint\n3. [ ] Feed\n"
    ],
    [
      "ticks and rewords a box under a heading task",
      "## T-1: Paint\n\nStatus: todo\n\n- [ ] Sand the rail\n- [ ] Prime\n",
      "## T-1: Paint\n\nStatus: doing\n\n- [x] Sand the rail\n- [ ] Prime\n",
      "## T-1: Paint\n\nStatus: todo\n\n- [ ] Sand the top rail\n- [x] Prime\n",
      "## T-1: Paint\n\nStatus: doing\n\n- [x] Sand the top rail\n- [x] Prime\n"
    ],
    [
      "keeps two new tasks of one title under different tasks",
      "- [ ] Paint\n- [ ] Feed\n",
      "- [ ] Paint\n  - [ ] Check\n- [ ] Feed\n",
      "- [ ] Paint\n- [ ] Feed\n  - [ ] Check\n",
      "- [ ] Paint\n  - [ ] Check\n- [ ] Feed\n  - [ ] Check\n"
    ],
    [
      "moves a new part with its task",
      "## Todo\n- [ ] Dig\n- [ ] Paint\n## Later\n",
      "## Todo\n- [ ] Dig\n## Later\n- [ ] Paint\n",
      "## Todo\n- [ ] Dig\n- [ ] Paint\n  - [ ] Sand\n## Later\n",
      "## Todo\n- [ ] Dig\n## Later\n- [ ] Paint\n  - [ ] Sand\n"
    ],
    [
      "takes the later stamp of a row",
      ...[
        "Dig | todo | 2026-01-01",
        "Dig | done | 2026-01-03",
        "Dig deep | todo | 2026-01-02",
        "Dig deep | done | 2026-01-03"
      ].map((row) => `| ID | Task | Status | Updated |\n|-|-|-|-|\n| T-1 | ${row} |\n`)
    ],
    [
      "takes the later stamp under a heading",
      ...[
        ["Dig", "todo", "01"],
        ["Dig", "done", "02"],
        ["Dig deep", "todo", "03"],
        ["Dig deep", "done", "03"]
      ].map(([title, status, day]) => `## T-1: ${title}\n\n**Status:** ${status}\n**Updated:** 2026-01-${day}\n`)
    ],
    [
      "takes the later of two stamps",
      "Last updated: 2026-01-01\n\n- [ ] Paint\n",
      "Last updated: 2026-02-01\n\n- [ ] Paint\n",
      "Last updated: 2026-01-09\n\n- [x] Paint\n",
      "Last updated: 2026-02-01\n\n- [x] Paint\n"
    ]
  ])("%s", (_, base, ours, theirs, text) => {
    expect(merge(base, ours, theirs)).toEqual({ text, conflicts: [], renumbered: [] })
  })

  it.each([
    ["a tick of a task that was replaced", "- [ ] Paint\n", "- [x] Paint\n", "- [ ] Feed\n", "Paint: title"],
    [
      "two rewordings of different words",
      "- [ ] Fix gate\n",
      "- [ ] Fix old gate\n",
      "- [ ] Fix gate now\n",
      "Fix gate: title"
    ],
    [
      "a move of a task that was replaced",
      "## Todo\n- [ ] Dig\n- [ ] Paint\n## Done\n",
      "## Todo\n- [ ] Dig\n- [ ] Feed\n## Done\n",
      "## Todo\n- [ ] Dig\n## Done\n- [ ] Paint\n",
      "Paint: title"
    ],
    [
      "a new part of a task that was removed",
      "- [ ] Dig\n- [ ] Paint\n",
      "- [ ] Dig\n",
      "- [ ] Dig\n- [ ] Paint\n  - [ ] Sand\n",
      "Paint: removal"
    ],
    ["two states", "- [ ] Paint\n", "- [x] Paint\n", "- [-] Paint\n", "Paint: status"],
    ["prose", "By May.\n\n- [ ] A\n", "By June.\n\n- [ ] A\n", "By July.\n\n- [ ] A\n", "null: text"],
    [
      "two moves",
      "## A\n- [ ] Paint\n## B\n- [ ] Feed\n## C\n- [ ] Sand\n",
      "## A\n## B\n- [ ] Feed\n- [ ] Paint\n## C\n- [ ] Sand\n",
      "## A\n## B\n- [ ] Feed\n## C\n- [ ] Sand\n- [ ] Paint\n",
      "Paint: section"
    ]
  ])("leaves %s for a person", (_, base, ours, theirs, dispute) => {
    const merged = merge(base, ours, theirs)
    expect(disputes(merged)).toEqual([dispute])
    expect(sidesOf(merged.text)).toMatchObject({ ours, theirs })
  })
})

describe("a YAML ledger", async () => {
  const merge = await merger(formats.YAML)
  const ledger = (...items) => `work_items:\n${items.map((lines) => `  - ${lines.join("\n    ")}\n`).join("")}`
  const a = (...more) => ["id: T-1", "title: Paint", "status: ready", ...more]

  it("keeps what both sides added to a list", () => {
    const lists = (tags, ...criteria) =>
      ledger(a(`tags: [${tags}]`, "acceptance:", ...criteria.map((it) => `  - ${it}`)))
    expect(merge(lists("a", "Dry"), lists("a, b", "Dry", "Red"), lists("a, c", "Dry", "Even")).text).toBe(
      lists("a, b, c", "Dry", "Red", "Even")
    )
  })

  it.each([
    ["owner", [], ["owner: ada"], ["owner: bob"]],
    ["text", ["due: 2026-01-01"], ["due: 2026-02-01"], ["due: 2026-01-09"]]
  ])("leaves two values of %s for a person", (value, ...versions) => {
    expect(disputes(merge(...versions.map((lines) => ledger(a(...lines)))))).toEqual([`Paint: ${value}`])
  })

  it("renumbers their new task with the links to it, and not ours", () => {
    const pair = (id, title, other) => [
      [`id: ${id}`, `title: ${title}`, "status: ready"],
      [`id: ${other}`, `title: After ${id}`, "status: ready", `depends_on: [${id}]`]
    ]
    const ours = [a(), ...pair("T-2", "Feed", "ours")]
    expect(merge(ledger(a()), ledger(...ours), ledger(a(), ...pair("T-2", "Sand", "theirs")))).toMatchObject({
      text: ledger(...ours, ...pair("T-3", "Sand", "theirs")),
      renumbered: [{ from: "T-2", to: "T-3" }]
    })
  })

  it("leaves one name for two tasks to a person", () => {
    const named = (title) => ledger(a(), ["id: login", `title: ${title}`, "status: ready"])
    expect(disputes(merge(ledger(a()), named("Feed"), named("Sand")))).toEqual(["Feed: ID"])
  })
})

it("renumbers Task Master's tasks and subtasks, and no other number", async () => {
  const merge = await merger(formats["Task Master"])
  const task = (id, title, more = {}) => ({ id, title, status: "pending", dependencies: [], subtasks: [], ...more })
  const file = (updated, ...tasks) => JSON.stringify({ master: { tasks, metadata: { updated } } }, null, 2)
  const first = (...subtasks) => task(1, "Paint", { subtasks })
  const theirs = (id) => [
    task(id, "Buy 2 cans", { subtasks: [task(1, "Go"), task(2, "Pay", { dependencies: [1] })] }),
    task(3, "Carry", { dependencies: [id] })
  ]
  expect(
    merge(
      file("2026-01-01T00:00:00.000Z", first()),
      file("2026-01-03T01:00:00+05:00", first(task(1, "Sand")), task(2, "Feed")),
      file("2026-01-02T23:00:00.000Z", first(task(1, "Prime")), ...theirs(2))
    ).text
  ).toBe(file("2026-01-02T23:00:00.000Z", first(task(1, "Sand"), task(2, "Prime")), task(2, "Feed"), ...theirs(4)))
})
