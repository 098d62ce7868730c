import { execFileSync } from "node:child_process"
import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import * as Either from "effect/Either"
import { parse } from "smol-toml"
import { describe, expect, it } from "vitest"
import { codexConfigEdit } from "../src/layers/hosts/codex/config.ts"
import { setup } from "../src/layers/hosts/claude/settings.ts"
import { builtAwr, projectOf, temporaryFolder, worktreeOf } from "./support/project.ts"

const install = (client, ...flags) => ["client", "install", "--client", client, "--accept", ...flags]
const uninstall = (client) => ["client", "uninstall", "--client", client, "--accept"]
const jsonOf = (project, path) => JSON.parse(project.read(path).replace("\uFEFF", ""))
const has = (project, path) => existsSync(join(project.root, path))
const serverArguments = ["--tools", "core", "--refresh"]
const builtMcp = builtAwr.replace(/awr\.cjs$/, "awr-mcp.cjs")

const withAwrIn = (project, folder = temporaryFolder()) => {
  mkdirSync(folder, { recursive: true })
  symlinkSync(builtAwr, join(folder, "awr"))
  return project.with({ env: { PATH: folder } })
}
const hook = (client, timeout, flags = "") => ({
  type: "command",
  command: `awr client hook --client ${client}${flags}`,
  timeout
})
const group = (...hooks) => [{ hooks }]
const foreign = { hooks: [{ type: "command", command: "npm test && awr client hook --client codex" }] }

describe("client install", () => {
  it("previews, then writes Codex's hooks and server", async () => {
    const project = withAwrIn(await projectOf({ id: "A" }))
    const preview = await project.text("client", "install")
    expect(preview).toMatch(/--writable-root adds it[^]*trust[^]*Next: awr client install --client codex --accept/)
    expect(has(project, ".codex") || has(project, ".awr/clients")).toBe(false)

    expect(await project.json(...install("codex"))).toMatchObject({ state: "installed", activation_verified: false })
    const raised = group({ ...hook("codex", 15, " --max-bytes 64000"), additionalContextLimit: 16000 })
    const [usual, quick] = [group(hook("codex", 15)), group(hook("codex", 3))]
    expect(jsonOf(project, ".codex/hooks.json")).toEqual({
      hooks: {
        SessionStart: raised,
        UserPromptSubmit: raised,
        PreCompact: usual,
        PostCompact: usual,
        Stop: usual,
        SessionEnd: quick,
        Interrupt: quick
      }
    })
    expect(parse(project.read(".codex/config.toml"))).toEqual({
      mcp_servers: {
        awr: {
          command: process.execPath,
          args: [builtMcp, ...serverArguments],
          env_vars: ["AWR_JOURNAL", "AWR_MACHINE", "AWR_AGENT", "AWR_WORK"]
        }
      }
    })
    await project.json(...uninstall("codex"))
    expect(has(project, ".codex") || has(project, ".awr/clients")).toBe(false)
  })

  it("splits Claude Code's SessionStart in five, and names the work", async () => {
    const project = withAwrIn(await projectOf({ id: "A" }))
    expect((await project.refusal(...install("claude", "--work", "Z"))).code).toBe("NotFound")
    await project.json(...install("claude", "--work", "A"))
    const usual = group(hook("claude", 15, " --work A"))
    expect(jsonOf(project, ".claude/settings.json").hooks).toEqual({
      SessionStart: group(...[1, 2, 3, 4, 5].map((part) => hook("claude", 15, ` --work A --part ${part} --parts 5`))),
      UserPromptSubmit: usual,
      PreCompact: usual,
      PostCompact: usual,
      Stop: usual,
      SessionEnd: group(hook("claude", 3, " --work A")),
      SubagentStart: usual,
      SubagentStop: usual,
      PreToolUse: [
        { matcher: "Bash", hooks: [{ ...usual[0].hooks[0], if: "Bash(*awr*)" }] },
        { matcher: "mcp__awr__.*", ...usual[0] }
      ],
      PostToolUse: [{ matcher: "EnterWorktree|ExitWorktree", ...usual[0] }]
    })
    expect(jsonOf(project, ".mcp.json")).toEqual({
      mcpServers: { awr: { command: process.execPath, args: [builtMcp, ...serverArguments] } }
    })
  })

  it.each(["node_modules/.bin", "_npx/1f/bin"])("does not count on an awr in %s", async (folder) => {
    const project = withAwrIn(await projectOf({ id: "A" }), join(temporaryFolder(), folder))
    expect((await project.json(...install("codex"))).commands.awr).toEqual([process.execPath, builtAwr])
  })

  it("quotes paths for the shell, and knows them again", () => {
    const script = "/it's a $HOME/awr.cjs"
    const [{ edit }] = setup({ awr: ["echo", script], mcp: [], work: "a b" }).files
    const { text } = Either.getOrThrow(edit.add("f", ""))
    const printed = execFileSync("sh", ["-c", JSON.parse(text).hooks.Stop[0].hooks[0].command], { encoding: "utf8" })
    expect(printed).toBe(`${script} client hook --client claude --work a b\n`)
    expect(Either.getOrThrow(edit.remove("f", text, {}))).toBe("")
  })

  it("leaves foreign hooks in their places, and has one entry however often it runs", async () => {
    const project = await projectOf({ id: "A" })
    project.write(".codex/hooks.json", JSON.stringify({ hooks: { Stop: [foreign] } }))
    await project.json(...install("codex"))
    const settings = jsonOf(project, ".codex/hooks.json")
    settings.hooks.Stop.push(foreign)
    project.write(".codex/hooks.json", JSON.stringify(settings))
    expect((await project.json(...install("codex"))).files.filter(({ action }) => action !== "none")).toEqual([])

    await withAwrIn(project).json(...install("codex"))
    expect(jsonOf(project, ".codex/hooks.json").hooks.Stop).toEqual([foreign, ...group(hook("codex", 15)), foreign])
    await project.json(...uninstall("codex"))
    expect(jsonOf(project, ".codex/hooks.json")).toEqual({ hooks: { Stop: [foreign, foreign] } })
  })

  it.each([
    ["claude", ".mcp.json", '{"mcpServers": {},}', ".claude"],
    ["claude", ".claude/settings.json", '{"hooks": {"Stop": null}}', ".mcp.json"],
    ["codex", ".codex/config.toml", "model = ", ".codex/hooks.json"],
    ["codex", ".codex/config.toml", 'mcp_servers = { x = { command = "x" } }', ".codex/hooks.json"]
  ])("refuses %s's %s as %s", async (client, path, text, other) => {
    const project = await projectOf({ id: "A" })
    project.write(path, text)
    expect((await project.refusal(...install(client))).message).toContain(path)
    expect([project.read(path), has(project, other)]).toEqual([text, false])
  })

  it("follows no link out of the project", async () => {
    const project = await projectOf({ id: "A" })
    symlinkSync(temporaryFolder(), join(project.root, ".claude"))
    expect((await project.refusal(...install("claude"))).code).toBe("RuleViolation")
  })

  it("in a linked worktree, gives both checkouts the hooks and the journal's folder", async () => {
    const main = await projectOf({ id: "A" })
    const other = worktreeOf(main, "other")
    await other.json(...install("codex"))
    for (const checkout of [main, other]) {
      const { sandbox_workspace_write } = parse(checkout.read(".codex/config.toml"))
      expect(sandbox_workspace_write).toEqual({ writable_roots: [join(main.root, ".awr")] })
      expect(checkout.git("status", "--porcelain")).toBe("?? .agents/\n?? .codex/\n")
    }
    await other.json(...uninstall("codex"))
    expect([main, other].map((checkout) => checkout.git("status", "--porcelain"))).toEqual(["", ""])
  })
})

describe("client uninstall", () => {
  const pretty = { hooks: { Stop: [foreign], PreCompact: [] }, mcpServers: { db: { command: "数据库" } } }
  it.each([
    ["empty", "", ""],
    ["blank", "\uFEFF \r\n", "\uFEFF\r\n"],
    ["hollow", "{ }", "[sandbox_workspace_write]"],
    ["hollow sections", '{"hooks":{\n},"mcpServers":{}}\n', "[sandbox_workspace_write]\nwritable_roots = []\n"],
    ["on one line", JSON.stringify(pretty), 'model = "x" # mine'],
    [
      "with a BOM, tabs and CRLF",
      `\uFEFF${JSON.stringify(pretty, null, "\t").replaceAll("\n", "\r\n")}`,
      '\uFEFF[sandbox_workspace_write]\r\n\twritable_roots = ["/mine"]\r\n[mcp_servers.db]\r\ncommand = "db"\r\n'
    ]
  ])("gives back the bytes of files that were %s", async (_, json, toml) => {
    const project = await projectOf({ id: "A" })
    const files = { ".codex/hooks.json": json, ".claude/settings.json": json, ".mcp.json": json }
    const saved = Object.entries({ ...files, ".codex/config.toml": toml })
    for (const [path, text] of saved) project.write(path, text)
    await project.json(...install("codex", "--writable-root"))
    await project.json(...install("claude"))
    await withAwrIn(project).json(...install("claude"))
    expect(jsonOf(project, ".claude/settings.json").hooks.PreCompact).toEqual(group(hook("claude", 15)))
    const config = parse(project.read(".codex/config.toml").replace("\uFEFF", ""))
    expect(config.sandbox_workspace_write.writable_roots).toContain(join(project.root, ".awr"))
    if (json.includes("\t")) for (const [path] of saved) expect(project.read(path)).not.toMatch(/[^\r]\n/)

    for (const client of ["codex", "claude"]) await project.json(...uninstall(client))
    expect(saved.map(([path]) => [path, project.read(path)])).toEqual(saved)
  })

  it("previews, keeps a folder that was there, and needs no record of the install", async () => {
    const project = await projectOf({ id: "A" })
    mkdirSync(join(project.root, ".codex"))
    await project.json(...install("codex"))
    await project.json(...uninstall("codex"))
    expect(has(project, ".codex")).toBe(true)

    project.write(".mcp.json", '{\n  "mcpServers": {\n    "db": {}\n  }\n}\n')
    await project.json(...install("claude"))
    rmSync(join(project.root, ".awr"), { recursive: true })
    await project.json("client", "uninstall", "--client", "claude")
    expect(has(project, ".claude/settings.json")).toBe(true)
    await project.json(...uninstall("claude"))
    expect(has(project, ".claude")).toBe(false)
    expect(project.read(".mcp.json")).toBe('{\n  "mcpServers": {\n    "db": {}\n  }\n}\n')
  })

  it("keeps what was added to Codex's config since, even inside AWR's lines", () => {
    const edit = codexConfigEdit(["awr-mcp"], "/journal")
    const { text } = Either.getOrThrow(edit.add("f", 'model = "x"'))
    const edited = `${text.replace('"/journal"', '"/journal", "/mine"').replace("args = []", "$&\nenabled = true")}network_access = true\n`
    expect(Either.getOrThrow(edit.remove("f", edited, {}))).toBe(
      'model = "x"\n[sandbox_workspace_write]\nwritable_roots = ["/mine"]\nnetwork_access = true\n'
    )
  })

  it("leaves a server named awr that someone else set up", async () => {
    const project = await projectOf({ id: "A" })
    const theirs = '{"mcpServers":{"awr":{"command":"awr-mcp"}}}'
    project.write(".mcp.json", theirs)
    expect(await project.text(...install("claude"))).toContain("set up by hand")
    await project.json(...uninstall("claude"))
    expect(project.read(".mcp.json")).toBe(theirs)
  })
})
