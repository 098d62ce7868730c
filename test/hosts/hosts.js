// One conversation of a real client in a project, with the model's replies scripted.
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { expect } from "vitest"
import { builtAwr, temporaryFolder } from "../support/project.ts"
import { claudeEnv, codexEnv, run, trustHooks } from "./clients.js"
import { startMock } from "./model.js"

export const binOf = (client) => fileURLToPath(new URL(`node_modules/.bin/${client}`, import.meta.url))

const overLimit = 150_000
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/** The line that runs the built awr in an agent's shell. */
export const awr = (...args) => [process.execPath, builtAwr, ...args].map(quoted).join(" ")

const codexShell = (cmd) => ({
  code: `text(await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })}))`
})
const claudeShell = (command) => ({ tool: "Bash", args: { command } })

export const hosts = {
  codex: {
    shell: codexShell,
    tool: (name, args = {}) => ({ code: `text(await tools.mcp__awr__${name}(${JSON.stringify(args)}))` }),
    compaction: [{ code: 'text("ok")', inputTokens: overLimit }],
    async converse({ project, home, url, sandbox = "danger-full-access", trusted = project.root, env }) {
      const where = { cwd: project.root, env: { ...codexEnv({ home, project: trusted, url }), ...env } }
      expect((await trustHooks(binOf("codex"), where)).warnings).toEqual([])
      return run(binOf("codex"), ["exec", "--skip-git-repo-check", "--sandbox", sandbox, "Go on."], where)
    }
  },
  claude: {
    shell: claudeShell,
    tool: (name, args = {}) => ({ tool: `mcp__awr__${name}`, args }),
    // It needs some history to summarize.
    compaction: [claudeShell("echo ok"), claudeShell("echo ok"), { ...claudeShell("echo ok"), inputTokens: overLimit }],
    converse: ({ project, home, url, env }) =>
      run(
        binOf("claude"),
        [
          "-p",
          "Go on.",
          "--allowedTools",
          "Bash,mcp__awr",
          "--output-format",
          "stream-json",
          "--verbose",
          "--include-hook-events"
        ],
        {
          cwd: project.root,
          env: { ...claudeEnv({ home, url }), ...env }
        }
      )
  }
}

const stringsIn = (value) => (typeof value === "string" ? [value] : Object.values(value ?? {}).flatMap(stringsIn))

const hookFailures = ({ stdout, stderr }) => [
  ...(stderr.match(/^hook: \w+ Failed$|^\w+ hook \[.*\] failed: .*$/gm) ?? []),
  ...stdout
    .split("\n")
    .filter((line) => line.includes('"hook_response"'))
    .map((line) => JSON.parse(line))
    .filter(({ outcome, stderr }) => outcome !== "success" || stderr)
]

/** Fails if the client or one of its hooks does. Gives the text of each request that the model got, in order. */
export const converse = async (client, project, steps, options = {}) => {
  const model = await startMock(steps)
  try {
    const result = await hosts[client].converse({
      project,
      home: join(temporaryFolder(), "home"),
      url: model.url,
      ...options
    })
    expect([result.code, hookFailures(result)], result.stderr).toEqual([0, []])
    return model.requests
      .filter(({ kind }) => kind === "turn")
      .map(({ body }) => stringsIn(body.input ?? body.messages).join("\n"))
  } finally {
    model.close()
  }
}

export const installed = async (client, project, ...flags) => {
  project.git("init", "--initial-branch=main")
  await project.json("client", "install", "--client", client, "--accept", ...flags)
  return project
}
