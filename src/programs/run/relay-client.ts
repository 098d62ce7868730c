// The agent's end of the relay.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Schema from "effect/Schema"
import { randomUUID } from "node:crypto"
import * as fs from "node:fs"
import { basename, join } from "node:path"
import { messageOf } from "../../services/domain/causes.ts"
import { explain, Io } from "../../services/domain/errors.ts"
import { peekAtArguments } from "../cli/argv.ts"
import type { Invocation } from "../cli/invocation.ts"
import { printerFor } from "../cli/output.ts"
import { relayPollMs, RelayReply, RelayRequest } from "./relay-messages.ts"

/** AWR_RUN_LOG lies beside the journal. An agent that is told of it, and may write it, needs no relay. */
export const needsRelay = (env: Invocation["env"]): boolean =>
  Either.isLeft(Either.try(() => fs.closeSync(fs.openSync(env["AWR_RUN_LOG"] ?? "", "r+"))))

export const callThroughRelay = ({ args, env, stdin, terminal }: Invocation): Effect.Effect<number> =>
  Effect.gen(function* () {
    const folder = env["AWR_RELAY"] ?? ""
    const path = join(folder, randomUUID())
    const inFolder = <A>(step: () => A) =>
      Effect.try({
        try: step,
        catch: (cause) =>
          new Io({
            message: `The runner that started this agent cannot be reached: ${messageOf(cause)}.`,
            hint: "End your turn. The task will be taken up again."
          })
      })
    const request = Schema.encodeSync(RelayRequest)({
      args,
      stdin: args.some((arg) => /(^|=)-$/.test(arg)) ? yield* stdin : ""
    })
    yield* inFolder(() => {
      fs.mkdirSync(folder, { recursive: true })
      fs.writeFileSync(`${path}.draft`, request)
      fs.renameSync(`${path}.draft`, `${path}.request`)
    })
    // The runner removes the folder when the attempt ends.
    while (!(yield* inFolder(() => fs.readdirSync(folder))).includes(`${basename(path)}.reply`))
      yield* Effect.sleep(relayPollMs)
    const reply = yield* inFolder(() => Schema.decodeSync(RelayReply)(fs.readFileSync(`${path}.reply`, "utf8")))
    terminal.out(reply.stdout)
    terminal.error(reply.stderr)
    return reply.code
  }).pipe(
    Effect.catchAll((error) =>
      Effect.as(
        Effect.sync(() => printerFor(terminal).printFailure(explain(error), peekAtArguments(args).json)),
        1
      )
    )
  )
