// The choices that an earlier install made, which a new one has to repeat.
import * as Effect from "effect/Effect"
import { Workspace } from "../../../services/Workspace.ts"
import type { Host } from "../../../services/domain/hosts/known.ts"
import { commandLine } from "../../../services/domain/journal/executions.ts"
import { hostCommands } from "./commands.ts"
import { planUninstall } from "./settings.ts"

export const earlierInstall = Effect.fnUntraced(function* (client: Host) {
  const { steps, isSetUp } = yield* planUninstall(client, [(yield* Workspace).root])
  const settings = steps.map(({ before }) => before).join("\n")
  const isOnPath = (yield* hostCommands()).awr.length === 1
  return {
    isSetUp,
    work: /client hook --client \w+ --work '?([^\s"']+)/.exec(settings)?.[1],
    writable_root: client === "codex" && settings.includes("writable_roots"),
    insist: settings.includes(" --insist"),
    absolute: isOnPath && settings.includes(commandLine((yield* hostCommands(true)).awr))
  }
})
