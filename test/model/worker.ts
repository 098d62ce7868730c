// A process that runs command lines on the live services and the driver's clock, and can be killed in the middle of one.
import Database from "better-sqlite3"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import fs from "node:fs"
import { fakeClock, Test } from "../../src/layers/Test.ts"
import { runCli } from "../../src/programs/cli/run.ts"
import { ReportsTokenCounts } from "../../src/services/Call.ts"
import { superviseWord } from "../../src/services/Workspace.ts"

let doom

/** At the chosen step the process kills itself, or tells the driver, whose signal then lands wherever it has got to. */
const step = (lastAct) => {
  if (!doom || doom.atLedger || --doom.step !== 0) return
  if (doom.fromOutside) return void fs.writeSync(1, "!")
  lastAct?.()
  process.kill(process.pid, "SIGKILL")
}

const watch = (owner, name, before) => {
  const original = owner[name]
  owner[name] = function (...args) {
    // Steps that are aimed at the ledger count from the first touch of it, or of a file named after it.
    if (doom && owner === fs && /work-ledger|TODO/.test(String(args[0]))) doom.atLedger = false
    if (doom) before(args, original)
    return original.apply(this, args)
  }
}

const watchWrites = () => {
  watch(Database.prototype, "prepare", ([sql]) => /^\s*(COMMIT|INSERT INTO (events|receipts))/.test(sql) && step())
  for (const name of ["renameSync", "linkSync", "fsyncSync"]) watch(fs, name, () => step())
  watch(fs, "writeFileSync", ([path, text], write) => step(() => write(path, text.slice(0, text.length / 2))))
}

const serve = async ({ args, cwd, agent, now, kill }) => {
  const reply = {}
  const terminal = { out: (text) => (reply.out = text), error: (text) => (reply.error = text), colour: false }
  const env = { PATH: process.env.PATH, NODE_PATH: process.env.NODE_PATH, HOME: cwd, USER: "tester", AWR_AGENT: agent }
  const invocation = { args: ["--json", ...args], cwd, env, program: process.argv.slice(0, 2), terminal }
  // Loading the tokenizer only to report a count would take longer than all else that a restart costs.
  const servicesFor = (launch) =>
    Layer.provideMerge(Test(launch, { clock: fakeClock(now).clock }), Layer.succeed(ReportsTokenCounts, false))
  doom = kill
  await Effect.runPromise(
    Effect.withTracerEnabled(runCli({ ...invocation, stdin: Effect.succeed("") }, servicesFor), false)
  )
  step()
  const doomed = doom?.step <= 0
  doom = undefined
  process.send({ ...reply, doomed })
}

if (process.argv[2] === superviseWord) void import("../../src/main/awr.ts")
else {
  watchWrites()
  process.on("message", serve)
}
