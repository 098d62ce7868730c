// Hints are written for the shell. They stay as they are, since they may quote the user's text, and gain a key.
import type { Failure } from "../../services/domain/errors.ts"
import { toolTable } from "./table.ts"
import type { ToolSet } from "./tools.ts"

const offeredIn = (set: ToolSet) =>
  Object.entries(toolTable).flatMap(([name, { operation = {}, fields = "", core }]) => {
    const taken = set === "core" ? core : fields
    const commands = typeof operation === "string" ? [["", operation]] : Object.entries(operation)
    return taken === undefined
      ? []
      : commands.map(([action, command]) => ({
          command: `awr ${command}`,
          tool: `awr_${name}`,
          action,
          fields: taken.replaceAll("!", "").split(" ")
        }))
  })

/** A shell on the server is another caller than the remote client, so a bare `awr verify` would find no work. */
export const verifyingRemotely =
  "Over HTTP, awr verify must run in the project's folder on the server, with --session ID before the --. There, awr session list gives the ID."

export const withRemoteAdvice = (failure: Failure): Failure =>
  failure.hint.includes("awr verify") ? { ...failure, hint: `${failure.hint}\n${verifyingRemotely}` } : failure

/** A flag belongs to the command before it, or else to the tool that was called. */
export const withToolNames = (failure: Failure, called: string, set: ToolSet): Failure => {
  const offered = offeredIn(set)
  const meanings = new Set<string>()
  let about = offered.find(({ tool }) => tool === called)
  for (const [words] of `${failure.message}\n${failure.hint}`.matchAll(
    /\bawr( [a-z][a-z-]*)+|(?<!\S)--[a-z][a-z-]*/g
  )) {
    if (words.startsWith("awr")) {
      about = offered.find(({ command }) => `${words} `.startsWith(`${command} `))
      if (about) meanings.add(`${about.command} is ${about.tool}${about.action && ` with action ${about.action}`}`)
    } else {
      const name = words.slice(2).replaceAll("-", "_")
      const field = about?.fields.find((field) => field === name || field === `${name}s`)
      if (field) meanings.add(`${words} is ${field}`)
    }
  }
  return meanings.size === 0 ? failure : { ...failure, hint: `${failure.hint}\nOver MCP, ${[...meanings].join("; ")}.` }
}
