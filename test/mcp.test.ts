import { countTokens } from "gpt-tokenizer/encoding/o200k_base"
import { readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { sha256 } from "../src/services/domain/hash.ts"
import { connect } from "./support/mcp.ts"
import { folderWith, orchard, projectOf, worktreeOf } from "./support/project.ts"

const labels = { provider: "test", model: "none" }
const source_sha = "a".repeat(40)

const runtimeFiles = ({ root }) =>
  readdirSync(join(root, ".awr"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, sha256(readFileSync(join(parentPath, name)))])

const reportOn = (project) => {
  const checks = [{ name: "a", passed: true, details: "It ran", criteria: ["A works"] }]
  const facts = { source_sha, command: "npm test", scope: ["src"], verified_at: project.time.now() }
  project.write("report.json", JSON.stringify({ version: 1, work_item: "A", ...facts, checks }))
  return { work: "A", report: "report.json", evidence_key: "run", source_sha, level: "locally_verified" }
}

const readsOf = (project) => ({
  project_status: {},
  work_ready: {},
  work_list: {},
  work_get: { work: "A" },
  search: { text: "Do" },
  context_compile: { work: "A" },
  work_prepare: { work: "A" },
  work_assess: { work: "A" },
  completion_prepare: reportOn(project),
  work_graph: {},
  session_get: {},
  session_list: {},
  operation_get: { request_id: "none" },
  compaction_get: {}
})

describe("the whole set", () => {
  it("has no tool that does not work", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const { client, ok, write, succeeded } = await connect(project)

    const first = { conversation: "first" }
    const { session } = await write("session_start", { work: "A", agent: "ann", ...first, ...labels })
    const { claim } = await write("session_claim", { ...first, action: "acquire" })
    await write("session_claim", { session: session.id, action: "release", claim: claim.id })
    await write("session_claim", { ...first, action: "acquire", ttl_ms: 60_000 })
    await write("work_transition", { ...first, work: "A", action: "progress", reason: "Begun", next_action: "Go" })
    const { contract_fingerprint } = await ok("work_assess", { work: "A" })
    const observation = { observed_at: 1, note: "Small" }
    await write("work_manage", { ...first, work: "A", request_key: "m", contract_fingerprint, observation })
    const { event } = await write("event_append", { ...first, event_type: "test.ran", summary: "It ran" })
    expect(event.session_id).toBe(session.id)

    const { context_hash } = (await ok("context_compile", first)).work_context
    const place = { ...first, context_hash, digest: "Half", next_action: "The rest" }
    await write("session_checkpoint", place)
    const { wait } = await write("session_wait", { ...place, question: "Which?" })
    await write("session_reply", { wait: wait.id, reply: "This" })
    const measured = {
      ...{ compaction_id: "c", sequence: 1, observed_at: 1, trigger: "automatic", model: "m", source: "s" },
      ...{ measurement_scope: "full_request", measurement_basis: "host_reported" },
      ...{ after_tokens: 90, context_window_tokens: 100 }
    }
    const { observation_event_id } = await write("compaction_observe", { ...first, observation: measured })
    await write("compaction_defer", { ...first, observation_event_id })
    expect((await ok("compaction_get", first)).state).toBe("deferred")

    const second = { conversation: "second" }
    const { resumed } = await write("session_resume", { session: session.id, agent: "bob", ...second, ...labels })
    expect(resumed.claim.session_id).toBe((await ok("session_get", second)).session.id)
    const { evidence, completion } = await ok("completion_prepare", reportOn(project))
    await write("evidence_record", evidence)
    await write("work_transition", { ...second, work: "A", action: "complete", reason: "Passes", completion })
    await write("session_end", { ...second, outcome: "ended" })

    await ok("work_create", { id: "C", title: "Do C", accept: true })
    await ok("work_edit", { work: "C", next_action: "Begin C", accept: true })
    await ok("start", { work: "B" })
    await ok("work_prepare", { work: "B" })
    await ok("save", { next: "Finish", ask: "How?" })
    await ok("answer", { work: "B", text: "Well" })
    await ok("stop")
    expect((await ok("start")).resumed).toBe(true)
    await project.json("verify", "--", process.execPath, "-e", "")
    await ok("done", { checks: ["1=It does"] })
    await ok("add", { title: "Sweep" })
    await ok("note", { text: "The broom is in the shed" })
    await write("source_reindex")
    await write("operation_recover", { request_id: "none" })
    for (const tool of ["project_status", "work_ready", "work_list", "work_graph", "session_list"]) await ok(tool)
    await ok("search", { text: "Do" })

    expect((await ok("work_get", { work: "A" })).work.status).toBe("completed")

    expect([...succeeded].sort()).toEqual((await client.listTools()).tools.map(({ name }) => name).sort())
  })

  it("lists flat, described arguments, and annotations that need no approval", async () => {
    const { tools } = await (await connect(folderWith())).client.listTools()
    for (const { inputSchema, annotations } of tools) {
      const { properties, required, ...rest } = inputSchema
      expect(rest).toEqual({ type: "object", additionalProperties: false })
      expect(JSON.stringify(properties)).not.toContain("$ref")
      expect(Object.keys(properties).filter((name) => /^(an? |$)/.test(properties[name].description ?? ""))).toEqual([])
      expect(annotations).toMatchObject(
        annotations.readOnlyHint ? { idempotentHint: true } : { destructiveHint: false }
      )
      expect(annotations.openWorldHint).toBe(false)
    }
    const required = (name) => tools.find((tool) => tool.name === name).inputSchema.required.sort()
    expect(required("awr_work_transition")).toEqual(["action", "expected_revision", "reason", "work"])
    expect(required("awr_session_end")).toEqual(["expected_revision", "outcome"])
  })

  it("refuses a wrong call and names the mistake", async () => {
    const { client, refusal } = await connect(await projectOf({ id: "A" }))
    const transition = { work: "A", reason: "r", expected_revision: 0 }
    for (const [tool, args, words] of [
      ["work_get", { work: "A", cached: true }, "cached is unexpected"],
      ["work_get", {}, "work is missing"],
      ["work_ready", { limit: "3" }, "limit must be a number"],
      ["start", { request_id: "r" }, "request_id is unexpected"],
      ["start", { work: "A", new: "B" }, "not both"],
      ["search", { text: "x".repeat(1024 * 1024) }, "1 MiB"],
      ["work_transition", { ...transition, action: "finish" }, "action must be"],
      ["work_transition", { ...transition, action: "complete" }, "completion is missing"],
      ["work_transition", { ...transition, action: "complete", blocker: "b" }, "blocker does not go"],
      ["work_transition", { ...transition, action: "cancel", response_view: "summary" }, "needs a request_id"]
    ]) {
      expect(await refusal(tool, args)).toMatchObject({ code: "InvalidInput", message: expect.stringContaining(words) })
    }
    await expect(client.callTool({ name: "awr_verify" })).rejects.toMatchObject({ code: -32602 })
  })

  it("answers calls that arrive together", async () => {
    const { ok } = await connect(await projectOf({ id: "A" }, { id: "B" }, { id: "C" }))
    const started = await Promise.all(["ann", "bob", "cy"].map((agent) => ok("start", { agent })))
    expect(new Set(started.map(({ work }) => work.external_key)).size).toBe(3)
  })
})

describe("reads", () => {
  it("change no byte under .awr", async () => {
    const project = await projectOf({ id: "A" })
    const reads = readsOf(project)
    await project.json("start", "A")
    const { client, ok } = await connect(project)
    const readOnly = (await client.listTools()).tools.filter(({ annotations }) => annotations.readOnlyHint)
    expect(readOnly.map(({ name }) => name.slice(4)).sort()).toEqual(Object.keys(reads).sort())

    const before = runtimeFiles(project)
    for (const [tool, args] of Object.entries(reads)) await ok(tool, args)
    expect(runtimeFiles(project)).toEqual(before)
  })

  it("refuse an edited source until it is reindexed, unless the server may refresh", async () => {
    const project = await projectOf({ id: "A" })
    const { ok, refusal, write } = await connect(project)
    project.edit("work-ledger.yaml", "Do A", "Redo A")
    expect((await refusal("source_reindex", { expected_revision: 999 })).code).toBe("RevisionConflict")
    expect((await refusal("work_get", { work: "A" })).code).toBe("SourceStale")
    expect(await refusal("project_status")).toMatchObject({
      code: "SourceStale",
      organization: { state: "source_unreadable", executable_work: [], gaps: [{ target: "work-ledger.yaml" }] }
    })
    expect(await refusal("work_ready")).toEqual(await refusal("project_status"))
    expect((await write("source_reindex")).reindexed).toEqual(["work-ledger.yaml"])
    expect(await ok("work_get", { work: "A" })).toMatchObject({
      freshness_basis: "source_verified_readonly",
      work: { title: "Redo A" }
    })

    project.edit("work-ledger.yaml", "Redo A", "Undo A")
    const refreshing = await connect(project, { refresh: true })
    expect((await refreshing.ok("work_get", { work: "A" })).work.title).toBe("Undo A")
  })

  it("deliver a context with gaps beside the error", async () => {
    const { refusal } = await connect(await projectOf({ id: "A", acceptance: undefined }))
    const { code, work_context } = await refusal("context_compile", { work: "A" })
    expect(code).toBe("ContextIncomplete")
    expect(work_context.rendered_context).toContain("Do A")
  })
})

it("leaves an uninitialized folder empty, and says that it is one", async () => {
  const project = folderWith()
  const { refusal } = await connect(project, { refresh: true })
  expect((await refusal("project_status")).organization.state).toBe("not_initialized")
  expect(await refusal("work_ready")).toEqual(await refusal("project_status"))
  const calls = {
    ...readsOf(folderWith()),
    ...{ start: {}, save: { next: "n" }, stop: {}, done: {}, work_create: { title: "t", accept: true } },
    session_claim: { action: "acquire", expected_revision: 0, request_id: "r" },
    source_reindex: { expected_revision: 0 },
    operation_recover: { request_id: "r", expected_revision: 0 }
  }
  for (const [tool, args] of Object.entries(calls)) {
    expect([tool, (await refusal(tool, args)).details.state]).toEqual([tool, "not_initialized"])
  }
  expect(readdirSync(project.root)).toEqual([])
})

describe("the caller", () => {
  it("is the one in the agent's shell, in either host", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    await (await connect(project)).ok("start", { work: "A" }, { threadId: "thread" })
    expect((await project.conversation("thread").json("save", "--next", "n")).checkpoint.work).toBe("A")

    const claude = project.with({ env: { CLAUDE_CODE_SESSION_ID: "chat" } })
    await claude.json("start", "B")
    expect((await (await connect(claude)).ok("save", { next: "n" })).checkpoint.work).toBe("B")
  })

  it("acts for its worktree alone, and the main checkout sees the claim", async () => {
    const main = await projectOf({ id: "A" })
    const other = worktreeOf(main, "other")
    const ledger = main.read("work-ledger.yaml")
    const { ok, refusal } = await connect(main)
    await ok("start", { work: "A", agent: "ann", cwd: other.root })
    expect(other.read("work-ledger.yaml")).toContain("in_progress")
    expect(main.read("work-ledger.yaml")).toBe(ledger)
    expect((await refusal("start", { work: "A", agent: "bob" })).details.holder).toBe("ann")
  })

  it("cannot reach another project through cwd", async () => {
    const [main, stranger] = [await projectOf({ id: "A" }), await orchard()]
    const before = runtimeFiles(stranger)
    const sharing = main.with({ env: { AWR_JOURNAL: join(main.root, ".awr/journal.db") } })
    for (const { refusal } of [await connect(main), await connect(sharing)]) {
      for (const cwd of [stranger.root, "missing"]) {
        expect((await refusal("start", { cwd })).message).toContain("not in a checkout")
      }
    }
    expect(runtimeFiles(stranger)).toEqual(before)
  })
})

describe("the core set", () => {
  it("is listed in under 1,700 tokens, instructions included", async () => {
    const { client } = await connect(folderWith(), { tools: "core" })
    const listed = JSON.stringify(await client.listTools())
    expect(client.getInstructions()).toContain("awr verify -- ")
    expect(countTokens(listed + client.getInstructions())).toBeLessThan(1700)
  })

  it("carries the loop, and answers with the text that the shell would print", async () => {
    const project = await projectOf({ id: "A" })
    const { client, ok } = await connect(project, { tools: "core", refresh: true })
    const text = expect.stringContaining("A works")
    expect(await ok("start")).toEqual({ ok: true, work: "A", resumed: false, text })
    await ok("save", { did: "Half", next: "The rest" })
    expect(await ok("project_status")).toEqual({ ok: true, text: (await project.text("status")).trimEnd() })
    await project.json("verify", "--", process.execPath, "-e", "")
    expect((await ok("done", { checks: ["1=It does"] })).completion).toBe("verified")
    await expect(client.callTool({ name: "awr_session_list" })).rejects.toMatchObject({ code: -32602 })
  })
})
