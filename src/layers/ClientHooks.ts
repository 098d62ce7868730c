import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { ClientHooks } from "../services/ClientHooks.ts"
import { Files } from "../services/Files.ts"
import { Tokenizer } from "../services/Tokenizer.ts"
import { dialects } from "./hosts/dialects.ts"

const payloads = Effect.promise(() => import("./hosts/payload.ts"))
const ceiling = Effect.promise(() => import("./hosts/ceiling.ts"))

export const ClientHooksLive = Layer.effect(
  ClientHooks,
  Effect.map(Effect.context<Files | Tokenizer>(), (services) =>
    ClientHooks.of({
      interpret: (client, payload) =>
        Effect.flatMap(payloads, ({ interpret }) => Effect.provide(interpret(dialects[client], payload), services)),
      fit: (channel, versions) =>
        Effect.flatMap(ceiling, ({ fitCeiling }) =>
          Effect.provide(fitCeiling(dialects[channel.client], channel, versions), services)
        ),
      answer: (client, event, context) =>
        context === undefined ? dialects[client].withoutContext : dialects[client].withContext(event.name, context)
    })
  )
)
