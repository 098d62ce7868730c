import * as Effect from "effect/Effect"
import { describe, expect, it } from "vitest"
import { loadCatalog } from "../src/programs/runtime/catalog.ts"
import { failing, publishes } from "./support/faults-edges.ts"
import { itSurvivesKills, withFault } from "./support/faults-processes.ts"
import { exempt, scenarios } from "./support/faults-scenarios.ts"
import { ledger, strayFiles } from "./support/faults-state.ts"
import { itSurvivesFaults } from "./support/faults-sweep.ts"
import { minutes, projectOf } from "./support/project.ts"

const edit = ["work", "edit", "A", "--next-action", "Other", "--accept", "--json"]
const proposals = async (project) => (await project.json("proposal", "list")).items.map(({ status }) => status)

it("every operation has a fault scenario, or a reason to need none", async () => {
  const names = (await Effect.runPromise(loadCatalog)).map(({ name }) => name)
  expect([...Object.keys(scenarios), ...Object.values(exempt).flat()].sort()).toEqual(names.sort())
})

// `npm run test:faults` fails every step of every scenario.
describe("a fault at each step that publishes", () => {
  for (const name of ["save", "stop"]) itSurvivesFaults(name, publishes)
})

describe("a killed process", () => {
  itSurvivesKills("work cancel", (step) => step.startsWith("rename"))
})

describe("an interrupted ledger write", () => {
  const failingAt = async (step) => {
    const { steps, edges } = failing()
    await (await projectOf({ id: "A" })).with({ edges }).run(...edit)
    return steps.indexOf(step)
  }

  it("warns that it may stand, and is not settled while the ledger cannot be read", async () => {
    const project = await projectOf({ id: "A" })
    const at = (await failingAt(`file replace ${ledger}`)) + 1
    const { error } = await project.with({ edges: failing({ at, how: "onwards" }).edges }).run(...edit)
    expect(error).toMatchObject({ code: "MutationIncomplete", details: { write_outcome: "unknown" } })

    const unreadable = failing({ every: `file read ${ledger}` }).edges
    expect(await project.with({ edges: unreadable }).refusal("status")).toMatchObject({ code: "Io" })
    expect((await project.json("proposal", "show", error.details.proposal_id)).proposal.status).toBe("applied")
  })

  it("names its proposal when neither the ledger nor the outcome can be written", async () => {
    const project = await projectOf({ id: "A" })
    const at = await failingAt(`file replace ${ledger}`)
    const { error } = await project.with({ edges: failing({ at, how: "onwards" }).edges }).run(...edit)
    expect(error).toMatchObject({ code: "MutationIncomplete", details: { reason: `Cannot use ${ledger}: EIO.` } })
    expect((await project.json("proposal", "show", error.details.proposal_id)).proposal.status).toBe("failed")
  })

  it("gives no such warning when the ledger is known to be unchanged", async () => {
    const project = await projectOf({ id: "A" })
    const { error } = await project.with({ edges: failing({ every: `file replace ${ledger}` }).edges }).run(...edit)
    expect(error).toMatchObject({ code: "Io" })
    expect(error.details).toEqual({})
  })

  it("is worked out anew when the ledger changes before it is drafted", async () => {
    const project = await projectOf({ id: "A" })
    const clean = failing()
    await (await projectOf({ id: "A" })).with({ edges: clean.edges }).run(...edit)
    // The last read before the write is the one that it is drafted from.
    const at = clean.steps.lastIndexOf(`file read ${ledger}`, clean.steps.indexOf(`file replace ${ledger}`))
    const saved = `${project.read(ledger)}# Saved meanwhile\n`
    const { edges } = failing({ at, meanwhile: () => project.write(ledger, saved) })
    expect((await project.with({ edges }).run(...edit)).stderr).toBe("")
    expect([project.read(ledger), await proposals(project)]).toEqual([saved.replace("Begin A", "Other"), ["applied"]])
  })

  it("keeps what an editor saves meanwhile, and succeeds when repeated", async () => {
    const project = await projectOf({ id: "A" })
    const saved = `${project.read(ledger)}# Saved meanwhile\n`
    const command = [process.execPath, "-e", "fs.writeFileSync(...process.argv.slice(1))", ledger, saved]
    const { error } = await withFault(project, { meddle: { before: "writeFileSync", command } }).spawn(...edit)
    expect(error.code).toBe("SourceConflict")
    expect([project.read(ledger), strayFiles(project), await proposals(project)]).toEqual([saved, [], ["conflict"]])
    await project.json(...edit.slice(0, -1))
    expect(project.read(ledger)).toBe(saved.replace("Begin A", "Other"))
  })
})

describe("a clock that jumps", () => {
  const year = minutes(365 * 24 * 60)
  const shifted =
    (project, shiftMs) =>
    async (...args) => {
      const { out, stderr } = await withFault(project, { shiftMs }).spawn("--json", ...args)
      expect(stderr).toBe("")
      return out
    }

  it("backwards leaves the newest checkpoint newest, and a run good for done", async () => {
    const project = await projectOf({ id: "A" })
    const [ahead, behind] = [shifted(project, year), shifted(project, -year)]
    await ahead("start", "A")
    await ahead("save", "--did", "First", "--next", "Older step")
    await behind("save", "--did", "Second", "--next", "Newer step")
    const { rendered_context } = (await behind("start")).context.work_context
    expect(rendered_context).toContain("Newer step")
    expect(rendered_context).not.toContain("Older step")
    await ahead("verify", "--", process.execPath, "-e", "")
    await behind("done", "--check", "1=Seen")
    expect((await project.json("status")).organization.verified_completed).toBe(1)
  })

  it("backwards does not let an earlier passing run outrank a later failure", async () => {
    const project = await projectOf({ id: "A" })
    await project.json("start", "A")
    await shifted(project, year)("verify", "--", process.execPath, "-e", "")
    await withFault(project, { shiftMs: -year }).spawn("verify", "--", process.execPath, "-e", "process.exit(1)")
    expect((await project.refusal("done", "--check", "1=Seen")).code).toBe("EvidenceMissing")
  })

  it("forwards and back does not revive a lease that another has taken", async () => {
    const project = await projectOf({ id: "A" })
    const revision = async () => `${(await project.json("status")).project_revision}`
    const lease = ["--work", "A", "--claim", "--ttl-ms", "60000", "--provider", "test", "--model", "none"]
    await project.json("session", "start", "--agent", "ada", ...lease, "--expected-revision", await revision())
    project.time.advance(year)
    await project.as("bob").json("start", "A")
    project.time.advance(-year)
    expect(await project.as("ada").refusal("start", "A")).toMatchObject({
      code: "ClaimConflict",
      details: { holder: "bob" }
    })
    expect((await project.as("bob").json("start")).resumed).toBe(true)
  })

  it.each([
    ["forwards", year],
    ["backwards", -year]
  ])("%s hides no edit of a source", async (_, shiftMs) => {
    const project = await projectOf({ id: "A" })
    await shifted(project, shiftMs)("status")
    project.edit(ledger, "Do A", "Go A")
    expect((await shifted(project, shiftMs)("work", "list")).items[0].title).toBe("Go A")
  })
})
