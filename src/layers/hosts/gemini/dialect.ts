import { likeClaudeCode, type Dialect } from "../dialect.ts"

/** Its PreCompress fires before every request, whether or not anything is compacted, so AWR does not listen to it. */
export const gemini: Dialect = {
  ...likeClaudeCode,
  events: { BeforeAgent: "prompt", AfterAgent: "pause" },
  contextEvents: ["SessionStart", "BeforeAgent"],
  limit: {},
  repeatsContext: true,
  variables: { project: "GEMINI_PROJECT_DIR" }
}
