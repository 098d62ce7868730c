import Sqlite from "better-sqlite3"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { describeContract } from "./support/journal-contract.ts"
import { orchard } from "./support/project.ts"

const journalPath = (project) => join(project.root, ".awr/journal.db")

const inFile = (project, use) => {
  const database = new Sqlite(journalPath(project))
  try {
    return use(database)
  } finally {
    database.close()
  }
}

describe("Journal", () => {
  describeContract(orchard)

  it("lets no event be changed or removed", async () => {
    const project = await orchard()
    for (const statement of ["UPDATE events SET summary = ''", "DELETE FROM events"]) {
      expect(() => inFile(project, (database) => database.exec(statement))).toThrow("events are immutable")
    }
  })

  it("can rebuild every record from the events", async () => {
    const project = await orchard()
    await project.json("start")
    await project.json("save", "--next", "Go on", "--did", "Began")
    const records = () =>
      inFile(project, (database) => database.prepare("SELECT * FROM records ORDER BY kind, id").all())
    const before = records()
    inFile(project, (database) => database.exec("DELETE FROM records"))
    await project.json("doctor", "repair", "rebuild-records")
    expect(before.length).toBeGreaterThan(5)
    expect(records()).toEqual(before)
  })

  it("names the path and AWR_JOURNAL when it cannot be written, and makes no second journal", async () => {
    const project = await orchard()
    const error = await project.with({ env: { AWR_JOURNAL: "RULES.md/journal.db" } }).refusal("start")
    expect([error.code, error.details.path]).toEqual(["Storage", join(project.root, "RULES.md/journal.db")])
    expect(error.hint).toContain("AWR_JOURNAL")
    expect((await project.json("ready")).ready_total).toBe(1)
  })

  it("keeps its files out of Git", async () => {
    const project = await orchard()
    await project.json("start")
    project.git("init")
    expect(project.git("ls-files", "--others", "--exclude-standard", ".awr")).toBe(
      ".awr/.gitignore\n.awr/project.toml\n"
    )
  })
})
