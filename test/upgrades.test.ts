import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import { cpSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { migrations, openJournalFile } from "../src/layers/journal/engines/sqlite-file.ts"
import { fakeClock } from "../src/layers/Test.ts"
import { folderWith, orchard, repository } from "./support/project.ts"
import { breaksOf, currentSurface } from "./support/surface.ts"

const releases = join(repository, "fixtures/releases")
const journalOf = ({ root }) => join(root, ".awr/journal.db")

const inFile = (path, use) => {
  const database = new Sqlite(path)
  try {
    return use(database)
  } finally {
    database.close()
  }
}
const stateOf = (path) =>
  inFile(path, (database) => ({
    format: database.pragma("user_version", { simple: true }),
    events: database.prepare("SELECT * FROM events").all()
  }))

describe.each(readdirSync(releases))("what release %s left behind", (name) => {
  const read = (file) => readFileSync(join(releases, name, file), "utf8")
  const stored = () => {
    const folder = folderWith()
    cpSync(join(releases, name, "project"), folder.root, { recursive: true })
    folder.write("backup/.gitignore", read("gitignore"))
    const answers = JSON.parse(read("answers.json").replaceAll("<root>", folder.root))
    const { created_at } = JSON.parse(folder.read("backup/backup.json"))
    return { project: folder.with({ time: fakeClock(created_at) }), answers }
  }
  // A run names the folder that it was registered in, wherever the project has moved since.
  const expectAnswers = async (project, answers) => {
    for (const [args, answer] of answers) {
      const expected = JSON.parse(JSON.stringify(answer, (key, value) => (key === "root" ? undefined : value)))
      expect(await project.json(...args)).toMatchObject(expected)
    }
  }

  it("opens whole, and the work goes on", async () => {
    const { project, answers } = stored()
    await expectAnswers(project, answers)
    expect((await project.json("doctor")).ok).toBe(true)
    expect((await project.json("intake", "inspect")).organization.verified_completed).toBe(1)
    expect(await project.as("second").text("start")).toMatch(/Make it pass[^]*舍入 is undecided[^]*Wrote the test/)
    expect(await project.as("third").text("start")).toContain("Euro")
  })

  it("restores from its backup", async () => {
    const { project, answers } = stored()
    await project
      .as("third")
      .json(
        "branch",
        "switch",
        "trial",
        "--actor",
        "a",
        "--reason",
        "r",
        "--expected-revision",
        `${answers[0][1].project_revision}`
      )
    await project.json("runtime", "restore", "backup")
    await expectAnswers(project, answers)
  })

  it("finds every command, flag, JSON field, MCP tool and export that it had", async () => {
    expect(breaksOf(Object.fromEntries(JSON.parse(read("surface.json"))), await currentSurface(repository))).toEqual([])
  })
})

describe("the check of the surface", () => {
  const released = { words: ["--a is a"], input: { "": "object", ".a": '"x"|"y"' }, output: { ".b": "string" } }
  it.each([
    [{ words: [] }, ["c no longer has: --a is a"]],
    [{ input: { "": "object", ".a": '"x"' } }, ["c takes less at .a"]],
    [{ input: { ...released.input, ".n": "number" } }, ["c now requires .n"]],
    [{ output: { ".b": "null|string" } }, ["c gives otherwise at .b"]],
    [{ output: {} }, ["c gives otherwise at .b"]],
    [{ input: { "": "object", ".a": "string", ".n": "absent|number" }, output: { ".b": "string", ".c": "list" } }, []]
  ])("judges %j", (change, breaks) => {
    expect(breaksOf({ c: released }, { c: { ...released, ...change } })).toEqual(breaks)
  })
})

describe("migrating the journal", () => {
  const openWith = (project, ...next) =>
    Effect.runPromise(
      Effect.either(Effect.scoped(openJournalFile(journalOf(project), { steps: [...migrations, next] })))
    )

  it("backs up first", async () => {
    const project = await orchard()
    await project.json("start")
    const before = stateOf(journalOf(project))
    expect((await openWith(project, "ALTER TABLE events ADD COLUMN origin TEXT"))._tag).toBe("Right")
    expect(stateOf(journalOf(project))).toEqual({
      format: before.format + 1,
      events: before.events.map((event) => ({ ...event, origin: null }))
    })
    const [folder] = readdirSync(join(project.root, ".awr/backups"))
    expect(stateOf(join(project.root, ".awr/backups", folder, "journal.db"))).toEqual(before)
  })

  it("changes nothing when a step fails", async () => {
    const project = await orchard()
    await project.json("start")
    const before = stateOf(journalOf(project))
    expect((await openWith(project, "ALTER TABLE events ADD COLUMN origin TEXT", "NO SUCH STATEMENT"))._tag).toBe(
      "Left"
    )
    expect(stateOf(journalOf(project))).toEqual(before)
    await project.json("save", "--next", "Go on")
  })

  it("stops a process that still has the older format open from writing", async () => {
    const project = await orchard()
    const write = Effect.flatMap(openJournalFile(journalOf(project)), (database) => {
      inFile(journalOf(project), (other) => other.pragma("user_version = 999"))
      return database.transact(Effect.void)
    })
    expect((await Effect.runPromise(Effect.flip(Effect.scoped(write)))).message).toContain("has format 999")
  })

  it("refuses a newer journal in every way, untouched", async () => {
    const project = await orchard()
    const { backup } = await project.json("runtime", "backup")
    inFile(journalOf(project), (database) => database.pragma("user_version = 999"))
    const bytes = readFileSync(journalOf(project))
    for (const args of [["status"], ["start"], ["runtime", "backup"], ["runtime", "restore", backup.path]]) {
      expect((await project.refusal(...args)).message).toContain("has format 999")
    }
    expect(await project.refusal("doctor")).toMatchObject({ hint: expect.stringContaining("Upgrade AWR") })
    expect(readFileSync(journalOf(project)).equals(bytes)).toBe(true)
  })

  it("does not take another program's database for a journal", async () => {
    const project = await orchard()
    inFile(join(project.root, "shop.db"), (database) => database.exec("CREATE TABLE orders (id)"))
    expect((await project.with({ env: { AWR_JOURNAL: "shop.db" } }).refusal("start")).message).toContain(
      "not an AWR journal"
    )
    expect((await project.refusal("runtime", "restore", "shop.db")).message).toContain("not an AWR journal")
  })
})
