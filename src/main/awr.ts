import * as Effect from "effect/Effect"
import { Live } from "../layers/Live.ts"
import { runCli } from "../programs/cli/run.ts"
import { superviseWord } from "../services/Workspace.ts"
import { processTerminal, runToExit } from "./process.ts"

const [node = "", script = "", ...args] = process.argv
const launch = () => ({ cwd: process.cwd(), env: process.env, program: [node, script] })

const supervisor = (id = "") =>
  Effect.promise(() => import("../programs/supervise/run.ts")).pipe(
    Effect.flatMap(({ supervise }) => supervise(id)),
    Effect.provide(Live({ ...launch(), project: "." })),
    Effect.match({ onSuccess: () => 0, onFailure: () => 1 })
  )

runToExit(
  Effect.suspend(() =>
    args[0] === superviseWord ? supervisor(args[1]) : runCli({ ...launch(), args, ...processTerminal() }, Live)
  )
)
