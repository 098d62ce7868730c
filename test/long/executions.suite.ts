import Sqlite from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as TestClock from "effect/TestClock"
import * as TestContext from "effect/TestContext"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, readFileSync, statSync } from "node:fs"
import { createServer } from "node:net"
import { join } from "node:path"
import { describe, expect, it, onTestFinished } from "vitest"
import { fakeSupervisor } from "../../src/layers/Test.ts"
import { findExecution, superviseHere } from "../../src/programs/core/executions/lifecycle.ts"
import { recordExecution } from "../../src/programs/core/executions/lifecycle.ts"
import { Journal } from "../../src/services/Journal.ts"
import { Supervisor } from "../../src/services/Supervisor.ts"
import { builtAwr, eventually, projectOf, scripted } from "../support/project.ts"

const node = (script, ...args) => ["--", process.execPath, "-e", script, "--", ...args]
const run = (key, ...rest) => ["execution", "run", "--key", key, "--purpose", "Build the report", ...rest]

/** Counts its starts, then waits for a file named `go`. It gives up by itself if a test fails before that. */
const gated = node(`const fs = require("fs"); fs.appendFileSync("starts", "x"); setTimeout(() => process.exit(9), 40000)
  setInterval(() => fs.existsSync("go") && process.exit(0), 20)`)

const started = async () => {
  const project = await projectOf({ id: "A" })
  await project.json("start")
  return project
}
const observed = async (project, key) => (await project.json("execution", "inspect", key)).observation
const settles = (project, key, expected) => eventually(() => observed(project, key)).toMatchObject(expected)

const abandon = ["execution", "abandon", "job", "--reason", "No report was written"]
const plant = (project, execution) =>
  project.use(Effect.flatMap(Journal, ({ transact }) => transact(recordExecution(execution))))

const isAlive = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"))

describe("a managed execution", () => {
  it("outlives its caller and its session, is known to the successor, and is not run again", async () => {
    const project = await started()
    const { out } = await project.spawn("--json", ...run("job", ...gated))
    expect(out.observation).toMatchObject({ status: "running", basis: "loopback_probe" })
    expect((await project.refusal(...abandon)).message).toContain("is still running")
    await scripted(project).json("session", "end")

    const successor = project.as("successor")
    const resumed = await successor.json("start", "A")
    expect(resumed.context.work_context.rendered_context).toContain(
      "- job running when last recorded; do not start it again: Build the report"
    )
    expect(resumed.observations).toMatchObject([{ key: "job", status: "running" }])
    expect(await successor.text("context", "bootstrap")).toContain("- job running")
    expect(await successor.json(...run("job", ...gated))).toMatchObject({
      repeated: true,
      execution: { id: out.execution.id }
    })

    project.write("go", "")
    await settles(project, "job", { status: "succeeded", basis: "completion_event", exit_code: 0 })
    expect(project.read("starts")).toBe("x")
    const { supervisor_pid, child_pid } = out.execution.processes
    await eventually(() => [supervisor_pid, child_pid].filter(isAlive)).toEqual([])
  })

  it("gets its arguments unchanged and no input, and keeps both logs", async () => {
    const project = await started()
    const args = ["a b", "", "$HOME", "*", "--json", "文"]
    const script =
      'console.log(JSON.stringify([process.argv.slice(1), require("fs").readFileSync(0, "utf8")])); console.error("oops"); process.exit(3)'
    const { execution } = await project.json(...run("job", ...node(script, ...args)))
    await settles(project, "job", { status: "failed", exit_code: 3 })
    expect(JSON.parse(readFileSync(execution.stdout_path, "utf8"))).toEqual([args, ""])
    expect(readFileSync(execution.stderr_path, "utf8")).toBe("oops\n")
  })

  it.each([
    ["a signal", node('process.kill(process.pid, "SIGKILL")'), { signal: "SIGKILL", exit_code: null }],
    ["a missing program", ["--", "no-such-program"], { error: "command not found" }]
  ])("fails on %s", async (_cause, command, ending) => {
    const { code, out } = await (await started()).run("--json", ...run("job", "--wait", ...command))
    expect([code, out.observation]).toMatchObject([1, { status: "failed", ...ending }])
  })

  it("is unknown once its supervisor is killed, even if a stranger answers on its port", async () => {
    const project = await started()
    const { execution } = await project.json(...run("job", ...gated))
    process.kill(execution.processes.supervisor_pid, "SIGKILL")
    await settles(project, "job", { status: "unknown", basis: "none" })
    expect(isAlive(execution.processes.child_pid)).toBe(true)

    const forged = { execution_id: execution.id, nonce: "guess", processes: execution.processes }
    const stranger = createServer((socket) => socket.end(JSON.stringify(forged))).listen(
      execution.processes.port,
      "127.0.0.1"
    )
    onTestFinished(() => void stranger.close())
    await once(stranger, "listening")
    expect((await observed(project, "job")).status).toBe("unknown")
    project.write(
      execution.receipt_path.slice(project.root.length),
      JSON.stringify({
        ...forged,
        version: 1,
        exit_code: 0,
        signal: null,
        error: null,
        started_at: 1,
        finished_at: 2,
        logs_truncated: false
      })
    )
    expect((await observed(project, "job")).reason).toContain("receipt is not valid")
    process.kill(execution.processes.child_pid)
  })

  it("can be abandoned once its supervisor is killed, which frees the work and invents no outcome", async () => {
    const project = await started()
    const { processes } = (await project.json(...run("job", ...gated))).execution
    for (const pid of [processes.supervisor_pid, processes.child_pid]) process.kill(pid, "SIGKILL")
    await settles(project, "job", { status: "unknown" })
    const waiting = async () => [
      (await project.json("work", "prepare", "A")).next_action.includes("execution inspect"),
      (await project.text("doctor")).includes("The outcome of job")
    ]
    expect(await waiting()).toEqual([true, true])
    expect(await project.text("execution", "inspect", "job")).toContain("awr execution abandon job --reason")

    const first = await project.as("ann").json(...abandon)
    expect(first).toMatchObject({
      execution: { status: "running", exit_code: null, abandoned: { by: "ann", reason: "No report was written" } },
      observation: { status: "unknown", basis: "none" }
    })
    expect((await project.json(...abandon)).project_revision).toBe(first.project_revision)
    expect(await waiting()).toEqual([false, false])
    expect(await project.text("start")).toContain("- job abandoned, outcome unknown (No report was written): Build")
    expect((await project.json(...run("job", ...gated))).repeated).toBe(true)
  })

  it("starts once for six callers of one key, and refuses another intent under it", async () => {
    const project = await started()
    const results = await Promise.all(Array.from({ length: 6 }, () => project.spawn("--json", ...run("job", ...gated))))
    expect(new Set(results.map(({ out }) => out.execution.id)).size).toBe(1)
    expect(results.filter(({ out }) => !out.repeated)).toHaveLength(1)
    expect((await project.refusal(...run("job", ...node("")))).code).toBe("MutationConflict")
    project.write("go", "")
    await settles(project, "job", { status: "succeeded" })
    expect(project.read("starts")).toBe("x")
  })

  it("is known by its receipt when the final database write fails; inspecting writes nothing", async () => {
    const project = await started()
    await project.json(...run("job", ...gated))
    const journal = new Sqlite(join(project.root, ".awr/journal.db"))
    onTestFinished(() => void journal.close())
    journal.exec("CREATE TRIGGER fault BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'disk fault'); END")
    const { execution } = await project.json("execution", "show", "job")
    project.write("go", "")
    await eventually(() => isAlive(execution.processes.supervisor_pid)).toBe(false)

    const recovery = await project.json("recovery", "inspect")
    expect([recovery.executions[0].status, recovery.observations[0]]).toMatchObject([
      "running",
      { status: "succeeded", basis: "result_receipt" }
    ])
    journal.exec("DROP TRIGGER fault")
    expect((await project.refusal(...abandon)).message).toContain("has succeeded")
    expect(await project.text("start")).toContain("- job succeeded: Build the report")
  })

  it("caps its log, says so, and keeps the end", async () => {
    const project = await started()
    const { execution } = await project.json(
      ...run("job", "--wait", ...node('process.stdout.write("x".repeat(20e6) + "THE END")'))
    )
    expect([execution.logs_truncated, statSync(execution.stdout_path).size < 17e6]).toEqual([true, true])
    expect(readFileSync(execution.stdout_path, "utf8").slice(-17_000)).toMatch(
      /capped at 16 MiB; \d+ bytes are left out here\]\nx+THE END$/
    )
  })

  it("ends with its direct child, whatever that left in the background", async () => {
    const project = await started()
    const script =
      'const child = require("child_process").spawn("sleep", ["30"], { stdio: "inherit" }); console.log(child.pid); child.unref()'
    const { execution } = await project.json(...run("job", "--wait", ...node(script)))
    const left = Number(readFileSync(execution.stdout_path, "utf8"))
    expect([execution.status, isAlive(left)]).toEqual(["succeeded", true])
    process.kill(left)
  })

  it("in the foreground is stopped and recorded when its caller is interrupted", async () => {
    const project = await started()
    const caller = spawn(process.execPath, [builtAwr, ...run("job", "--wait", ...gated)], {
      cwd: project.root,
      env: project.env
    })
    await eventually(
      async () => (await project.run("--json", "execution", "inspect", "job")).out?.observation.status
    ).toBe("running")
    caller.kill("SIGINT")
    expect(await once(caller, "exit")).toEqual([130, null])
    expect(await observed(project, "job")).toMatchObject({ status: "failed", signal: "SIGTERM" })
  })
})

describe("what cannot be followed", () => {
  it("is refused before the key is spent, where the host cannot detach", async () => {
    const project = (await started()).with({ edges: { supervisor: fakeSupervisor() } })
    expect((await project.refusal(...run("job", "--", "make"))).hint).toContain("--wait")
    expect(await project.json(...run("job", "--wait", "--", "make"))).toMatchObject({
      repeated: false,
      observation: { status: "succeeded" }
    })
  })

  it("stays unknown when it is external", async () => {
    const project = await started()
    const { observation } = await project.json(
      "execution",
      "register",
      "--key",
      "ci",
      "--purpose",
      "CI",
      "--reference",
      "ci://42"
    )
    expect(observation.status).toBe("unknown")
    expect(await project.text("context", "bootstrap")).toContain("do not start it again: CI (ci://42)")
  })

  it("is not started by a late supervisor once it is abandoned", async () => {
    const project = (await started()).with({ edges: { supervisor: fakeSupervisor() } })
    await project.json(...run("model", "--wait", "--", "make"))
    const registered = { ...(await project.use(findExecution("model"))), id: "late", key: "job", status: "registered" }
    await plant(project, { ...registered, processes: null })
    await project.json(...abandon)
    expect((await project.use(Effect.flip(superviseHere(registered)))).message).toContain("or abandoned")
  })

  it("gets its result after all from a supervisor that was only out of reach", async () => {
    const project = await started()
    await project.json(...run("job", ...gated))
    await plant(project, { ...(await project.use(findExecution("job"))), abandoned: { by: "ann", reason: "r", at: 1 } })
    project.write("go", "")
    await settles(project, "job", { status: "succeeded", basis: "completion_event" })
    expect((await project.json("execution", "show", "job")).execution).not.toHaveProperty("abandoned")
  })

  it("is unknown after two seconds in all when supervisors are silent", async () => {
    const project = (await started()).with({ edges: { supervisor: fakeSupervisor() } })
    await project.json(...run("job", "--wait", "--", "make"))
    const inspection = Effect.gen(function* () {
      const finished = yield* findExecution("job")
      const silent = Array.from({ length: 40 }, (_, at) => ({ ...finished, key: `silent-${at}`, status: "running" }))
      const inspecting = yield* Effect.fork((yield* Supervisor).inspect([...silent, finished]))
      yield* TestClock.adjust("2 seconds")
      return yield* Fiber.join(inspecting)
    })
    const observations = await project.use(Effect.provide(inspection, TestContext.TestContext))
    expect(observations.map(({ status }) => status)).toEqual([...Array(40).fill("unknown"), "succeeded"])
    expect(observations[39].reason).toContain("awr execution inspect silent-39")
  })
})
