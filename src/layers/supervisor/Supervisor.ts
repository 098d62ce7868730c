import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { limits } from "../../services/domain/limits.ts"
import type { Files } from "../../services/Files.ts"
import { Supervisor } from "../../services/Supervisor.ts"
import type { Launch, Workspace } from "../../services/Workspace.ts"
import { capturedServices } from "../lifetimes.ts"

const detaching = Effect.promise(() => import("./detach.ts"))
const running = Effect.promise(() => import("./run.ts"))
const inspecting = Effect.promise(() => Promise.all([import("./inspect.ts"), import("./probe.ts")]))

export const SupervisorLive = (launch: Launch) =>
  Layer.effect(
    Supervisor,
    Effect.map(capturedServices<Files | Workspace>(), (services) =>
      Supervisor.of({
        canDetach: Effect.flatMap(detaching, ({ canDetach }) => canDetach),
        detach: (execution) =>
          Effect.flatMap(detaching, ({ detach }) => Effect.provide(detach(execution, launch), services)),
        run: (execution, watcher) =>
          Effect.flatMap(running, ({ runCommand }) =>
            Effect.provide(runCommand(execution, watcher, launch.env), services)
          ),
        execute: (program) =>
          Effect.flatMap(
            Effect.promise(() => import("./child.ts")),
            ({ execute }) => execute(program, launch.env)
          ),
        openLog: (path) =>
          Effect.promise(() => import("./logs.ts")).pipe(
            Effect.flatMap(({ openLog }) => openLog(path, limits.logBytes)),
            Effect.tap(({ finish }) => Effect.addFinalizer(() => Effect.sync(finish))),
            Effect.map(({ add }) => add)
          ),
        hasProcess: (pid) =>
          Effect.flatMap(
            Effect.promise(() => import("./child.ts")),
            ({ hasProcess }) => hasProcess(pid)
          ),
        inspect: (executions) =>
          executions.length === 0
            ? Effect.succeed([])
            : Effect.flatMap(inspecting, ([{ inspect }, { hear }]) =>
                Effect.provide(inspect(executions, hear), services)
              )
      })
    )
  )
