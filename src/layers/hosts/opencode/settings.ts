import type { HostSetup } from "../../../services/ClientHooks.ts"
import { serverEntryEdit } from "../../../services/domain/setup/json-settings.ts"
import {
  hookCommand,
  hookSeconds,
  hookWords,
  serverWords,
  stopFlags,
  type Wiring
} from "../../../services/domain/setup/managed-files.ts"
import { ownFileEdit, skillFile } from "../../../services/domain/setup/skill.ts"

/** OpenCode has no command hooks, so this module calls AWR's. The system prompt outlasts a compaction. */
const plugin = (wiring: Wiring) => `// ${hookCommand("opencode", wiring, ...stopFlags(wiring))}
import { execFile } from "node:child_process"

const [program, ...words] = ${JSON.stringify(hookWords("opencode", wiring, ...stopFlags(wiring)))}

export const Awr = async ({ client, directory }) => {
  const contexts = new Map()
  const sentBack = new Set()
  const send = (hook_event_name, session_id, more) =>
    new Promise((resolve) => {
      const hook = execFile(program, words, { cwd: directory, timeout: ${hookSeconds.usual * 1000} }, (error, output) =>
        resolve(error || !output.startsWith("{") ? {} : JSON.parse(output))
      )
      hook.stdin.on("error", () => {}).end(JSON.stringify({ hook_event_name, session_id, cwd: directory, ...more }))
    })
  return {
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.OPENCODE_SESSION_ID = sessionID
    },
    "chat.message": async ({ sessionID }) => {
      contexts.set(sessionID, send(contexts.has(sessionID) ? "UserPromptSubmit" : "SessionStart", sessionID))
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      const { context } = (await contexts.get(sessionID)) ?? {}
      if (context) system.push(context)
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (type === "session.compacted") contexts.set(id, send("PostCompact", id))
      if (type !== "session.idle") return
      const { reason } = await send("Stop", id, { stop_hook_active: sentBack.delete(id) })
      if (!reason) return
      sentBack.add(id)
      await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text: reason }] } })
    }
  }
}
`

export const setup = (wiring: Wiring): HostSetup => ({
  files: [
    { path: ".opencode/plugins/awr.js", edit: ownFileEdit("the plugin", plugin(wiring), (line) => `// ${line}`) },
    { path: "opencode.json", edit: serverEntryEdit("mcp", { type: "local", command: serverWords(wiring) }) },
    skillFile()
  ],
  trust: "Start opencode in the project's root. It loads the plugin without asking."
})
