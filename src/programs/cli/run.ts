import * as Effect from "effect/Effect"
import type { ServicesFor } from "../../services/Services.ts"
import { peekAtArguments } from "./argv.ts"
import type { Invocation } from "./invocation.ts"

/** Runs one command line and gives its exit code. Only the program that it names is loaded. */
export const runCli = (invocation: Invocation, servicesFor: ServicesFor): Effect.Effect<number> => {
  const args = invocation.args[0] === "help" ? [...invocation.args.slice(1), "--help"] : invocation.args
  const [noun, verb] = peekAtArguments(args).words
  const program = Effect.promise(async () => {
    if (noun === "client" && verb === "hook") return (await import("../hook/run.ts")).runHook
    const relay = invocation.env["AWR_RELAY"] ? await import("../run/relay-client.ts") : undefined
    return relay?.needsRelay(invocation.env) ? relay.callThroughRelay : (await import("./execute.ts")).runCommand
  })
  return Effect.flatMap(program, (run) => run({ ...invocation, args }, servicesFor))
}
