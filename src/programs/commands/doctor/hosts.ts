// Whether each host that was set up can still reach AWR, and has done so.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { heartbeatKeys, Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Host, hostNames, trustAdvice } from "../../../services/domain/setup/hosts.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { install, planUninstall } from "../../core/hosts/settings.ts"
import { type Diagnosis, orFinding } from "./findings.ts"

/** The work that an earlier install tied conversations to, which a new one has to repeat. */
const tiedWork = (settings: string) => /client hook --client \w+ --work '?([^\s"']+)/.exec(settings)?.[1]

const checkHost = Effect.fnUntraced(function* (client: Host) {
  const { root, checkout } = yield* Workspace
  const finding = (
    severity: Diagnosis["severity"],
    code: string,
    message: string,
    repair: string
  ): Array<Diagnosis> => [{ area: "hosts", severity, code, message, repair }]
  const { steps } = yield* planUninstall(client, [root])
  const settings = steps.map(({ before }) => before).join("\n")
  const work = tiedWork(settings)
  const writable_root = client === "codex" && settings.includes("writable_roots")
  const command = `awr client install --client ${client}${work ? ` --work ${shellWord(work)}` : ""}${writable_root ? " --writable-root" : ""} --accept`
  if (steps.length === 0) return finding("note", "host_not_set_up", `${hostNames[client]} is not set up here.`, command)

  const { files } = yield* install({ client, work, writable_root })
  const outdated = files.filter(({ action }) => action === "create" || action === "update").map(({ path }) => path)
  if (outdated.length > 0) {
    const message = `AWR's entries for ${hostNames[client]} are missing, outdated or name another AWR in ${someOf(outdated)}.`
    return finding("warning", "host_outdated", message, command)
  }
  if (Option.isSome(yield* (yield* Journal).lastBeat(heartbeatKeys.client(client, checkout)))) return []
  return finding("warning", "host_unheard", `No hook of ${hostNames[client]} has fired here yet.`, trustAdvice[client])
})

export const checkHosts = Effect.map(
  Effect.forEach(Host.literals, (host) =>
    orFinding(checkHost(host), { area: "hosts", severity: "warning", code: "host_settings_unreadable" })
  ),
  (hosts) => {
    const isAbsent = ({ code }: Diagnosis) => code === "host_not_set_up"
    // Most people use one host, and need not hear about the other.
    return hosts.every((findings) => findings.some(isAbsent))
      ? hosts.flat()
      : hosts.flat().filter((it) => !isAbsent(it))
  }
)
