// The real task tools read what AWR wrote, and go on writing beside it. `npm run test:tools` runs this.
import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { join } from "node:path"
import { promisify } from "node:util"
import { describe, expect, it } from "vitest"
import { Files } from "../../src/services/Files.ts"
import { SourceIndex } from "../../src/services/SourceIndex.ts"
import { ledgerFormats, writableProject } from "../support/ledger-formats.ts"
import { finish, plan } from "../support/ledger-tour.ts"
import { folderWith, projectWith, repository, temporaryFolder } from "../support/project.ts"

const toolIn = (project, name) => {
  const env = {
    PATH: process.env.PATH,
    HOME: temporaryFolder(),
    ...{ CI: "1", NO_COLOR: "1", DO_NOT_TRACK: "1", OPENSPEC_TELEMETRY: "0", TASKMASTER_SKIP_AUTO_UPDATE: "1" }
  }
  const program = join(repository, "test/tools/node_modules/.bin", name)
  return async (...args) => (await promisify(execFile)(program, args, { cwd: project.root, env })).stdout
}

const jsonIn = (output) => JSON.parse(output.slice(output.search(/^\{/m), output.search(/^\}/m) + 1))

/** Runs `meanwhile` under the locks that AWR would hold to make an edit. */
const whileLockedFor = (edit, meanwhile) =>
  Effect.gen(function* () {
    const index = yield* SourceIndex
    const ledger = (yield* index.project).sources.find(({ domain }) => domain === "ledger")
    yield* Effect.forEach((yield* index.patch(ledger, edit)).locks, (yield* Files).lock)
    return yield* Effect.promise(meanwhile)
  }).pipe(Effect.scoped)

describe("Backlog.md", { timeout: 180_000 }, () => {
  const begun = async () => {
    const project = folderWith()
    project.git("init", "--initial-branch=main")
    const backlog = toolIn(project, "backlog")
    await backlog("init", "Garden", "--defaults", "--integration-mode", "none", "--check-branches", "false")
    await backlog("task", "create", "Dig beds")
    await project.json("init", "--accept", "--ledger", "backlog", "--allow-writes")
    const view = async (id) => jsonIn(await backlog("task", "view", id, "--json")).task
    return { project, backlog, view }
  }

  it("reads AWR's statuses, edits and new tasks, and numbers on from them", async () => {
    const { project, backlog, view } = await begun()
    await project.json("start", "TASK-1")
    expect((await view("1")).status).toBe("In Progress")
    await finish(project)
    await project.with({ stdin: plan }).json("add", "--plan", "-", "--priority", "P1", "--tag", "outdoor")
    await project.json("work", "edit", "TASK-3", "--title", "Paint: red, 红", "--accept")
    expect((await view("1")).status).toBe("Done")
    expect(await view("2.2")).toMatchObject({
      ...{ title: "Raise walls", status: "To Do", priority: "high", labels: ["outdoor"] },
      ...{ parentTaskId: "TASK-2", dependencies: ["TASK-2.1"], acceptanceCriteria: [{ text: "They stand" }] }
    })
    expect(await view("3")).toMatchObject({ title: "Paint: red, 红", dependencies: ["TASK-2", "TASK-1"] })

    await backlog("task", "edit", "2.1", "--status", "Done", "--check-ac", "1")
    await backlog("task", "create", "Rest")
    expect((await project.json("work", "show", "TASK-2.1")).work.status).toBe("completed")
    expect((await project.json("work", "show", "TASK-4")).work.title).toBe("Rest")
  })

  it("honours the locks that AWR takes", async () => {
    const { project, backlog } = await begun()
    const edit = { _tag: "Update", key: "TASK-1", changes: { status: "completed" } }
    await project.json("status")
    const refusal = await project.use(
      whileLockedFor(edit, () => backlog("task", "edit", "1", "--title", "Other").catch(String))
    )
    expect(refusal).toMatch(/being modified by another process/)
  })

  it("and AWR give out no ID twice when both add tasks at once", async () => {
    const { project, backlog } = await begun()
    const numbers = [1, 2, 3, 4]
    const [ours] = await Promise.all([
      Promise.all(numbers.map((number) => project.spawn("add", `Ours ${number}`))),
      Promise.all(numbers.map((number) => backlog("task", "create", `Theirs ${number}`)))
    ])
    expect(ours.map(({ stderr }) => stderr).join("")).toBe("")
    const { tasks } = jsonIn(await backlog("task", "list", "--json"))
    expect(new Set(tasks.map(({ id }) => id)).size).toBe(9)
  })
})

describe("Task Master", { timeout: 180_000 }, () => {
  it("reads AWR's statuses, edits and new tasks, and writes on", async () => {
    const project = await writableProject(ledgerFormats["Task Master"])
    project.write(".taskmaster/config.json", JSON.stringify({ global: { anonymousTelemetry: false } }))
    const taskMaster = toolIn(project, "task-master")
    await project.json("start", "2")
    await finish(project)
    await project.json("start", "3")
    await project.with({ stdin: plan }).json("add", "--plan", "-", "--priority", "P1")
    await project.json("work", "edit", "5", "--title", 'Paint it "red"', "--accept")
    expect(jsonIn(await taskMaster("list", "--json", "--with-subtasks")).tasks).toMatchObject([
      { title: "Buy seeds" },
      { status: "done" },
      { status: "in-progress" },
      { title: "Build shed", priority: "high", subtasks: [{ testStrategy: "It is level" }, { title: "Raise walls" }] },
      { title: 'Paint it "red"', status: "pending" }
    ])
    expect(await taskMaster("validate-dependencies")).toMatch(/All Dependencies Are Valid/i)

    const counts = () => {
      const { taskCount, completedCount } = JSON.parse(project.read(".taskmaster/tasks/tasks.json")).master.metadata
      return { taskCount, completedCount }
    }
    const ours = counts()
    await taskMaster("set-status", "--id", "4.1", "--status", "done")
    expect(counts()).toEqual(ours)
    await project.json("start", "4.2")
    expect(jsonIn(await taskMaster("list", "--json", "--with-subtasks")).tasks[3].subtasks).toMatchObject([
      { status: "done" },
      { status: "in-progress" }
    ])
  })
})

describe("OpenSpec", { timeout: 180_000 }, () => {
  it("counts AWR's ticks and new tasks", async () => {
    const files = {
      "openspec/changes/add-shed/proposal.md": "## Why\n\nThe tools get wet.\n",
      "openspec/changes/add-shed/tasks.md": "## 1. Ground\n\n- [ ] 1.1 Dig\n- [ ] 1.2 Pour\n"
    }
    const project = await projectWith(files, "--allow-writes")
    const progress = async () => jsonIn(await toolIn(project, "openspec")("list", "--json")).changes
    await project.json("start", "add-shed/1.1")
    expect(await progress()).toMatchObject([{ name: "add-shed", completedTasks: 0, totalTasks: 2 }])
    await finish(project)
    await project.json(
      "add",
      "Level",
      "--criterion",
      "No puddles",
      "--criterion",
      "No cracks",
      "--after",
      "add-shed/1.2"
    )
    expect(await progress()).toMatchObject([{ completedTasks: 1, totalTasks: 3 }])
  })
})
