import * as Schema from "effect/Schema"
import type { Headless } from "../../../services/ClientHooks.ts"

const Count = Schema.optional(Schema.Number)

const isResult = Schema.is(
  Schema.Struct({
    type: Schema.Literal("result"),
    total_cost_usd: Count,
    usage: Schema.Struct({
      input_tokens: Schema.Number,
      output_tokens: Schema.Number,
      cache_creation_input_tokens: Count,
      cache_read_input_tokens: Count
    })
  })
)

export const headless: Headless = {
  command: ({ awr, checks }) => ({
    argv: [
      ...["claude", "--print", "--verbose", "--output-format", "stream-json", "--permission-mode", "acceptEdits"],
      ...["--allowedTools", "mcp__awr", ...[`${awr} *`, ...checks].map((line) => `Bash(${line})`)]
    ]
  }),
  usage: (event) => {
    if (!isResult(event)) return undefined
    const {
      input_tokens,
      output_tokens,
      cache_creation_input_tokens: written = 0,
      cache_read_input_tokens: read = 0
    } = event.usage
    return { tokens: input_tokens + output_tokens + written + read, cost_usd: event.total_cost_usd }
  }
}
