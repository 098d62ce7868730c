import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import { spawn } from "node:child_process"
import { once } from "node:events"
import { createInterface } from "node:readline"
import { onTestFinished } from "vitest"
import { Test } from "../../src/layers/Test.ts"
import { runCli } from "../../src/programs/cli/run.ts"
import { builtAwr } from "./project.ts"

/** A board served in this process, on the test Layer and the project's own clock. */
export const boardOf = async (project, ...flags) => {
  const program = [process.execPath, builtAwr]
  const { url, control_url } = await new Promise((resolve, reject) => {
    const terminal = { out: (text) => resolve(JSON.parse(text)), error: reject, colour: false }
    const invocation = { args: ["board", "--json", ...flags], cwd: project.root, env: project.env, program, terminal }
    const servicesFor = (launch) => Test(launch, { clock: project.time.clock })
    const fiber = Effect.runFork(runCli({ ...invocation, stdin: Effect.succeed("") }, servicesFor))
    onTestFinished(() => Effect.runPromise(Fiber.interrupt(fiber)))
  })
  const ask = async (path) => (await fetch(url + path)).json()
  return {
    url,
    control_url,
    ask,
    pulse: () => ask("pulse"),
    plan: () => ask("plan"),
    item: (key) => ask(`item?${new URLSearchParams({ key })}`),
    act: async (action) => {
      const headers = { "Content-Type": "application/json" }
      return (await fetch(`${control_url}act`, { method: "POST", headers, body: JSON.stringify(action) })).json()
    }
  }
}

/** The built program's board, in a process of its own and on the real clock. */
export const spawnBoard = async ({ root, env }, ...flags) => {
  const child = spawn(process.execPath, [builtAwr, "board", "--json", ...flags], {
    cwd: root,
    env,
    stdio: ["ignore", "pipe", "inherit"]
  })
  const exited = once(child, "exit")
  const { value: line } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
  const stop = async (signal = "SIGTERM") => (child.kill(signal), child.kill("SIGCONT"), (await exited)[0])
  onTestFinished(() => stop())
  return { ...JSON.parse(line), stop, signal: (name) => child.kill(name) }
}
