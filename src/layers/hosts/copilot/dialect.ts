import { blockStop, type Dialect } from "../dialect.ts"

export const copilotHooks = ".github/hooks/awr.json"

/** No event follows a compaction, so the next tool result or prompt carries the context. */
export const copilot: Dialect = {
  events: { PreCompact: "compacted" },
  contextEvents: ["SessionStart", "UserPromptSubmit", "PostToolUse"],
  startBesidePrompt: "new",
  limit: { bytes: 10_000 },
  withContext: (_event, additionalContext) => JSON.stringify({ additionalContext }),
  withoutContext: "",
  sendBack: blockStop,
  variables: { project: "COPILOT_PROJECT_DIR" },
  // The variable alone could be inherited by a Claude Code that was started from its shell.
  borrowsHooks: { sent: (payload, env) => Boolean(env["COPILOT_CLI"]) && "timestamp" in payload, file: copilotHooks }
}
