import * as Effect from "effect/Effect"
import { explain, type Failure, internalFailure } from "../../services/domain/errors.ts"
import { ReportsTokenCounts } from "../../services/Tokenizer.ts"
import { LockPatience } from "../../services/Workspace.ts"
import { Foreground, OtherProjects, type ServicesFor, summaryAskedFor } from "../operations/operation.ts"
import { onlyMetDamagedIndex } from "../operations/write-outcome.ts"
import { version } from "../version.ts"
import { glance, prepare } from "./argv.ts"
import { choose, operationsUnder } from "./choose.ts"
import { parametersOf } from "./flags.ts"
import { commandHelp } from "./help.ts"
import { readInput, type Stdin } from "./input.ts"
import { exitCodeOf, harmless, printFailure, printJson, printText, type Terminal } from "./output.ts"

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
  const first = glance(args)
  let json = first.json
  let advisory = false
  const fail = (failure: Failure, exitCode: number) =>
    Effect.sync(() => {
      printFailure(terminal, failure, json)
      return advisory ? Number(json) : exitCode
    })

  return Effect.gen(function* () {
    if (first.version && first.words.length === 0) return printText(terminal, `awr ${version}`)
    const operation = yield* choose(first)
    if (typeof operation === "string") return printText(terminal, operation)

    advisory = operation.cli.advisory ?? false
    if (operation.cli.endsOnSignal) invocation.releaseSignals?.()
    const parameters = parametersOf(operation)
    const { project, words, help, ...prepared } = yield* prepare(operation.name, args, parameters)
    json = prepared.json
    if (help) return printText(terminal, commandHelp(operation, yield* operationsUnder(operation.name.split(" "))))

    const stdin = yield* Effect.cached(invocation.stdin)
    const services = servicesFor({ project, cwd, env, program, progress, freshness: "source_refresh" })
    const print = (input: unknown) => (output: unknown) =>
      json
        ? printJson(terminal, summaryAskedFor(operation, output, input) ?? output)
        : printText(terminal, operation.render(output, input))
    const { input, output } = yield* Effect.Do.pipe(
      Effect.bind("input", () => readInput(operation, parameters, words, stdin)),
      Effect.bind("output", ({ input }) =>
        Effect.provideService(operation.handler(input), Foreground, { services, announce: print(input) })
      ),
      Effect.provide(services),
      (attempt) => Effect.catchIf(attempt, onlyMetDamagedIndex, () => attempt),
      Effect.provideService(OtherProjects, servicesFor),
      Effect.provideService(ReportsTokenCounts, json),
      Effect.provideService(LockPatience, advisory ? hookPatienceMs : yield* LockPatience)
    )
    print(input)(output)
    return yield* operation.failure?.(output, input) ?? Effect.void
  }).pipe(
    Effect.as(0),
    Effect.catchAll((error) => fail(explain(error), exitCodeOf(error))),
    Effect.catchAllDefect((defect) => fail(internalFailure(defect), 1))
  )
}
