import type { HostSetup } from "../../../services/ClientHooks.ts"
import { conversationArgument } from "../../../services/domain/hosts/known.ts"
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

/** OpenCode has no command hooks, so this module calls AWR's. What AWR says stays with one message, so cached prompts hold. */
const plugin = (wiring: Wiring) => `// ${hookCommand("opencode", wiring, ...stopFlags(wiring))}
import { execFile } from "node:child_process"

const [program, ...words] = ${JSON.stringify(hookWords("opencode", wiring, ...stopFlags(wiring)))}

export const Awr = async ({ client, directory }) => {
  const conversations = new Set()
  const answers = new Map()
  const contextOfMessage = new Map()
  const sentBack = new Set()
  const stops = new Set()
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
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      if (tool.startsWith("awr_awr_")) args.${conversationArgument} = sessionID
    },
    "chat.message": async ({ sessionID }) => {
      const answer = await send(conversations.has(sessionID) ? "UserPromptSubmit" : "SessionStart", sessionID)
      conversations.add(sessionID)
      if (answer.context) answers.set(sessionID, answer)
    },
    "experimental.chat.messages.transform": async (_, { messages }) => {
      const { id, sessionID } = messages.findLast(({ info }) => info.role === "user")?.info ?? {}
      const { context } = (await answers.get(sessionID)) ?? {}
      answers.delete(sessionID)
      if (context) contextOfMessage.set(id, context)
      messages.forEach(({ info, parts }, at) => {
        const text = contextOfMessage.get(info.id)
        if (text) messages[at] = { info, parts: [...parts, { type: "text", text, synthetic: true }] }
      })
    },
    dispose: async () => {
      const open = [...conversations]
      conversations.clear()
      await Promise.all(stops)
      await Promise.all(open.map((id) => send("SessionEnd", id)))
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID
      if (!conversations.has(id)) return
      if (type === "session.compacted") answers.set(id, send("PostCompact", id))
      if (type !== "session.idle") return
      const stop = send("Stop", id, { stop_hook_active: sentBack.delete(id) })
      stops.add(stop)
      const { reason } = await stop
      stops.delete(stop)
      if (!reason || !conversations.has(id)) return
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
