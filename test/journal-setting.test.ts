import { existsSync, readdirSync, rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { serverIn } from "../src/layers/journal/engines/setting.ts"
import { folderWith, orchard } from "./support/project.ts"

describe("AWR_JOURNAL", () => {
  it.each([
    ["postgres://awr:hunter2@db.example:5432/team", "postgres://awr@db.example:5432/team"],
    [" postgresql://awr:hun@ter2@db.example/team?sslmode=require\r\n", "postgresql://awr@db.example/team"],
    ["postgres://db.example/team?password=hunter2", "postgres://db.example/team"],
    ["postgres://awr:hunter2@/team?host=/run/postgresql", "postgres://awr@/team"],
    ["postgres://awr:hunter2@[::1]:5432", "postgres://awr@[::1]:5432"],
    ["C:\\Users\\ada@home\\journal.db", undefined],
    ["../team/journal.db", undefined]
  ])("%j is printed as %s", (setting, place) => {
    expect(serverIn(setting).right?.place).toBe(place)
  })

  it.each([
    "postgres://awr:hunter2%40db.example/team",
    "postgres://awr:hunter2",
    "postgres://awr@db.example/team&password=hunter2",
    "awr:hunter2@db.example/team"
  ])("%j is refused, since its password would be printed as part of an address or a path", (setting) => {
    expect(serverIn(setting).left.message).toContain("neither a path nor a PostgreSQL URL")
  })

  it("refuses what was meant as a server but is none, without repeating it or making a file of it", async () => {
    const project = await orchard()
    const files = readdirSync(project.root)
    for (const AWR_JOURNAL of [
      "postgres://awr:12/hunter2@db.example/team",
      "postgres://awr:hunter2#1@db.example/team",
      "postgres:/awr:hunter2@db.example/team",
      "mysql://awr:hunter2@db.example/team",
      "host=db.example password=hunter2"
    ]) {
      const refusal = await project.with({ env: { AWR_JOURNAL } }).refusal("start")
      expect(refusal.message).toContain("neither a path nor a PostgreSQL URL")
      expect(JSON.stringify(refusal)).not.toContain("hunter2")
    }
    expect(readdirSync(project.root)).toEqual(files)
  })

  it("shows in capabilities, which connects to nothing", async () => {
    const folder = folderWith()
    const shared = folder.with({ env: { AWR_JOURNAL: "postgres://db.invalid/team" } })
    expect((await shared.json("capabilities")).database).toEqual({ engine: "postgresql", opened: false })
    expect((await folder.json("capabilities")).database.engine).toBe("sqlite")
  })

  it("is required where the manifest says that the journal is shared", async () => {
    const project = await orchard()
    const manifest = project.read(".awr/project.toml")
    project.write(".awr/project.toml", `${manifest}\n[team]\nenabled = true\n`)
    await project.json("status")
    rmSync(join(project.root, ".awr/journal.db"))
    project.write(".awr/project.toml", `${manifest}\n[team]\nrequire_server = true\n`)
    expect((await project.refusal("start")).hint).toContain("AWR_JOURNAL")
    expect(existsSync(join(project.root, ".awr/journal.db"))).toBe(false)
  })
})
