import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { builtMcp } from "./support/mcp.ts"
import { builtAwr, projectOf, temporaryFolder } from "./support/project.ts"

const install = (client, ...flags) => ["client", "install", "--client", client, "--accept", ...flags]
const uninstall = (client) => ["client", "uninstall", "--client", client, "--accept"]
const has = (project, path) => existsSync(join(project.root, path))
const skill = ".agents/skills/awr-handoff/SKILL.md"

const findings = async (project) =>
  (await project.run("--json", "doctor")).out.findings.filter(({ area }) => area === "hosts")

const send = async (project, client, payload, ...flags) => {
  const { stdout, stderr, out } = await project
    .with({ stdin: JSON.stringify(payload) })
    .run("client", "hook", "--client", client, ...flags)
  expect(stderr).toBe("")
  return out ?? stdout
}

const servers = '{\r\n\t"mcpServers": {"db": {"command": "db"}}\r\n}'
/** Each host's files, with entries of the user's own in those that are shared with the user. */
const settings = {
  gemini: { ".gemini/settings.json": '{"hooks":{"AfterAgent":[{"hooks":[{"command":"lint"}]}]},"mcpServers":{ }}' },
  copilot: { ".github/hooks/awr.json": '{"version":1,"hooks":{"Stop":[{"bash":"lint"}]}}\n', ".mcp.json": servers },
  opencode: { ".opencode/plugins/awr.js": "", "opencode.json": '{ "mcp": { "db": {} }, "model": "x" }\n' },
  cursor: { ".cursor/hooks.json": '{"hooks":{"stop":[{"command":"lint"}]}}', ".cursor/mcp.json": servers }
}

describe.each(Object.entries(settings))("the settings of %s", (client, files) => {
  const paths = [...Object.keys(files), skill]

  it("are previewed, installed, checked by doctor and removed without a trace", async () => {
    const project = await projectOf({ id: "A" })
    const preview = await project.json("client", "install", "--client", client)
    expect(preview.files.map(({ path, action }) => [path, action])).toEqual(paths.map((path) => [path, "create"]))
    expect(paths.filter((path) => has(project, path))).toEqual([])

    await project.json(...install(client, "--insist", "--work", "A"))
    expect(await findings(project)).toMatchObject([{ code: "host_unheard" }])
    const ids = client === "cursor" ? { conversation_id: "one" } : { session_id: "one" }
    await send(project, client, { ...ids, cwd: project.root, hook_event_name: "Stop" })
    expect(await findings(project)).toEqual([])

    rmSync(join(project.root, ".agents"), { recursive: true })
    const repair = `awr client install --client ${client} --work A --insist --accept`
    expect(await findings(project)).toMatchObject([{ code: "host_outdated", repair }])
    await project.json(...repair.split(" ").slice(1))

    await project.json(...uninstall(client))
    expect(paths.map((path) => path.split("/")[0]).filter((top) => has(project, top))).toEqual([])
  })

  it("keep the user's own entries, and get their bytes back", async () => {
    const project = await projectOf({ id: "A" })
    for (const [path, text] of Object.entries(files)) project.write(path, text)
    await project.json(...install(client))
    await project.json(...install(client, "--insist"))
    for (const [path, text] of Object.entries(files)) {
      expect(project.read(path)).toContain("awr")
      for (const word of text.match(/"lint"|"db"/g) ?? []) expect(project.read(path)).toContain(word)
    }
    await project.json(...uninstall(client))
    expect(Object.keys(files).map(project.read)).toEqual(Object.values(files))
  })
})

it.each([
  ["claude", "copilot", ".mcp.json"],
  ["gemini", "codex", skill]
])("%s and %s share %s until the last of them leaves", async (first, second, path) => {
  const project = await projectOf({ id: "A" })
  project.write(".mcp.json", servers)
  for (const client of [first, second]) await project.json(...install(client))
  const shared = project.read(path)
  await project.json(...uninstall(first))
  expect(project.read(path)).toBe(shared)
  expect(await findings(project)).toMatchObject([{ code: "host_unheard" }])
  await project.json(...uninstall(second))
  expect([project.read(".mcp.json"), has(project, ".agents")]).toEqual([servers, false])
})

it("warns of a version manager's PATH, and --absolute does without it", async () => {
  const bin = join(temporaryFolder(), ".nvm/versions/node/v22/bin")
  mkdirSync(bin, { recursive: true })
  symlinkSync(builtAwr, join(bin, "awr"))
  symlinkSync(builtMcp, join(bin, "awr-mcp"))
  const project = (await projectOf({ id: "A" })).with({ env: { PATH: bin } })

  expect(await project.text(...install("gemini"))).toMatch(/the PATH that nvm sets up.*--absolute/)
  const repair = "awr client install --client gemini --absolute --accept"
  expect(await findings(project)).toMatchObject([{ code: "host_unheard" }, { code: "host_path", repair }])

  expect(await project.json(...repair.split(" ").slice(1))).toMatchObject({
    commands: { awr: [process.execPath, builtAwr], mcp: [process.execPath, builtMcp] },
    notes: []
  })
  expect(await findings(project)).toMatchObject([{ code: "host_unheard" }])
})

describe("Cursor, as its documentation describes it", () => {
  const working = async () => {
    const project = (await projectOf({ id: "A" })).with({ env: { CURSOR_CONVERSATION_ID: "one" } })
    await project.json("start")
    const common = { conversation_id: "one", generation_id: "g", cursor_version: "3", workspace_roots: [project.root] }
    return { project, event: (hook_event_name, more) => ({ ...common, hook_event_name, ...more }) }
  }
  const context = { continue: true, additional_context: expect.stringContaining("Begin A") }
  const nothing = { continue: true }

  it("gets the context at the start and once after a compaction, and is sent back once", async () => {
    const { project, event } = await working()
    const answers = []
    for (const payload of [
      event("sessionStart"),
      event("beforeSubmitPrompt", { prompt: "Go on" }),
      event("preCompact", { trigger: "auto", context_usage_percent: 85 }),
      event("postToolUse", { tool_name: "Shell", cwd: "" }),
      event("postToolUse", { tool_name: "Shell" }),
      event("stop", { status: "aborted", loop_count: 0 }),
      event("stop", { status: "completed", loop_count: 0 }),
      event("stop", { status: "completed", loop_count: 0 })
    ]) {
      answers.push(await send(project, "cursor", payload, "--insist"))
    }
    const sentBack = { followup_message: expect.stringContaining("A has unsaved work") }
    expect(answers).toEqual([context, nothing, nothing, context, nothing, nothing, sentBack, nothing])
  })

  it("is answered by one of Claude Code's five handlers, and by none once it has its own", async () => {
    const { project, event } = await working()
    const part = (number) => send(project, "claude", event("sessionStart"), "--part", number, "--parts", "5")
    expect([await part("1"), await part("2")]).toEqual([context, nothing])
    await project.json(...install("cursor"))
    expect([await part("1"), await send(project, "cursor", event("sessionStart"))]).toEqual([nothing, context])
  })
})

it.each([
  ["SessionStart", "UserPromptSubmit"],
  ["UserPromptSubmit", "SessionStart"]
])("a new conversation in Copilot gets its context once, if %s comes before %s", async (...events) => {
  const project = await projectOf({ id: "A" })
  const answered = []
  for (const hook_event_name of [...events, "PostToolUse"]) {
    const payload = { session_id: "one", cwd: project.root, hook_event_name, source: "new" }
    answered.push(Boolean((await send(project, "copilot", payload)).additionalContext))
  }
  expect(answered).toEqual([true, false, false])
})
