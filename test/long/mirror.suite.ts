import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import { cpSync, existsSync, readdirSync, renameSync, rmSync, statSync, truncateSync } from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "vitest"
import { Journal } from "../../src/services/Journal.ts"
import { connect } from "../support/mcp.ts"
import { folderWith, ledgerOf, projectAt, temporaryFolder, worktreeOf } from "../support/project.ts"

const ledger = ledgerOf({ id: "A" }, { id: "B" })
const at = (project, path) => join(project.root, path)
const journalOf = (project) => at(project, ".awr/journal.db")
const clean = (project) => project.git("clean", "-xdf")
const save = (project, next, ...flags) => project.json("save", "--next", next, ...flags)
const show = (project) => project.json("work", "show", "A")
const nextAction = async (project) => (await show(project)).checkpoint?.next_action
const mirrorOf = async (project) => (await project.json("doctor")).mirror
const findings = async (project) =>
  (await project.run("doctor", "--json")).out.findings.filter(({ area }) => area === "journal")

const commit = (project) => {
  project.git("add", "-A")
  project.git("commit", "--allow-empty", "-m", "Work")
}

/** The branch `old` is from before init. */
const repositoryWith = (files = { "work-ledger.yaml": ledger }) => {
  const project = folderWith(files)
  project.git("init", "--initial-branch=main")
  commit(project)
  project.git("branch", "old")
  return project
}

const begin = async (project, next = "First", ...flags) => {
  await project.json("init", "--accept", ...flags)
  await project.json("start")
  commit(project)
  await save(project, next)
  return project
}

const started = () => begin(repositoryWith())

const rowsOf = (file) => {
  const database = new Sqlite(file)
  const tables = ["events", "records", "receipts", "heartbeats"]
  const rows = tables.map((table) => database.prepare(`SELECT * FROM ${table} ORDER BY 1, 2`).all())
  database.close()
  return rows
}

/** A file in the folder's place denies even root. */
const whileDenied = async (project, action) => {
  const [folder, away] = [at(project, ".git/awr"), at(project, ".git/away")]
  renameSync(folder, away)
  project.write(".git/awr", "")
  await action()
  rmSync(folder)
  renameSync(away, folder)
}

describe("the mirror", () => {
  it("holds every row privately, rewritten receipts and heartbeats included, and gives them back", async () => {
    const project = await started()
    const { path } = await mirrorOf(project)
    const write = (key, name) =>
      project.use(
        Effect.flatMap(Journal, ({ transact, beat, keepReceipt }) =>
          transact(Effect.zip(beat(key, name), keepReceipt({ key, content: "", result: name, proposal_id: null })))
        )
      )
    for (const [key, name] of ["a1", "b1", "a2"]) await write(key, name)
    const rows = rowsOf(journalOf(project))
    expect(rowsOf(path)).toEqual(rows)
    expect([path, dirname(path)].map((it) => statSync(it).mode & 0o777)).toEqual([0o600, 0o700])

    clean(project)
    const { stderr, stdout } = await project.run("work", "show", "A")
    expect(stderr).toMatch(new RegExp(`^notice: .* restored .* revision ${rows[0].length} `))
    expect(stdout).toContain("First")
    expect(rowsOf(journalOf(project))).toEqual(rows)
    expect(await project.text("doctor")).toContain("Last restored up to revision")
  })

  it("is restored once by processes that start together", async () => {
    const project = await started()
    truncateSync(journalOf(project))
    const results = await Promise.all([1, 2, 3].map(() => project.spawn("work", "show", "A", "--json")))
    expect(results.map(({ out }) => out.checkpoint.next_action)).toEqual(["First", "First", "First"])
    expect(results.flatMap(({ out }) => out.notices ?? [])).toHaveLength(1)
  })

  it("tells of a restore in a hook's answer, an MCP result and a JSON failure", async () => {
    const project = await started()
    const restored = [expect.stringContaining("restored")]
    clean(project)
    const stdin = JSON.stringify({ hook_event_name: "SessionStart", session_id: "one", cwd: project.root })
    const { out } = await project.with({ stdin }).run("client", "hook", "--client", "claude")
    expect(out).toMatchObject({ systemMessage: restored[0], hookSpecificOutput: { hookEventName: "SessionStart" } })
    clean(project)
    expect((await (await connect(project, { refresh: true })).ok("project_status")).notices).toEqual(restored)
    clean(project)
    expect((await project.refusal("work", "show", "Z")).notices).toEqual(restored)
  })

  it("keeps the result of a run that cleans the checkout, whose logs read as gone", async () => {
    const project = await started()
    await project.run("execution", "run", "--key", "job", "--purpose", "Tidy", "--wait", "--", "git", "clean", "-xdf")
    expect(await project.text("execution", "show", "job")).toMatch(/succeeded[^]*Logs:? +gone/)
  })

  it("is caught up by a read once it can be written, and a restore admits what it lacked", async () => {
    const project = await started()
    await whileDenied(project, async () => {
      await save(project, "Second")
      expect(await findings(project)).toMatchObject([{ code: "mirror_behind", severity: "warning" }])
    })
    await show(project)
    await whileDenied(project, () => save(project, "Third"))
    rmSync(journalOf(project))
    expect(await show(project)).toMatchObject({
      checkpoint: { next_action: "Second" },
      notices: [expect.stringContaining("The mirror was behind")]
    })
  })

  it("is named for a damaged journal, which is left alone, and is written anew when it is damaged itself", async () => {
    const project = await started()
    const { path } = await mirrorOf(project)
    project.write(".awr/journal.db", "broken".repeat(1000))
    expect(await findings(project)).toMatchObject([{ code: "journal_damaged", repair: `awr runtime restore ${path}` }])
    await project.json("runtime", "restore", path)
    truncateSync(path, 5000)
    await save(project, "Second")
    clean(project)
    expect(await nextAction(project)).toBe("Second")
  })

  it("follows a restore, also a denied one, and a new start", async () => {
    const project = await started()
    const backup = join(temporaryFolder(), "backup")
    await project.json("runtime", "backup", "--to", backup)
    const restore = () => project.json("runtime", "restore", backup)
    for (const goBack of [restore, () => whileDenied(project, restore).then(() => show(project))]) {
      await save(project, "Given up")
      await goBack()
      clean(project)
      expect(await nextAction(project)).toBe("First")
    }
    clean(project)
    expect((await project.json("doctor", "repair", "start-anew")).notices).toBeUndefined()
    clean(project)
    expect(await nextAction(project)).toBeUndefined()
  })

  it("is set aside with a notice when an older journal is put in place", async () => {
    const project = await started()
    const older = join(temporaryFolder(), "journal.db")
    cpSync(journalOf(project), older)
    await save(project, "Second")
    cpSync(older, journalOf(project))
    const [notice] = (await save(project, "Other")).notices
    await project.json("runtime", "restore", notice.split(" ").at(-1))
    expect(await nextAction(project)).toBe("Second")
  })

  it("is shared by worktrees, also while the main checkout is on an older branch", async () => {
    const main = await started()
    const other = worktreeOf(main, "other")
    main.git("checkout", "old")
    clean(main)
    expect(await nextAction(other)).toBe("First")
    await other.json("start", "B")
    main.git("checkout", "main")
    main.git("stash", "--all")
    expect((await main.json("work", "show", "B")).active_claims).toHaveLength(1)
  })

  it("is not kept for a journal outside the checkout", async () => {
    const project = await begin(repositoryWith().with({ env: { AWR_JOURNAL: join(temporaryFolder(), "j.db") } }))
    expect([await mirrorOf(project), existsSync(at(project, ".git/awr"))]).toEqual([null, false])
  })
})

describe("Git's exclusions", () => {
  it("cover each project of a monorepo on an older branch, until it is uninstalled", async () => {
    const top = repositoryWith({ "a[1]/work-ledger.yaml": ledger, "b/work-ledger.yaml": ledger })
    const excluded = top.read(".git/info/exclude")
    const projects = ["a[1]", "b"].map((name) => projectAt(at(top, name)))
    for (const project of projects) await begin(project, project.root)
    // As the released version leaves a project.
    top.write(".git/info/exclude", excluded)
    rmSync(at(top, ".git/awr"), { recursive: true })
    for (const project of projects) await show(project)

    top.git("checkout", "old")
    expect(top.git("status", "--porcelain")).toBe("")
    clean(top)
    top.git("checkout", "main")
    for (const project of projects) {
      expect(await nextAction(project)).toBe(project.root)
      clean(top)
      const { backup } = await project.json("uninstall", "--accept")
      expect(rowsOf(at(project, backup.journal))[0]).not.toEqual([])
    }
    expect([top.read(".git/info/exclude"), readdirSync(at(top, ".git")).includes("awr")]).toEqual([excluded, false])
  })
})

describe("a manifest that git clean removed", () => {
  const cleaned = async () => {
    const project = await begin(repositoryWith({ "src/a.js": "" }), "First", "--local", "--goal", "Ship it")
    const intake = project.read(".awr/intake/work-ledger.yaml")
    clean(project)
    return { project, intake }
  }

  it("comes back with its intake files and history, from any folder of the project", async () => {
    const { project, intake } = await cleaned()
    const below = project.with({ cwd: at(project, "src") })
    expect((await below.refusal("status")).hint).toContain("awr doctor repair restore-manifest")
    await below.json("doctor", "repair", "restore-manifest")
    expect([project.read(".awr/intake/work-ledger.yaml"), project.git("status", "--porcelain")]).toEqual([intake, ""])
    expect((await project.run("start")).stdout).toContain("First")
  })

  it("leaves its mirror out of a new project, and whole", async () => {
    const { project } = await cleaned()
    await project.json("init", "--local", "--goal", "Another", "--accept")
    expect(await project.text("start")).not.toContain("First")
    const { others } = await mirrorOf(project)
    expect(JSON.stringify(rowsOf(others[0]))).toContain("First")
  })
})
