// Runs the everyday commands on a copy of the example, so that each leaves a code cache of what it used.
import { spawnSync } from "node:child_process"
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"

const clientInfo = { name: "build", version: "1" }
const handshake = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" }
]

export const fillCodeCaches = (root) => {
  const cwd = mkdtempSync(join(tmpdir(), "awr-build-"))
  const runner = (program) => (cache, words, input) => {
    const env = { PATH: process.env.PATH, CODEX_THREAD_ID: "build", ...(cache && { AWR_WRITE_CODE_CACHE: cache }) }
    spawnSync(process.execPath, [join(root, `bin/${program}.cjs`), ...words.split(" ")], { cwd, env, input })
  }
  const [awr, server] = ["awr", "awr-mcp"].map(runner)
  const hook = (hook_event_name) => JSON.stringify({ session_id: "build", cwd, hook_event_name })
  try {
    cpSync(join(root, "examples/orchard"), cwd, { recursive: true })
    // Only this one holds the parsers, which would weigh the others down.
    awr("other", "init --accept")
    // Enough of a repository for the journal to be mirrored, without needing Git for a build.
    mkdirSync(join(cwd, ".git"))
    writeFileSync(join(cwd, ".git/HEAD"), "ref: refs/heads/main\n")
    // Where there is Git, the code that asks it is cached too.
    const git = (...words) =>
      spawnSync("git", ["-c", "user.name=Build", "-c", "user.email=build@example.test", ...words], {
        cwd,
        env: { PATH: process.env.PATH }
      })
    for (const words of ["init", "add -A", "commit -m Begin"]) git(...words.split(" "))
    awr("other", "start")
    for (const words of [
      "status",
      "ready",
      "search tax",
      "work show CART-2",
      "save --next x --did y",
      "start",
      "context compile"
    ]) {
      awr(words.split(" ")[0], words)
    }
    for (const event of ["SessionStart", "Stop"]) awr("hook", "client hook", hook(event))
    writeFileSync(join(cwd, "cart.js"), "export const total = 0\n")
    awr("verify", "verify -- node --version")
    awr("done", "done --check 1=Seen --check 2=Seen")
    awr("ready", "ready")
    awr("status", "status")
    // Codex begins without the tools of a server that takes over a second to list them.
    server(
      "other",
      "--tools core",
      handshake.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("")
    )
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}
