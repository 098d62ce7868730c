import { likeClaudeCode, type Dialect } from "../dialect.ts"

export const claude: Dialect = {
  ...likeClaudeCode,
  limit: { characters: 10_000 },
  restartsBeforePostCompact: true,
  namesSubagents: true,
  variables: { process: "CLAUDE_PID", project: "CLAUDE_PROJECT_DIR" }
}
