import * as Schema from "effect/Schema"
import type { Headless } from "../../../services/ClientHooks.ts"

const isResult = Schema.is(
  Schema.Struct({ type: Schema.Literal("result"), stats: Schema.Struct({ total_tokens: Schema.Number }) })
)

export const headless: Headless = {
  command: ({ awr, checks }) => ({
    argv: [
      // In a folder that it has not been told to trust, it grants nothing.
      ...["gemini", "--output-format", "stream-json", "--skip-trust", "--approval-mode", "auto_edit"],
      ...[awr, ...checks].map((line) => `--allowed-tools=run_shell_command(${line})`)
    ]
  }),
  usage: (event) => (isResult(event) ? { tokens: event.stats.total_tokens } : undefined)
}
