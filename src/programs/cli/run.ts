import * as Effect from "effect/Effect"
import { identityIn, withNotices } from "../../services/Call.ts"
import type { ServicesFor } from "../../services/Services.ts"
import { catalog, operationsUnder } from "../runtime/catalog.ts"
import { explaining, invoke, refusedBy } from "../runtime/invoke.ts"
import { type Reply, RunningCommand } from "../runtime/operation.ts"
import { parametersOf } from "../runtime/parameters.ts"
import { version } from "../version.ts"
import { peekAtArguments, prepare } from "./argv.ts"
import { choose } from "./choose.ts"
import { commandHelp } from "./help.ts"
import { readInput, type Stdin } from "./input.ts"
import { harmless, printFailure, printJson, printNotices, printText, type Terminal } from "./output.ts"

export interface Invocation {
  readonly args: ReadonlyArray<string>
  readonly cwd: string
  readonly env: Readonly<Record<string, string | undefined>>
  readonly program: ReadonlyArray<string>
  readonly stdin: Stdin
  readonly terminal: Terminal
  readonly progress?: (text: string) => void
  readonly releaseSignals?: () => void
}

const hookPatienceMs = 2000

/** Runs one command line and gives its exit code. Every failure is reported here, once. */
export const runCli = (invocation: Invocation, servicesFor: ServicesFor) => {
  const { terminal, cwd, env, program } = invocation
  const progress = (text: string) => invocation.progress?.(harmless(text))
  const args = invocation.args[0] === "help" ? [...invocation.args.slice(1), "--help"] : invocation.args
  const first = peekAtArguments(args)
  let json = first.json
  let advisory = false
  const readCommandLine = Effect.gen(function* () {
    if (first.version && first.words.length === 0) return `awr ${version}`
    const operation = yield* choose(first)
    if (typeof operation === "string") return operation
    advisory = operation.cli.advisory ?? false
    if (operation.cli.endsOnSignal) invocation.releaseSignals?.()
    const parameters = parametersOf(operation)
    const { project, words, help, ...prepared } = yield* prepare(operation.name, args, parameters)
    json = prepared.json
    return help
      ? commandHelp(operation, yield* operationsUnder(operation.name.split(" ")))
      : { operation, parameters, project, words }
  })
  const notices: Array<string> = []
  const announce = ({ output, summary, text }: Reply) => {
    if (json) return printJson(terminal, withNotices(summary ?? output, notices))
    printNotices(terminal, notices.splice(0))
    printText(terminal, text())
  }

  return Effect.gen(function* () {
    const command = yield* explaining(readCommandLine)
    if (typeof command === "string") return printText(terminal, command)
    const { operation, parameters, project, words } = command
    const stdin = yield* Effect.cached(invocation.stdin)
    const launch = { project, cwd, env, program, progress }
    const lockTimeoutMs = advisory ? hookPatienceMs : undefined
    const call = { identity: identityIn(env), countsTokens: json, lockTimeoutMs, notices }
    const run = readInput(operation, parameters, words, stdin).pipe(
      Effect.flatMap(({ fields, refuse }) => operation.run(fields, { refuse })),
      Effect.tap(announce),
      Effect.provideService(RunningCommand, { catalog, servicesFor, launch, announce })
    )
    const { failure } = yield* invoke(servicesFor(launch), call, run)
    if (failure) return yield* Effect.fail(refusedBy(failure))
  }).pipe(
    Effect.match({
      onSuccess: () => 0,
      onFailure: ({ failure, exitCode }) => {
        if (!json) printNotices(terminal, notices.splice(0))
        printFailure(terminal, withNotices(failure, notices), json)
        return advisory ? Number(json) : exitCode
      }
    })
  )
}
