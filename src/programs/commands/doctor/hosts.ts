// Whether each host that was set up can still reach AWR, and has done so.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Host, knownHosts } from "../../../services/domain/hosts/known.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { hostCommands } from "../../core/hosts/commands.ts"
import { earlierInstall } from "../../core/hosts/installed.ts"
import { install } from "../../core/hosts/settings.ts"
import { orFinding, type Diagnosis } from "./findings.ts"

const checkHost = Effect.fnUntraced(function* (client: Host) {
  const { checkout } = yield* Workspace
  const finding = (
    severity: Diagnosis["severity"],
    code: string,
    message: string,
    repair: string
  ): Array<Diagnosis> => [{ area: "hosts", severity, code, message, repair }]
  const { isSetUp, work, writable_root, insist, absolute } = yield* earlierInstall(client)
  const { pathWarning } = yield* hostCommands()
  const flags = `${work ? ` --work ${shellWord(work)}` : ""}${writable_root ? " --writable-root" : ""}${insist ? " --insist" : ""}`
  const command = `awr client install --client ${client}${flags}${absolute ? " --absolute" : ""} --accept`
  if (!isSetUp) return finding("note", "host_not_set_up", `${knownHosts[client].title} is not set up here.`, command)

  const { files, trust } = yield* install({ client, work, writable_root, insist, absolute })
  const outdated = files.filter(({ action }) => action === "create" || action === "update").map(({ path }) => path)
  if (outdated.length > 0) {
    const message = `AWR's entries for ${knownHosts[client].title} are missing, outdated or name another AWR in ${someOf(outdated)}.`
    return finding("warning", "host_outdated", message, command)
  }
  if (Option.isSome(yield* (yield* Journal).lastBeat(heartbeatKeys.client(client, checkout)))) return []
  return [
    ...finding("warning", "host_unheard", `No hook of ${knownHosts[client].title} has fired here yet.`, trust),
    ...(pathWarning && !absolute
      ? finding("warning", "host_path", pathWarning, command.replace(" --accept", " --absolute --accept"))
      : [])
  ]
})

export const checkHosts = Effect.map(
  Effect.forEach(Host.literals, (host) =>
    orFinding(checkHost(host), { area: "hosts", severity: "warning", code: "host_settings_unreadable" })
  ),
  (hosts) => {
    const isAbsent = ({ code }: Diagnosis) => code === "host_not_set_up"
    // Most people use one host, and need not hear about the others.
    return hosts.every((findings) => findings.some(isAbsent))
      ? hosts.flat().slice(0, 2)
      : hosts.flat().filter((it) => !isAbsent(it))
  }
)
