import { describe, expect, it } from "vitest"
// The random edits of `npm test` again, at their full length.
import "../identity-edits.test.ts"
import { realCommands, rulesAlone } from "../identity/followers.ts"
import { type Shape, shapes } from "../identity/list.ts"
import { played } from "../identity/play.ts"
import { asked, done, held, hold, loseIndex, pasts, shop, shopIn, table } from "../identity/shop.ts"
import { projectWith, worktreeOf } from "../support/project.ts"

it.each(Object.keys(shapes) as Array<Shape>)(
  "random edits of a %s come out the same through the commands as by the rules alone",
  { timeout: 300_000 },
  async (shape) => {
    const tally = await played(shape, 2, realCommands)
    expect(tally.wrong).toEqual([])
    expect(tally).toEqual(await played(shape, 2, rulesAlone))
  }
)

describe("following survives", () => {
  it("the loss of the index, after an edit or along with one", async () => {
    const project = await shopIn(table(...shop))
    project.write("TODO.md", table("Fix the login", "Add sales tax", "Print receipt"))
    const expected = [done("Add sales tax"), held("Print receipt")]
    expect(await pasts(project)).toEqual(expected)
    loseIndex(project)
    expect(await pasts(project)).toEqual(expected)
    loseIndex(project)
    project.write("TODO.md", table("Add sales tax", "Print receipt", "Fix the login"))
    expect(await pasts(project)).toEqual(expected)
  })

  it("without guessing which of two items of one title was deleted along with the index", async () => {
    const project = await projectWith({ "TODO.md": table("Print receipt", "Add tax", "Print receipt") })
    await hold(project, "1")
    loseIndex(project)
    project.write("TODO.md", table("Add tax", "Print receipt"))
    expect(await pasts(project)).toContain(asked("Print receipt", "Print receipt"))
  })

  it("switching branches back and forth, and asks only once", async () => {
    const project = await shopIn(table(...shop))
    project.git("init", "--initial-branch=main")
    project.git("add", "-A")
    project.git("commit", "-m", "Plan")
    const branches = {
      renumbered: [
        table("Fix the login", "Add sales tax", ...shop.slice(1)),
        [done("Add sales tax"), held("Print receipt")]
      ],
      without: [table("Count the stock"), []],
      retitled: [table("Add tax", "Email receipt", "Count the stock"), [done("Add tax"), held("Email receipt")]]
    }
    for (const [name, [ledger]] of Object.entries(branches)) {
      project.git("checkout", "-b", name, "main")
      project.write("TODO.md", ledger)
      project.git("commit", "-am", name)
    }
    await project.json("work", "identify", "2", "same")
    for (const name of ["renumbered", "without", "retitled", "without"]) {
      project.git("checkout", "main")
      expect(await pasts(project)).toEqual([done("Add tax"), held("Print receipt")])
      project.git("checkout", name)
      expect(await pasts(project)).toEqual(branches[name][1])
    }
  })

  it("a second worktree, whose file numbers the rows differently", async () => {
    const main = await projectWith({ "TODO.md": table(...shop) })
    const other = worktreeOf(main, "other")
    await other.json("status")
    other.write("TODO.md", table("Fix the login", ...shop))
    await hold(main, "Print receipt")
    await hold(other, "Fix the login", "bob")
    await hold(other, "Add tax", "cy")

    const tax = "Add tax: held by cy, Go on with Add tax"
    const all = ["Fix the login: held by bob, Go on with Fix the login", tax, held("Print receipt")]
    expect(await pasts(main)).toEqual([tax, held("Print receipt")])
    expect(await pasts(other)).toEqual(all)
    main.write("TODO.md", other.read("TODO.md"))
    expect(await pasts(main)).toEqual(all)
  })
})
