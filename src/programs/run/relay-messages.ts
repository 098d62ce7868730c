// A sandbox may deny an agent everything but its worktree. So it asks the runner to call AWR, through files there.
import * as Schema from "effect/Schema"

export const relayFolder = ".awr/executions/relay"

export const relayPollMs = 40

export const RelayRequest = Schema.parseJson(Schema.Struct({ args: Schema.Array(Schema.String), stdin: Schema.String }))

export const RelayReply = Schema.parseJson(
  Schema.Struct({ code: Schema.Number, stdout: Schema.String, stderr: Schema.String })
)
