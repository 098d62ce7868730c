import type { Dialect } from "../dialect.ts"

export const cursorHooks = ".cursor/hooks.json"

/** No event follows a compaction, so the next tool result or prompt carries the context. */
export const cursor: Dialect = {
  events: {
    sessionStart: "start",
    beforeSubmitPrompt: "prompt",
    postToolUse: "after_tool",
    preCompact: "compacted",
    stop: "pause",
    sessionEnd: "end"
  },
  translate: ({ conversation_id, workspace_roots, loop_count, status, ...rest }) => ({
    ...rest,
    session_id: conversation_id ?? rest["session_id"],
    cwd: Array.isArray(workspace_roots) ? workspace_roots[0] : rest["cwd"],
    stop_hook_active: Boolean(loop_count) || status === "aborted"
  }),
  contextEvents: ["sessionStart", "beforeSubmitPrompt", "postToolUse"],
  limit: { characters: 10_000 },
  withContext: (_event, additional_context) => JSON.stringify({ continue: true, additional_context }),
  withoutContext: JSON.stringify({ continue: true }),
  sendBack: (followup_message) => JSON.stringify({ followup_message }),
  variables: { project: "CURSOR_PROJECT_DIR" },
  borrowsHooks: { sent: (payload) => "cursor_version" in payload || "workspace_roots" in payload, file: cursorHooks }
}
