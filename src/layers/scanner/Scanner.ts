import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import type { Files } from "../../services/Files.ts"
import type { Git } from "../../services/Git.ts"
import { Scanner } from "../../services/Scanner.ts"
import { capturedServices } from "../lifetimes.ts"

// Every command builds this Layer and few of them scan, so the machinery loads on first use.
const inventoryModule = Effect.promise(() => import("./inventory.ts"))
const sourcesModule = Effect.promise(() => import("./source-files.ts"))

export const ScannerLive = Layer.effect(
  Scanner,
  Effect.map(capturedServices<Files | Git>(), (services) =>
    Scanner.of({
      inventory: Effect.flatMap(inventoryModule, ({ takeInventory }) => Effect.provide(takeInventory(), services)),
      sourceFiles: (wanted) =>
        Effect.flatMap(sourcesModule, ({ listSourceFiles }) => Effect.provide(listSourceFiles(wanted), services))
    })
  )
)
