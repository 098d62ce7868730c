import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { resolve } from "node:path"
import { NotInitialized, Unsupported } from "../../services/domain/errors.ts"
import { Texts } from "../../services/domain/facts.ts"
import { plural } from "../../services/domain/wording.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { ReportsTokenCounts } from "../../services/Tokenizer.ts"
import { Workspace } from "../../services/Workspace.ts"
import { between, optional, text } from "../operations/fields.ts"
import { type Command, defineOperation, Foreground } from "../operations/operation.ts"
import { lines } from "../operations/text.ts"

const Serving = Schema.Struct({ ok: Schema.Boolean, url: Schema.String })

const Saved = Schema.Struct({
  ok: Schema.Boolean,
  path: Schema.String,
  work_total: Schema.Number,
  /** How many items have their criteria, history and context in the file. */
  detailed: Schema.Number,
  problems: Texts
})

const save = Effect.fnUntraced(function* (file: string) {
  const { freezeTo } = yield* Effect.promise(() => import("./freeze.ts"))
  const path = resolve((yield* Workspace).cwd, file)
  const { pulse, plan, items } = yield* freezeTo(path)
  const problems = pulse.problems.map(({ message }) => message)
  return { ok: true, path, work_total: plan.cards.length, detailed: items.length, problems }
})

const serveUntilStopped = Effect.fnUntraced(function* (port: number, command: Command) {
  // Any other fault may be mended while the board is open, so the page reports it.
  yield* Effect.catchAll((yield* SourceIndex).project, (error) =>
    error instanceof NotInitialized ? error : Effect.void
  )
  const [{ serve }, { answersFrom }] = yield* Effect.promise(() =>
    Promise.all([import("./server.ts"), import("./answers.ts")])
  )
  const url = yield* serve(port, answersFrom(command.services))
  command.announce({ ok: true, url } satisfies typeof Serving.Type)
  return yield* Effect.never
}, Effect.scoped)

const show = Effect.fnUntraced(
  function* ({ port = 0, html }: { port?: number; html?: string }) {
    const command = yield* Foreground
    if (!command)
      return yield* new Unsupported({ message: "Only a command can show the board.", hint: "Run: awr board" })
    return html === undefined
      ? yield* serveUntilStopped(port, command)
      : yield* Effect.provide(save(html), command.services)
  },
  // Services note this when they are built, which is why even a saved board opens its own.
  Effect.provideService(ReportsTokenCounts, true)
)

const board = defineOperation({
  name: "board",
  description: "See in a browser who holds what, what needs you, and what is really done",
  cli: { example: "awr board --port 4700" },
  input: Schema.Struct({
    port: optional(between(0, 65_535), "Listen on this port of 127.0.0.1 (default: any free one)"),
    html: text("Write the board to this file instead of serving it")
  }).pipe(
    Schema.filter(({ port, html }) => port === undefined || html === undefined || "Give --port or --html, not both")
  ),
  output: Schema.Union(Serving, Saved),
  handler: show,
  render: (output) =>
    "url" in output
      ? lines(`The board is at ${output.url}`, "It follows the project until you press Ctrl-C.")
      : lines(
          `Wrote ${output.path}, with ${plural(output.work_total, "work item")}.`,
          output.detailed < output.work_total &&
            `Only ${output.detailed} have their criteria, history and context in it. For all of them: awr board`,
          output.problems
        )
})

export const operations = [board]
