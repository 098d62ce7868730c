import { describe, expect, it } from "vitest"
import { bytesOf, damage, damages, underWay, viewsOf } from "./support/faults-damage.ts"
import { ledger } from "./support/faults-state.ts"

const garbledText = (bytes) => Buffer.from(bytes.toString("latin1").replaceAll('"title":', "garbage!"), "latin1")

describe("a damaged index", () => {
  it.each([...Object.entries(damages), ["garbled text in sound pages", garbledText]])(
    "with %s is rebuilt by the command that meets it",
    async (_, how) => {
      const project = await underWay()
      const before = await viewsOf(project)
      damage(project, "index.db", how)
      expect(await viewsOf(project)).toEqual(before)
      damage(project, "index.db", how)
      await project.json("work", "create", "--title", "Only once", "--accept")
      expect(project.read(ledger).match(/Only once/g)).toHaveLength(1)
    }
  )
})

describe("a damaged journal", () => {
  it.each(Object.entries(damages))("with %s is left as it is, and each command names the repair", async (_, how) => {
    const project = await underWay()
    const text = project.read(ledger)
    const damaged = damage(project, "journal.db", how)
    for (const line of [
      "status",
      "start B",
      "save --next More",
      "work edit A --title New --accept",
      "source reindex"
    ]) {
      const { code, hint } = await project.refusal(...line.split(" "))
      expect([code, hint]).toEqual(["Storage", expect.stringMatching(/awr doctor.*awr runtime restore/)])
    }
    expect(bytesOf(project, "journal.db").equals(damaged)).toBe(true)
    expect(project.read(ledger)).toBe(text)
  })
})
