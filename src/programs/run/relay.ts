// The runner's end of the relay. It serves an agent's calls for its own task and the project's checks, and no others.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { join } from "node:path"
import { explain, RuleViolation } from "../../services/domain/errors.ts"
import { commandLine } from "../../services/domain/journal/executions.ts"
import { limits } from "../../services/domain/limits.ts"
import { manifestPath } from "../../services/domain/sources/manifest.ts"
import { Files } from "../../services/Files.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { peekAtArguments, splitArguments } from "../cli/argv.ts"
import { printerFor } from "../cli/output.ts"
import { globalParameters, parametersOf } from "../runtime/parameters.ts"
import type { Run } from "./context.ts"
import { relayFolder, relayPollMs, RelayReply, RelayRequest } from "./relay-messages.ts"

const served = [
  ...["start", "save", "verify", "done", "stop", "add", "note", "status", "ready", "search"],
  ...["work show", "work list", "work history", "context compile", "decision list", "decision show", "execution show"]
]

const namesAnother = ["project", "session", "conversation", "agent", "take_over"]

const refusalOf = Effect.fnUntraced(function* (run: Run, root: string, args: ReadonlyArray<string>) {
  const first = peekAtArguments(args)
  if (first.words.length === 0 && (first.help || first.version) && args.length === 1) return undefined
  const operation = yield* run.catalog.find(first.words)
  if (!operation || !served.includes(operation.name)) return `it serves only awr ${served.join(", ")}`
  const { words, flags } = splitArguments(args, [...parametersOf(operation), ...globalParameters])
  const named = flags.find(({ parameter }) => namesAnother.includes(parameter?.field ?? ""))
  if (named) return `${named.name} would reach beyond your task`
  if (operation.name !== "verify") return undefined

  const { commands, prepare } = run.settings
  const given = words.slice(1)
  if (
    given.length > 0 &&
    !commands.some((line) => line === commandLine(given) || (given.length === 1 && line === given[0]))
  )
    return "it runs only the project's checks, with a bare awr verify"
  const now = yield* run.call(
    root,
    Effect.flatMap(SourceIndex, (index) => index.project)
  )
  const isChanged = now.verify?.commands.some((line) => !commands.includes(line)) || now.verify?.prepare !== prepare
  return isChanged ? `[verify] in ${manifestPath} is not as the run found it` : undefined
})

const answer = Effect.fnUntraced(function* (run: Run, root: string, env: Launch["env"], path: string) {
  const { args, stdin } = yield* (yield* Files)
    .readText(path, 2 * limits.inputBytes)
    .pipe(Effect.flatMap(Schema.decode(RelayRequest)))
  const printed = { stdout: [] as Array<Buffer>, stderr: [] as Array<Buffer> }
  const refusal = yield* refusalOf(run, root, args)
  if (refusal) {
    const error = new RuleViolation({
      message: `The runner does not make that call: ${refusal}.`,
      hint: 'If the task needs it, ask: awr save --next "…" --ask "QUESTION"'
    })
    const terminal = {
      out: () => {},
      error: (text: string) => void printed.stderr.push(Buffer.from(text)),
      colour: false
    }
    printerFor(terminal).printFailure(explain(error), peekAtArguments(args).json)
  }
  const ran = refusal
    ? undefined
    : yield* (yield* Supervisor).execute({
        argv: [...(yield* Workspace).program, ...args],
        cwd: root,
        env,
        input: stdin,
        onOutput: (chunk, stream) => printed[stream].push(chunk)
      })
  return {
    code: ran?.exit_code ?? 1,
    stdout: Buffer.concat(printed.stdout).toString(),
    stderr: Buffer.concat(printed.stderr).toString()
  }
})

/** Serves until the scope closes, and gives the folder to tell the agent of. `env` says who the agent is. */
export const serveRelay = Effect.fnUntraced(function* (run: Run, root: string, env: Launch["env"]) {
  const files = yield* Files
  const folder = join(root, relayFolder)
  const clear = Effect.ignore(files.removeFolder(folder, { contents: true }))
  yield* Effect.acquireRelease(clear, () => clear)
  const seen = new Set<string>()
  const reply = (name: string) =>
    answer(run, root, env, join(folder, name)).pipe(
      Effect.catchAll(({ message }) => Effect.succeed({ code: 1, stdout: "", stderr: `error: ${message}\n` })),
      Effect.flatMap((it) =>
        files.create(join(folder, name.replace(/request$/, "reply")), Schema.encodeSync(RelayReply)(it))
      ),
      Effect.ignore
    )
  const poll = Effect.gen(function* () {
    for (const { name } of yield* Effect.orElseSucceed(files.list(folder), () => [])) {
      if (name.endsWith(".request") && seen.size < seen.add(name).size) yield* Effect.forkScoped(reply(name))
    }
    yield* Effect.sleep(relayPollMs)
  })
  yield* Effect.forkScoped(Effect.forever(poll))
  return folder
})
