import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { CallerIdentity, ReportsTokenCounts } from "../../../services/Call.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { NotInitialized } from "../../../services/domain/errors.ts"
import { between, flag, optional, text } from "../../../services/domain/fields.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines } from "../../../services/domain/text/layout.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { keepingLayers } from "../../runtime/invoke.ts"
import { defineOperation, runningCommand } from "../../runtime/operation.ts"

const Serving = Schema.Struct({
  ok: Schema.Boolean,
  /** It can only read. */
  url: Schema.String,
  /** It can act too. Absent with `read_only`, and for an agent. */
  control_url: Schema.optional(Schema.String)
})

const Saved = Schema.Struct({
  ok: Schema.Boolean,
  path: Schema.String,
  work_total: Schema.Number,
  /** How many items have their criteria, history and context in the file. */
  detailed: Schema.Number,
  problems: Texts
})

const save = Effect.fnUntraced(function* (file: string) {
  const { freezeTo } = yield* Effect.promise(() => import("../../board/freeze.ts"))
  const path = resolve((yield* Workspace).cwd, file)
  const { pulse, plan, items } = yield* freezeTo(path)
  const problems = pulse.problems.map(({ message }) => message)
  return { ok: true, path, work_total: plan.cards.length, detailed: items.length, problems }
})

const servingText = ({ url, control_url }: typeof Serving.Type, readOnly = false) =>
  lines(
    `The board is at ${control_url ?? url}`,
    control_url
      ? `That address acts as you, so keep it to yourself. This one can only read: ${url}`
      : !readOnly && "It can only read, because an agent started it. To act on it, run awr board in your own terminal.",
    "It follows the project until you press Ctrl-C."
  )

const serveUntilStopped = Effect.fnUntraced(function* (port: number, readOnly: boolean) {
  const { servicesFor, launch, announce } = yield* runningCommand
  const services = (yield* keepingLayers(servicesFor))(launch)
  // Any other fault may be mended while the board is open, so the page reports it.
  yield* Effect.catchAll((yield* SourceIndex).project, (error) =>
    error instanceof NotInitialized ? error : Effect.void
  )
  const [{ serveBoard }, { boardRoutes }] = yield* Effect.promise(() =>
    Promise.all([import("../../board/server.ts"), import("../../board/answers.ts")])
  )
  const identity = yield* CallerIdentity
  const { reading, acting } = boardRoutes(services, identity)
  // Whoever starts the board sees its addresses. With one that acts as a person, an agent could approve its own work.
  const isAgent = identity.agent !== undefined || Boolean(identity.hosts?.length)
  const output = { ok: true, ...(yield* serveBoard(port, readOnly || isAgent ? { reading } : { reading, acting })) }
  announce({ output, text: () => servingText(output, readOnly) })
  return yield* Effect.never
}, Effect.scoped)

const board = defineOperation({
  name: "board",
  description: "See in a browser who holds what and what is really done, and deal with what needs you",
  cli: { example: "awr board --port 4700" },
  input: Schema.Struct({
    port: optional(between(0, 65_535), "Listen on this port of 127.0.0.1 (default: any free one)"),
    read_only: flag("Give out no address that can act"),
    html: text("Write the board to this file instead of serving it")
  }).pipe(
    Schema.filter(({ port, html }) => port === undefined || html === undefined || "Give --port or --html, not both")
  ),
  output: Schema.Union(Serving, Saved),
  handler: Effect.fnUntraced(function* ({ port = 0, read_only = false, html }) {
    return yield* html === undefined
      ? serveUntilStopped(port, read_only)
      : Effect.provideService(save(html), ReportsTokenCounts, true)
  }),
  render: (output, { read_only }) =>
    "url" in output
      ? servingText(output, read_only)
      : lines(
          `Wrote ${output.path}, with ${plural(output.work_total, "work item")}.`,
          output.detailed < output.work_total &&
            `Only ${output.detailed} have their criteria, history and context in it. For all of them: awr board`,
          output.problems
        )
})

export const operations = [board]
