import { chmodSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs"
import { dirname, join, relative } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { folderWith, ledgerOf, projectOf, projectWith, scripted } from "./support/project.ts"

const ledger = "work-ledger.yaml"
const manifest = ".awr/project.toml"

const link = ({ root }, path, target) => {
  rmSync(join(root, path), { recursive: true, force: true })
  mkdirSync(dirname(join(root, path)), { recursive: true })
  symlinkSync(target, join(root, path))
}
const entriesOf = (folder) =>
  readdirSync(folder, { recursive: true }).map((path) => [path, lstatSync(join(folder, path))])
const contentsOf = ({ root }) =>
  entriesOf(root).map(([path, stats]) => [path, stats.isFile() && readFileSync(join(root, path), "latin1")])

/** Between them, these write every kind of runtime file. */
const task = [
  ["client", "install", "--client", "claude", "--accept"],
  ["workflow", "begin", "B", "--agent", "host"],
  ["start", "A"],
  ["handoff", "transfer", "--client", "claude", "--user-confirmed"],
  ["verify", "--", "true"],
  ["done", "--check", "1=Seen"],
  ["runtime", "backup"]
]
const uninstall = ["uninstall", "--accept"]

const firstRefusal = async (project, commands) => {
  for (const command of commands) {
    const { error } = await project.run("--json", ...command)
    if (error) return error
  }
}

describe("a symlink that came with a clone", () => {
  it.each(["executions", "artifacts", "workflows", "handoffs", "clients", "backups"])(
    "as .awr/%s is named, and nothing is written through it",
    async (name) => {
      const [project, outside] = [await projectOf({ id: "A" }, { id: "B" }), folderWith({ ".gitignore": "mine" })]
      link(project, `.awr/${name}`, outside.root)
      expect((await firstRefusal(project, [...task, uninstall])).message).toContain(`.awr/${name} is a symlink`)
      expect(contentsOf(outside)).toEqual([[".gitignore", "mine"]])
    }
  )

  it.each(["index.db", "journal.db", ".gitignore"])("as .awr/%s creates nothing where it leads", async (name) => {
    const [project, outside] = [await projectOf({ id: "A" }), folderWith()]
    rmSync(join(project.root, ".awr/index.db"))
    link(project, `.awr/${name}`, join(outside.root, "new"))
    expect((await project.refusal("start")).message).toContain(`.awr/${name} is a symlink`)
    expect(contentsOf(outside)).toEqual([])
  })

  it("beside a database or the ledger, under the name of a temporary file, is not written through", async () => {
    const [project, outside] = [await projectOf({ id: "A" }), folderWith({ mine: "mine" })]
    link(project, `.${ledger}.${process.pid}.awr-tmp`, join(outside.root, "mine"))
    await project.json("start")
    expect(project.read(ledger)).toContain("in_progress")
    for (const name of ["journal.db-wal", "journal.db-shm", "index.db-wal", "index.db-journal"]) {
      link(project, `.awr/${name}`, join(outside.root, "mine"))
      await project.run("save", "--next", name)
      rmSync(join(project.root, ".awr", name), { force: true })
    }
    expect(contentsOf(outside)).toEqual([["mine", "mine"]])
  })

  it.each([".awr", manifest, ledger])("as %s is neither read nor written outside the project", async (path) => {
    const [project, outside] = [await projectOf({ id: "A" }), await projectOf({ id: "A" })]
    const before = contentsOf(outside)
    link(project, path, join(outside.root, path))
    for (const command of [["start", "A"], ["work", "create", "--title", "New", "--accept"], ["ready"]]) {
      expect((await project.refusal(...command)).message).toContain("outside the project")
    }
    expect(contentsOf(outside)).toEqual(before)
  })

  it("as .awr cannot make an uninstall remove the project's own folders", async () => {
    const project = await projectOf({ id: "A" })
    renameSync(join(project.root, ".awr"), join(project.root, ".github"))
    project.write(".github/workflows/ci.yml", "mine")
    link(project, ".awr", ".github")
    expect((await project.refusal(...uninstall)).message).toContain(".awr is a symlink")
    expect(project.read(".github/workflows/ci.yml")).toBe("mine")
  })

  it("is followed for a manifest or a ledger inside the project, and stays a link", async () => {
    const project = await projectOf({ id: "A" })
    for (const path of [manifest, ledger]) {
      project.write(`kept/${path}`, project.read(path))
      link(project, path, join(project.root, "kept", path))
    }
    await project.json("start")
    expect(project.read(`kept/${ledger}`)).toContain("in_progress")
    expect(lstatSync(join(project.root, ledger)).isSymbolicLink()).toBe(true)
  })

  it("inside a folder of tasks or decisions brings in nothing from outside", async () => {
    const card = (id) => `---\nid: ${id}\ntitle: Do ${id}\nstatus: To Do\n---\n`
    const outside = folderWith({ "task-2 - B.md": card("foreign-2") })
    const project = await projectWith({ "backlog/tasks/task-1 - A.md": card("task-1"), "docs/adr/0001-a.md": "# A\n" })
    for (const folder of ["backlog/tasks", "docs/adr"]) {
      link(project, `${folder}/more`, outside.root)
      link(project, `${folder}/0002-b.md`, join(outside.root, "task-2 - B.md"))
    }
    expect((await project.json("search", "foreign")).hits).toEqual([])
    link(project, "backlog/completed", outside.root)
    expect((await project.refusal("ready")).message).toContain("backlog/completed lies outside the project")
  })

  it.each([
    ["claude", ".mcp.json"],
    ["claude", ".claude/settings.json"],
    ["codex", ".codex/config.toml"],
    ["codex", ".agents"]
  ])("as %s's %s leaves the user's global settings alone, present or not", async (client, path) => {
    const [project, outside] = [await projectOf({ id: "A" }), folderWith({ present: "" })]
    for (const target of ["present", "absent"]) {
      link(project, path, join(outside.root, target))
      expect((await project.refusal("client", "install", "--client", client, "--accept")).message).toContain(path)
    }
    expect(contentsOf(outside)).toEqual([["present", ""]])
  })
})

describe("a path that leads out of the project", () => {
  it("is refused in a report, a review and a hook's payload, by .., in full or by symlink", async () => {
    const [project, outside] = [await projectOf({ id: "A" }), folderWith({ "notes.md": "Foreign words" })]
    link(project, "link", outside.root)
    await project.json("intake", "review", "--source", ledger, "--write-draft", "review.json")
    const review = project.read("review.json")
    for (const [at, folder] of [relative(project.root, outside.root), outside.root, "link"].entries()) {
      const locator = `${folder}/notes.md`
      const evidence = { external_key: `e${at}`, evidence_type: "report", level: "designed", summary: "s", locator }
      project.write("evidence.json", JSON.stringify({ ...evidence, scope: ["src"], work_item_key: "A" }))
      await scripted(project).json("evidence", "add", "--input", "evidence.json")
      project.write("review.json", review.replaceAll(ledger, locator))
      const stdin = JSON.stringify({ session_id: "one", cwd: folder, hook_event_name: "SessionStart" })
      for (const command of [
        ["evidence", "show", `e${at}`, "--content"],
        [
          "work",
          "prepare-completion",
          "A",
          "--report",
          locator,
          "--evidence-key",
          "k",
          "--source-sha",
          "a".repeat(40),
          "--level",
          "locally_verified"
        ],
        ["intake", "review", "--source", locator, "--write-draft", "draft.json"],
        ["intake", "review", "--from-review", "review.json"],
        ["client", "hook", "--client", "claude"]
      ]) {
        expect((await project.with({ stdin }).refusal(...command)).message).toContain("outside the project")
      }
    }
  })

  it("is refused in an intake draft, as a source or as a file to generate", async () => {
    const [project, outside] = [folderWith({ [ledger]: ledgerOf({ id: "A" }) }), folderWith({ [ledger]: ledgerOf() })]
    await project.json("init", "--write-draft", join(outside.root, "draft.json"))
    const draft = outside.read("draft.json")
    const way = relative(project.root, outside.root)
    for (const [edited, message] of [
      [draft.replace(`"path": "${ledger}"`, `"path": "${way}/${ledger}"`), "outside the project"],
      [JSON.stringify({ ...JSON.parse(draft), generated_files: { [`${way}/new.md`]: "x" } }), "may not generate"]
    ]) {
      outside.write("draft.json", edited)
      const refusal = await project.refusal("init", "--from-draft", join(outside.root, "draft.json"), "--accept")
      expect(refusal.message).toContain(message)
    }
    expect(readdirSync(outside.root)).toEqual(["draft.json", ledger])
  })

  it("is read in an authorized root, and never written there", async () => {
    const [project, outside] = [await projectOf({ id: "A" }), folderWith({ [ledger]: ledgerOf({ id: "FAR" }) })]
    project.edit(manifest, `"${ledger}"`, JSON.stringify(join(outside.root, ledger)))
    project.edit(manifest, "[project]", `[project]\nauthorized_roots = ${JSON.stringify([outside.root])}`)
    expect((await project.json("work", "show", "FAR")).work.title).toBe("Do FAR")
    const refusal = await project.refusal("work", "edit", "FAR", "--title", "Mine", "--accept")
    expect(refusal.message).toContain("outside the project")
    expect(contentsOf(outside)).toEqual([[ledger, ledgerOf({ id: "FAR" })]])
  })
})

it("runtime files are private under an open umask, and the user's files keep their modes", async () => {
  const umask = process.umask(0)
  onTestFinished(() => void process.umask(umask))
  const project = await projectOf({ id: "A" }, { id: "B" })
  chmodSync(join(project.root, ledger), 0o640)
  // The -wal and -shm files are there only while a command runs.
  const listing = await project.json("start", "A").then(() => project.json("verify", "--", "ls", "-l", ".awr"))
  expect(listing.output_tail.match(/^\S{10}(?=.*\.db-(wal|shm)$)/gm)).toEqual(Array(4).fill("-rw-------"))

  const seen = new Set()
  for (const commands of [task, [uninstall]]) {
    expect(await firstRefusal(project, commands)).toBeUndefined()
    for (const [path, stats] of entriesOf(join(project.root, ".awr"))) {
      const usual = ["project.toml", ".gitignore"].includes(path) ? 0o666 : stats.isFile() ? 0o600 : 0o700
      expect([path, (stats.mode & 0o777).toString(8)]).toEqual([path, usual.toString(8)])
      seen.add(path.split("/")[0])
    }
  }
  expect([...seen]).toEqual(
    expect.arrayContaining("index.db journal.db executions artifacts workflows handoffs clients backups".split(" "))
  )
  expect(lstatSync(join(project.root, ledger)).mode & 0o777).toBe(0o640)
})
