// The driver's handle on a worker, which starts again after each kill.
import { fork } from "node:child_process"
import { once } from "node:events"

const patienceMs = 300_000

export const workerOf = ({ script, modules }) => {
  let child, closed
  const start = () => {
    const env = { PATH: process.env.PATH, NODE_PATH: modules }
    const started = fork(script, {
      env,
      execArgv: ["--min-semi-space-size=32"],
      stdio: ["ignore", "pipe", "inherit", "ipc"]
    })
    started.stdout.on("data", () => started.kill("SIGKILL"))
    closed = once(started, "close").finally(() => (child = undefined))
    child = started
  }
  return {
    /** Gives `out` or `error` if the command answered, and `killed` if its process is gone. Both can happen. */
    run: async (request) => {
      if (!child) start()
      let reply, hung
      const timer = setTimeout(() => (hung = child.kill("SIGKILL")), patienceMs)
      const ending = await new Promise((resolve) => {
        const onClose = (code, signal) => resolve(signal ?? `exit code ${code}`)
        child.once("close", onClose).once("message", (message) => {
          reply = message
          if (reply.doomed) return
          child.off("close", onClose)
          resolve(undefined)
        })
        child.send(request)
      })
      clearTimeout(timer)
      if (ending) await closed
      if (hung || (ending && !(request.kill && ending === "SIGKILL")))
        throw new Error(`The worker ${hung ? "hung" : `ended with ${ending}`} in: ${request.args.join(" ")}`)
      const [out, error] = [reply?.out, reply?.error].map((text) => text && JSON.parse(text))
      return { out, error, killed: ending !== undefined }
    },
    stop: async () => {
      child?.kill()
      await closed
    }
  }
}
