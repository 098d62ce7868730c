import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ClientHooks } from "../../services/ClientHooks.ts"
import type { Files } from "../../services/Files.ts"
import type { Tokenizer } from "../../services/Tokenizer.ts"
import { Workspace, type Launch } from "../../services/Workspace.ts"
import { capturedServices } from "../lifetimes.ts"

const payloads = Effect.promise(() => import("./payload.ts"))
const hostList = Effect.promise(() => import("./hosts.ts"))
const threads = Effect.promise(() => import("./codex/threads.ts"))
const ceiling = Effect.promise(() => import("./ceiling.ts"))

export const ClientHooksLive = ({ env }: Launch) =>
  Layer.effect(
    ClientHooks,
    Effect.map(capturedServices<Files | Tokenizer | Workspace>(), (services) =>
      ClientHooks.of({
        interpret: (client, payload, part) =>
          Effect.flatMap(payloads, ({ interpret }) => Effect.provide(interpret(client, payload, part, env), services)),

        setup: (host, wiring) =>
          Effect.flatMap(hostList, ({ hosts }) =>
            Effect.map(Effect.promise(hosts[host].settings), ({ setup }) => setup(wiring))
          ),
        headless: (host) =>
          Effect.flatMap(hostList, ({ hosts }) =>
            Effect.promise(async () => (await hosts[host].headless?.())?.headless)
          ),
        fit: (channel, versions) =>
          Effect.flatMap(ceiling, ({ fitCeiling }) => Effect.provide(fitCeiling(channel, versions), services)),
        codexThreads: Effect.flatMap(threads, ({ openCodexThreads }) =>
          openCodexThreads(Context.get(services, Workspace).root, env)
        )
      })
    )
  )
