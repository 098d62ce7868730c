import * as Effect from "effect/Effect"
import { identityIn } from "../../services/Call.ts"
import type { ServicesFor } from "../../services/Services.ts"
import { catalog, operationsUnder } from "../runtime/catalog.ts"
import { explaining, invoke, refusedBy } from "../runtime/invoke.ts"
import { RunningCommand, type Operation, type Reply } from "../runtime/operation.ts"
import { version } from "../version.ts"
import { peekAtArguments } from "./argv.ts"
import { choose } from "./choose.ts"
import { runAsCommand } from "./command.ts"
import { displayOn, silentDisplay } from "./display.ts"
import { commandHelp } from "./help.ts"
import { readInput, type Given } from "./input.ts"
import type { Invocation } from "./invocation.ts"
import { harmless, printerFor, printText } from "./output.ts"

/** Runs the command that the arguments name, and gives its exit code. Every failure is reported here, once. */
export const runCommand = (invocation: Invocation, servicesFor: ServicesFor): Effect.Effect<number> => {
  const { args, terminal, cwd, env, program, ask } = invocation
  const { notices, printNotices, printReply, printFailure } = printerFor(terminal)
  const progress = (text: string) => invocation.progress?.(harmless(text))
  const first = peekAtArguments(args)
  let json = first.json
  const announce = (reply: Reply) => printReply(reply, json)

  const confirm =
    ask &&
    Effect.fnUntraced(function* (plan: string, question: string) {
      printNotices()
      printText(terminal, plan)
      const answer = yield* ask(`\n${question} [Y/n] `)
      return answer !== undefined && /^(y|yes|)$/i.test(answer.trim())
    })

  const handle = Effect.fnUntraced(function* (operation: Operation, given: Given & { readonly help: boolean }) {
    json = given.json
    if (given.help)
      return printText(terminal, commandHelp(operation, yield* operationsUnder(operation.name.split(" "))))
    const launch = { project: given.project, cwd, env, program, progress }
    const run = readInput(operation, given.fields, yield* Effect.cached(invocation.stdin)).pipe(
      Effect.flatMap(({ fields, refuse }) => operation.run(fields, { refuse })),
      Effect.tap(announce),
      Effect.provideService(RunningCommand, {
        catalog,
        servicesFor,
        launch,
        announce,
        confirm: json ? undefined : confirm,
        display: json ? silentDisplay : displayOn(terminal)
      })
    )
    const { failure } = yield* invoke(
      servicesFor(launch),
      { identity: identityIn(env), countsTokens: json, notices },
      run
    )
    if (failure) return yield* Effect.fail(refusedBy(failure))
  })

  return Effect.gen(function* () {
    if (first.version && first.words.length === 0) return printText(terminal, `awr ${version}`)
    const operation = yield* Effect.mapError(choose(first), refusedBy)
    if (typeof operation === "string") return printText(terminal, operation)
    if (operation.cli.endsOnSignal) invocation.releaseSignals?.()
    yield* runAsCommand(operation, args, (given) => handle(operation, given))
  }).pipe(
    Effect.onInterrupt(() => Effect.sync(printNotices)),
    Effect.catchAllDefect((defect) => explaining(Effect.die(defect))),
    Effect.match({
      onSuccess: () => 0,
      onFailure: ({ failure, exitCode }) => {
        printFailure(failure, json)
        return exitCode
      }
    })
  )
}
