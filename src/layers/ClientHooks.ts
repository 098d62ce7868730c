import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ClientHooks } from "../services/ClientHooks.ts"
import { Files } from "../services/Files.ts"
import { Tokenizer } from "../services/Tokenizer.ts"
import { type Launch, Workspace } from "../services/Workspace.ts"
import { dialects } from "./hosts/dialects.ts"

const payloads = Effect.promise(() => import("./hosts/payload.ts"))
const threads = Effect.promise(() => import("./hosts/codex-threads.ts"))
const ceiling = Effect.promise(() => import("./hosts/ceiling.ts"))

export const ClientHooksLive = ({ env }: Launch) =>
  Layer.effect(
    ClientHooks,
    Effect.map(Effect.context<Files | Tokenizer | Workspace>(), (services) =>
      ClientHooks.of({
        interpret: (client, payload) =>
          Effect.flatMap(payloads, ({ interpret }) => Effect.provide(interpret(dialects[client], payload), services)),
        fit: (channel, versions) =>
          Effect.flatMap(ceiling, ({ fitCeiling }) =>
            Effect.provide(fitCeiling(dialects[channel.client], channel, versions), services)
          ),
        codexThreads: Effect.flatMap(threads, ({ openCodexThreads }) =>
          openCodexThreads(Context.get(services, Workspace).root, env)
        ),
        answer: (client, event, context) =>
          context === undefined ? dialects[client].withoutContext : dialects[client].withContext(event.name, context)
      })
    )
  )
