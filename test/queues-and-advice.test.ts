import { describe, expect, it } from "vitest"
import { folderWith, keysOf, projectOf, projectWith } from "./support/project.ts"

describe("an item's queue", () => {
  it("is the same in status, ready, work list and work show", async () => {
    const project = await projectWith({ "TODO.md": "- [ ] T001 Mix\n- [ ] T002 Bake\n- [ ] T003 Sell\n" })
    await project.as("ada").json("start", "T001")
    await project.as("bob").json("start", "T002")
    await project.as("bob").json("save", "--next", "Wait", "--ask", "Which oven?")
    await project.as("bob").json("stop")
    const status = await project.json("status")
    const { items } = await project.json("work", "list")
    for (const [at, queue] of ["current", "waiting", "ready"].entries()) {
      const key = `T00${at + 1}`
      expect(keysOf(status[queue])).toEqual([key])
      expect(items[at]).toMatchObject({ queue, ready: queue === "ready" })
      expect((await project.json("work", "show", key)).work.queue).toBe(queue)
      expect(await project.text("work", "show", key)).toMatch(new RegExp(`Queue +${queue}`))
    }
    expect(keysOf((await project.json("ready")).ready)).toEqual(["T003"])
  })
})

describe("an ID as its file spells it", () => {
  it("comes before prefixes and titles, and means the only open item of several", async () => {
    const project = await projectOf(
      { id: "shop/T001", status: "done" },
      { id: "cafe/T001" },
      { id: "T0010", title: "T001" },
      { id: "shop/T002" },
      { id: "cafe/T002" },
      { id: "shop/T003", status: "done" },
      { id: "cafe/XT003", title: "Follow up T003" }
    )
    expect((await project.json("start", "t001")).work.external_key).toBe("cafe/T001")
    expect((await project.json("work", "show", "SHOP/t001")).work.external_key).toBe("shop/T001")
    expect((await project.json("work", "show", "T003")).work.external_key).toBe("shop/T003")
    expect((await project.refusal("start", "T002")).details.candidates).toEqual(["shop/T002", "cafe/T002"])
  })
})

describe("advice in text", () => {
  const many = Array.from({ length: 60 }, (_, at) => `- [ ] T${101 + at} Bake loaf ${at}\n`).join("")

  it("is one line for a checklist that works, and an ordinary dependency is no gap", async () => {
    const project = folderWith({ "TODO.md": "- [ ] T001 Mix\n- [ ] T002 Bake (depends on T001)\n" })
    for (const args of [["init"], ["init", "--accept"], ["status"], ["ready"]]) {
      const text = await project.text(...args)
      expect(text).toContain("\n\nThe list works as it is.")
      expect(text).not.toMatch(/needs_organization|\bgaps?\b|links to no goal/)
    }
    const inspection = await project.text("intake", "inspect")
    expect(inspection).toMatch(/5 gaps\n[^]*T001 links to no goal \(and 1 more\)/)
    expect(inspection).not.toMatch(/waits for|named dependencies/)
    expect((await project.json("ready")).organization).toMatchObject({
      state: "needs_organization",
      gap_total: 6,
      gap_counts: { dependency_not_completed: 1 }
    })
    expect(await project.text("start")).toContain(
      "## Gaps\n- So far the work has no confirmed goal, no criteria (the title stands in), no next action.\n\n"
    )
  })

  it.each([
    ["", "T002 depends on unknown work: T009"],
    [many, "1 item has an unknown dependency: awr status --queue blocked"]
  ])("gives way to real trouble, also beyond the report's sample", async (others, said) => {
    const project = folderWith({ "TODO.md": `- [ ] T001 Mix\n- [ ] T002 Bake (depends on T009)\n${others}` })
    for (const args of [["init", "--accept"], ["ready"], ["intake", "inspect"]]) {
      expect(await project.text(...args)).toContain(said)
    }
    expect(await project.text("status")).toMatch(/Needs attention\n.*unknown (work|dependency)/)
  })
})
