import { likeClaudeCode, type Dialect } from "../dialect.ts"

export const codex: Dialect = { ...likeClaudeCode, limit: { bytes: 10_000 } }
