// A server keeps one Layer for all its calls. Nothing of one call, and nothing of the files, may stay behind in it.
import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { existsSync, readdirSync, readlinkSync, renameSync, rmSync } from "node:fs"
import { join } from "node:path"
import { setTimeout } from "node:timers/promises"
import { describe, expect, it } from "vitest"
import { FilesLive } from "../../src/layers/files/Files.ts"
import { AroundStatement } from "../../src/layers/sql/sqlite.ts"
import { boardOf } from "../support/board.ts"
import { bytesOf, damage } from "../support/faults-damage.ts"
import { connect } from "../support/mcp.ts"
import { folderWith, keysOf, ledgerOf, projectOf } from "../support/project.ts"

const ann = { threadId: "thread-of-ann" }
const bob = { threadId: "thread-of-bob" }
const threeItems = () => projectOf({ id: "A" }, { id: "B" }, { id: "C" })

const byCli = async (project, ...args) => {
  const { stderr, out } = await project.as("cli").spawn(...args, "--json")
  expect(stderr).toBe("")
  return out
}

const runtimeFile = ({ root }, name) => join(root, ".awr", name)
const remove = (project, name) => rmSync(runtimeFile(project, name))
const garble = (project, name) => damage(project, name, (bytes) => bytes.fill("garbage"))
/** Puts a new file in its place, which a connection that stayed open would never see. */
const replace = (project, name, bytes) => {
  project.write(".awr/incoming", bytes)
  renameSync(runtimeFile(project, "incoming"), runtimeFile(project, name))
}

/** The journal has ann on A. Gives another of the same length, in which bob took A instead. */
const divergedJournal = async (project) => {
  await project.json("status")
  const before = bytesOf(project, "journal.db")
  await project.as("bob").json("start", "A")
  const other = bytesOf(project, "journal.db")
  replace(project, "journal.db", before)
  await project.as("ann").json("start", "A")
  return other
}

const holders = async ({ ok }) =>
  (await ok("project_status")).current.map(({ external_key, claim }) => [external_key, claim.agent_id])

describe("one MCP server with two callers", () => {
  it("builds its Layer once, and keeps their sessions apart while a process writes between their calls", async () => {
    const project = await threeItems()
    let builds = 0
    const files = Layer.tap(FilesLive, () => Effect.sync(() => builds++))
    const { ok, refusal, layersMade } = await connect(project, { edges: { files } })

    const anns = await ok("start", {}, ann)
    expect((await byCli(project, "start")).work.external_key).toBe("B")
    const bobs = await ok("start", {}, bob)
    expect(keysOf([anns.work, bobs.work])).toEqual(["A", "C"])

    const saved = [await ok("save", { next: "Ann's step" }, ann), await ok("save", { next: "Bob's step" }, bob)]
    expect(saved.map(({ checkpoint }) => checkpoint)).toMatchObject([
      { work: "A", session_id: anns.session.id, next_action: "Ann's step" },
      { work: "C", session_id: bobs.session.id, next_action: "Bob's step" }
    ])
    expect((await refusal("start", { work: "A" }, bob)).details.session_id).toBe(anns.session.id)
    expect((await refusal("start", { work: "B" }, ann)).details.holder).toBe("cli")
    // A call that names no thread does not inherit the last one's.
    expect((await refusal("start", { work: "A" })).details.session_id).toBe(anns.session.id)
    expect([layersMade(), builds]).toEqual([1, 1])
  })

  it("lets a process write in the middle of a call, and decides on what it wrote", async () => {
    const project = await threeItems()
    const interruptions = []
    const statements = Layer.succeed(AroundStatement, (run, { text }) =>
      text === "BEGIN IMMEDIATE" && interruptions.length > 0
        ? Effect.zipRight(Effect.promise(interruptions.pop()), run)
        : run
    )
    const { ok, layersMade } = await connect(project, { edges: { statements } })
    expect(keysOf((await ok("work_ready", {}, ann)).ready)).toEqual(["A", "B", "C"])

    interruptions.push(() => byCli(project, "start", "A"))
    const started = await Promise.all([ann, bob].map((caller) => ok("start", {}, caller)))
    expect(started.map(({ work, session }) => [work.external_key, session.caller.name])).toEqual([
      ["B", expect.stringContaining(ann.threadId)],
      ["C", expect.stringContaining(bob.threadId)]
    ])
    expect([interruptions, layersMade()]).toEqual([[], 1])
  })

  it("loses and misplaces no write while they and a process all save at once", async () => {
    const project = await threeItems()
    const { ok, layersMade } = await connect(project)
    await ok("start", { work: "A" }, ann)
    await ok("start", { work: "B" }, bob)
    await project.as("cli").json("start", "C")

    let isWriting = true
    const writer = byCli(project, "save", "--next", "C").finally(() => (isWriting = false))
    const saving = async (caller, next) => {
      const checkpoints = []
      while (isWriting) {
        checkpoints.push((await ok("save", { next }, caller)).checkpoint)
        // A call in this process never yields to the event loop, which has to hear that the writer ended.
        await setTimeout(20)
      }
      return checkpoints
    }
    const [anns, bobs, { checkpoint }] = await Promise.all([saving(ann, "A"), saving(bob, "B"), writer])
    const checkpoints = [...anns, ...bobs, checkpoint]
    expect(checkpoints.filter(({ work, next_action }) => work !== next_action)).toEqual([])
    const { events } = await project.json("event", "history", "--limit", "1000")
    const recorded = events.filter(({ event_type }) => event_type === "checkpoint.saved").map(({ work }) => work)
    expect(recorded.sort()).toEqual(checkpoints.map(({ work }) => work))
    expect(layersMade()).toBe(1)
  })

  it("refreshes for one's write, and only verifies for the other's read", async () => {
    const project = await threeItems()
    const { ok, refusal, layersMade } = await connect(project)
    const read = ["work_get", { work: "B" }, bob]
    await ok("start", { work: "A" }, ann)

    project.edit("work-ledger.yaml", "Do B", "Redo B")
    expect((await refusal(...read)).code).toBe("SourceStale")
    await ok("save", { next: "More" }, ann)
    expect(await ok(...read)).toMatchObject({ freshness_basis: "source_verified_readonly", work: { title: "Redo B" } })

    await byCli(project, "work", "edit", "B", "--title", "Undo B", "--accept")
    expect((await ok(...read)).work.title).toBe("Undo B")
    expect(layersMade()).toBe(1)
  })

  it("keeps a request key to the call that carried it", async () => {
    const project = await threeItems()
    const { ok, refusal, layersMade } = await connect(project)
    const edit = (work, title, request_id) => ({ work, title, accept: true, request_id })

    const anns = await ok("work_edit", edit("A", "By ann", "one"), ann)
    await ok("work_edit", edit("B", "Without a key"), bob)
    const bobs = await ok("work_edit", edit("B", "By bob", "two"), bob)
    await byCli(project, "work", "edit", "A", "--title", "By the CLI", "--accept")

    expect(await ok("work_edit", edit("A", "By ann", "one"), ann)).toEqual(anns)
    expect((await refusal("work_edit", edit("A", "By ann", "one"), bob)).code).toBe("MutationConflict")
    expect((await ok("operation_get", { request_id: "one" }, ann)).result).toEqual(anns)
    expect((await ok("operation_get", { request_id: "two" }, bob)).result).toEqual(bobs)
    expect((await ok("work_list")).items.map(({ title }) => title)).toEqual(["By the CLI", "By bob", "Do C"])
    expect(layersMade()).toBe(1)
  })
})

const openFilesIn = ({ root }) =>
  readdirSync("/proc/self/fd")
    .map((descriptor) => `/proc/self/fd/${descriptor}`)
    .filter(existsSync)
    .map((link) => readlinkSync(link))
    .filter((path) => path.startsWith(root))

const expectNothingHeld = (project) => {
  if (process.platform === "linux") expect(openFilesIn(project)).toEqual([])
  // SQLite removes these when the last connection closes.
  expect(readdirSync(join(project.root, ".awr")).filter((name) => /-(wal|shm)$/.test(name))).toEqual([])
  for (const name of ["journal.db", "index.db"]) {
    const database = new Sqlite(runtimeFile(project, name), { timeout: 0 })
    database.exec("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK").close()
  }
}

describe("between calls, an MCP server", () => {
  it("holds no lock and no open database, after a read, a write or a refusal", async () => {
    const project = await threeItems()
    const { ok, refusal } = await connect(project)
    for (const call of [
      () => ok("project_status"),
      () => ok("start", { work: "A" }, ann),
      () => ok("work_edit", { work: "B", title: "Only a preview" }),
      () => ok("work_edit", { work: "B", title: "Redo B", accept: true }),
      () => refusal("start", { work: "A" }, bob),
      () => refusal("work_get", { work: "MISSING" })
    ]) {
      await call()
      expectNothingHeld(project)
    }
  })

  it("answers from a journal that replaced the one it read, and writes to it", async () => {
    const project = await threeItems()
    const other = await divergedJournal(project)
    const mcp = await connect(project)
    expect(await holders(mcp)).toEqual([["A", "ann"]])
    replace(project, "journal.db", other)
    expect(await holders(mcp)).toEqual([["A", "bob"]])
    await mcp.ok("save", { agent: "bob", next: "In the new journal" })
    expect(await project.as("bob").text("start")).toContain("In the new journal")
    expect(mcp.layersMade()).toBe(1)
  })

  it.each([
    ["deleted", remove, "lost"],
    ["overwritten with garbage", garble, "SQLITE_NOTADB"]
  ])("refuses a journal that was %s, until it is put back", async (_, harm, cause) => {
    const project = await threeItems()
    const mcp = await connect(project)
    await mcp.ok("start", { work: "A", agent: "ann" })
    const sound = bytesOf(project, "journal.db")

    harm(project, "journal.db")
    for (const call of [["project_status"], ["start", { work: "A", agent: "bob" }]]) {
      expect(await mcp.refusal(...call)).toMatchObject({ code: "Storage", details: { cause } })
    }
    replace(project, "journal.db", sound)
    expect(await holders(mcp)).toEqual([["A", "ann"]])
    expect(mcp.layersMade()).toBe(1)
  })

  describe.each([
    ["deleted", remove],
    ["overwritten with garbage", garble],
    ["replaced by an older one", replace]
  ])("with an index that was %s", (_, harm) => {
    const harmed = async (options) => {
      const project = await threeItems()
      const older = bytesOf(project, "index.db")
      const mcp = await connect(project, options)
      await mcp.ok("work_edit", { work: "A", title: "Redo A", accept: true })
      expect((await mcp.ok("work_get", { work: "A" })).work.title).toBe("Redo A")
      harm(project, "index.db", older)
      return mcp
    }

    it("rebuilds it, if it may refresh", async () => {
      const { ok, layersMade } = await harmed({ refresh: true })
      expect([(await ok("work_get", { work: "A" })).work.title, layersMade()]).toEqual(["Redo A", 1])
    })

    it("otherwise refuses reads until a write has rebuilt it", async () => {
      const { ok, refusal, layersMade } = await harmed()
      expect((await refusal("work_get", { work: "A" })).code).toBe("SourceStale")
      await ok("start", { work: "B" })
      expect([(await ok("work_get", { work: "A" })).work.title, layersMade()]).toEqual(["Redo A", 1])
    })
  })

  it("follows an edited manifest, through a broken one and back", async () => {
    const project = await threeItems()
    const { ok, refusal, layersMade } = await connect(project, { refresh: true })
    const keys = async () => keysOf((await ok("work_list")).items)
    const manifest = project.read(".awr/project.toml")
    expect(await keys()).toEqual(["A", "B", "C"])

    project.write("other.yaml", ledgerOf({ id: "Z" }))
    project.write(".awr/project.toml", manifest.replaceAll("work-ledger.yaml", "other.yaml"))
    expect(await keys()).toEqual(["Z"])
    project.write(".awr/project.toml", "[project")
    expect((await refusal("work_list")).message).toContain("project.toml")
    project.write(".awr/project.toml", manifest)
    expect(await keys()).toEqual(["A", "B", "C"])
    expect(layersMade()).toBe(1)
  })

  it.each([
    ["its own folder", ".", 1],
    ["a folder above, which takes one new Layer", "src", 2]
  ])("notices an awr init in %s", async (_, folder, layers) => {
    const project = folderWith({ "work-ledger.yaml": ledgerOf({ id: "A" }), "src/a.js": "" })
    const { ok, refusal, layersMade } = await connect({ ...project, root: join(project.root, folder) })
    expect((await refusal("start")).details.state).toBe("not_initialized")
    await byCli(project, "init", "--accept")
    expect(keysOf((await ok("work_ready")).ready)).toEqual(["A"])
    expect((await ok("start")).work.external_key).toBe("A")
    expect(layersMade()).toBe(layers)
  })
})

describe("between requests, the board", () => {
  const holdersOn = ({ cards }) => cards.map(({ key, holder }) => [key, holder.name])

  it("holds nothing open, and shows a journal that replaced the one it read", async () => {
    const project = await projectOf({ id: "A" })
    const other = await divergedJournal(project)
    const board = await boardOf(project)
    const before = await board.pulse()
    expect(holdersOn(before)).toEqual([["A", "ann"]])
    expectNothingHeld(project)

    replace(project, "journal.db", other)
    expect(holdersOn(await board.pulse())).toEqual([["A", "bob"]])
    // An open page asks only whether its version still holds.
    expect((await fetch(`${board.url}pulse?known=${before.version}`)).status).toBe(200)
  })

  it.each([
    ["deleted", remove, "lost"],
    ["overwritten with garbage", garble, "SQLITE_NOTADB"]
  ])("reports a journal that was %s, until it is put back", async (_, harm, cause) => {
    const project = await projectOf({ id: "A" })
    await project.as("ann").json("start")
    const board = await boardOf(project)
    await board.pulse()
    const sound = bytesOf(project, "journal.db")

    harm(project, "journal.db")
    expect(await board.pulse()).toMatchObject({ code: "Storage", details: { cause } })
    replace(project, "journal.db", sound)
    expect(holdersOn(await board.pulse())).toEqual([["A", "ann"]])
  })
})
