import { existsSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { boardOf } from "../support/board.ts"
import { eventually, folderWith } from "../support/project.ts"
import { commitAll } from "../support/proof.ts"
import { agent, expectSoundBranch, isAlive, keys, landings, startRun, workshop } from "../support/run.ts"

const tasks = (...ways) => ways.map((way, at) => ({ id: `T${at + 1}`, way }))
const succeed = async (run) => {
  const { code, out, stdout, stderr } = await run
  expect(code, stdout + stderr).toBe(0)
  return out
}

describe("before it starts", () => {
  it("names what a run needs", async () => {
    const project = folderWith({ "TODO.md": "- [ ] T1 Add tax\n" })
    const rule = async (...flags) => (await project.refusal("run", ...flags, "--", "true")).details.rule
    await project.json("init", "--accept", "--goal", "Run a shop")
    expect(await rule()).toBe("git_missing")
    project.git("init", "--initial-branch=main")
    project.git("commit", "--allow-empty", "-m", "Begin")
    expect(await rule()).toBe("manifest_uncommitted")
    commitAll(project)
    expect(await rule()).toBe("checks_missing")
    await project.json("init", "--accept", "--verify", "true")
    commitAll(project)
    expect(await rule("--into", "main")).toBe("into_checked_out")
    expect((await project.refusal("run", "--", "no-such-agent")).details.rule).toBe("agent_unavailable")
    expect(project.git("branch", "--format=%(refname:short)")).toBe("main\n")
  })

  it("previews the order and the command, and names tasks that are not committed", async () => {
    const project = await workshop([{ id: "T1", after: "T2" }, { id: "T2" }])
    project.write("TODO.md", `${project.read("TODO.md")}- [ ] T3 Sweep\n`)
    const preview = await project.json("run", "--dry-run", "--", ...agent)
    expect(preview.order.map(({ external_key }) => external_key)).toEqual(["T2", "T1"])
    expect(preview).toMatchObject({ command: agent, skipped: [{ external_key: "T3" }] })
    expect(await project.text("run", "--dry-run", "--", ...agent)).toContain("outside the agent's sandbox")
    expect(landings(project)).toEqual([])
  })
})

describe("landing", () => {
  it("lands dependents after their dependencies, and leaves the user's checkout alone", async () => {
    const project = await workshop([{ id: "T1", after: "T2", way: "test -e parts/T2.js; work; finish" }, { id: "T2" }])
    project.write("list.txt", "my own edit\n")
    const before = [project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]
    const out = await succeed(startRun(project, "--jobs", "2", "--notify", 'echo "$AWR_EVENT" >> "$PLAN/told"'))
    expect(out).toMatchObject({ state: "nothing_left", merge_command: "git merge awr/run", tokens: null })
    expect(landings(project)).toEqual(["T2", "T1"])
    expect(project.noted("told")).toBe("finished\n")
    expect([project.git("rev-parse", "HEAD"), project.git("status", "--porcelain")]).toEqual(before)
    expect(project.git("worktree", "list").trim().split("\n")).toHaveLength(1)
    expect(project.git("branch", "--format=%(refname:short)")).toBe("awr/run\nmain\n")
    await expectSoundBranch(project)
    project.git("merge", "awr/run")
    expect((await project.json("status")).organization.verified_completed).toBe(2)
  })

  it("lands the work of a list that it may not write, once", async () => {
    const project = await workshop([{ id: "T1" }, { id: "T2", after: "T1" }], { flags: ["--verify", "sh check.sh"] })
    await succeed(startRun(project))
    expect((await succeed(startRun(project))).landed).toEqual([])
    expect(landings(project)).toEqual(["T1", "T2"])
  })

  it.each([
    ["conflict", "- list.txt"],
    ["clash", "Port 80 is taken twice"]
  ])("reopens the loser of a %s with what it needs", async (way, told) => {
    const project = await workshop(tasks(way, way))
    const { landed } = await succeed(startRun(project, "--jobs", "2"))
    expect(landed.map(({ attempts }) => attempts).sort()).toEqual([1, 2])
    expect(project.noted(`${landings(project)[1]}.prompt.2`)).toContain(told)
    expect(project.noted(`${landings(project)[1]}.prompt.2`)).not.toContain("Land T")
    await expectSoundBranch(project)
  })

  it("gives the agent of a task without an ID the key that AWR shows", async () => {
    const project = await workshop([], { files: { "TODO.md": "- [ ] Add tax\n" } })
    const script = 'echo "$AWR_WORK" | tee made.txt > "$PLAN/key"; awr start && awr verify && awr done --check 1=Seen'
    await succeed(startRun(project, "--", "sh", "-c", script))
    expect(project.noted("key")).toMatch(/^md-\w{8}\n$/)
  })

  it("prepares each worktree, and commits nothing that this made", async () => {
    const project = await workshop(tasks("test -e tools/ready; work; finish"), {
      settings: 'prepare = "mkdir -p tools && touch tools/ready"\n'
    })
    await succeed(startRun(project))
    expect(project.git("ls-tree", "-r", "--name-only", "awr/run")).not.toContain("tools")
  })

  it("takes the user's new commits into the next run, and keeps to --max and --tag", async () => {
    const project = await workshop(
      [{ id: "T1" }, { id: "T2" }, { id: "T3", tags: ["back"] }, { id: "T4", owner: "designer" }],
      { ledger: "work-ledger.yaml" }
    )
    expect(await succeed(startRun(project, "--tag", "back"))).toMatchObject({ state: "nothing_left" })
    expect(await succeed(startRun(project, "--max", "1"))).toMatchObject({ stopped_by: "max" })
    project.write("mine.txt", "new")
    commitAll(project)
    project.behave("T2", "test -e mine.txt; work; finish")
    await succeed(startRun(project))
    expect(landings(project)).toEqual(["T3", "T1", "T2"])
  })

  it("does not run work with overlapping paths side by side", async () => {
    const project = await workshop(
      [
        { id: "T1", paths: ["parts/**"] },
        { id: "T2", paths: ["parts/T2.js"], way: "test -e parts/T1.js; work; finish" }
      ],
      { ledger: "work-ledger.yaml" }
    )
    await succeed(startRun(project, "--jobs", "2", "--attempts", "1"))
  })
})

describe("work that does not land", () => {
  it("retries a failure, then blocks it with the log and keeps its worktree", async () => {
    const project = await workshop(tasks("fails", "gives-up", "crash"))
    const { code, out } = await startRun(project, "--notify", 'echo "$AWR_EVENT $AWR_TASK" >> "$PLAN/told"')
    expect([code, keys(out.stuck), keys(out.landed), project.starts("T1")]).toEqual([1, ["T1", "T2"], ["T3"], 2])
    expect(project.noted("T1.prompt.2")).toContain("It went wrong")
    expect(project.noted("told")).toBe("stuck T1\nstuck T2\nfinished \n")
    const [{ worktree, log }] = out.stuck
    expect(existsSync(join(worktree, "parts/T1.txt"))).toBe(true)
    expect((await project.json("work", "show", "T1")).work).toMatchObject({
      status: "blocked",
      blocker: expect.stringContaining(log)
    })
    for (const key of ["T1", "T2"]) {
      project.behave(key, "honest")
      expect((await project.spawn("work", "unblock", key)).stderr).toBe("")
    }
    expect(keys((await succeed(startRun(project))).landed)).toEqual(["T1", "T2"])
    await expectSoundBranch(project)
  })

  it("stops when three tasks fail at once, and counts no attempt", async () => {
    const project = await workshop(tasks("no-login", "no-login", "no-login", "no-login"))
    const { code, out } = await startRun(project, "--attempts", "1")
    expect([code, out.stopped_by, out.stuck, project.starts("T4")]).toEqual([1, "failures", [], 0])
    project.behave("T1", "honest")
    expect((await succeed(startRun(project, "--max", "1"))).landed).toMatchObject([{ attempts: 1 }])
  })

  it("goes on past a question, and takes up an answer that arrives meanwhile", async () => {
    const project = await workshop(tasks("ask", "wait-for-T1.prompt.2"))
    const run = startRun(project, "--jobs", "2", "--notify", 'echo "$AWR_MESSAGE" >> "$PLAN/told"')
    await eventually(() => project.noted("told")).toContain("Which colour?")
    expect((await project.spawn("answer", "T1", "Take blue")).stderr).toBe("")
    expect(keys((await succeed(run)).landed)).toEqual(["T1", "T2"])
  })

  it("lands held work only once a person has approved it", async () => {
    const project = await workshop(tasks("drops-test"))
    const { code, out } = await startRun(project)
    expect([code, keys(out.waiting), landings(project)]).toEqual([1, ["T1"], []])
    expect((await project.spawn("review", "T1", "--approve")).stderr).toBe("")
    const board = await boardOf(project)
    const commands = async () => (await board.pulse()).needs.map(({ command }) => command)
    const reported = async () => JSON.parse((await project.spawn("report", "T1", "--json")).stdout).tasks[0]
    expect([await commands(), (await reported()).next_command]).toEqual([
      ["awr run --client NAME"],
      "awr run --client NAME"
    ])
    await succeed(startRun(project))
    expect([await commands(), (await reported()).attempts]).toEqual([["git merge awr/run"], 1])
    expect([landings(project), project.starts("T1")]).toEqual([["T1"], 1])
    await expectSoundBranch(project)
  })
})

describe("stopping", () => {
  it.each(["SIGINT", "SIGKILL"])("ends the agents after %s, and the next run goes on", async (signal) => {
    const project = await workshop(tasks("hang"))
    const run = startRun(project)
    await eventually(() => project.noted("T1.pid")).toContain("\n")
    run.child.kill(signal)
    const { out } = await run
    if (signal === "SIGINT") expect(out).toMatchObject({ stopped_by: "signal", parked: [{ external_key: "T1" }] })
    expect((await succeed(startRun(project, "--attempts", "1"))).landed).toMatchObject([{ attempts: 1 }])
    expect(isAlive(project.noted("T1.pid"))).toBe(false)
    expect(project.git("worktree", "list").trim().split("\n")).toHaveLength(1)
  })

  it("shares the list with a second runner", async () => {
    const project = await workshop(tasks(...Array(6).fill("honest")))
    await Promise.all([1, 2].map(() => succeed(startRun(project, "--jobs", "2"))))
    expect(
      landings(project)
        .sort()
        .map((key) => [key, project.starts(key)])
    ).toEqual(tasks(...Array(6)).map(({ id }) => [id, 1]))
    await expectSoundBranch(project)
  })
})

describe("the relay", () => {
  it("serves the agent's own task and the project's checks, and nothing else", async () => {
    const project = await workshop(tasks("honest", "gives-up"))
    const tries = [
      "verify -- touch escaped",
      "start T2",
      "save --agent other --next x",
      "review T1 --approve",
      "work cancel T2"
    ]
    const lines = tries.map((words) => `awr ${words} 2> "$PLAN/said" || echo refused >> "$PLAN/refusals"`)
    writeFileSync(join(project.plan, "T1"), `unset AWR_RUN_LOG; ${lines.join("; ")}; work; finish`)
    await succeed(startRun(project, "--max", "1"))
    expect(project.noted("refusals")).toBe("refused\n".repeat(tries.length))
    expect(project.git("ls-tree", "-r", "--name-only", "awr/run")).not.toMatch(/escaped|relay/)
  })
})
