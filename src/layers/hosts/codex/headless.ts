import * as Schema from "effect/Schema"
import type { Headless } from "../../../services/ClientHooks.ts"

const isTurn = Schema.is(
  Schema.Struct({
    type: Schema.Literal("turn.completed"),
    usage: Schema.Struct({ input_tokens: Schema.Number, output_tokens: Schema.Number })
  })
)

// Codex would not tell the server who the agent is. A server needs a command even to be turned off.
const withoutServer = ["-c", 'mcp_servers.awr.command="awr-mcp"', "-c", "mcp_servers.awr.enabled=false"]

export const headless: Headless = {
  // The project's settings may name the main checkout's journal as a writable root.
  command: () => ({
    argv: [
      "codex",
      "exec",
      "--json",
      "--sandbox",
      "workspace-write",
      "-c",
      "sandbox_workspace_write.writable_roots=[]",
      ...withoutServer,
      "-"
    ]
  }),
  usage: (event) => (isTurn(event) ? { tokens: event.usage.input_tokens + event.usage.output_tokens } : undefined)
}
