import * as Schema from "effect/Schema"
import type { Headless } from "../../../services/ClientHooks.ts"

const isStep = Schema.is(
  Schema.Struct({
    type: Schema.Literal("step_finish"),
    part: Schema.Struct({
      cost: Schema.Number,
      tokens: Schema.Struct({
        input: Schema.Number,
        output: Schema.Number,
        cache: Schema.Struct({ read: Schema.Number, write: Schema.Number })
      })
    })
  })
)

export const headless: Headless = {
  command: ({ awr, checks }) => {
    const bash = { "*": "deny", ...Object.fromEntries([`${awr} *`, ...checks].map((line) => [line, "allow"])) }
    const permission = { edit: "allow", bash, external_directory: "deny", webfetch: "deny" }
    return { argv: ["opencode", "run", "--format", "json"], env: { OPENCODE_PERMISSION: JSON.stringify(permission) } }
  },
  usage: (event) => {
    if (!isStep(event)) return undefined
    const { input, output, cache } = event.part.tokens
    return { tokens: input + output + cache.read + cache.write, cost_usd: event.part.cost }
  }
}
