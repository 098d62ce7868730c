// On the command line the pinned program is this one, so a step's calls need no further process.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Services } from "../../../services/Services.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { runCli } from "../../cli/run.ts"
import type { Request } from "../../workflow/api.ts"
import { Program } from "../../workflow/program.ts"
import { openStore, type Store } from "../../workflow/state.ts"

const sendWithin = (services: Context.Context<Services>): Program["Type"]["send"] =>
  Effect.fnUntraced(function* ({ args, cwd, stdin }: Request) {
    const printed = { stdout: "", stderr: "" }
    const terminal = {
      out: (text: string) => void (printed.stdout += text),
      error: (text: string) => void (printed.stderr += text),
      colour: false
    }
    const there = Context.add(services, Workspace, { ...Context.get(services, Workspace), cwd })
    // The environment and the program's argv serve only to build services, and these are built.
    const invocation = { args, cwd, env: {}, program: [], terminal, stdin: Effect.succeed(stdin) }
    const exitCode = yield* runCli(invocation, () => Layer.succeedContext(there))
    return { exitCode, ...printed }
  })

export const onThisProgram = <A, E, R>(work: Effect.Effect<A, E, R>) =>
  Effect.provideServiceEffect(
    work,
    Program,
    Effect.map(Effect.context<Services>(), (services) => ({ send: sendWithin(services) }))
  )

export const step =
  <Input, A, E, R>(take: (store: Store, input: Input) => Effect.Effect<A, E, R>) =>
  (input: Input & { readonly workflow?: string }) =>
    onThisProgram(Effect.flatMap(openStore(input.workflow), (store) => take(store, input)))
