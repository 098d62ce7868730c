import { likeClaudeCode, type Dialect } from "../dialect.ts"

/** Its PreCompress fires before every request, whether or not anything is compacted, so AWR does not listen to it. */
export const gemini: Dialect = {
  ...likeClaudeCode,
  events: { BeforeAgent: "prompt", AfterAgent: "pause" },
  // The first prompt follows SessionStart at once, and would bring a second copy.
  contextEvents: ["BeforeAgent"],
  limit: {},
  repeatsContext: true,
  variables: { project: "GEMINI_PROJECT_DIR" }
}
