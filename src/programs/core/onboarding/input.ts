import * as Schema from "effect/Schema"
import { flag, optional } from "../../../services/domain/fields.ts"
import { Host } from "../../../services/domain/hosts/known.ts"
import { InitInput, proposingCommand } from "../setup/input.ts"

export const SetupInput = Schema.Struct({
  yes: flag("Take the plan without asking"),
  ...InitInput.pick("goal", "ledger", "decisions", "status_map", "verify", "prepare", "local").fields,
  client: optional(Schema.Array(Host), "Connect this host, instead of those that are found"),
  skip: optional(
    Schema.Array(Schema.Literal("writes", "checks", "hosts", "insist")),
    "Leave this out of the plan; insist is sending an agent back when it stops with unsaved work"
  )
}).pipe(
  Schema.filter(({ skip = [], verify = [], prepare, client = [] }) =>
    skip.includes("checks") && (verify.length > 0 || prepare !== undefined)
      ? "--skip checks cannot be combined with --verify or --prepare"
      : !skip.includes("hosts") || client.length === 0 || "--skip hosts cannot be combined with --client"
  )
)
export type SetupInput = typeof SetupInput.Type

/** The command that makes the same plan again. */
export const setupCommand = ({ client = [], skip = [], ...input }: SetupInput) =>
  [
    proposingCommand(input, "awr setup"),
    ...client.map((host) => `--client ${host}`),
    ...skip.map((part) => `--skip ${part}`)
  ].join(" ")
