// One conversation of a real client in a project, with the model's replies scripted.
import { join } from "node:path"
import { createInterface } from "node:readline"
import { fileURLToPath } from "node:url"
import { expect } from "vitest"
import { builtAwr, eventually, projectOf, temporaryFolder } from "../support/project.ts"
import { claudeEnv, codexEnv, copilotEnv, geminiEnv, opencodeEnv, run, trustHooks } from "./clients.js"
import { startMock } from "./model.js"

// OpenCode's wrapper package only picks this binary, from a dozen that the lockfile would all have to list.
const binaries = { opencode: `opencode-linux-${process.arch}/bin/opencode` }
export const binOf = (client) =>
  fileURLToPath(new URL(`node_modules/${binaries[client] ?? `.bin/${client}`}`, import.meta.url))

export const overLimit = 150_000
const quoted = (word) => `'${word.replaceAll("'", `'\\''`)}'`

/** The line that runs the built awr in an agent's shell. */
export const awr = (...args) => [process.execPath, builtAwr, ...args].map(quoted).join(" ")

const codexShell = (cmd) => ({
  code: `text(await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })}))`
})
const claudeShell = (command) => ({ tool: "Bash", args: { command } })
const copilotShell = (command) => ({ tool: "bash", args: { command, description: "Run", initial_wait: 60 } })
const opencodeShell = (command) => ({ tool: "bash", args: { command, description: "Run" } })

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
    converse({ project, home, url, env, prompts = ["Go on."], allowed = "Bash,mcp__awr", flags = [] }) {
      const streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--include-hook-events"]
      const running = run(binOf("claude"), ["-p", "--verbose", ...streams, "--allowedTools", allowed, ...flags], {
        cwd: project.root,
        env: { ...claudeEnv({ home, url }), ...env },
        stdin: "pipe"
      })
      const { stdin, stdout } = running.child
      const waiting = prompts.map((content) => JSON.stringify({ type: "user", message: { role: "user", content } }))
      const sendNext = () => (waiting.length > 0 ? stdin.write(`${waiting.shift()}\n`) : stdin.end())
      createInterface({ input: stdout }).on("line", (line) => JSON.parse(line).type === "result" && sendNext())
      sendNext()
      return running
    }
  },
  gemini: {
    shell: (command) => ({ tool: "run_shell_command", args: { command } }),
    tool: (name, args = {}) => ({ tool: `mcp_awr_${name}`, args }),
    // It cuts its history only where a prompt begins.
    compaction: [],
    converse: ({ project, home, url }) =>
      run(binOf("gemini"), ["-p", "Go on.", "--approval-mode", "yolo"], {
        cwd: project.root,
        env: geminiEnv({ home, url })
      })
  },
  copilot: {
    shell: copilotShell,
    tool: (name, args = {}) => ({ tool: `awr-${name}`, args }),
    compaction: [
      { ...copilotShell("echo ok"), inputTokens: overLimit },
      copilotShell("echo ok"),
      copilotShell("echo ok")
    ],
    converse: ({ project, home, url }) =>
      run(binOf("copilot"), ["-p", "Go on.", "--allow-all-tools", "--allow-all-paths", "--output-format", "json"], {
        cwd: project.root,
        env: copilotEnv({ home, project: project.root, url })
      })
  },
  opencode: {
    shell: opencodeShell,
    tool: (name, args = {}) => ({ tool: `awr_${name}`, args }),
    compaction: [{ ...opencodeShell("echo ok"), inputTokens: overLimit }],
    /** `opencode run` exits at the first stop. With `until`, it is attached to a server, as the terminal's screen is. */
    async converse({ project, home, url, until }) {
      const where = { cwd: project.root, env: opencodeEnv({ home, url }) }
      const prompt = (...flags) => run(binOf("opencode"), ["run", "--format", "json", ...flags, "Go on."], where)
      if (!until) return prompt()
      const server = run(binOf("opencode"), ["serve", "--hostname", "127.0.0.1", "--port", "0"], where)
      try {
        let printed = ""
        server.child.stdout.on("data", (text) => (printed += text))
        await eventually(() => printed).toMatch(/listening on \S+\n/)
        const [, address] = /listening on (\S+)/.exec(printed)
        const result = await prompt("--attach", address)
        await until()
        return result
      } finally {
        server.child.kill()
        await server
      }
    }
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
  const model = await startMock(steps, options.subagents)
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
      .map(({ body }) => stringsIn([body.system, body.input ?? body.messages ?? body.contents]).join("\n"))
  } finally {
    model.close()
  }
}

export const installed = async (client, project, ...flags) => {
  project.git("init", "--initial-branch=main")
  await project.json("client", "install", "--client", client, "--accept", ...flags)
  return project
}

/** Throws the output away, so that a hook is the only way for a fact to reach the model. */
export const quietly = (command) => `${command} > /dev/null`

/** A project of three tasks, with the hosts' settings in its first commit. */
export const committed = async (clients, ...flags) => {
  const project = await projectOf({ id: "A" }, { id: "B" }, { id: "C" })
  for (const client of clients) await installed(client, project, ...flags)
  project.git("add", "-A")
  project.git("commit", "-m", "Begin")
  return project
}
