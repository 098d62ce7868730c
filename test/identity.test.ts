import { rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import {
  asked,
  boxes,
  done,
  finish,
  held,
  hold,
  loseIndex,
  offered,
  pasts,
  shop,
  shopIn,
  table,
  text
} from "./identity/shop.ts"
import { projectOf, projectWith } from "./support/project.ts"

describe("an item keeps its holder, history and evidence", () => {
  it("when it is reworded, annotated, moved and ticked off", async () => {
    const project = await shopIn()
    for (const [tax, receipt, ledger] of [
      ["Add sales tax", "Print the receipts", (a, b) => boxes(a, b, "Count the stock")],
      ["Add sales tax (see #12)", "Print the receipts @ann", (a, b) => boxes(a, b, "Count the stock")],
      ["Add sales tax (see #12)", "Print the receipts @ann", (a, b) => boxes("Count the stock", a, "## Later", b)],
      [
        "Add sales tax",
        "Print the receipts @ann",
        (a, b) => boxes("Count the stock", "## Done", `- [x] ${a}`, "## Later", b)
      ]
    ]) {
      project.write("TODO.md", ledger(tax, receipt))
      expect(await pasts(project)).toEqual([done(tax), held(receipt)])
    }
    expect(await offered(project)).toEqual(["Count the stock"])
    const { events } = await project.json("work", "history", "Add sales tax")
    expect(events.map(({ event_type }) => event_type)).toContain("work.completed")
  })

  it("when its row is renumbered, and the row that takes its number inherits nothing", async () => {
    const project = await shopIn(table(...shop))
    project.write("TODO.md", table("Fix the login", "Mend the door", ...shop))
    expect(await pasts(project)).toEqual([done("Add tax"), held("Print receipt")])
    expect((await project.json("work", "history", "1")).events).toEqual([])

    await hold(project, "2", "bob")
    project.write("TODO.md", table("Print receipt", "Add tax", "Mend the door"))
    expect(await pasts(project)).toEqual([
      held("Print receipt"),
      done("Add tax"),
      "Mend the door: held by bob, Go on with 2"
    ])
  })

  it("when another item gets the same title", async () => {
    const project = await shopIn()
    project.write("TODO.md", boxes(...shop, "## Web shop", "Add tax", "Print receipt"))
    expect(await pasts(project)).toEqual([done("Add tax"), held("Print receipt")])
    expect((await project.json("ready")).ready.map(({ source_ref }) => source_ref.start_line)).toEqual([3, 5, 6])
  })
})

describe("a new task inherits nothing", () => {
  it("from the last release's task of that title", async () => {
    const project = await projectWith({ "TODO.md": boxes("## v1.0", "Update changelog") })
    await finish(project, "Update changelog")
    project.write("TODO.md", boxes("## v1.1", "Update changelog"))
    expect([await pasts(project), await offered(project)]).toEqual([[], ["Update changelog"]])
  })

  it("from the archived Backlog.md task whose ID it has", async () => {
    const task = (title) => text("---", "id: TASK-1", `title: ${title}`, "status: To Do", "---")
    const project = await projectWith({
      "backlog/config.yml": "project_name: Bakery\n",
      "backlog/tasks/task-1 - Buy-flour.md": task("Buy flour")
    })
    await finish(project, "TASK-1")
    rmSync(join(project.root, "backlog/tasks/task-1 - Buy-flour.md"))
    project.write("backlog/archive/tasks/task-1 - Buy-flour.md", task("Buy flour"))
    project.write("backlog/tasks/task-1 - Fix-the-oven.md", task("Fix the oven"))
    expect(await offered(project)).toEqual(["Fix the oven"])
    expect((await project.json("work", "history", "TASK-1")).events).toEqual([])
    expect((await project.json("work", "show", "archive/tasks/task-1 - Buy-flour")).evidence).toHaveLength(1)
  })
})

describe("an ID that a person gave", () => {
  it("holds through any retitling in YAML, and keeps items of one title apart", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    await hold(project, "A")
    project.edit("work-ledger.yaml", "title: Do A", "title: Something else")
    project.edit("work-ledger.yaml", "title: Do B", "title: Do A")
    expect(await pasts(project)).toEqual(["Something else: held by ann, Go on with A"])
  })

  it("holds in a Markdown comment", async () => {
    const project = await projectWith({ "TODO.md": boxes('Add tax <!-- awr:id="tax" -->', "Count the stock") })
    await hold(project, "tax")
    project.write("TODO.md", boxes("Add tax", "Count the stock", 'Levy duty <!-- awr:id="tax" -->'))
    expect(await pasts(project)).toEqual(["Levy duty: held by ann, Go on with tax"])
  })
})

describe("where it is unclear", () => {
  const unclear = async () => {
    const project = await shopIn()
    project.edit("TODO.md", "Print receipt", "Email receipt")
    return project
  }

  it("AWR asks, and offers the item to nobody until it is told", async () => {
    const project = await unclear()
    // The question outlasts other edits, and the index.
    for (const change of [() => {}, () => project.edit("TODO.md", "the stock", "all the stock"), loseIndex]) {
      change(project)
      expect(await pasts(project)).toEqual([done("Add tax"), asked("Email receipt", "Print receipt")])
      expect(await offered(project)).toEqual([expect.stringContaining("the stock")])
    }
    expect((await project.as("bob").refusal("start", "Email")).hint).toMatch(/awr work identify \S+ same, or new/)
    const [, key] = /awr work identify (\S+) same/.exec(await project.text("status"))
    await project.json("work", "identify", key, "same")
    expect(await pasts(project)).toEqual([done("Add tax"), held("Email receipt")])
  })

  it("the holder is told how to carry on", async () => {
    const ann = (await unclear()).as("ann")
    const { message, hint } = await ann.refusal("start")
    expect(message).toContain('"Email receipt" at TODO.md:2')
    await ann.json(.../awr (start \S+ --carry-over)/.exec(hint)[1].split(" "))
    expect(await pasts(ann)).toEqual([done("Add tax"), held("Email receipt")])
  })

  it("a question about a row outlasts other edits, although its number is the earlier task's", async () => {
    const project = await shopIn(table(...shop))
    for (const added of [[], ["Mend the door"], ["Mend the door", "Fix the login"]]) {
      project.write("TODO.md", table("Add tax", "Email receipt", "Count the stock", ...added))
      expect(await pasts(project)).toEqual([done("Add tax"), asked("Email receipt", "Print receipt")])
    }
    await project.json("work", "identify", "2", "new")
    expect(await pasts(project)).toEqual([done("Add tax")])
    expect(await offered(project)).toContain("Email receipt")
  })

  it("an item that may be one of two tasks is asked about each in turn", async () => {
    const project = await projectWith({ "TODO.md": boxes("Print receipt", "Scan receipt") })
    await hold(project, "Print receipt")
    await hold(project, "Scan receipt", "bob")
    project.write("TODO.md", boxes("Email receipt"))
    const { earlier_title, may_be } = await project.json("work", "identify", "Email", "new")
    expect([earlier_title, may_be].sort()).toEqual(["Print receipt", "Scan receipt"])
    expect(await pasts(project)).toEqual([asked("Email receipt", may_be)])
    await project.json("work", "identify", "Email", "same")
    expect(await pasts(project)).toEqual([expect.stringContaining(`Go on with ${may_be}`)])
  })
})
