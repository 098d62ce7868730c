import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ClientHooks } from "../../services/ClientHooks.ts"
import type { Files } from "../../services/Files.ts"
import type { Tokenizer } from "../../services/Tokenizer.ts"
import { type Launch, Workspace } from "../../services/Workspace.ts"
import { capturedServices } from "../lifetimes.ts"
import { dialects } from "./dialects.ts"

const payloads = Effect.promise(() => import("./payload.ts"))
const threads = Effect.promise(() => import("./codex/threads.ts"))
const ceiling = Effect.promise(() => import("./ceiling.ts"))

export const ClientHooksLive = ({ env }: Launch) =>
  Layer.effect(
    ClientHooks,
    Effect.map(capturedServices<Files | Tokenizer | Workspace>(), (services) =>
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
        answer: (client, event, context, notices = []) => {
          const { withContext, withoutContext, showsMessages, contextEvents } = dialects[client]
          const answer = context === undefined ? withoutContext : withContext(event.name, context)
          if (notices.length === 0 || !showsMessages || !contextEvents.includes(event.name)) return answer
          return JSON.stringify({ ...JSON.parse(answer || "{}"), systemMessage: `AWR: ${notices.join(" ")}` })
        }
      })
    )
  )
