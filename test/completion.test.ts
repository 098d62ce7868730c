import * as Effect from "effect/Effect"
import { rmSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { sha256 } from "../src/services/domain/hash.ts"
import { put } from "../src/services/domain/journal/records.ts"
import { Journal } from "../src/services/Journal.ts"
import { keysOf, projectOf, scripted, worktreeOf } from "./support/project.ts"

const sha = "a".repeat(40)
const otherSha = "b".repeat(40)
const items = [
  { id: "A", acceptance: ["One", "Two"] },
  { id: "B", depends_on: ["A"] }
]
const check = (name, criteria) => ({ name, passed: true, details: "It ran", criteria })

/** Brings A to the point of completion, with whichever part of the three documents a case spoils. */
const prepare = async (project, spoil = {}) => {
  const script = scripted(project)
  await project.json("start", "A")
  const facts = { source_sha: sha, command: "npm test", scope: ["src"], verified_at: project.time.now(), ...spoil.both }
  const report = JSON.stringify({
    version: 1,
    work_item: "A",
    ...facts,
    checks: [check("a", ["One"]), check("b", ["Two"])],
    ...spoil.report
  })
  const locator = spoil.locator ?? "report.json"
  project.write(locator, report)
  const evidence = {
    external_key: "run",
    evidence_type: "report",
    level: "locally_verified",
    summary: "s",
    work_item_key: "A"
  }
  project.write(
    "evidence.json",
    JSON.stringify({ ...evidence, locator, sha256: sha256(report), ...facts, ...spoil.evidence })
  )
  await script.json("evidence", "add", "--input", "evidence.json")
  const acceptance = ["One", "Two"].map((criterion) => ({ criterion, evidence: ["run"] }))
  project.write("input.json", JSON.stringify({ version: 1, source_sha: sha, acceptance, ...spoil.input }))
  await spoil.afterwards?.(project)
  return script
}
const complete = ["work", "complete", "A", "--reason", "Tests pass", "--input", "input.json"]
const edit = (from, to) => ({ afterwards: (project) => project.edit("work-ledger.yaml", from, to) })
const mapping = (...criteria) => ({
  input: { acceptance: criteria.map((criterion) => ({ criterion, evidence: ["run"] })) }
})

describe("the gates", () => {
  it.each([
    [1, "is ready", edit("in_progress", "ready")],
    [1, "is blocked: No keys", edit("in_progress", "in_progress\n    blocker: No keys")],
    [1, "unknown work: C", edit("in_progress", "in_progress\n    depends_on: [C]")],
    [1, "no live claim", { afterwards: (project) => scripted(project).json("work", "release", "A") }],
    [2, "no acceptance criteria", edit('["One","Two"]', "[]")],
    [2, "repeats the criterion", edit('["One","Two"]', "[One, Two, Two]")],
    [2, '"Two" has no evidence', mapping("One")],
    [2, "mapped twice", mapping("One", "Two", "Two")],
    [2, '"two" is not a current criterion', mapping("One", "Two", "two")],
    [3, "no evidence other", { input: { required_evidence: ["other"] } }],
    [3, "another source SHA", { input: { source_sha: otherSha } }],
    [3, "belongs to other work", { evidence: { work_item_key: "B" } }],
    [
      3,
      "implemented, below locally_verified",
      { evidence: { level: "implemented" }, input: { minimum_level: "designed" } }
    ],
    [3, "below released", { input: { minimum_level: "released" } }],
    [4, "has changed", { afterwards: (project) => project.write("report.json", `${project.read("report.json")} `) }],
    [4, "does not exist", { evidence: { locator: "https://example.com/report.json" } }],
    [4, "cannot serve as a report", { locator: ".awr/report.json" }],
    [4, "cannot serve as a report", { evidence: { locator: "./work-ledger.yaml" } }],
    [5, "is not a report", { report: { version: 2 } }],
    [5, "is about B", { report: { work_item: "B" } }],
    [5, "another source SHA", { report: { source_sha: otherSha } }],
    [5, "no command, or another", { report: { command: "true" } }],
    [5, "no scope, or another", { report: { scope: ["docs"] } }],
    [5, "another time", { report: { verified_at: 1 } }],
    [5, "in the future", { both: { verified_at: Date.UTC(2100, 0) } }],
    [6, "no checks", { report: { checks: [] } }],
    [6, "did not pass", { report: { checks: [{ ...check("a", ["One", "Two"]), passed: false }] } }],
    [6, "no details", { report: { checks: [{ ...check("a", ["One", "Two"]), details: " " }] } }],
    [6, "Two checks are named", { report: { checks: [check("a", ["One"]), check("a", ["Two"])] } }],
    [6, 'cites "Old"', { report: { checks: [check("a", ["One", "Two", "Old"])] } }],
    [7, 'covers "Two"', { report: { checks: [check("a", ["One"])] } }]
  ])("gate %i refuses: %s", async (gate, words, spoil) => {
    const project = await projectOf(...items)
    const script = await prepare(project, spoil)
    const before = project.read("work-ledger.yaml")
    const error = await script.refusal(...complete)
    expect([error.message, error.details.gate ?? 1]).toEqual([expect.stringContaining(words), gate])
    expect(project.read("work-ledger.yaml")).toBe(before)
  })

  it("gate 3 refuses evidence from another runtime branch", async () => {
    const project = await projectOf(...items)
    await scripted(project).json("branch", "create", "trial", "--actor", "a", "--reason", "r")
    const script = await prepare(project, { evidence: { branch_id: "trial" } })
    expect((await script.refusal(...complete)).message).toContain("on another branch")
  })
})

describe("completion", () => {
  it("writes status, evidence and level, releases the claim and counts as verified", async () => {
    const project = await projectOf(...items)
    await (await prepare(project)).json(...complete)
    expect(await project.json("work", "show", "A")).toMatchObject({
      active_claims: [],
      work: {
        raw_status: "completed",
        completion: "verified",
        evidence_level: "locally_verified",
        evidence: [{ locator: "report.json" }]
      }
    })
    expect(keysOf((await project.json("ready")).ready)).toEqual(["B"])
  })

  it("keeps declared apart from verified, with and without a source SHA", async () => {
    const project = await projectOf(...items)
    await (await prepare(project)).json(...complete)
    project.edit("work-ledger.yaml", "status: ready", "status: done")
    const counts = async (...flags) => {
      const { organization } = await project.json("intake", "inspect", ...flags)
      return [organization.source_completed, organization.verified_completed]
    }
    expect([await counts(), await counts("--source-sha", sha), await counts("--source-sha", otherSha)]).toEqual([
      [2, 1],
      [2, 1],
      [2, 0]
    ])
    rmSync(join(project.root, "report.json"))
    expect([await counts(), await counts("--source-sha", sha)]).toEqual([
      [2, 1],
      [2, 0]
    ])
    project.edit("work-ledger.yaml", '"Two"', '"Three"')
    expect(await counts()).toEqual([2, 0])
  })

  it("says when an inspection has read its 16 MiB of reports, and counts the rest as unverified", async () => {
    const project = await projectOf(...items)
    await (await prepare(project)).json(...complete)
    project.write("report.json", " ".repeat(1024 * 1024))
    const copies = Effect.flatMap(Journal, (journal) =>
      Effect.flatMap(journal.list("evidence"), ([evidence]) => {
        const puts = Array.from({ length: 16 }, (_, at) =>
          put("evidence", { ...evidence, id: `${at}`, external_key: `${at}` })
        )
        return journal.transact(journal.record({ event_type: "evidence.recorded", summary: "Copies", puts }))
      })
    )
    await project.use(copies)
    const { organization } = await project.json("intake", "inspect", "--source-sha", sha)
    expect(organization).toMatchObject({ verified_completed: 0, gap_counts: { completion_check_blocked: 1 } })
  })

  it("is prepared from a report without writing, into documents that pass", async () => {
    const project = await projectOf(...items)
    const script = await prepare(project)
    const { project_revision } = await project.json("status")
    const prepared = await project.json(
      "work",
      "prepare-completion",
      "A",
      "--report",
      "report.json",
      "--evidence-key",
      "derived",
      "--source-sha",
      sha,
      "--level",
      "locally_verified"
    )
    expect(prepared.project_revision).toBe(project_revision)
    project.write("evidence.json", JSON.stringify(prepared.evidence))
    project.write("input.json", JSON.stringify(prepared.completion))
    await script.json("evidence", "add", "--input", "evidence.json")
    expect((await script.json(...complete, "--end-session")).transition.to).toBe("completed")
    expect((await project.json("session", "list", "--active")).total).toBe(0)
  })

  it("never changes evidence, and needs proof from locally_verified upward", async () => {
    const project = await projectOf(...items)
    const script = await prepare(project)
    expect((await script.refusal("evidence", "add", "--input", "evidence.json", "--summary", "other")).code).toBe(
      "MutationConflict"
    )
    project.edit("evidence.json", '"command":"npm test",', "")
    expect((await script.refusal("evidence", "add", "--input", "evidence.json")).message).toContain("needs command")
    expect((await project.json("evidence", "show", "run", "--source-sha", otherSha)).currency).toBe("historical")
  })

  it("by confirmation needs a policy, and is never verified", async () => {
    const project = await projectOf({ id: "A" })
    const confirm = ["work", "confirm", "A", "--reason", "The owner read it"]
    await project.json("start")
    const { hint } = await scripted(project).refusal(...confirm)
    project.edit(".awr/project.toml", "kinds =", `${/work_items = .*/.exec(hint)[0]}\nkinds =`)
    await scripted(project).json(...confirm)
    expect((await project.json("status")).organization).toMatchObject({
      state: "completed_under_policy",
      verified_completed: 0,
      user_confirmed_completed: 1
    })
  })

  it("in one worktree is unmerged in another, whose dependents wait for the merge", async () => {
    const main = await projectOf(...items)
    const other = worktreeOf(main, "other")
    await (await prepare(other)).json(...complete)
    expect((await main.json("work", "show", "A")).work).toMatchObject({ status: "ready", pending: "unmerged" })
    expect((await main.refusal("start")).message).toContain("No work is free")
    expect((await main.refusal("start", "A")).hint).toContain("--redo")

    other.git("commit", "-am", "Finish A")
    main.git("merge", "other")
    expect((await main.json("work", "show", "A")).work.completion).toBe("verified")
    expect((await main.json("start")).work.external_key).toBe("B")
  })

  it("in a worktree that was thrown away can be redone", async () => {
    const main = await projectOf(...items)
    await (await prepare(worktreeOf(main, "other"))).json(...complete)
    expect((await main.json("start", "A", "--redo")).work).toMatchObject({ status: "in_progress", pending: null })
  })
})
