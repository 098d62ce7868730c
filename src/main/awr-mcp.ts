import * as Effect from "effect/Effect"
import { realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { Live } from "../layers/Live.ts"
import { printerFor, printText } from "../programs/cli/output.ts"
import { projectWord, readOptions, usage } from "../programs/mcp/options.ts"
import { makeServer } from "../programs/mcp/server.ts"
import { stdioTransport } from "../programs/mcp/stdio.ts"
import { explaining } from "../programs/runtime/invoke.ts"
import { version } from "../programs/version.ts"
import { processTerminal } from "./process.ts"

const [node = "", script = "", ...args] = process.argv
const { terminal } = processTerminal()

const overHttp = Effect.promise(() => import("./mcp-http.ts"))

// Without --listen, only standard input keeps the process alive. Once it closes, the calls under way are answered and the process ends.
Effect.gen(function* () {
  if (args[0] === projectWord) return yield* (yield* overHttp).serveProject(args[1] ?? "")
  const options = yield* readOptions(args)
  if (options.help || options.version) return printText(terminal, options.help ? usage : `awr-mcp ${version}`)
  // An installed bin is a link, and awr's own script lies beside its target.
  const program = [node, join(dirname(realpathSync(script)), "awr.cjs")]
  if (options.http) {
    const settings = { ...options, cwd: process.cwd(), program }
    return yield* (yield* overHttp).serveRegistry(options.http, settings, script, terminal)
  }
  const server = yield* makeServer({ ...options, cwd: process.cwd(), env: process.env, program }, Live)
  // A host that has stopped reading has left.
  process.stdout.on("error", () => process.stdin.destroy())
  yield* Effect.promise(() => server.connect(stdioTransport(process.stdin, process.stdout)))
}).pipe(
  explaining,
  Effect.catchAll(({ failure, exitCode }) =>
    Effect.sync(() => {
      printerFor(terminal).printFailure(failure, false)
      process.exitCode = exitCode
    })
  ),
  Effect.runFork
)
