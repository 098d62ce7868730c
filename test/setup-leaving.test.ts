import { cpSync, existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import * as Duration from "effect/Duration"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it } from "vitest"
import { fakeSupervisor } from "../src/layers/Test.ts"
import { Supervisor } from "../src/services/Supervisor.ts"
import { folderWith, ledgerOf, projectOf, projectWith, worktreeOf } from "./support/project.ts"

const install = (client) => ["client", "install", "--client", client, "--accept"]
const namesIn = (project, folder) => readdirSync(join(project.root, folder)).sort()
const status = (project) => project.git("status", "--porcelain")

const committed = (files = {}) => {
  const project = folderWith({ "work-ledger.yaml": ledgerOf({ id: "A" }), ...files })
  project.git("init", "--initial-branch=main")
  project.git("add", "-A")
  project.git("commit", "-m", "Begin")
  return project
}

describe("init --local", () => {
  it("shows Git nothing, from init through done to uninstall", async () => {
    const project = committed()
    const excluded = project.read(".git/info/exclude")
    expect(await project.text("init", "--local")).toContain("Next: awr init --local --accept")
    await project.json("init", "--local", "--accept")
    expect(project.read(".awr/.gitignore")).toBe("*\n")
    expect(project.read(".awr/project.toml")).toMatch(/\[project\][^[]*\nlocal = true\n/)
    for (const client of ["codex", "claude"]) await project.json(...install(client))
    expect(namesIn(project, ".claude")).toEqual(["settings.local.json", "skills"])

    expect((await project.refusal("work", "create", "--title", "More", "--accept")).message).toContain(
      "this project is local"
    )
    for (const command of [
      ["work", "create", "--title"],
      ["start", "--new"]
    ]) {
      expect((await project.refusal(...command, "More")).hint).toMatch(/after \S+:\d+:\n +- id: .*\n +title: More/)
    }
    await project.json("start", "A")
    await project.json("verify", "--", "true")
    await project.json("done", "--check", "1=It works")
    expect((await project.json("work", "show", "A")).work).toMatchObject({ status: "completed", raw_status: "ready" })
    expect(status(project)).toBe("")

    await project.json("uninstall", "--accept")
    expect([status(project), project.read(".git/info/exclude")]).toEqual(["", excluded])
    expect(namesIn(project, ".")).toEqual([".awr", ".git", "work-ledger.yaml"])
  })

  it("prints what a tracked file needs, and leaves it", async () => {
    const project = committed({ ".mcp.json": "{}\n" })
    await project.json("init", "--local", "--accept")
    expect(await project.text(...install("claude"))).toMatch(/Git tracks \.mcp\.json[^]*"mcpServers"[^]*"--refresh"/)
    expect(status(project)).toBe("")
  })

  it("still writes the ledger that it generated", async () => {
    const project = await projectWith({}, "--local", "--goal", "Ship it")
    await project.json("work", "create", "--title", "More", "--accept")
    expect(project.read(".awr/intake/work-ledger.yaml")).toContain("More")
  })

  it("keeps the main checkout clean from a linked worktree", async () => {
    const main = committed()
    const other = worktreeOf(main, "other")
    await other.json("init", "--local", "--accept")
    await other.json(...install("codex"))
    expect([status(main), status(other)]).toEqual(["", ""])
    await other.json("uninstall", "--accept")
    expect([status(main), status(other)]).toEqual(["", ""])
  })
})

describe("uninstall", () => {
  it("previews, keeps what is the user's, and leaves a backup that restores", async () => {
    const files = { ".awr/state.db": "theirs", ".claude/settings.json": '{ "model": "x" }' }
    const project = await projectWith(files, "--goal", "Ship it")
    await project.json(...install("claude"))
    await project.json("start")
    await project.json("save", "--next", "Remember me")
    const ledger = project.read(".awr/intake/work-ledger.yaml")
    expect(await project.text("uninstall")).toContain(".awr/backups/uninstall-1/journal.db")
    expect(existsSync(join(project.root, ".awr/backups"))).toBe(false)

    await project.json("uninstall", "--accept")
    expect(namesIn(project, ".awr")).toEqual([".gitignore", "backups", "intake", "state.db"])
    expect(Object.keys(files).map(project.read)).toEqual(Object.values(files))
    expect(project.read(".awr/intake/work-ledger.yaml")).toBe(ledger)
    expect((await project.refusal("uninstall")).details.state).toBe("not_initialized")

    for (const name of ["journal.db", "project.toml"]) {
      cpSync(join(project.root, ".awr/backups/uninstall-1", name), join(project.root, ".awr", name))
    }
    expect(await project.text("start")).toContain("Remember me")
  })

  it("refuses in a linked worktree, and leaves the journal to it", async () => {
    const main = await projectOf({ id: "A" })
    const other = worktreeOf(main, "other")
    await other.json("start", "A")
    expect((await other.refusal("uninstall", "--accept")).hint).toContain(main.root)
    expect((await main.json("uninstall", "--accept")).shared_journal).toBe(join(main.root, ".awr/journal.db"))
    await other.json("save", "--next", "Go on")
  })

  it("refuses while an execution runs, and takes --force only for one that is unknown", async () => {
    const observing = (status) => (launch) =>
      Layer.effect(
        Supervisor,
        Effect.map(Supervisor, (fake) => ({
          ...fake,
          canDetach: Effect.void,
          inspect: (runs) => Effect.map(fake.inspect(runs), (seen) => seen.map((run) => ({ ...run, status })))
        }))
      ).pipe(Layer.provide(fakeSupervisor()(launch)))
    const project = await projectOf({ id: "A" })
    const [running, unknown] = ["running", "unknown"].map((it) =>
      project.with({ edges: { supervisor: observing(it) } })
    )
    await project.json("start", "A")
    // No supervisor will report in, so the wait for one is cut short.
    const { clock } = project.time
    const hurried = { clock: { ...clock, sleep: (duration) => clock.sleep(Duration.unsafeDivide(duration, 100)) } }
    await running.with({ time: hurried }).run("execution", "run", "--key", "job", "--purpose", "Build", "--", "true")

    expect((await running.refusal("uninstall", "--accept", "--force")).message).toContain("Still running: job")
    expect((await unknown.refusal("uninstall", "--accept")).hint).toContain("--force")
    expect((await unknown.json("uninstall", "--accept", "--force")).removed).toContain(".awr/journal.db")
  })
})
