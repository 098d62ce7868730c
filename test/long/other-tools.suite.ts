// Writing beside the tool that keeps a ledger. `npm run test:tools` runs the real ones.
import Database from "better-sqlite3"
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, symlinkSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { ledgerFormats, writableProject } from "../support/ledger-formats.ts"
import { finish } from "../support/ledger-tour.ts"
import { eventually, folderWith, projectWith, temporaryFolder, worktreeOf } from "../support/project.ts"

const backlog = ledgerFormats["Backlog.md"]
const taskMaster = ledgerFormats["Task Master"]
const titles = async (project) =>
  (await project.json("work", "list")).items.map((it) => `${it.external_key} ${it.title}`)

/** Any command would wait for the writer, so this reads the journal itself. */
const pendingWrites = ({ root }) => {
  const journal = new Database(join(root, ".awr/journal.db"))
  try {
    return journal.prepare("SELECT count(*) FROM records WHERE kind = 'proposal' AND open").pluck().get()
  } finally {
    journal.close()
  }
}

describe("a tool's lock", () => {
  /** Starts a command while the lock is held, and releases it once the command has recorded its intent. */
  const behindLock = async (project, lock, args, meanwhile) => {
    mkdirSync(join(project.root, lock), { recursive: true })
    const waiting = project.json(...args)
    await eventually(() => pendingWrites(project)).toBe(1)
    meanwhile()
    rmdirSync(join(project.root, lock))
    await waiting
    expect(existsSync(join(project.root, lock))).toBe(false)
  }

  it.each([
    [backlog, "backlog/.locks/task-task-2", "backlog/tasks/task-2 - Dig-beds.md", "TASK-2"],
    [taskMaster, `${taskMaster.ledger}.lock`, taskMaster.ledger, "2"]
  ])("is waited for, and what its holder wrote is kept", async (format, lock, path, key) => {
    const project = await writableProject(format)
    await behindLock(project, lock, ["work", "edit", key, "--priority", "P3", "--accept"], () => {
      expect(project.read(path)).toBe(format.files[path])
      project.edit(path, "Dig beds", "Dig deep beds")
    })
    expect((await project.json("work", "show", key)).work).toMatchObject({ title: "Dig deep beds", priority: "low" })
  })

  it.each([
    ["backlog/.locks/create", false],
    [".git/backlog.md/locks/create", true]
  ])("at %s keeps a new task from an ID that its holder gives out", async (lock, inGit) => {
    const project = await writableProject(backlog)
    if (inGit) project.git("init")
    await behindLock(project, lock, ["add", "Ours", "--request-key", "k"], () =>
      project.write("backlog/tasks/task-4 - Theirs.md", "---\nid: TASK-4\ntitle: Theirs\nstatus: To Do\n---\n")
    )
    expect(await titles(project)).toEqual(expect.arrayContaining(["TASK-4 Theirs", "TASK-5 Ours"]))
  })

  it("is taken over after ten seconds, also where it is a file", async () => {
    const project = await writableProject(taskMaster)
    const lock = join(project.root, `${taskMaster.ledger}.lock`)
    project.write(`${taskMaster.ledger}.lock`, '{"pid":1}')
    utimesSync(lock, new Date(Date.now() - 11_000), new Date(Date.now() - 11_000))
    await project.json("add", "Ours")
    expect(existsSync(lock)).toBe(false)
  })

  it("is not made through a link that leaves the project", async () => {
    const [project, outside] = [await writableProject(backlog), temporaryFolder()]
    symlinkSync(outside, join(project.root, "backlog/.locks"))
    expect((await project.refusal("add", "Ours")).details.rule).toBe("path_outside_project")
    expect(readdirSync(outside)).toEqual([])
  })
})

it.each([
  [backlog, "TASK-5"],
  [taskMaster, "5"]
])("two worktrees give a tracker's new tasks different IDs", async (format, second) => {
  const project = await writableProject(format)
  const other = worktreeOf(project, "other")
  await project.json("add", "Here")
  expect((await other.json("add", "There")).created).toEqual([{ external_key: second, title: "There" }])
})

it("a task file takes its status word from its siblings", async () => {
  const file = (id, status) => `---\nid: ${id}\ntitle: Do ${id}\nstatus: ${status}\n---\n`
  const files = { "tasks/a.md": file("A", "todo"), "tasks/b.md": file("B", "Doing") }
  const project = await projectWith(files, "--ledger", "tasks", "--allow-writes")
  await project.json("start", "A")
  expect(project.read("tasks/a.md")).toBe(file("A", "Doing"))
})

describe("beads", () => {
  const { beads } = ledgerFormats
  const database = ".beads/stand-in.db"
  const statusOf = async (project, key) => {
    const { status, pending } = (await project.json("work", "show", key)).work
    return [status, pending]
  }

  it("is changed through bd, which may not push, and keeps its exported memories", async () => {
    const project = await writableProject(beads)
    const memory = '{"_type":"memory","key":"soil","value":"It is clay"}\n'
    for (const path of [beads.ledger, database]) project.write(path, project.read(path) + memory)
    await project.json("start", "garden-a2")
    expect((await finish(project)).ledger_note).toBe(null)
    const exported = "export --sandbox --include-memories"
    expect(
      project
        .read(".beads/calls.log")
        .replace(/ --output.*/g, "")
        .trim()
        .split("\n")
    ).toEqual([
      ...["update --sandbox --status=in_progress -- garden-a2", exported],
      ...["close --sandbox -- garden-a2", exported]
    ])
    expect(project.read(beads.ledger)).toBe(project.read(database))
    expect(await statusOf(project, "garden-a2")).toEqual(["completed", null])
  })

  it("leaves a completion in the journal when bd fails, and says why", async () => {
    const project = await writableProject(beads)
    rmSync(join(project.root, database))
    expect((await project.json("start", "garden-a2")).notes.join()).toContain("no beads database found")
    expect((await finish(project)).ledger_note).toMatch(/bd close failed: Error: no beads database.*awr source sync/)
    expect(await statusOf(project, "garden-a2")).toEqual(["completed", "not_in_ledger"])
    expect(project.read(beads.ledger)).toBe(beads.files[beads.ledger])

    project.write(database, beads.files[database])
    await project.json("source", "sync", "--accept")
    expect(await statusOf(project, "garden-a2")).toEqual(["completed", null])
  })

  it("names the commands to run where there is no bd", async () => {
    const project = (await writableProject(beads)).with({ env: { PATH: folderWith().root } })
    expect(await project.refusal("work", "edit", "garden-a2", "--title", "Dig deep", "--accept")).toMatchObject({
      message: ".beads/issues.jsonl is an export, and bd update failed: command not found.",
      hint: "Run this yourself:\nbd update '--title=Dig deep' -- garden-a2\nbd export --output=.beads/issues.jsonl"
    })
  })

  it("keeps an export that has more than the database, and files nothing twice", async () => {
    const project = await writableProject(beads)
    const [first, ...rest] = project.read(database).split(/(?<=\n)/)
    project.write(database, rest.join(""))
    expect((await project.refusal("add", "Weed")).message).toContain("its export lacks garden-a1")
    expect(project.read(beads.ledger)).toBe(beads.files[beads.ledger])
    project.write(database, first + project.read(database))
    await project.json("add", "Weed")
    expect((await titles(project)).filter((title) => title.endsWith("Weed"))).toHaveLength(1)
  })
})
