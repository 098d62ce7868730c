import { mkdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { orchard, projectOf, projectWith } from "./support/project.ts"

describe("start and save", () => {
  it("gives a new process with no memory the same facts back", async () => {
    const project = await orchard()
    const first = await project.spawn("start")
    await project.spawn(
      "save",
      "--did",
      "Wrote the test",
      "--next",
      "Make it pass",
      "--open-loop",
      "Ask about rounding"
    )
    const second = await project.spawn("start")

    for (const fact of [
      "Customers pay the right amount",
      "1. The total includes 7% tax",
      "Never push, and never rewrite history.",
      "Every amount is an integer number of cents."
    ]) {
      expect(first.stdout).toContain(fact)
      expect(second.stdout).toContain(fact)
    }
    expect(second.stdout).toContain("Continuing CART-2.")
    expect(second.stdout).toContain("Next action: Make it pass\nOpen loops:\n1. Ask about rounding")
    expect(second.stdout).toContain("- Wrote the test")
  })

  it("marks a YAML ledger in progress by changing one value", async () => {
    const project = await orchard()
    const before = project.read("work-ledger.yaml")
    const { work, session, context } = await project.json("start")
    expect(project.read("work-ledger.yaml")).toBe(before.replace("status: ready #", "status: in_progress #"))
    expect([work.external_key, work.status, session.status]).toEqual(["CART-2", "in_progress", "active"])
    expect(context.completeness.complete).toBe(true)
  })

  it("works on a bare checklist, states its gaps first and leaves it untouched", async () => {
    const todo = "# Todo\n- [x] Buy seeds\n- [ ] Water the beds\n- [ ] Pick apples\n"
    const project = await projectWith({ "TODO.md": todo })
    const text = await project.text("start")
    expect(text).toMatch(/# md-[0-9a-f]{8}: Water the beds\n.*\n\n## Gaps\n/)
    expect(text).toContain("## Acceptance\n1. Water the beds")
    await project.json("save", "--next", "Find the hose")
    expect(await project.text("start")).toContain("Next action: Find the hose")
    expect(project.read("TODO.md")).toBe(todo)
  })

  it("keeps a loop open until it is closed by number", async () => {
    const project = await orchard()
    await project.json("start")
    await project.json("save", "--next", "a", "--open-loop", "One", "--open-loop", "Two")
    expect((await project.json("save", "--next", "b")).checkpoint.open_loops).toEqual(["One", "Two"])
    expect((await project.refusal("save", "--next", "c", "--close-loop", "3")).message).toContain("no open loop 3")
    expect((await project.json("save", "--next", "c", "--close-loop", "1")).checkpoint.open_loops).toEqual(["Two"])
  })

  it("takes executable work before merely ready work, by priority and then position", async () => {
    const project = await projectOf(
      { id: "VAGUE", priority: "P0", acceptance: undefined },
      { id: "LOW", priority: "low" },
      { id: "Z", priority: "high" },
      { id: "A", priority: "high" }
    )
    const taken = []
    for (const agent of ["a", "b", "c", "d"]) taken.push((await project.as(agent).json("start")).work.external_key)
    expect(taken).toEqual(["Z", "A", "LOW", "VAGUE"])
    expect((await project.as("e").refusal("start")).code).toBe("NotFound")
  })

  it("refuses held, waiting and finished work, and says why", async () => {
    const project = await orchard()
    await project.as("ada").json("start", "tax to the")
    expect(await project.refusal("start", "CART-2")).toMatchObject({
      code: "ClaimConflict",
      details: { holder: "ada" }
    })
    expect(await project.refusal("start", "CART-3")).toMatchObject({ code: "DependencyBlocked" })
    expect((await project.refusal("start", "CART-1")).message).toContain("CART-1 is completed")
    expect((await project.refusal("start", "CART")).message).toContain("matches several work items")
    expect((await project.refusal("save", "--next", "x")).hint).toContain("awr start")
  })

  it("prints all the mandatory text when it is over the budget, and its size", async () => {
    const project = await orchard()
    const text = await project.text("start", "--budget", "50")
    expect(text).toMatch(/mandatory text takes \d+ tokens, over the budget of 50/)
    expect(text).toContain("Never push")
  })

  it("claims the work and says so when the ledger cannot take the status", async () => {
    const project = await projectWith({ "work-ledger.yaml": "x: &s ready\nwork_items:\n  - id: A\n    status: *s\n" })
    expect((await project.json("start")).notes[0]).toContain(
      "The ledger was not marked in progress. work-ledger.yaml:4"
    )
    expect((await project.json("ready")).ready_total).toBe(0)
  })

  it("works from a subfolder, and in a fresh clone without an index", async () => {
    const project = await orchard()
    mkdirSync(join(project.root, "src/deep"), { recursive: true })
    for (const name of ["index.db", "journal.db"]) rmSync(join(project.root, ".awr", name))
    expect((await project.with({ cwd: join(project.root, "src/deep") }).json("start")).work.external_key).toBe("CART-2")
  })
})
