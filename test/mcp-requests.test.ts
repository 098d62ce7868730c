import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { describe, expect, it } from "vitest"
import { FilesLive } from "../src/layers/files/Files.ts"
import { Files } from "../src/services/Files.ts"
import { connect } from "./support/mcp.ts"
import { projectOf } from "./support/project.ts"

const cancelling = async ({ revision }) => ({
  ...{ work: "A", action: "cancel", reason: "Not wanted" },
  ...{ request_id: "r", expected_revision: await revision() }
})

/** Files whose replacement stops dead, before or after it takes effect. */
const crashing = (written) =>
  Layer.effect(
    Files,
    Effect.map(Files, (files) => ({
      ...files,
      replace: (...args) => Effect.zipRight(written ? files.replace(...args) : Effect.void, Effect.dieMessage("Crash"))
    }))
  ).pipe(Layer.provide(FilesLive))

describe("a request_id", () => {
  it("returns the first result in any view, and only for the same arguments and client", async () => {
    const project = await projectOf({ id: "A" })
    const mcp = await connect(project)
    const request = await cancelling(mcp)
    const summary = await mcp.ok("work_transition", { ...request, response_view: "summary" })
    const full = await mcp.ok("work_transition", request)
    expect(summary.proposal.edit).toBeUndefined()
    expect(full.proposal).toMatchObject({ id: summary.proposal.id, edit: expect.anything() })
    expect(await mcp.revision()).toBe(summary.project_revision)
    expect(await mcp.ok("operation_get", { request_id: "r" })).toMatchObject({
      write_outcome: "committed",
      result: full
    })

    expect((await mcp.refusal("work_transition", await cancelling(mcp))).code).toBe("MutationConflict")
    expect((await mcp.refusal("work_transition", request, { threadId: "other" })).code).toBe("MutationConflict")
    const stranger = await connect(project, { name: "stranger" })
    expect((await stranger.ok("operation_get", { request_id: "r" })).write_outcome).toBe("not_recorded")
  })

  it("covers a reindex, which outdates its own revision", async () => {
    const project = await projectOf({ id: "A" })
    const { ok, revision } = await connect(project)
    project.edit("work-ledger.yaml", "Do A", "Redo A")
    const request = { request_id: "r", expected_revision: await revision() }
    const first = await ok("source_reindex", request)
    expect(first.project_revision).toBeGreaterThan(request.expected_revision)
    expect(await ok("source_reindex", request)).toEqual(first)
  })

  it.each([
    [true, "committed"],
    [false, "not_applied"]
  ])("of an interrupted write (file written: %s) is unknown, and recovers as %s", async (written, outcome) => {
    const project = await projectOf({ id: "A" })
    const dying = await connect(project, { edges: { files: crashing(written) } })
    expect((await dying.refusal("work_transition", await cancelling(dying))).code).toBe("Internal")
    const ledger = project.read("work-ledger.yaml")

    const { ok, write } = await connect(project)
    expect(await ok("operation_get", { request_id: "r" })).toMatchObject({ write_outcome: "unknown", result: null })
    expect((await write("operation_recover", { request_id: "r" })).write_outcome).toBe(outcome)
    expect(project.read("work-ledger.yaml")).toBe(ledger)
  })
})

it.each([
  ["inherit", false, false],
  ["inherit", true, true],
  ["acquire", false, true],
  ["none", true, false]
])("a resume with claim %s, of a session that holds one: %s, gets one: %s", async (claim, held, gets) => {
  const { write } = await connect(await projectOf({ id: "A" }))
  const labels = { agent: "ann", provider: "test", model: "none" }
  const { session } = await write("session_start", { work: "A", conversation: "one", claim: held, ...labels })
  const { resumed } = await write("session_resume", { session: session.id, conversation: "two", claim, ...labels })
  expect(resumed.claim !== null).toBe(gets)
})
