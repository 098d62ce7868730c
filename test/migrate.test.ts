import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Schema from "effect/Schema"
import { cpSync, existsSync, readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { liveEdges } from "../src/layers/Live.ts"
import { recordDrill } from "../src/programs/core/migration/gate.ts"
import { importHistory } from "../src/programs/core/migration/import.ts"
import { Storage } from "../src/services/domain/errors.ts"
import { sha256 } from "../src/services/domain/hash.ts"
import { classify } from "../src/services/domain/migration/classify.ts"
import { History } from "../src/services/domain/migration/history.ts"
import { kindOf } from "../src/services/domain/migration/present.ts"
import { Files } from "../src/services/Files.ts"
import { Journal } from "../src/services/Journal.ts"
import { folderWith, minutes, projectOf, repository, scripted, temporaryFolder } from "./support/project.ts"

const eventsOf = (project) => project.use(Effect.flatMap(Journal, (journal) => journal.events({})))

/** The fixture's files as a real project, past the drill. */
const takeover = async () => {
  const project = folderWith()
  cpSync(join(repository, "src/programs/commands/migrate/drill-project"), project.root, { recursive: true })
  await project.json("init", "--accept", "--ledger", "work-ledger.yaml")
  await project.use(recordDrill)
  return project
}

/** Writes the fixture's history with a change, and gives the file's name. */
const altered = (project, change) => {
  const history = JSON.parse(project.read("history.json"))
  change(history)
  project.write("altered.json", JSON.stringify(history))
  return "altered.json"
}

const classesOf = ({ actors }) => Object.fromEntries(actors.map(({ id, classification }) => [id, classification]))

describe("classification", () => {
  const text = "lead lets bot work. So does second. bot-2 is retired."
  const proof = { path: "proof.md", sha256: sha256(text) }
  const witnesses = {
    persons: new Set(["lead", "second", "third"]),
    proofs: new Map([
      ["proof.md", { sha256: sha256(text), text }],
      ["other.md", { sha256: sha256("lead lets bot-2 work"), text: "lead lets bot-2 work" }],
      ["gone.md", { unreadable: "it is gone" }]
    ])
  }
  const by = (changes = {}) => ({ person: "lead", agent: "bot", granted_at: 10, revoked_at: null, proof, ...changes })
  const sessions = [{ id: "s", started_at: 20, ended_at: 30 }]
  const bot = { id: "bot", kind: "agent", roles: ["contributor"], sessions, delegations: [by()] }
  const pending = "pending_confirmation"
  const otherProof = { path: "other.md", sha256: sha256("lead lets bot-2 work") }
  const stillActive = [{ id: "s", started_at: 20, ended_at: null }]

  it.each([
    ["a person", { kind: "person", roles: ["owner"], delegations: [] }, "person_retained", "person"],
    ["a proved agent", {}, "preserved", "lead"],
    ["an agent delegated to anew", { delegations: [by({ revoked_at: 15 }), by()] }, "preserved", "lead"],
    ["an agent revoked after its work", { delegations: [by({ revoked_at: 30 })] }, "preserved", "lead"],
    ["a proved owner", { roles: ["contributor", "owner"] }, pending, "owner"],
    ["a proved approver", { roles: ["independent_approver"] }, pending, "independent_approver"],
    ["an unrecognized actor", { kind: "unrecognized" }, pending, "kind"],
    ["no delegation", { delegations: [] }, pending, "no delegation"],
    ["no proof", { delegations: [by({ proof: null })] }, pending, "no proof"],
    ["a lost proof", { delegations: [by({ proof: { ...proof, path: "gone.md" } })] }, pending, "it is gone"],
    ["an edited proof", { delegations: [by({ proof: { ...proof, sha256: sha256("") } })] }, pending, "SHA-256"],
    ["proof of a like name", { delegations: [by({ proof: otherProof })] }, pending, "not name bot"],
    ["proof of another person", { delegations: [by({ person: "third" })] }, pending, "not name third"],
    ["delegation by an agent", { delegations: [by({ person: "bot-2" })] }, pending, "not listed as a person"],
    ["two persons", { delegations: [by(), by({ person: "second" })] }, pending, "both"],
    ["work before the grant", { delegations: [by({ granted_at: 21 })] }, pending, "covers"],
    ["work after the revocation", { delegations: [by({ revoked_at: 29 })] }, pending, "covers"],
    ["revoked but active", { sessions: stillActive, delegations: [by({ revoked_at: 99 })] }, pending, "covers"]
  ])("only a proved, ordinary agent is preserved: %s", (_, changes, classification, reason) => {
    const claimed = { ...bot, ...changes }
    expect(classify(claimed, witnesses)).toMatchObject({
      classification,
      reason: expect.stringContaining(reason),
      bound_to: classification === "preserved" ? "lead" : null,
      roles: classification === pending ? [] : claimed.roles,
      withheld_roles: classification === pending ? claimed.roles : []
    })
  })
})

describe("a history file", () => {
  it("may spell a time or a kind in the usual ways", () => {
    const times = ["2025-03-01T09:30Z", "2025-03-01 09:30:00Z", "2025-03-01T11:30:00.000+0200", 1740821400000]
    const delegations = times.map((granted_at) => ({ person: "lead", agent: "bot", granted_at }))
    const history = Schema.decodeUnknownSync(History)({ version: 1, delegations })
    expect(history.delegations.map(({ granted_at }) => granted_at)).toEqual(
      times.map(() => Date.UTC(2025, 2, 1, 9, 30))
    )
    expect(["Agent", "PERSON", "bot"].map(kindOf)).toEqual(["agent", "person", "unrecognized"])
  })
})

describe("the drill", () => {
  it("opens the way with one event, and leaves nothing else in a shared journal or the temporary folder", async () => {
    const TMPDIR = temporaryFolder()
    const env = { TMPDIR, AWR_AGENT: "builder", AWR_JOURNAL: join(temporaryFolder(), "team.db") }
    const project = (await projectOf({ id: "A" })).with({ env })
    project.write("history.json", '{"version": 1}')
    await project.json("status")
    const before = await eventsOf(project)
    for (const verb of ["preview", "apply"]) {
      expect((await project.refusal("migrate", verb, "history.json")).hint).toContain("awr migrate drill")
    }

    const { out, stderr } = await project.spawn("--json", "migrate", "drill")
    expect(stderr).toBe("")
    expect(out.steps.map(({ step }) => step)).toEqual(["backup", "preview", "migrate", "restore"])
    expect(await eventsOf(project)).toMatchObject([{ event_type: "migration.fixture_drill_ok" }, ...before])
    expect(readdirSync(TMPDIR)).toEqual([])
    await project.json("migrate", "preview", "history.json")
  })

  it("records nothing when something does not survive it", async () => {
    const spoiling = (files) => ({
      ...files,
      create: (path, text) => files.create(path, path.endsWith("delegations.md") ? "Spoiled" : text)
    })
    const files = Layer.provide(Layer.effect(Files, Effect.map(Files, spoiling)), liveEdges.files)
    const project = (await projectOf({ id: "A" })).with({ edges: { files } })
    expect((await project.refusal("migrate", "drill")).message).toContain("at migrate: the check of identities")
    expect((await project.json("migrate", "actors")).fixture_drill_ok).toBe(false)
  })

  it("is not replaced by a caller's event or by another version's drill", async () => {
    const project = await projectOf({ id: "A" })
    const event_type = "migration.fixture_drill_ok"
    const refusal = await scripted(project).refusal("event", "append", "--type", event_type, "--summary", "Passed")
    expect(refusal.message).toContain("only AWR records")
    const old = { event_type, summary: "Passed", payload: { fixture_drill_ok: true, awr_version: "0.0.1" } }
    await project.use(Effect.flatMap(Journal, (journal) => journal.record(old)))
    expect((await project.refusal("migrate", "preview", "any.json")).details.fixture_drill_ok).toBe(false)
  })
})

describe("an import", () => {
  it("writes nothing in a preview, and applies only what was previewed", async () => {
    const project = await takeover()
    project.edit("work-ledger.yaml", "review rota", "rota")
    const before = await eventsOf(project)
    const { fingerprint, changes } = await project.json("migrate", "preview", "history.json")
    expect(changes).toEqual({ actors: 5, sessions: 3, checkpoints: 2, evidence: 1 })
    project.write("delegations.md", "Withdrawn")
    const refusal = await project.refusal("migrate", "apply", "history.json", "--expected-preview", fingerprint)
    expect(refusal.code).toBe("SourceConflict")
    expect(await eventsOf(project)).toEqual(before)
    expect(existsSync(join(project.root, ".awr/backups"))).toBe(false)
  })

  it("backs up first, leaves the sources alone, and changes nothing when repeated", async () => {
    const project = await takeover()
    const ledger = project.read("work-ledger.yaml")
    const preview = await project.json("migrate", "preview", "history.json")
    const apply = ["migrate", "apply", "history.json", "--expected-preview", preview.fingerprint]
    const { backup_path, actors } = await project.json(...apply)
    expect((await project.json("runtime", "check", backup_path)).backup_revision).toBe(preview.project_revision)
    expect((await project.json("migrate", "actors")).actors).toEqual(actors)
    expect(project.read("work-ledger.yaml")).toBe(ledger)

    await project.json("stop", "--agent", "builder")
    project.write("delegations.md", "Edited since")
    const before = await eventsOf(project)
    expect(await project.json(...apply)).toMatchObject({ backup_path: null, actors })
    expect(await eventsOf(project)).toEqual(before)
  })

  it("imports nothing when its last write fails", async () => {
    const project = await takeover()
    const before = await eventsOf(project)
    const full = new Storage({ message: "The disk is full.", hint: "" })
    const failing = (journal) => ({
      ...journal,
      record: (draft) => (draft.event_type === "migration.applied" ? Effect.fail(full) : journal.record(draft))
    })
    const apply = importHistory({ file: "history.json" })
    expect(await project.use(Effect.flip(Effect.updateService(apply, Journal, failing)))).toMatchObject({
      message: full.message
    })
    expect(await eventsOf(project)).toEqual(before)
  })

  it("lets an imported live session be carried on, and keeps others off its work", async () => {
    const project = await takeover()
    const file = altered(project, ({ sessions }) => (sessions[2].actor = "maintainer"))
    const [agent, person] = (await project.json("migrate", "apply", file)).live_sessions
    expect((await project.refusal("start", "EVO-2", "--agent", "other")).code).toBe("ClaimConflict")
    const { session, context } = await project.json(...agent.carry_on.split(" ").slice(1))
    expect([agent.carry_on, session.id]).toEqual(["awr start --agent builder", agent.id])
    for (const text of ["Describe the renamed settings", "The old cache format", "Listed the breaking changes"]) {
      expect(context.work_context.rendered_context).toContain(text)
    }
    expect(await project.text(...person.carry_on.split(" ").slice(1))).toContain("Add a delay before the retry")
  })

  it("never displaces a newer checkpoint, nor closes an open loop", async () => {
    const project = await takeover()
    for (const key of ["EVO-2", "AUTO-1"]) {
      await project.json("start", key)
      await project.json("save", "--next", "Saved here", "--open-loop", "Opened here")
    }
    await project.json("stop")
    const file = altered(project, ({ sessions }) => (sessions[2].checkpoint.created_at = project.time.now() + 1))
    project.time.advance(minutes(1))
    expect((await project.json("migrate", "apply", file)).superseded_checkpoints).toEqual(["s-2"])
    const latest = async (key) => (await project.json("work", "show", key)).checkpoint
    expect(await latest("EVO-2")).toMatchObject({ next_action: "Saved here", open_loops: ["Opened here"] })
    expect(await latest("AUTO-1")).toMatchObject({
      next_action: "Add a delay before the retry",
      open_loops: ["Opened here"]
    })
  })

  it("counts nothing as verified on the word of imported evidence", async () => {
    const project = await takeover()
    await project.json("migrate", "apply", "history.json")
    const { evidence } = await project.json("evidence", "show", "release-1.0")
    expect(evidence).toMatchObject({ level: "released", verified_at: Date.UTC(2025, 3, 1, 10, 45) })
    const { work, verification } = await project.json("work", "show", "EVO-1", "--source-sha", evidence.source_sha)
    expect([work.completion, verification.verified]).toEqual(["declared", false])
  })

  it("settles a pending agent by later proof, but promotes none through a later file", async () => {
    const project = await takeover()
    await project.json("migrate", "apply", "history.json")
    expect(await project.text("migrate", "actors")).toMatch(/night-runner +pending_confirmation[^]*To settle one/)
    const text = "maintainer answers for night-runner and release-bot."
    project.write("later.md", text)
    const later = altered(project, (history) => {
      history.actors[2].roles = ["contributor"]
      for (const delegation of history.delegations) delegation.proof = { path: "later.md", sha256: sha256(text) }
    })
    expect(classesOf(await project.json("migrate", "apply", later))).toMatchObject({
      builder: "preserved",
      "night-runner": "preserved",
      "release-bot": "pending_confirmation"
    })
    const asPerson = altered(project, ({ actors }) => (actors[2].kind = "person"))
    expect((await project.refusal("migrate", "apply", asPerson)).details.rule).toBe("actor_changed")
    const rewritten = altered(project, ({ sessions }) => (sessions[0].actor = "maintainer"))
    expect((await project.refusal("migrate", "apply", rewritten)).details.rule).toBe("session_changed")
  })

  it("takes no proof from outside the project, and no unlisted name for a person", async () => {
    const project = await takeover()
    const outside = folderWith({ "proof.md": project.read("delegations.md") })
    symlinkSync(join(outside.root, "proof.md"), join(project.root, "link.md"))
    const file = altered(project, ({ delegations, sessions }) => {
      delegations[0].proof.path = "link.md"
      sessions[0].actor = "stranger"
    })
    expect(classesOf(await project.json("migrate", "preview", file))).toMatchObject({
      builder: "pending_confirmation",
      stranger: "pending_confirmation"
    })
  })

  it("names every conflict and imports nothing", async () => {
    const project = await takeover()
    await project.json("start", "EVO-2", "--agent", "night-runner")
    const flags =
      "--external-key release-1.0 --evidence-type note --level designed --summary Other --locator x --scope x"
    await scripted(project).json("evidence", "add", ...flags.split(" "))
    const file = altered(project, ({ actors, sessions }) => {
      const live = { ...sessions[1], actor: "other" }
      actors.push(actors[0])
      sessions[0].work = "EVO"
      sessions.push({ ...live, id: "s-4", work: "AUTO-1" }, { ...live, id: "s-5", work: "EVO-1" }, live)
    })
    const before = await eventsOf(project)
    const { details } = await project.refusal("migrate", "apply", file)
    expect(details.conflicts.map(({ place, rule }) => `${place} ${rule}`)).toEqual([
      "actors.5 duplicate_id",
      "sessions.0 unknown_work",
      "sessions.1 work_held",
      "sessions.2 actor_busy",
      "sessions.3 work_held",
      "sessions.4 work_closed",
      "sessions.5 duplicate_id",
      "evidence.0 evidence_key_taken"
    ])
    expect(await eventsOf(project)).toEqual(before)
  })

  it("refuses a secret or a doubtful value by its place", async () => {
    const project = await takeover()
    const token = `ghp_${"a1B2c3D4e5F6".repeat(3)}`
    for (const [change, words] of [
      [({ evidence }) => (evidence[0].command = `publish ${token}`), "evidence.0.command holds"],
      [(history) => (history.version = 2), "version 2"],
      [(history) => (history.session = []), "session is unexpected"],
      [({ sessions }) => (sessions[0] = "s-1"), "sessions.0 must be an object"],
      [({ actors }) => (actors[1].roles = ["Owner"]), "actors.1.roles.0 must be"],
      [({ sessions }) => (sessions[0].started_at = "2025-04-01T09:00:00"), "sessions.0.started_at must be a time"],
      [({ sessions }) => (sessions[0].started_at = "2025-02-30T09:00:00Z"), "sessions.0.started_at must be a time"],
      [({ sessions }) => (sessions[0].started_at = 1743498000), "sessions.0.started_at must be a time"],
      [({ sessions }) => delete sessions[0].ended_at, "sessions.0 is over, so it needs ended_at"]
    ]) {
      const refusal = await project.refusal("migrate", "apply", altered(project, change))
      expect(refusal.message).toContain(words)
      expect(JSON.stringify(refusal)).not.toContain(token)
    }
  })
})
