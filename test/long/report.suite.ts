import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { hostname } from "node:os"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { noteRunner } from "../../src/programs/core/run/attempts.ts"
import { Journal } from "../../src/services/Journal.ts"
import { put } from "../../src/services/domain/journal/records.ts"
import { keysOf, minutes, projectOf, worktreeOf } from "../support/project.ts"
import { addTax, cloneOf, commitAll, dropTaxTest, finish, remove, shop, work } from "../support/proof.ts"
import { startRun, workshop } from "../support/run.ts"

const days = (count) => minutes(count * 24 * 60)
const needsOf = ({ needs }) => needs.map(({ kind, work, command }) => [kind, work.join(), command])
const taskOf = async (project, key) => (await project.json("report", key)).tasks[0]

const failCheck = async (project) => {
  project.write("broken", "")
  const { out } = await project.run("--json", "verify")
  remove(project, "broken")
  return out.execution
}

/** Records an attempt as a runner would, with its log. */
const attempted = (project, id, fields) => {
  const log = `.awr/executions/attempts/${id}.log`
  project.write(log, `Output of ${id}\n`)
  return project.use(
    Effect.gen(function* () {
      const journal = yield* Journal
      const now = yield* journal.now
      const attempt = {
        ...{ id, run_id: "run", machine: hostname(), work: "T1", title: "Add tax", number: 1, agent_id: "run-1" },
        ...{ branch: "awr/T1", into: "awr/run", worktree: "/nowhere", log: join(project.root, log) },
        ...{ reason: null, commit: null, tokens: null, cost_usd: null, started_at: now - minutes(2), ended_at: now },
        ...fields
      }
      const event = { work: attempt.work, event_type: `attempt.${attempt.state}`, summary: attempt.state }
      yield* journal.record({ ...event, puts: [put("attempt", attempt)] })
    })
  )
}

describe("the report of a period", () => {
  it("leads with what needs a person, and gives each task's effort, change and last error", async () => {
    const project = await shop({ files: { "check.sh": "echo Expected 214; test ! -e broken\n" } })
    const [ann, bo] = [project.as("ann"), project.as("bo")]
    await ann.json("start", "T1")
    project.time.advance(minutes(5))
    await ann.json("stop")
    project.time.advance(minutes(60))
    await work(ann, "T1", addTax)
    await bo.json("start", "T2")
    await failCheck(bo)
    await bo.json("stop", "--blocked", "No printer")
    await bo.json("start", "T3")
    await bo.json("save", "--next", "Wait", "--ask", "Which colour?")

    const report = await project.json("report")
    expect(needsOf(report)).toEqual([
      ["asking", "T3", expect.stringContaining("awr answer T3")],
      ["blocked", "T2", "awr work unblock T2"]
    ])
    expect(report.tasks).toMatchObject([
      { external_key: "T3", outcome: "asking", change: null },
      { outcome: "blocked", last_error: { text: "sh check.sh failed (exit 1)", output_tail: "Expected 214" } },
      {
        ...{ outcome: "done", agents: ["ann"], attempts: 2, duration_ms: minutes(5) + 1000, tokens: null },
        change: { file_total: 1, added: 1, removed: 0 },
        landing: { state: "landed", uncommitted_in: "main" },
        checks: [{ command: "sh check.sh", passed: true }]
      }
    ])
    expect(await project.text("report")).toMatch(
      /Needs you[^]*T1 Add tax +done +ann +2 +5m +uncommitted +1 file \+1 -0 +1 passed/
    )
    expect(keysOf((await project.json("report", "--agent", "ann")).tasks)).toEqual(["T1"])
    expect(await project.text("report", "--agent", "cy")).toContain("Work was done by ann, bo.")
    await project.json("work", "unblock", "T2")
    expect(await taskOf(project, "T2")).toMatchObject({ outcome: "unfinished", next_command: "awr start T2" })
  })

  it("covers the last day, and still names older work that needs a person", async () => {
    const project = await shop()
    await work(project.as("ann"), "T1", (it) => [addTax(it), dropTaxTest(it)])
    project.time.advance(days(2))
    await project.as("bo").json("start", "T3")
    await project.json("add", "Only filed")

    const report = await project.json("report")
    expect(keysOf(report.tasks)).toEqual(["T3"])
    expect(needsOf(report)).toEqual([["in_review", "T1", "awr review T1"]])
    for (const since of ["3d", "2001-01-01"])
      expect(keysOf((await project.json("report", "--since", since)).tasks)).toEqual(["T1", "T3"])
    const committed = Number(project.git("log", "-1", "--format=%ct")) * 1000
    expect((await project.json("report", "--since", "main")).since).toBe(committed)
    for (const wrong of [["--since", "12"], ["--since=--all"], ["T1", "--since", "1h"], ["--base", "nowhere"]])
      expect((await project.refusal("report", ...wrong)).code).toBe("InvalidInput")
  })

  it("names one merge for the tasks of one branch, and reverted work as reverted", async () => {
    const project = await shop()
    const side = worktreeOf(project, "side").as("ann")
    await work(side, "T1", addTax)
    await work(side, "T3", (it) => it.write("door.js", "export const door = 'painted green'\n"))
    expect((await project.json("report")).needs).toMatchObject([{ text: expect.stringContaining("not committed") }])
    commitAll(side)
    expect(needsOf(await project.json("report"))).toEqual([["unmerged", "T3,T1", "git merge side"]])
    project.git("merge", "side")
    expect(await project.json("report")).toMatchObject({ needs: [], outcomes: [{ outcome: "done", count: 2 }] })
    project.git("revert", "--no-edit", "HEAD")
    expect(await taskOf(project, "T1")).toMatchObject({ outcome: "reverted", next_command: "awr start T1" })
  })

  it("sums a run's attempts, and tells a runner that is gone from one at work", async () => {
    const project = await shop()
    await attempted(project, "a", { state: "failed", reason: "The agent crashed", tokens: 100, cost_usd: 0.25 })
    await attempted(project, "b", {
      state: "working",
      started_at: await project.use(Effect.flatMap(Journal, (it) => it.now)),
      ended_at: null,
      tokens: 50
    })
    await project.use(noteRunner("run", process.pid))
    expect(await taskOf(project, "T1")).toMatchObject({
      ...{ outcome: "working", attempts: 2, tokens: 150, cost_usd: 0.25, duration_ms: minutes(2) },
      last_error: { text: "The agent crashed", output_tail: "Output of a" }
    })
    project.time.advance(minutes(10))
    expect(await taskOf(project, "T1")).toMatchObject({
      outcome: "stalled",
      duration_ms: minutes(2),
      next_command: "awr run"
    })
  })

  it("tells what a real run landed, and why its other task is stuck", async () => {
    const project = await workshop([{ id: "T1" }, { id: "T2", way: "touch broken; awr verify" }], {
      files: { "check.sh": "test ! -e broken || { echo Expected 214; exit 1; }" }
    })
    await startRun(project, "--agent", "night")
    const report = async (...words) => (await project.spawn("report", "--json", ...words)).out
    const { tasks, needs } = await report("--agent", "night")
    const text = "The agent failed (exit 1). Before that, sh check.sh failed (exit 1)"
    expect(tasks).toMatchObject([
      { external_key: "T2", outcome: "stuck", attempts: 2, last_error: { text, output_tail: "Expected 214" } },
      { external_key: "T1", outcome: "unmerged", attempts: 1, integrated: { branch: "awr/run" } }
    ])
    expect(needs.map(({ command }) => command)).toEqual(["awr work unblock T2", "git merge awr/run"])
    expect((await report("T1")).story.steps.map((step) => step.text).filter((it) => /attempt|took/i.test(it))).toEqual([
      "began attempt 1",
      "attempt 1 landed on awr/run"
    ])
  })

  it("stays short with many tasks, and needs no Git", async () => {
    const keys = Array.from({ length: 25 }, (_, at) => `K${at}`)
    const project = await projectOf(...keys.map((id) => ({ id, title: "A long title ".repeat(20) })))
    for (const key of keys) {
      await project.json("start", key)
      await project.json("stop", "--blocked", "A long reason ".repeat(50))
    }
    const text = await project.text("report")
    expect(text).toContain("and 5 more: add --limit 25")
    expect(text.length).toBeLessThan(4500)
  })
})

describe("a pull request", () => {
  const branch = async (options) => {
    const project = await shop(options)
    project.git("switch", "-c", "tax")
    const ann = project.as("ann")
    await ann.json("start", "T1")
    await ann.json("save", "--next", "Finish", "--open-loop", "Refunds are <b>untaxed</b>")
    addTax(project)
    return [project, ann]
  }

  it("is the same from the proofs alone in a fresh clone", async () => {
    const [project, ann] = await branch()
    dropTaxTest(project)
    await finish(ann)
    await project.json("review", "T1", "--approve")
    const early = await project.run("report", "--base", "main", "--format", "markdown")
    expect(early.stderr).toContain("these are not committed")
    project.edit("TODO.md", "[ ] T3", "[x] T3")
    project.write("notes.txt", "By hand\n")
    commitAll(project)

    const markdown = await project.text("report", "--base", "main", "--format", "markdown")
    for (const line of [
      "## T1: Add tax",
      "Finished by ann (an agent). It was approved by tester (a person).",
      "- `src/tax.js` (added) +1 -0",
      "- [x] Tax is 7%\n  - Seen: Seen",
      "- `sh check.sh` passed",
      "- `tests_removed` in `till.test.js",
      "- Refunds are \\<b\\>untaxed\\</b\\>",
      "It was ticked without a proof.",
      "**No task accounts for these**\n\n- `notes.txt`"
    ])
      expect(markdown).toContain(line)
    const clone = cloneOf(project)
    const cloned = await clone.text("report", "--base", "origin/main", "--format", "markdown")
    expect(cloned).toBe(markdown.replace("`main`", "`origin/main`"))
    const { story, tasks } = await clone.json("report", "T1")
    expect(story.steps.map(({ by, text }) => `${by} ${text}`)).toEqual(["ann finished it", "tester approved it"])
    expect(tasks[0]).toMatchObject({ attempts: null, duration_ms: null })

    await project.json("work", "close-loop", "T1", "1")
    expect((await taskOf(project, "T1")).open_loops).toEqual([])
  })

  it("comes from the journal where no proof is committed and the list is only read", async () => {
    const [project, ann] = await branch({ flags: [] })
    await ann.json("verify", "--", "true")
    await ann.json("done", "--check", "1=107 cents")
    commitAll(project)
    const markdown = await project.text("report", "--base", "main", "--format", "markdown")
    expect(markdown).toContain("- Seen: 107 cents")
    expect(markdown).toContain("`true` passed (the author's choice)")
  })
})

it("tells one task's story in order, with who did what", async () => {
  const project = await shop()
  const ann = project.as("ann")
  await ann.json("start", "T1")
  await ann.json("save", "--did", "Wrote the test", "--next", "Ask", "--ask", "Round up?")
  await project.json("answer", "T1", "Half up")
  await failCheck(ann)
  await work(ann, "T1", addTax)
  const { story } = await project.json("report", "T1")
  expect(story.steps.map(({ by, text }) => `${by} ${text.replace(/: sh -c.*/, "")}`)).toEqual([
    "ann took it",
    "ann saved: Wrote the test",
    "ann asked: Round up?",
    "tester answered: Half up",
    "ann verify-1 failed (exit 1)",
    "ann verify-2 succeeded",
    "ann finished it"
  ])
})

it("prunes only old logs that no evidence or open work needs, and then says that they are gone", async () => {
  const project = await shop({ files: { "check.sh": "echo Checked; test ! -e broken\n" } })
  await project.json("start", "T1")
  const failed = await failCheck(project)
  addTax(project)
  await finish(project)
  await project.json("start", "T3")
  await failCheck(project)
  await attempted(project, "old", { state: "landed" })
  await attempted(project, "open", { state: "failed", work: "T3" })
  await attempted(project, "stray", {
    state: "landed",
    log: join(project.root, ".awr/executions/attempts/../../../check.sh")
  })
  expect((await project.json("doctor")).logs).toMatchObject({ old_count: 0 })

  project.time.advance(Math.max(0, Date.now() - (await project.use(Effect.flatMap(Journal, (it) => it.now)))) + days(8))
  const { logs, findings } = await project.json("doctor")
  expect(logs).toMatchObject({ old_count: 2, old_bytes: "Checked\nOutput of old\n".length })
  expect(findings.find(({ code }) => code === "logs_old").repair).toBe("awr doctor repair prune-logs")
  await project.json("doctor", "repair", "prune-logs", "--dry-run")
  expect((await project.json("execution", "show", failed.key)).output_tail).toBe("Checked")

  await project.json("doctor", "repair", "prune-logs")
  expect(await project.text("execution", "show", failed.key)).toMatch(/Logs +gone/)
  for (const kept of ["verify-2", "verify-3"])
    expect(await project.text("execution", "show", kept)).toContain("| Checked")
  const paths = [".awr/executions/attempts/old.log", ".awr/executions/attempts/open.log", "check.sh"]
  expect(paths.map((path) => existsSync(join(project.root, path)))).toEqual([false, true, true])
})
