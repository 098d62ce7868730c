import { blockStop, type Dialect } from "../dialect.ts"

/** AWR's own plugin sends these events, and puts what it is told in the system prompt. */
export const opencode: Dialect = {
  contextEvents: ["SessionStart", "UserPromptSubmit", "PostCompact"],
  limit: {},
  // Each prompt replaces the text in the system prompt, so each gets the whole of it.
  repeatsContext: true,
  withContext: (_event, context) => JSON.stringify({ context }),
  withoutContext: "",
  sendBack: blockStop
}
