// Receives the lifecycle events of a host. It runs on every turn, so it loads neither @effect/cli nor the catalog.
import * as Effect from "effect/Effect"
import { identityIn } from "../../services/Call.ts"
import type { ServicesFor } from "../../services/Services.ts"
import { mistakeIn, peekAtArguments, splitArguments } from "../cli/argv.ts"
import { flagValue, givenIn, readInput } from "../cli/input.ts"
import type { Invocation } from "../cli/invocation.ts"
import { harmless, printerFor } from "../cli/output.ts"
import { hook } from "../commands/client/hook.ts"
import { launchAround } from "../runtime/checkouts.ts"
import { invoke } from "../runtime/invoke.ts"
import { globalParameters, helpFlag, parametersOf } from "../runtime/parameters.ts"

/** The host waits for its hook, so the hook does not wait long for another process. */
const lockTimeoutMs = 2000

/** A host takes 2 as an order to block, so a failure exits with 0. A script that asks for JSON gets 1. */
const exitCodeOnFailure = (json: boolean) => (json ? 1 : 0)

/** The command line prints the help, or words the mistake in the arguments. */
const explainUsage = Effect.fnUntraced(function* (invocation: Invocation, servicesFor: ServicesFor) {
  const { runCommand } = yield* Effect.promise(() => import("../cli/execute.ts"))
  const failed = (yield* runCommand(invocation, servicesFor)) !== 0
  return failed ? exitCodeOnFailure(peekAtArguments(invocation.args).json) : 0
})

/** Handles `awr client hook`, and gives its exit code. */
export const runHook = (invocation: Invocation, servicesFor: ServicesFor): Effect.Effect<number> => {
  const { args, terminal, stdin, cwd, env, program } = invocation
  const { words, flags } = splitArguments(args, [...parametersOf(hook), ...globalParameters])
  if (words.join(" ") !== hook.name || mistakeIn(hook.name, flags) || flags.some((it) => it.parameter === helpFlag)) {
    return explainUsage(invocation, servicesFor)
  }
  const entries = flags.flatMap(({ parameter, value }) =>
    parameter ? [[parameter.field, value === undefined || flagValue(parameter, value)] as const] : []
  )
  const { fields, project, json } = givenIn(Object.fromEntries(entries))
  const { notices, printReply, printFailure } = printerFor(terminal)
  const progress = (text: string) => invocation.progress?.(harmless(text))
  const receive = readInput(hook, fields, stdin).pipe(
    Effect.flatMap(({ fields, refuse }) => hook.run(fields, { refuse })),
    Effect.tap((reply) => printReply(reply, json))
  )
  const call = { identity: identityIn(env), countsTokens: json, notices, lockTimeoutMs }
  // A hook runs in the agent's folder. Outside the checkouts of the project that the host was started in, that project is meant.
  const launch = { project, cwd, env, program, progress }
  const home = env[`${String(fields["client"]).toUpperCase()}_PROJECT_DIR`]
  const located = project || !home || home === cwd ? Effect.succeed(launch) : launchAround(home, launch, servicesFor)
  return Effect.match(
    Effect.flatMap(located, (it) => invoke(servicesFor(it), call, receive)),
    {
      onSuccess: () => 0,
      onFailure: ({ failure }) => {
        printFailure(failure, json)
        return exitCodeOnFailure(json)
      }
    }
  )
}
