import { describe, expect, it } from "vitest"
import { keysOf, projectOf, projectWith } from "./support/project.ts"

const ready = async (project) => keysOf((await project.json("ready")).ready).map((key) => key.split("/").at(-1))
const listAt = (path, ...lines) => projectWith({ [path]: lines.join("\n") })
const finish = async (project, key) => {
  await project.json("start", key)
  await project.json("verify", "--", process.execPath, "-e", "0")
  return project.run("--json", "done", "--check", "1=Seen")
}

describe("parents and their parts", () => {
  it.each([
    ["a parent waits for an open part", [{ id: "P" }, { id: "A", parent: "P" }], ["A"]],
    ["and is free once its parts are closed", [{ id: "P" }, { id: "A", parent: "P", status: "cancelled" }], ["P"]],
    ["an optional part holds nothing up", [{ id: "A", parent: "P", tags: ["optional"] }, { id: "P" }], ["P", "A"]],
    [
      "a part waits for what its parent waits for",
      [{ id: "X" }, { id: "P", depends_on: ["X"] }, { id: "A", parent: "P" }],
      ["X"]
    ],
    [
      "unless that is another part",
      [
        { id: "P", depends_on: ["B"] },
        { id: "A", parent: "P" },
        { id: "B", parent: "P" }
      ],
      ["A", "B"]
    ],
    ["a parent that its part needs goes first", [{ id: "P" }, { id: "A", parent: "P", depends_on: ["P"] }], ["P"]],
    [
      "deferring reaches grandchildren",
      [
        { id: "P", status: "deferred" },
        { id: "Q", parent: "P" },
        { id: "A", parent: "Q" }
      ],
      []
    ],
    [
      "so does cancelling",
      [
        { id: "P", status: "cancelled" },
        { id: "A", parent: "P" }
      ],
      []
    ],
    [
      "but not being blocked",
      [
        { id: "P", status: "blocked" },
        { id: "A", parent: "P" }
      ],
      ["A"]
    ],
    [
      "a part has its parent's priority",
      [
        { id: "X", priority: "P2" },
        { id: "P", priority: "P0" },
        { id: "A", parent: "P" }
      ],
      ["A", "X"]
    ]
  ])("%s", async (_, items, offered) => {
    expect(await ready(await projectOf(...items))).toEqual(offered)
  })

  it("lets a parent be taken by name, but completed only after its parts", async () => {
    const project = await listAt("TODO.md", "- [ ] 1. Fence", "  - [ ] 1.1 Posts")
    expect((await finish(project, "1")).error).toMatchObject({
      code: "DependencyBlocked",
      message: "1 waits for its parts 1.1."
    })
    expect((await finish(project, "1.1")).code).toBe(0)
    expect((await finish(project, "1")).code).toBe(0)
  })

  it("returns to required work in progress before it starts optional work", async () => {
    const project = await listAt("TODO.md", "- [ ] Polish (optional)", "- [~] Weld")
    expect((await project.json("start")).work.title).toBe("Weld")
  })
})

describe("a list that is worked in order", () => {
  const phases = [
    "## Phase 1",
    "- [ ] T001 [P] Dig",
    "- [ ] T002 [P] Buy",
    "## Phase 2",
    "- [ ] T003 [P] Sow",
    "- [ ] T004 Reap"
  ]

  it("offers Spec Kit's tasks phase by phase, and passes over a cancelled one", async () => {
    const project = await listAt("specs/001-farm/tasks.md", ...phases)
    expect(await ready(project)).toEqual(["T001", "T002"])
    await finish(project, "T001")
    await project.json("start", "T002")
    await project.json("stop", "--cancel")
    expect(await ready(project)).toEqual(["T003"])
  })

  it("lets a task be taken out of turn, and shows it as under way everywhere", async () => {
    const project = await listAt("specs/001-farm/tasks.md", ...phases)
    expect((await project.json("work", "show", "T004")).work.queue).toBe("waiting")
    expect((await project.json("start", "T004")).notes).toEqual(["Taken out of turn: it comes after 001-farm/T001."])
    expect(keysOf((await project.json("status")).current)).toEqual(["001-farm/T004"])
    expect((await project.json("work", "show", "T004")).work.queue).toBe("current")
    expect((await finish(project, "T004")).code).toBe(0)
  })

  it("does not hold up the later task that an earlier one depends on", async () => {
    const project = await listAt("specs/001-farm/tasks.md", "- [ ] T001 Sow (depends on T002)", "- [ ] T002 Dig")
    expect(await ready(project)).toEqual(["T002"])
  })

  it("offers Kiro's tasks wave by wave, queued ones too", async () => {
    const waves = JSON.stringify({
      waves: [
        { id: 0, tasks: ["1.1", "2"] },
        { id: 1, tasks: ["1.2"] }
      ]
    })
    const tasks = ["- [ ] 1. Beds", "  - [~] 1.1 Dig", "  - [~] 1.2 Sow", "- [ ] 2. Water", "- [ ] 3. Checkpoint"]
    expect(await ready(await listAt(".kiro/specs/farm/tasks.md", ...tasks, "", "```json", waves, "```"))).toEqual([
      "1.1",
      "2"
    ])
  })
})
