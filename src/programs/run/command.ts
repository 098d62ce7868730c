// The command that starts an agent.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { basename, delimiter, resolve } from "node:path"
import { ClientHooks } from "../../services/ClientHooks.ts"
import { InvalidInput } from "../../services/domain/errors.ts"
import { Host, knownHosts } from "../../services/domain/hosts/known.ts"
import { commandLine } from "../../services/domain/journal/executions.ts"
import { shellWord, slugOf } from "../../services/domain/text/wording.ts"
import { isA } from "../../services/matching.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { hostCommands } from "../core/hosts/commands.ts"
import type { AgentCommand } from "./context.ts"

const cannotStart = (message: string, hint: string) =>
  new InvalidInput({ message, hint, details: { rule: "agent_unavailable" } })

/** A path is taken from the user's folder, since a worktree lacks what is not committed. */
const locate = Effect.fnUntraced(function* (program: string) {
  const { cwd, searchPath } = yield* Workspace
  const isPath = /[\\/]/.test(program)
  const endings = process.platform === "win32" ? ["", ".exe", ".cmd"] : [""]
  const places = (isPath ? [cwd] : searchPath.split(delimiter)).flatMap((folder) =>
    endings.map((ending) => resolve(folder, program + ending))
  )
  const found = yield* Effect.findFirst(places, (place) => Effect.orElseSucceed(isA("file")(place), () => false))
  if (Option.isSome(found)) return isPath ? found.value : program
  return yield* cannotStart(
    `The agent's program was not found${isPath ? "" : " on the PATH"}: ${program}`,
    /\s/.test(program)
      ? `No shell reads the command. Leave out the quotes, or use one: awr run -- sh -c ${shellWord(program)}`
      : "Install it, or name another after --."
  )
})

export const agentCommand = Effect.fnUntraced(function* (
  client: Host | undefined,
  given: ReadonlyArray<string>,
  checks: ReadonlyArray<string>
) {
  const name = client ?? (slugOf(basename(given[0] ?? "").replace(/\.\w+$/, "")) || "agent")
  const host = Schema.is(Host)(name) ? yield* (yield* ClientHooks).headless(name) : undefined
  if (client && !host)
    return yield* cannotStart(
      `AWR has no tested way to run ${knownHosts[client].title} unattended.`,
      "Give its command yourself: awr run -- COMMAND"
    )
  const awr = commandLine((yield* hostCommands()).awr)
  const {
    argv: [program = "", ...args],
    env = {}
  } = client && host ? host.command({ awr, checks }) : { argv: given }
  const command: AgentCommand = {
    name,
    argv: [yield* locate(program), ...args],
    env,
    awr,
    isConfined: client !== undefined,
    usage: host?.usage
  }
  return command
})

const inherited = [
  "CLAUDECODE",
  "CLAUDE_CODE_ENTRYPOINT",
  "CLAUDE_PID",
  "CLAUDE_PROJECT_DIR",
  "CODEX_SESSION_ID",
  "GEMINI_SESSION_ID",
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "AWR_RELAY",
  "AWR_RUN_LOG"
]

/** Unsets what would make an agent pass for the conversation, or use the repository, that the runner was started from. */
export const withoutInherited: Launch["env"] = Object.fromEntries(
  [
    ...inherited,
    ...Object.values(knownHosts).flatMap((host) =>
      [host.conversationVariable ?? [], host.presenceVariable ?? []].flat()
    )
  ].map((name) => [name, undefined])
)
