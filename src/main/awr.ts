import * as Effect from "effect/Effect"
import { Live } from "../layers/Live.ts"
import { runCli } from "../programs/cli/run.ts"
import { processTerminal, runToExit } from "./process.ts"

const invocation = { args: process.argv.slice(2), env: process.env, ...processTerminal() }

runToExit(Effect.suspend(() => runCli({ ...invocation, cwd: process.cwd() }, Live)))
