import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import { cpSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs"
import { basename, join } from "node:path"
import { describe, expect, it } from "vitest"
import { journalLoss } from "../../src/programs/core/journal/loss.ts"
import { proposalEvent } from "../../src/programs/core/writes/proposals.ts"
import { put } from "../../src/services/domain/journal/records.ts"
import { Journal } from "../../src/services/Journal.ts"
import { labels, minutes, projectAt, projectOf, scripted, temporaryFolder, worktreeOf } from "../support/project.ts"

const examine = async (project, ...flags) => {
  const { code, out } = await project.run("doctor", "--json", ...flags)
  const findings = out.findings.filter(({ severity }) => severity !== "note")
  return { exit: code, codes: findings.map(({ code }) => code), findings }
}

/** Runs each printed repair as a shell would, and expects a clean bill afterwards. */
const expectRepairable = async (project, exit, ...codes) => {
  const found = await examine(project)
  expect(found).toMatchObject({ exit, codes })
  for (const { repair } of found.findings) {
    const [, ...words] = [...repair.matchAll(/'([^']*)'|\S+/g)].map(([word, quoted]) => quoted ?? word)
    await project.json(...words)
  }
  expect(await examine(project)).toMatchObject({ exit: 0, codes: [] })
}

const alter = (project, statement) => new Sqlite(join(project.root, ".awr/journal.db")).exec(statement).close()
const record = (project, draft) => project.use(Effect.flatMap(Journal, (journal) => journal.record(draft)))

const started = async () => {
  const project = await projectOf({ id: "A" }, { id: "B" })
  await project.as("first").json("start", "A")
  await project.as("first").json("save", "--next", "Go on from here")
  return project
}

describe("doctor", () => {
  it("finds nothing in a sound project, and records nothing", async () => {
    const project = await started()
    const { project_revision } = await project.json("status")
    expect(await examine(project)).toMatchObject({ exit: 0, codes: [] })
    expect((await project.json("doctor", "--database-only")).checked).toEqual(["journal", "index"])
    expect((await project.json("status")).project_revision).toBe(project_revision)
  })

  it("warns of a silent holder and an expired lease, exits 0, and keeps the checkpoint through the repair", async () => {
    const project = await started()
    await scripted(project).json("session", "start", ...labels("second"), "--work", "B", "--claim", "--ttl-ms", "1000")
    project.time.advance(minutes(31))
    await expectRepairable(project, 0, "claim_expired", "holder_silent")
    expect(await project.as("third").text("start")).toContain("Go on from here")
  })

  it("warns of a claim on work that has left the ledger", async () => {
    const project = await started()
    project.edit("work-ledger.yaml", "id: A", "id: C")
    await expectRepairable(project, 0, "claim_without_work")
  })

  it("settles a lost checkout's write and a missing branch", async () => {
    const project = await started()
    const [proposal] = await project.use(Effect.flatMap(Journal, (journal) => journal.list("proposal")))
    await record(project, proposalEvent({ ...proposal, id: "LOST", checkout: "worktree gone", status: "pending" }))
    const puts = [put("branch_choice", { id: "main", branch_id: "NOWHERE" })]
    await record(project, { event_type: "branch.switched", summary: "", puts })
    await expectRepairable(project, 0, "branch_invalid", "write_unfinished")
  })

  it("rebuilds records that differ from their events", async () => {
    const project = await started()
    alter(
      project,
      "UPDATE records SET body = '{' WHERE kind = 'session'; DELETE FROM records WHERE kind = 'checkpoint'"
    )
    expect((await project.refusal("status")).hint).toContain("awr doctor")
    await expectRepairable(project, 1, "records_damaged")
    expect(await project.as("first").text("start")).toContain("Go on from here")
  })

  it("does not rebuild from events that are damaged themselves", async () => {
    const project = await started()
    alter(project, "DROP TRIGGER events_remain; DELETE FROM events WHERE revision = 2")
    const { exit, findings } = await examine(project)
    expect([exit, findings[0].code]).toEqual([1, "journal_damaged"])
    expect(findings[0].message).toContain("after revision 1 and before 3 are missing")
    expect((await project.refusal("doctor", "repair", "rebuild-records")).code).toBe("Storage")
  })

  it.each([
    ["deleted", rmSync],
    ["emptied", truncateSync]
  ])("stops work on a journal that was %s, until it is restored", async (_, lose) => {
    const project = await started()
    await project.json("runtime", "backup")
    lose(join(project.root, ".awr/journal.db"))
    const stdin = JSON.stringify({ hook_event_name: "SessionEnd", session_id: "chat", cwd: project.root })
    expect(await project.with({ stdin }).run("client", "hook")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("emptied")
    })
    for (const line of [["status"], ["status", "--cached"], ["start", "--agent", "second"], ["source", "reindex"]])
      expect((await project.refusal(...line)).details.cause).toBe("lost")
    await expectRepairable(project, 1, "journal_lost")
    expect(await project.as("first").text("start")).toContain("Go on from here")
  })

  it("starts anew on request, and only where the journal is empty", async () => {
    const project = await started()
    expect((await project.refusal("doctor", "repair", "start-anew")).code).toBe("InvalidTransition")
    rmSync(join(project.root, ".awr/journal.db"))
    expect((await examine(project)).findings[0].repair).toContain("awr doctor repair start-anew")
    await project.json("doctor", "repair", "start-anew")
    expect(await project.as("first").text("start")).toMatch(/^Started/)
  })

  it("rebuilds no records from a lost journal", async () => {
    const project = await started()
    rmSync(join(project.root, ".awr/journal.db"))
    expect((await project.refusal("doctor", "repair", "rebuild-records")).details.cause).toBe("lost")
  })

  it("takes no backup of a lost journal, and offers none that is empty", async () => {
    const project = await started()
    const { backup } = await project.json("runtime", "backup", "--to", join(temporaryFolder(), "away"))
    rmSync(join(project.root, ".awr/journal.db"))
    expect((await project.refusal("runtime", "backup")).details.cause).toBe("lost")
    // This keeps the empty journal that it replaces.
    await project.json("runtime", "restore", backup.path)
    rmSync(join(project.root, ".awr/journal.db"))
    expect((await examine(project)).findings[0].repair).toContain("awr doctor repair start-anew")
  })

  it("does not send a user back to what a restore replaced", async () => {
    const project = await projectOf({ id: "A" })
    const { backup } = await project.json("runtime", "backup")
    await project.as("first").json("start", "A")
    project.time.advance(minutes(1))
    await project.json("runtime", "restore", backup.path)
    expect((await examine(project)).codes).toEqual([])
    rmSync(join(project.root, ".awr/journal.db"))
    expect((await examine(project)).findings[0].repair).toContain(basename(backup.path))
  })

  it("finds the backup that another checkout took", async () => {
    const project = await started()
    const worktree = worktreeOf(project, "other")
    await worktree.json("status")
    await project.json("runtime", "backup")
    for (const path of [".awr/journal.db", ".git/awr"]) rmSync(join(project.root, path), { recursive: true })
    expect((await examine(worktree)).findings[0].repair).toContain(`--project ${project.root} `)
    await expectRepairable(worktree, 1, "journal_lost")
  })

  it("notices the loss of a journal that is not where the index first met one", async () => {
    const project = await started()
    const copy = projectAt(temporaryFolder(), { time: project.time })
    cpSync(project.root, copy.root, { recursive: true })
    const elsewhere = join(temporaryFolder(), "journal.db")
    for (const [user, journal] of [
      [copy, join(copy.root, ".awr/journal.db")],
      [project.with({ env: { AWR_JOURNAL: elsewhere } }), elsewhere]
    ] as const) {
      await user.json("status")
      rmSync(journal)
      expect((await user.refusal("status")).details.cause).toBe("lost")
    }
  })

  it("does not take a journal for lost that another command has just begun", async () => {
    const project = await started()
    const revisions = [0, 1]
    const begunMeanwhile = Effect.updateService(journalLoss, Journal, (journal) => ({
      ...journal,
      revision: Effect.sync(() => revisions.shift() ?? 1)
    }))
    expect(await project.use(begunMeanwhile)).toBeUndefined()
  })

  it("notices by its backup a journal that was deleted with the index", async () => {
    const project = await started()
    await project.json("runtime", "backup")
    for (const name of ["journal.db", "index.db"]) rmSync(join(project.root, ".awr", name))
    await expectRepairable(project, 0, "journal_behind_backup")
    expect(await project.as("first").text("start")).toContain("Go on from here")
  })

  it("names the repair of an index with damaged pages", async () => {
    const project = await started()
    const path = join(project.root, ".awr/index.db")
    const bytes = readFileSync(path)
    writeFileSync(path, bytes.fill(7, bytes.length - 8192))
    await expectRepairable(project, 1, "index_damaged")
  })

  it("counts an unreadable ledger as damage, with its line", async () => {
    const project = await started()
    project.edit("work-ledger.yaml", "work_items:", "<<<<<<< HEAD\nwork_items:")
    const { exit, findings } = await examine(project)
    expect([exit, findings.length]).toEqual([1, 1])
    expect(findings[0].message).toContain("work-ledger.yaml:3")
    expect((await examine(project, "--database-only")).exit).toBe(0)
  })

  it.each(["codex", "claude"])("follows the set-up of %s from unheard to outdated to sound", async (client) => {
    const project = await started()
    await project.json("client", "install", "--client", client, "--work", "B", "--accept")
    expect((await examine(project)).codes).toEqual(["host_unheard"])
    const stdin = JSON.stringify({ session_id: "one", cwd: project.root, hook_event_name: "SessionStart" })
    await project.with({ stdin }).json("client", "hook", "--client", client)
    const settings = client === "codex" ? ".codex/hooks.json" : ".claude/settings.json"
    const installed = project.read(settings)
    project.write(settings, installed.replaceAll("/bin/awr.cjs", "/moved/bin/awr.cjs"))
    await expectRepairable(project, 0, "host_outdated")
    expect(project.read(settings)).toBe(installed)
  })

  it("repairs nothing that is sound, and nothing at an outdated revision", async () => {
    const project = await started()
    const { checkpoint } = await project.as("first").json("save", "--next", "More")
    const [claim] = (await project.json("work", "show", "A")).active_claims
    const refusal = async (...args) => (await project.refusal("doctor", "repair", ...args, "--reason", "Why not")).code
    expect(await refusal("expire-claim", claim.id)).toBe("InvalidTransition")
    expect(await refusal("abandon-checkpoint", checkpoint.id)).toBe("InvalidTransition")
    expect(await refusal("abandon-checkpoint", "OTHER")).toBe("NotFound")
    expect(await refusal("clear-invalid-branch", "OTHER")).toBe("InvalidTransition")
    expect(await refusal("interrupt-session", claim.session_id, "--expected-revision", "1")).toBe("RevisionConflict")
    expect((await project.json("work", "show", "A")).active_claims).toHaveLength(1)
  })
})
