// The ways in which Claude Code's environment misleads about who is calling.
import { describe, expect, it } from "vitest"
import { eventually, projectAt, temporaryFolder } from "../support/project.ts"
import { awr, committed, converse, hosts, quietly } from "./hosts.js"

const { shell, tool, compaction } = hosts.claude
const saving = (next) => shell(quietly(awr("save", "--next", next)))
const sessionsOf = async (project) => (await project.json("session", "list")).sessions
const nextOf = async (project, key) => (await project.json("work", "show", key)).checkpoint?.next_action
const subagent = (prompt) => ({
  tool: "Agent",
  args: { description: "Work", prompt, subagent_type: "general-purpose", run_in_background: false }
})

describe("in the real Claude Code", { timeout: 180_000 }, () => {
  it("after /clear, the MCP tools and the shell are one caller", async () => {
    const project = await committed(["claude"])
    const before = [tool("awr_start"), saving("Before"), { text: "Saved" }]
    const after = [tool("awr_start"), shell(awr("save", "--next", "Shell")), tool("awr_save", { next: "Tool" })]
    const requests = await converse("claude", project, [...before, ...after], { prompts: ["Go", "/clear", "Go on"] })

    expect(requests.at(-1)).toMatch(/Continuing A\.[^]*Next action: Before[^]*Saved A\.[^]*Saved A\./)
    const sessions = await sessionsOf(project)
    expect(sessions.map(({ work }) => work)).toEqual(["A", "A"])
    expect(new Set(sessions.map(({ caller }) => caller.name)).size).toBe(2)
  })

  it("two subagents get two tasks, and their saves and their parent's go to the right ones", async () => {
    const project = await committed(["claude"])
    const once = (total, step) => async () => {
      await eventually(async () => (await sessionsOf(project)).length).toBe(total)
      return step
    }
    const subagents = {
      FIRST: [shell(awr("start")), once(3, tool("awr_save", { next: "From the first" }))],
      SECOND: [once(2, tool("awr_start")), shell(`cd . && ${awr("save", "--next", "From the second")} | head -1`)]
    }
    const steps = [shell(awr("start")), { calls: Object.keys(subagents).map(subagent) }, saving("From the parent")]
    await converse("claude", project, steps, { subagents })

    const saved = [await nextOf(project, "A"), await nextOf(project, "B"), await nextOf(project, "C")]
    expect(saved).toEqual(["From the parent", "From the first", "From the second"])
  })

  it("naming a subagent's call grants it no permission, and a call that cannot be named is refused", async () => {
    const project = await committed(["claude"])
    project.write("later.sh", awr("save", "--next", "Whose?"))
    const subagents = { FIRST: [shell(awr("start", "C")), tool("awr_start"), shell("sh later.sh")] }
    const options = { subagents, allowed: "mcp__awr,Bash(sh later.sh)", flags: ["--permission-mode", "default"] }
    const requests = await converse("claude", project, [tool("awr_start"), subagent("FIRST")], options)

    expect(requests.join()).toMatch(/requires approval[^]*Started B\.[^]*nothing says which of them this is/)
    expect((await sessionsOf(project)).map(({ work }) => work).sort()).toEqual(["A", "B"])
    expect(await nextOf(project, "A")).not.toBe("Whose?")
  })

  it("context arrives from an --add-dir folder, and with an inherited CODEX_THREAD_ID", async () => {
    const project = await committed(["claude"])
    const added = temporaryFolder()
    const steps = [shell(quietly(awr("start"))), tool("awr_save", { next: "Write the tax" }), shell(`cd ${added}`)]
    const options = { flags: ["--add-dir", added], env: { CODEX_THREAD_ID: "outer" } }
    const requests = await converse("claude", project, [...steps, ...compaction, shell("echo IN $PWD")], options)

    expect(requests.at(-2)).toMatch(/MOCK-SUMMARY[^]*Next action: Write the tax/)
    expect(requests.at(-1)).toContain(`IN ${added}`)
    expect(await sessionsOf(project)).toMatchObject([{ agent_id: "claude" }])
  })

  it("context arrives after EnterWorktree, and awr_done follows without cwd", async () => {
    const project = await committed(["claude"])
    const steps = [
      tool("awr_start"),
      saving("Write the tax"),
      { tool: "EnterWorktree", args: { name: "tax" } },
      shell("seq 3 > tax.js"),
      ...compaction,
      shell(awr("verify", "--", "test", "-e", "tax.js")),
      tool("awr_done", { checks: ["1=Seen"] })
    ]
    const requests = await converse("claude", project, steps, { allowed: "Bash,mcp__awr,EnterWorktree" })

    expect(requests.at(-3)).toMatch(/MOCK-SUMMARY[^]*Next action: Write the tax[^]*Changed: tax.js \+3 -0/)
    expect(requests.at(-1)).toContain("A is completed, verified by: test -e tax.js")
    const worktree = projectAt(`${project.root}/.claude/worktrees/tax`)
    expect([worktree, project].map((it) => it.read("work-ledger.yaml").includes("completed"))).toEqual([true, false])
  })
})
