import { blockStop, type Dialect } from "../dialect.ts"

/** AWR's own plugin sends these events, and adds what it is told to the latest prompt. */
export const opencode: Dialect = {
  contextEvents: ["SessionStart", "UserPromptSubmit", "PostCompact"],
  limit: {},
  withContext: (_event, context) => JSON.stringify({ context }),
  withoutContext: "",
  sendBack: blockStop
}
