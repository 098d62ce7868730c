// Who is calling, where a host's environment misleads. test/hosts shows the same with the real clients.
import { describe, expect, it } from "vitest"
import { unnamedCall } from "../src/layers/hosts/claude/naming.ts"
import { connect } from "./support/mcp.ts"
import { minutes, projectOf } from "./support/project.ts"

const threeTasks = () => projectOf({ id: "A" }, { id: "B" }, { id: "C" })
const nextOf = async (project, key) => (await project.json("work", "show", key)).checkpoint?.next_action

/** A conversation that has begun: its shell, and a way to send its events. */
const begin = async (project, client, session_id, env) => {
  const shell = project.with({ env })
  const send = async (hook_event_name, more) => {
    const stdin = JSON.stringify({ session_id, cwd: project.root, hook_event_name, ...more })
    const { stderr, out } = await shell.with({ stdin }).run("client", "hook", "--client", client)
    expect(stderr).toBe("")
    return out?.hookSpecificOutput
  }
  for (const name of ["SessionStart", client === "gemini" ? "BeforeAgent" : "UserPromptSubmit"]) await send(name)
  return { shell, send }
}
const claude = (project, id, CLAUDE_PID = "7") =>
  begin(project, "claude", id, { CLAUDE_CODE_SESSION_ID: id, CLAUDE_PID })

it("after /clear, an MCP server follows its own Claude Code and no other", async () => {
  const project = await threeTasks()
  const before = await claude(project, "before")
  const server = await connect(before.shell, { name: "claude-code", tools: "core" })
  await server.ok("start")
  await before.send("SessionEnd", { reason: "clear" })
  const other = await claude(project, "other", "8")
  await other.shell.json("start", "B")
  const after = await claude(project, "after")
  await other.send("UserPromptSubmit")

  await after.shell.json("start")
  await server.ok("save", { next: "From the tool" })
  expect(await nextOf(project, "A")).toBe("From the tool")
})

describe("a subagent of Claude Code", () => {
  const subagent = async ({ send }, agent_id) => {
    await send("SubagentStart", { agent_id })
    return {
      /** The words that would run, once the hook has seen the command. */
      words: async (command) => {
        const answer = await send("PreToolUse", { agent_id, tool_name: "Bash", tool_input: { command } })
        expect(answer?.permissionDecision).toBeUndefined()
        return (answer?.updatedInput.command ?? command).split(" ").slice(1)
      },
      stop: () => send("SubagentStop", { agent_id })
    }
  }

  it("saves its parent's task until it starts its own, which is parked when it ends", async () => {
    const parent = await claude(await threeTasks(), "one")
    const { shell } = parent
    await shell.json("start")
    const helper = await subagent(parent, "x")
    await shell.json(...(await helper.words("awr save --next Helped")))
    await shell.json(...(await helper.words("awr start")))
    await shell.json(...(await helper.words("awr save --next Own")))
    expect([await nextOf(shell, "A"), await nextOf(shell, "B")]).toEqual(["Helped", "Own"])

    for (const unclear of [["save", "--next", "Whose"], ["stop"], ["start"], ["start", "C"]]) {
      expect((await shell.refusal(...unclear)).details.rule).toBe("caller_unclear")
    }
    await shell.json("save", "--work", "A", "--next", "Named")
    await helper.stop()
    await shell.json("save", "--next", "Alone again")
    expect(await shell.as("next").text("start", "B")).toContain("Next action: Own")
  })

  it("that was killed is over once its parent is idle, and does not fall back on the parent's task", async () => {
    const parent = await claude(await threeTasks(), "one")
    const { shell, send } = parent
    await shell.json("start")
    const helper = await subagent(parent, "x")
    await shell.json(...(await helper.words("awr start")))
    await send("Stop", { background_tasks: [{ type: "subagent" }] })
    expect((await shell.refusal("start")).details.rule).toBe("caller_unclear")
    await send("Stop", { background_tasks: [] })
    expect(await shell.text("start")).toContain("Continuing A.")
    await shell.as("next").json("start", "B")

    const resumed = await subagent(parent, "x")
    await shell.refusal(...(await resumed.words("awr save --next Late")))
    expect(await nextOf(shell, "A")).not.toBe("Late")
  })

  it.each([
    ["cd x && awr start; npx awr save --next y", "cd x && awr start --agent n; npx awr save --agent n --next y"],
    ["awr verify -- pytest --session s", "awr verify --agent n -- pytest --session s"],
    ["awr save --did 'Added --agent'", "awr save --agent n --did 'Added --agent'"],
    ["awr start --agent me && CI=1 awr --json stop", "awr start --agent me && CI=1 awr --json stop --agent n"],
    ["AWR_AGENT=me awr start", undefined],
    ["git commit -m 'Try it; awr start'", undefined],
    ["cat <<E\nawr start\nE", undefined],
    ["echo awr start", undefined]
  ])("has %j turned into %j", (command, named) => {
    expect(unnamedCall("Bash", { command })?.named("n").command).toBe(named)
  })
})

it("Gemini CLI names no conversation, so two that are at work in one checkout are refused", async () => {
  const project = await threeTasks()
  const first = await begin(project, "gemini", "first", { GEMINI_CLI: "1" })
  await first.shell.json("start")
  project.time.advance(minutes(1))
  const second = await begin(project, "gemini", "second", { GEMINI_CLI: "1" })
  expect((await second.shell.refusal("save", "--next", "Whose")).details.rule).toBe("caller_unclear")
  await second.shell.json("start", "--agent", "second")

  await second.send("SessionEnd")
  await (await connect(project, { name: "gemini-cli-mcp-client", tools: "core" })).ok("save", { next: "Mine" })
  expect(await nextOf(project, "A")).toBe("Mine")
})

it("two conversations of OpenCode share a server, and its plugin names each call", async () => {
  const project = await threeTasks()
  const server = await connect(project, { name: "opencode", tools: "core" })
  for (const _conversation of ["one", "two"]) await server.ok("start", { _conversation })
  await project.with({ env: { OPENCODE_SESSION_ID: "one" } }).json("save", "--next", "First")
  await server.ok("save", { _conversation: "two", next: "Second" })
  expect([await nextOf(project, "A"), await nextOf(project, "B")]).toEqual(["First", "Second"])
})

it.each([
  ["codex", "claude"],
  ["claude", "codex"]
])("in a shell of %s that started %s, the inner one is calling", async (outer, inner) => {
  const project = await threeTasks()
  const env = { CODEX_THREAD_ID: "codex", CLAUDE_CODE_SESSION_ID: "claude" }
  const first = await begin(project, outer, outer, {})
  const { shell } = await begin(project, inner, inner, env)
  await first.send("PostCompact")
  await shell.json("start")
  expect((await project.json("session", "list")).sessions).toMatchObject([{ caller: { name: inner } }])
})
