import { execFile } from "node:child_process"
import { createHash } from "node:crypto"
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { promisify } from "node:util"
import { beforeAll, describe, expect, it } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { programTransport, Workflow } from "../../src/main/workflow.ts"
import { WorkflowError } from "../../src/programs/workflow/api.ts"
import { folderWith, projectOf, projectWith, repository } from "../support/project.ts"

const sha256 = (text) => createHash("sha256").update(text).digest("hex")
const checks = [{ name: "works", passed: true, details: "Read out.txt", criteria: ["A works"] }]
const review = { key: "r1", reviewer: "ada", checks, evidence_key: "a-run" }
const run = {
  key: "r1",
  purpose: "Check A",
  // It appends, so that a second run would show.
  command: ["sh", "-c", "echo ran >> out.txt"],
  source_paths: ["a.js"],
  artifact_paths: ["out.txt"],
  wait: true
}
const light = {
  ...{ observed_at: 1, note: "Small", single_outcome: true, bounded_scope: true, single_executor: true },
  ...{ no_deferred_wait: true, independently_schedulable_units: 1, plan_valid: true, outcome_known: true }
}

/** A project, and a transport into it that can lose one request or response, or hide capabilities. */
const host = async (hidden = [], edges = {}) => {
  const project = (await projectOf({ id: "A" })).with({ edges })
  project.write("a.js", "one")
  const calls = []
  let loss
  const transport = async ({ args, stdin }) => {
    const command = args.slice(2, 4).join(" ")
    const lost = loss?.command === command && loss.what
    if (lost) loss = undefined
    if (lost === "request") throw new Error("The pipe broke")
    calls.push(command)
    const { code, stdout, stderr, out } = await project.with({ stdin }).run(...args)
    if (lost) throw new Error("The pipe broke")
    const capabilities = out?.capabilities?.filter(({ id }) => !hidden.includes(id))
    return { exitCode: code, stdout: capabilities ? JSON.stringify({ capabilities }) : stdout, stderr }
  }
  const options = { project: project.root, transport }
  const begin = () => Workflow.begin({ ...options, work: "A", agent: "ada" })
  const working = async () => {
    const workflow = await begin()
    await workflow.acknowledge((await workflow.prepare()).context.work_context.context_hash)
    await workflow.progress("Read it", "Do it")
    return workflow
  }
  const reviewed = async () => {
    const workflow = await working()
    await workflow.run(run)
    return { workflow, ...(await workflow.prepareReport(review)) }
  }
  return {
    ...{ project, calls, begin, working, reviewed },
    open: () => Workflow.open(options),
    lose: (command, what = "response") => (loss = { command, what }),
    count: (command) => calls.filter((it) => it === command).length,
    revision: async () => (await project.json("source", "list")).project_revision,
    verified: async () => (await project.json("status")).organization.verified_completed
  }
}

const refusal = async (promise, code) => {
  const error = await promise.then(
    () => undefined,
    (error) => error
  )
  expect(error).toBeInstanceOf(WorkflowError)
  expect(error).toMatchObject({ code, message: expect.any(String), hint: expect.any(String) })
  return error
}

const node = (args, cwd) =>
  promisify(execFile)(process.execPath, args, { cwd, env: { PATH: process.env.PATH, HOME: cwd, TMPDIR: cwd } })

// The example starts a dozen processes, so it runs beside the tests that start none.
let example
beforeAll(() => {
  const folder = mkdtempSync(join(tmpdir(), "awr-test-"))
  example = node([join(repository, "examples/host/host.mjs")], folder).catch((error) => error)
  return () => example.then(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }))
})

describe("preparation", () => {
  it("demands the last delivered hash before any checkpoint or run", async () => {
    const workflow = await (await host()).begin()
    await refusal(workflow.progress("Read it", "Do it"), "InvalidTransition")
    const { context } = await workflow.prepare()
    await refusal(workflow.acknowledge("another"), "SourceConflict")
    await workflow.acknowledge(context.work_context.context_hash)
    await workflow.prepare()
    await refusal(workflow.run(run), "InvalidTransition")
    await refusal(workflow.finish({}, "Done"), "InvalidTransition")
  })

  it("records an observation when one is given or due, and never downgrades", async () => {
    const workflow = await (await host()).begin()
    const prepare = async (observation) => {
      const { management, management_recorded } = await workflow.prepare({ observation })
      return [management.decision.mode, management_recorded]
    }
    expect(await prepare()).toEqual(["undetermined", true])
    expect(await prepare(light)).toEqual(["lightweight", true])
    expect(await prepare()).toEqual(["lightweight", false])
    expect(await prepare({ ...light, single_executor: false })).toEqual(["continuous", true])
    expect(await prepare(light)).toEqual(["continuous", true])
  })

  it("records an observation even when the context has gaps, and hands that context over in full", async () => {
    const { project, begin } = await host()
    const workflow = await begin()
    const options = { observation: { ...light, no_deferred_wait: false }, goals: ["NONE"], response_view: "summary" }
    const { details } = await refusal(workflow.prepare(options), "ContextIncomplete")
    const { selected_chunks, context_hash } = details.result.context.work_context
    expect(selected_chunks).not.toHaveLength(0)
    await refusal(workflow.acknowledge(context_hash), "SourceConflict")
    expect((await project.json("work", "assess", "A")).decision.mode).toBe("continuous")
  })

  it("falls back to context compile, and refuses before writing what the program cannot finish", async () => {
    const { begin, reviewed, calls, count } = await host(["workflow.prepare", "completion.engineering"])
    const { workflow, report } = await reviewed()
    expect(calls[0]).toMatch(/^capabilities/)
    expect(await workflow.prepare({ observation: light })).toMatchObject({
      management: null,
      management_recorded: false
    })
    await workflow.acknowledge((await workflow.prepare()).context.work_context.context_hash)
    await refusal(workflow.finishReport(report.id, "Done"), "CapabilityUnavailable")
    expect(["work prepare", "work manage", "evidence add"].map(count)).toEqual([0, 0, 0])
    await refusal(begin(), "MutationConflict")
  })

  it("meets another writer with a conflict, until it is reconciled", async () => {
    const { project, working } = await host()
    const workflow = await working()
    project.edit("work-ledger.yaml", "Ship it", "Ship it soon")
    expect((await refusal(workflow.progress("More", "Go on"), "RevisionConflict")).hint).toContain("reconcile")
    expect((await workflow.reconcile()).recovered).toBeNull()
    const receipt = await workflow.progress("More", "Go on", { response_view: "summary" })
    expect(receipt.response_view.view).toBe("summary")
  })

  it("names a damaged state file", async () => {
    const { project, begin, open } = await host()
    await begin()
    project.write(".awr/workflows/A.json", "{}")
    expect((await refusal(open(), "InvalidInput")).message).toContain(".awr/workflows/A.json")
  })
})

describe("binding", () => {
  it("takes only regular sources and new artifacts inside the project", async () => {
    const { project, working, count } = await host()
    const workflow = await working()
    mkdirSync(join(project.root, "real"))
    for (const [target, link] of [
      ["a.js", "link.js"],
      ["real", "linked"],
      ["nowhere", "dangling"]
    ]) {
      symlinkSync(target, join(project.root, link))
    }
    for (const path of ["link.js", "real", "gone.js", "real/../a.js", join(project.root, "a.js")]) {
      await refusal(workflow.run({ ...run, source_paths: [path] }), "InvalidInput")
    }
    for (const path of ["a.js", "dangling", "linked/out.txt", "../out.txt"]) {
      await refusal(workflow.run({ ...run, artifact_paths: [path] }), "InvalidInput")
    }
    expect(count("execution run")).toBe(0)
  })

  it("keeps one intent per key, and reports on no failed run or missing artifact", async () => {
    const { working, count } = await host()
    const workflow = await working()
    const failing = { ...run, command: ["sh", "-c", "exit 3"] }
    expect((await workflow.run(failing)).status).toBe("failed")
    expect((await workflow.run(failing)).status).toBe("failed")
    await refusal(workflow.run(run), "MutationConflict")
    expect(count("execution run")).toBe(1)
    expect((await refusal(workflow.prepareReport(review), "EvidenceMissing")).message).toContain("exit code 3")

    await workflow.run({ ...run, key: "r2", command: ["true"], artifact_paths: ["never.txt"] })
    expect((await workflow.collectRun("r2")).problems).toEqual([expect.stringContaining("never.txt is missing")])
  })

  it("keeps the key and the artifacts free for waiting where a command cannot be detached", async () => {
    const { project, working, count } = await host([], { supervisor: fakeSupervisor() })
    const workflow = await working()
    await refusal(workflow.run({ ...run, wait: false }), "Unsupported")
    expect([count("execution run"), (await project.json("execution", "list")).total]).toEqual([1, 0])
    await refusal(workflow.collectRun("r1"), "NotFound")
    expect((await workflow.run(run)).execution.status).toBe("succeeded")
  })

  it("holds completion to the bytes that were collected and to every criterion", async () => {
    const { project, reviewed, count, verified } = await host()
    const { workflow, report } = await reviewed()
    expect(JSON.parse(project.read(report.path))).toMatchObject({
      source_sha: sha256(JSON.stringify({ "a.js": sha256("one") })),
      artifacts: { "out.txt": sha256("ran\n") },
      execution: { argv: run.command },
      reviewer: "ada"
    })
    for (const unfit of [[], [{ ...checks[0], passed: false }], [{ ...checks[0], criteria: ["Other"] }]]) {
      await refusal(workflow.prepareReport({ ...review, checks: unfit }), "EvidenceMissing")
    }
    const log = (await workflow.collectRun("r1")).execution.stdout_path.slice(project.root.length + 1)
    for (const path of ["a.js", "out.txt", log, report.path]) {
      const before = project.read(path)
      project.write(path, "changed")
      expect((await workflow.collectRun("r1")).eligible).toBe(path === report.path)
      expect((await refusal(workflow.finishReport(report.id, "Done"), "SourceConflict")).message).toContain(path)
      project.write(path, before)
    }
    expect(count("evidence add")).toBe(0)
    expect((await workflow.finishReport(report.id, "Done")).phase).toBe("finished")
    expect(await verified()).toBe(1)
  })
})

describe("a lost response", () => {
  it("to a dispatch is recovered without a second run", async () => {
    const { project, working, lose, open, count } = await host()
    const first = await working()
    lose("execution run")
    await refusal(first.run(run), "OutcomeUnknown")
    const workflow = await open()
    expect((await workflow.run(run)).status).toBe("succeeded")
    await refusal(workflow.prepareReport(review), "OutcomeUnknown")
    expect((await workflow.reconcile()).recovered).toEqual({ step: "dispatch", applied: true })
    await workflow.finishReport((await workflow.prepareReport(review)).report.id, "Done")
    expect([count("execution run"), project.read("out.txt")]).toEqual([1, "ran\n"])
  })

  it("to a dispatch that never arrived leaves its key unused for good", async () => {
    const { project, working, lose } = await host()
    const workflow = await working()
    lose("execution run", "request")
    await refusal(workflow.run(run), "OutcomeUnknown")
    expect((await workflow.reconcile()).recovered).toEqual({ step: "dispatch", applied: false })
    await refusal(workflow.run(run), "NotFound")
    expect(existsSync(join(project.root, "out.txt"))).toBe(false)
  })

  it.each([
    ["evidence", "evidence add", "response", ["work complete", "session end"]],
    ["evidence", "evidence add", "request", ["evidence add", "work complete", "session end"]],
    ["complete", "work complete", "response", ["session end"]],
    ["complete", "work complete", "request", ["work complete", "session end"]]
  ])("to %s (%s, its %s) leaves only the remaining writes", async (step, command, what, remaining) => {
    const { reviewed, lose, open, calls, revision, verified } = await host()
    const { workflow: first, report } = await reviewed()
    lose(command, what)
    await refusal(first.finishReport(report.id, "Done"), "OutcomeUnknown")
    const workflow = await open()
    await refusal(workflow.finishReport(report.id, "Done"), "OutcomeUnknown")

    const before = await revision()
    expect((await workflow.reconcile()).recovered).toEqual({ step, applied: what === "response" })
    expect(await revision()).toBe(before)
    calls.length = 0
    const finished = await workflow.finishReport(report.id, "Done")
    expect(finished).toMatchObject({ phase: "finished", completion: { transition: { to: "completed" } } })
    expect(calls.filter((it) => !it.startsWith("capabilities"))).toEqual(remaining)
    expect(await verified()).toBe(1)
  })

  it("to the claim is recovered by opening the workflow", async () => {
    const { project, begin, lose, open } = await host()
    lose("session start")
    await refusal(begin(), "OutcomeUnknown")
    await refusal(begin(), "OutcomeUnknown")
    const { session_id } = await (await open()).reconcile()
    expect((await project.json("session", "list")).sessions.map(({ id }) => id)).toEqual([session_id])
  })

  it("from a program that does not start is no unknown write", async () => {
    const { root } = folderWith()
    const transport = programTransport({ program: [join(root, "absent")], env: {} })
    await refusal(Workflow.begin({ project: root, transport, work: "A", agent: "ada" }), "ResponseLost")
  })
})

// An earlier build took A from its claim to its completion. `states` has its state file as each write was sent,
// `sent.json` has those writes, and the project's journal has all of their receipts.
describe("among other agents", () => {
  const prepared = async (project, work, options) => {
    const transport = async ({ args, stdin }) => {
      const { code, stdout, stderr } = await project.with({ stdin }).run(...args)
      return { exitCode: code, stdout, stderr }
    }
    const workflow = await Workflow.begin({ project: project.root, transport, work, agent: "ada", ...options })
    await workflow.acknowledge((await workflow.prepare()).context.work_context.context_hash)
    return workflow
  }

  it("repeats a write past other tasks' changes, but not past its own task's or the goal's", async () => {
    const project = await projectOf({ id: "A" }, { id: "B" })
    const workflow = await prepared(project, "A", { retry_unrelated: true })
    await project.as("bob").json("start", "B")
    const { project_revision: expected_revision } = await workflow.progress("Read it", "Do it")
    await project.as("bob").json("save", "--next", "Elsewhere")
    await refusal(workflow.progress("Did it", "Check it", { expected_revision }), "RevisionConflict")
    for (const text of ["A works", "It ships"]) {
      project.edit("work-ledger.yaml", text, `${text} well`)
      await refusal(workflow.progress("Did it", "Check it"), "RevisionConflict")
      await workflow.reconcile()
    }
  })

  it.each([
    [[], "[ ]"],
    [["--allow-writes"], "[x]"]
  ])("finishes an item of a bare checklist, with init %j", async (flags, box) => {
    const project = await projectWith({ "TODO.md": "- [ ] T1 A works\n", "a.js": "one" }, "--goal", "Ship", ...flags)
    const workflow = await prepared(project, "T1")
    await workflow.progress("Read it", "Do it")
    await workflow.run(run)
    await workflow.finishReport((await workflow.prepareReport(review)).report.id, "It works")
    expect((await project.json("work", "show", "T1")).work.completion).toBe("verified")
    expect(project.read("TODO.md")).toBe(`- ${box} T1 A works\n`)
  })
})

describe("a state file of version 1", () => {
  const fixture = join(repository, "fixtures/workflow-v1")
  const sent = JSON.parse(readFileSync(join(fixture, "sent.json"), "utf8"))
  const stateText = (name) => readFileSync(join(fixture, "states", name), "utf8")
  const withoutRevision = ({ args, stdin }) => ({ args: args.filter((it) => !/^--expected-revision=/.test(it)), stdin })

  const stored = async () => {
    const project = folderWith()
    cpSync(join(fixture, "project"), project.root, { recursive: true })
    const writes = []
    const transport = async ({ args, stdin }) => {
      if (args.some((it) => it.startsWith("--request-key="))) writes.push({ args: args.slice(2), stdin })
      const { code, stdout, stderr } = await project.with({ stdin }).run(...args)
      return { exitCode: code, stdout, stderr }
    }
    const open = () => Workflow.open({ project: project.root, transport })
    const restore = (name) => project.write(".awr/workflows/A.json", stateText(name))
    const revision = async () => (await project.json("source", "list")).project_revision
    return { project, writes, open, restore, revision, before: await revision() }
  }

  it.each(["methods", "commands"])("finds the receipt of each pending write, through the %s", async (way) => {
    const { project, writes, open, restore, revision, before } = await stored()
    for (const name of Object.keys(sent)) {
      restore(name)
      const { recovered } = await (way === "methods"
        ? (await open()).reconcile()
        : project.json("workflow", "reconcile"))
      expect(recovered).toEqual({ step: JSON.parse(stateText(name)).pending.step, applied: true })
    }
    expect(await revision()).toBe(before)
    const repeated = Object.values(sent).filter(({ args }) => way === "methods" && args[0] !== "evidence")
    expect(writes.map(withoutRevision)).toEqual(repeated.map(withoutRevision))
  })

  it.each(["methods", "commands"])("goes on under the same request keys, through the %s", async (way) => {
    const { project, writes, open, restore, revision, before } = await stored()
    const [evidence, completion] = ["7-evidence.json", "8-complete.json"].map((name) => sent[name].stdin)
    restore("3-checkpoint.json")
    if (way === "methods") {
      const workflow = await open()
      await workflow.reconcile()
      await workflow.progress("Read it", "Do it", { open_loops: ["--a=b", "Round\nup"], close_loops: [] })
      await workflow.progress("Did it", "Check it", { open_loops: [], close_loops: [1], response_view: "summary" })
      await workflow.evidence(JSON.parse(evidence))
      await workflow.finish(JSON.parse(completion), "Done")
      expect(writes.map(withoutRevision)).toEqual(Object.values(sent).slice(2).map(withoutRevision))
    } else {
      const progress = (...flags) => project.json("workflow", "progress", ...flags)
      await project.json("workflow", "reconcile")
      await progress("--digest=Read it", "--next-action=Do it", "--open-loop=--a=b", "--open-loop=Round\nup")
      await progress("--digest=Did it", "--next-action=Check it", "--close-loop=1", "--response-view=summary")
      await project.with({ stdin: evidence }).json("workflow", "evidence", "--input=-")
      await project.with({ stdin: completion }).json("workflow", "finish", "--input=-", "--reason=Done")
    }
    expect(JSON.parse(project.read(".awr/workflows/A.json"))).toMatchObject({ phase: "finished", writes: 9 })
    expect(await revision()).toBe(before)
  })

  it.each(["methods", "commands"])("does not send a write that never arrived, through the %s", async (way) => {
    const { project, open, revision } = await host()
    project.write(".awr/workflows/A.json", stateText("1-begin.json"))
    const before = await revision()
    const { recovered } = await (way === "methods" ? (await open()).reconcile() : project.json("workflow", "reconcile"))
    expect([recovered, await revision()]).toEqual([{ step: "begin", applied: false }, before])
  })
})

it("takes the same steps from a shell, on the same state", async () => {
  const { project, open, verified } = await host()
  const piped = (input, verb) => project.with({ stdin: JSON.stringify(input) }).json("workflow", verb, "--input", "-")
  await project.json("workflow", "begin", "A", "--agent", "ada")
  const { context } = await piped({ observation: light }, "prepare")
  await project.text("workflow", "acknowledge", context.work_context.context_hash)
  await project.text("workflow", "progress", "--digest", "Read it", "--next-action", "Do it")
  await piped(run, "run")
  expect(await project.text("workflow", "collect-run", "--key", "r1")).toContain("r1 can back a report")
  expect((await (await open()).collectRun("r1")).eligible).toBe(true)
  const { report } = await piped(review, "prepare-report")
  const finish = ["workflow", "finish-report", "--report-id", report.id, "--reason", "Done"]
  expect((await project.refusal(...finish, "--expected-revision", "1")).code).toBe("RevisionConflict")
  await project.json("workflow", "reconcile")
  expect((await project.json(...finish, "--response-view", "summary")).phase).toBe("finished")
  expect(await verified()).toBe(1)
})

it.each(["methods", "commands"])("finishes on the host's own documents, through the %s", async (way) => {
  const { project, working, verified } = await host()
  const workflow = await working()
  const command = (verb, document, ...words) => {
    project.write("input.json", JSON.stringify(document))
    return project.run("--json", "workflow", verb, "--input", "input.json", ...words).then((it) => it.out ?? it.error)
  }
  const own = {
    methods: {
      context: () => workflow.context({ goals: ["G"] }),
      evidence: (record) => workflow.evidence(record),
      finish: (input) => workflow.finish(input, "Done").catch((error) => error)
    },
    commands: {
      context: () => project.json("workflow", "context", "--goal", "G"),
      evidence: (record) => command("evidence", record),
      finish: (input) => command("finish", input, "--reason", "Done")
    }
  }[way]
  const facts = { source_sha: sha256("one"), command: "make check", scope: ["a.js"], verified_at: 1 }
  const report = JSON.stringify({ version: 1, work_item: "A", ...facts, checks })
  const acceptance = [{ criterion: "A works", evidence: ["own"] }]
  const completion = { version: 1, source_sha: facts.source_sha, acceptance }
  project.write("report.json", report)

  const { work_context } = await own.context()
  expect((await own.finish(completion)).code).toBe("InvalidTransition")
  await workflow.acknowledge(work_context.context_hash)
  expect((await own.finish(completion)).code).toBe("EvidenceMissing")
  const { evidence } = await own.evidence({
    ...{ external_key: "own", evidence_type: "completion_report", level: "locally_verified", summary: "Checked" },
    ...{ locator: "report.json", sha256: sha256(report), ...facts }
  })
  expect(evidence.work).toBe("A")
  expect(await own.finish(completion)).toMatchObject({
    phase: "finished",
    completion: { changes: { status: "completed" } }
  })
  expect([await verified(), (await project.json("session", "list", "--active")).total]).toEqual([1, 0])
})

describe("the built package", () => {
  it("runs the example host, with a detached command", async () => {
    expect(await example).toMatchObject({ stdout: expect.stringContaining("CART-2 is finished") })
  })

  it("holds no database driver", () => {
    expect(readFileSync(join(repository, "dist/workflow.cjs"), "utf8")).not.toMatch(/better[-_]sqlite3|SqliteClient/)
  })

  it("can be required, and declares its types without Effect", async () => {
    const { root } = folderWith({ "node_modules/.keep": "" })
    symlinkSync(repository, join(root, "node_modules/agent-work-runtime"))
    expect((await node(["-p", 'typeof require("agent-work-runtime").Workflow.begin'], root)).stdout).toBe("function\n")
    const declared = ["workflow", "api"].map((name) => readFileSync(join(repository, `dist/${name}.d.cts`), "utf8"))
    expect(new Set(declared.join().match(/from "[^"]*"/g))).toEqual(new Set(['from "./api.cjs"']))
  })
})
