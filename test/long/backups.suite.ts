import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { execSync } from "node:child_process"
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync
} from "node:fs"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { AroundStatement } from "../../src/layers/sql/sqlite.ts"
import { put } from "../../src/services/domain/journal/records.ts"
import { Journal } from "../../src/services/Journal.ts"
import { backUp, wipe } from "../support/backups.ts"
import { connectToProcess } from "../support/mcp.ts"
import { eventually, folderWith, orchard, projectOf, temporaryFolder } from "../support/project.ts"

const history = async (project) => (await project.json("event", "history", "--limit", "1000")).events
const at = ({ root }, path) => join(root, path)

const underWay = async () => {
  const project = await projectOf({ id: "A" }, { id: "B" })
  await project.json("start", "A")
  await project.json("verify", "--", process.execPath, "-e", "console.log('all pass')")
  await project.json("done", "--check", "1=Ran it")
  await project.json("start", "B")
  await project.json("save", "--did", "Began", "--next", "Go on", "--open-loop", "Rounding")
  return project
}

describe("backup and restore", () => {
  it("give back the same history, context, logs and evidence after the runtime files are deleted", async () => {
    const project = await underWay()
    const state = async () => ({
      history: await history(project),
      context: await project.json("context", "compile"),
      organization: (await project.json("intake", "inspect")).organization,
      log: readFileSync((await project.json("execution", "show", "verify-1")).execution.stdout_path, "utf8"),
      artifacts: readdirSync(at(project, ".awr/artifacts")).map((name) => project.read(`.awr/artifacts/${name}`))
    })
    const before = await state()
    const backup = await backUp(project)
    wipe(project)
    expect((await project.json("session", "list")).total).toBe(0)
    await project.json("runtime", "restore", backup)
    expect(await state()).toEqual(before)
    expect([before.log, before.organization.verified_completed]).toEqual(["all pass\n", 1])
  })

  it("are consistent while another process writes", async () => {
    const project = await projectOf({ id: "A" })
    const server = await connectToProcess(project, "--tools", "core")
    await server.ok("start", { agent: "writer" })
    let writing = true
    const writer = (async () => {
      while (writing) await server.ok("save", { agent: "writer", next: "More" })
    })()
    const taken = []
    while (taken.length < 3) taken.push((await project.spawn("runtime", "backup", "--json")).out.backup)
    writing = false
    await writer
    for (const { path, project_revision } of taken) {
      expect(await project.json("runtime", "check", path)).toMatchObject({
        ok: true,
        backup_revision: project_revision
      })
    }
    expect(taken[2].project_revision).toBeGreaterThan(taken[0].project_revision)
  })

  it("keep what a restore replaces, so that it can be undone, and leave the sources alone", async () => {
    const project = await underWay()
    const backup = await backUp(project)
    await project.json("verify", "--", process.execPath, "-e", "0")
    await project.json("stop", "--blocked", "Needs a decision")
    const [later, ledger] = [await history(project), project.read("work-ledger.yaml")]

    const { preview } = await project.json("runtime", "restore-preview", backup)
    expect(preview).toMatchObject({
      current_revision: later.length,
      events_set_aside: later.length - preview.backup_revision,
      executions_set_aside: ["verify-2"],
      sources_changed: ["work-ledger.yaml"]
    })
    expect(await history(project)).toEqual(later)

    const { kept } = await project.json("runtime", "restore", backup, "--expected-preview", preview.fingerprint)
    expect((await project.json("execution", "list")).total).toBe(1)
    expect(project.read("work-ledger.yaml")).toBe(ledger)
    await project.json("runtime", "restore", kept.path)
    expect(await history(project)).toEqual(later)
  })

  it("hold a shared file that is linked within the project, and no other link", async () => {
    const project = await projectOf({ id: "A" })
    const manifest = project.read(".awr/project.toml")
    renameSync(at(project, ".awr/project.toml"), at(project, "awr.toml"))
    symlinkSync("../awr.toml", at(project, ".awr/project.toml"))
    const outside = join(folderWith({ "private.txt": "mine" }).root, "private.txt")
    mkdirSync(at(project, ".awr/content-reviews"))
    for (const [name, target] of Object.entries({ outside, dangling: "gone", folder: ".." }))
      symlinkSync(target, at(project, `.awr/content-reviews/${name}`))

    const backup = await backUp(project)
    expect(readFileSync(join(backup, "project.toml"), "utf8")).toBe(manifest)
    expect(readdirSync(backup)).not.toContain("content-reviews")
    await project.json("runtime", "restore", backup)
    expect(readlinkSync(at(project, ".awr/project.toml"))).toBe("../awr.toml")
  })

  it("refuse a preview that a write has outdated", async () => {
    const project = await underWay()
    const backup = await backUp(project)
    const { preview } = await project.json("runtime", "restore-preview", backup)
    await project.json("save", "--next", "Newer")
    const refusal = await project.refusal("runtime", "restore", backup, "--expected-preview", preview.fingerprint)
    expect(refusal.code).toBe("MutationConflict")
    expect(await project.text("start")).toContain("Newer")
  })

  it("read a journal behind a symlink with its latest writes, and know the one in use by any name", async () => {
    const project = await projectOf({ id: "A" })
    const link = join(temporaryFolder(), "link.db")
    symlinkSync(at(project, ".awr/journal.db"), link)
    const refusal = await project.with({ env: { AWR_JOURNAL: link } }).refusal("runtime", "restore", link)
    expect(refusal.message).toContain("in use")

    // While a reader has it open, new events stay in the write-ahead log.
    const reader = new Sqlite(link)
    onTestFinished(() => reader.close())
    reader.pragma("user_version")
    const { project_revision } = await project.json("start")
    const checked = await folderWith().spawn("runtime", "check", link, "--json")
    expect(checked.out.backup_revision).toBe(project_revision)
  })

  it("refuse for an execution that began while the backup was being checked", async () => {
    const project = await projectOf({ id: "A" })
    await project.json("start")
    const backup = await backUp(project)
    const wait =
      "setInterval(() => require('fs').existsSync('go') && process.exit(), 20); setTimeout(process.exit, 6e4)"
    const status = async () => (await project.json("execution", "inspect", "job")).observation
    const begin = async () => {
      await project.json("execution", "run", "--key", "job", "--purpose", "Wait", "--", process.execPath, "-e", wait)
      await eventually(status).toMatchObject({ status: "running" })
    }
    let begun
    const statements = Layer.succeed(AroundStatement, (run, { database, text }) =>
      database === "journal" && text === "BEGIN IMMEDIATE"
        ? Effect.zipRight(
            Effect.promise(() => (begun ??= begin())),
            run
          )
        : run
    )
    const { stderr } = await project.with({ edges: { statements } }).run("runtime", "restore", backup)
    project.write("go", "")
    expect(stderr).toContain("Still running: job")
    await eventually(status).toMatchObject({ basis: "completion_event" })
  })

  it("check each journal once, and restore the copy that was checked", async () => {
    const project = await underWay()
    const before = await history(project)
    const backup = await backUp(project)
    await project.json("stop")
    let checks = 0
    const statements = Layer.succeed(AroundStatement, (run, { text }) => {
      if (text.includes("integrity_check") && ++checks === 2) truncateSync(join(backup, "journal.db"), 20_000)
      return run
    })
    await project.with({ edges: { statements } }).json("runtime", "restore", backup)
    expect([checks, await history(project)]).toEqual([2, before])
  })

  it("let an uninstall keep a journal whose records are damaged", async () => {
    const project = await underWay()
    new Sqlite(at(project, ".awr/journal.db")).exec("DELETE FROM records WHERE kind = 'claim'").close()
    const { backup } = await project.json("uninstall", "--accept")
    expect((await project.refusal("runtime", "check", backup.journal)).message).toMatch(/claim \w+ is missing/)
  })

  it("go ahead under an execution that is unknown only by force, even when other records are damaged", async () => {
    const project = await projectOf({ id: "A" })
    await project.json("start")
    const backup = await backUp(project)
    await project.json("verify", "--", process.execPath, "-e", "0")
    await project.use(
      Effect.gen(function* () {
        const journal = yield* Journal
        const [run] = yield* journal.list("execution")
        const puts = [put("execution", { ...run, status: "running", machine: "runner" })]
        yield* journal.record({ event_type: "execution.running", summary: "", puts })
      })
    )
    const refusal = () => project.refusal("runtime", "restore", backup)
    expect((await refusal()).message).toContain("Recorded as running: verify-1 on runner")
    new Sqlite(at(project, ".awr/journal.db")).exec("DELETE FROM records WHERE kind = 'claim'").close()
    const [, ...byForce] = (await refusal()).hint.split(": ").at(-1).split(" ")
    expect((await project.json(...byForce)).preview.executions_live).toMatchObject([{ status: "unknown" }])
    expect((await project.json("execution", "list")).total).toBe(0)
  })

  it.each([
    ["its header", (bytes) => bytes.fill(7, 0, 100)],
    ["its pages", (bytes) => bytes.fill(7, 8192)]
  ])("replace a journal with damage in %s, and keep its bytes", async (_, damage) => {
    const project = await underWay()
    const before = await history(project)
    await project.json("runtime", "backup")
    const bytes = damage(readFileSync(at(project, ".awr/journal.db")))
    writeFileSync(at(project, ".awr/journal.db"), bytes)
    expect((await project.refusal("runtime", "backup")).code).toBe("Storage")

    const [, ...repair] = (await project.refusal("doctor")).hint.split(" ")
    const { kept, preview } = await project.json(...repair)
    expect([preview.current_revision, preview.events_set_aside]).toEqual([null, null])
    expect(readFileSync(join(kept.path, "journal.db")).equals(bytes)).toBe(true)
    expect(await history(project)).toEqual(before)
  })

  const listing = (backup) => join(backup, "backup.json")
  const rewrite = (path, from, to) => writeFileSync(path, readFileSync(path, "utf8").replace(from, to))
  it("refuse a backup that is cut short, altered, unfinished, foreign or leads outside, and change nothing", async () => {
    const project = await underWay()
    const before = await history(project)
    for (const [spoil, words] of [
      [(backup) => truncateSync(join(backup, "journal.db"), 20_000), "journal.db has changed"],
      [(backup) => rmSync(join(backup, "artifacts"), { recursive: true }), "is missing"],
      [(backup) => rmSync(listing(backup)), "not a finished backup"],
      [(backup) => rewrite(listing(backup), /"id": "\w+"/, '"id": "other"'), "another project"],
      [(backup) => rewrite(listing(backup), '"project.toml"', '"artifacts/../../x"'), "not a file that a backup holds"]
    ]) {
      const backup = await backUp(project)
      spoil(backup)
      expect((await project.refusal("runtime", "restore", backup)).message).toContain(words)
    }
    expect((await project.refusal("runtime", "restore", "work-ledger.yaml")).message).toContain("damaged")
    expect((await project.refusal("runtime", "restore", ".awr/journal.db")).message).toContain("in use")
    expect(await history(project)).toEqual(before)
    expect(existsSync(at(project, ".awr/backups"))).toBe(false)
  })

  it("overwrite neither a folder nor the user's manifest, and stay private", async () => {
    const project = await orchard()
    expect((await project.refusal("runtime", "backup", "--to", "docs")).code).toBe("SourceConflict")
    const { backup } = await project.json("runtime", "backup")
    const modes = ["", ...readdirSync(backup.path)].map((name) => statSync(join(backup.path, name)).mode & 0o077)
    expect(new Set(modes)).toEqual(new Set([0]))
    const edited = `${project.read(".awr/project.toml")}# Mine\n`
    project.write(".awr/project.toml", edited)
    await project.json("runtime", "restore", backup.path)
    expect(project.read(".awr/project.toml")).toBe(edited)
  })
})

describe("a backup that cannot be used yet", () => {
  it("names no journal in a folder that has none", async () => {
    const project = await projectOf({ id: "A" })
    const { backup } = await project.json("runtime", "backup")
    expect((await project.refusal("runtime", "check", ".awr/backups")).hint).toContain("Name the folder of one backup")
    rmSync(join(backup.path, "backup.json"))
    expect((await project.refusal("runtime", "check", backup.path)).hint).toContain(join(backup.path, "journal.db"))
  })

  it("gives the command that brings the manifest back when all of .awr is gone", async () => {
    const project = await projectOf({ id: "A" })
    await project.as("first").json("start", "A")
    const { backup } = await project.json("runtime", "backup", "--to", join(temporaryFolder(), "备 份"))
    rmSync(join(project.root, ".awr"), { recursive: true })
    const { hint } = await project.refusal("runtime", "restore", backup.path)
    execSync(hint.slice(hint.indexOf("mkdir")), { env: project.env })
    await project.json("runtime", "restore", backup.path)
    expect(await project.as("first").text("start")).toMatch(/^Continuing/)
  })
})
