// A remote client's call, inside the project that it was granted.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isAbsolute, relative, resolve, sep } from "node:path"
import { Files } from "../../../services/Files.ts"
import type { ServicesFor } from "../../../services/Services.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { RuleViolation, SourceConflict } from "../../../services/domain/errors.ts"
import { localPath } from "../../core/completion/evidence.ts"
import { findSession, nameUnder } from "../../core/sessions/caller.ts"
import { keepingLayers } from "../../runtime/invoke.ts"
import type { Arguments } from "../adapters.ts"
import { callTool } from "../call.ts"
import { callOf, type CallParams, type ServerOptions, toolNamed } from "../server.ts"
import { loadTools, type Tool } from "../tools.ts"
import type { ServedProject } from "./registry.ts"

export interface RemoteCall {
  readonly client: string
  readonly params: CallParams
}

/** Shorter than a command's, because the project's other calls wait meanwhile. */
const lockTimeoutMs = 15_000

const pathArguments = ["report", "locator"]

/** A pull can replace the manifest, and with it the journal that the grant was meant for. */
const refuseOtherProject = Effect.fnUntraced(function* ({ key, id }: ServedProject) {
  if ((yield* (yield* SourceIndex).project).id === id) return
  return yield* new SourceConflict({
    message: `The manifest of ${key} no longer has the project_id that is registered.`,
    hint: "Ask the server's operator to restore the manifest, or to correct the registry and restart."
  })
})

/** The words are the same whether or not the path exists, and the manifest's further roots do not count. */
const refuseOutside = Effect.fnUntraced(function* (name: string, locator: string) {
  const { root } = yield* Workspace
  const path = resolve(root, localPath(locator))
  const ways = [path, ...Option.toArray(yield* (yield* Files).realPath(path))].map((it) => relative(root, it))
  if (!ways.some((way) => isAbsolute(way) || way.split(sep)[0] === "..")) return
  return yield* new RuleViolation({
    message: `${name} lies outside the project.`,
    hint: "Give a path from the project's root.",
    details: { rule: "path_outside_project" }
  })
})

const refuseForeignSession = Effect.fnUntraced(function* (client: string, id: string) {
  if ((yield* findSession(id)).caller.name.startsWith(nameUnder(client, ""))) return
  return yield* new RuleViolation({
    message: `That session is not ${client}'s. Nothing was done.`,
    hint: "Take its work over in a session of your own: awr_session_resume, or awr_start with take_over.",
    details: { rule: "foreign_session" }
  })
})

const admit = Effect.fnUntraced(function* (project: ServedProject, client: string, tool: Tool, args: Arguments) {
  yield* refuseOtherProject(project)
  for (const name of pathArguments) if (typeof args[name] === "string") yield* refuseOutside(name, args[name])
  // There `session` is the predecessor, and the call acts in a new one.
  const resumes = tool.listing.name === "awr_session_resume"
  if (tool.write && !resumes && typeof args["session"] === "string")
    yield* refuseForeignSession(client, args["session"])
})

export const openProject = Effect.fnUntraced(function* (
  project: ServedProject,
  settings: ServerOptions,
  servicesFor: ServicesFor
) {
  const tools = yield* loadTools(settings.tools, "http")
  // These say who started the server, not who calls it.
  const { AWR_AGENT, CODEX_THREAD_ID, CLAUDE_CODE_SESSION_ID, ...env } = settings.env
  const services = yield* keepingLayers(servicesFor)
  const options = { ...settings, project: project.root, cwd: project.root, env }
  return ({ client, params }: RemoteCall) => {
    const tool = toolNamed(tools, params.name)
    const call = callOf(tool, params, options, client)
    const identity = { ...call.identity, remoteClient: client }
    return callTool({ ...call, identity, lockTimeoutMs, admit: (args) => admit(project, client, tool, args) }, services)
  }
})
