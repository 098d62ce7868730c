import * as Schema from "effect/Schema"
import type { Headless } from "../../../services/ClientHooks.ts"

const isTurn = Schema.is(
  Schema.Struct({
    type: Schema.Literal("turn.completed"),
    usage: Schema.Struct({ input_tokens: Schema.Number, output_tokens: Schema.Number })
  })
)

const settings = [
  // The project's settings may name the main checkout's journal as a writable root.
  "sandbox_workspace_write.writable_roots=[]",
  'approval_policy="never"',
  // A login shell would replace the PATH on which the runner found AWR.
  "allow_login_shell=false",
  // The agent's calls go through the runner alone. A server needs a command even to be turned off.
  'mcp_servers.awr.command="awr-mcp"',
  "mcp_servers.awr.enabled=false"
]

export const headless: Headless = {
  command: () => ({
    argv: ["codex", "exec", "--json", "--sandbox", "workspace-write", ...settings.flatMap((it) => ["-c", it]), "-"]
  }),
  usage: (event) => (isTurn(event) ? { tokens: event.usage.input_tokens + event.usage.output_tokens } : undefined)
}
