import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Files } from "../services/Files.ts"
import { Scanner } from "../services/Scanner.ts"
import { Workspace } from "../services/Workspace.ts"

// Every command builds this Layer and few of them scan, so the machinery loads on first use.
const inventoryModule = Effect.promise(() => import("./scanner/inventory.ts"))
const hashesModule = Effect.promise(() => import("./scanner/source-hashes.ts"))
const gitModule = Effect.promise(() => import("./scanner/git.ts"))

export const ScannerLive = Layer.effect(
  Scanner,
  Effect.gen(function* () {
    const files = yield* Files
    const { root } = yield* Workspace
    return Scanner.of({
      inventory: Effect.flatMap(inventoryModule, ({ takeInventory }) => takeInventory(root)).pipe(
        Effect.provideService(Files, files)
      ),
      hashes: (wanted) =>
        Effect.flatMap(hashesModule, ({ hashTree }) => Effect.provideService(hashTree(root, wanted), Files, files)),
      ages: Effect.flatMap(gitModule, ({ agesByGit }) => agesByGit(root)),
      git: Effect.flatMap(gitModule, ({ observeGit, ProcessesLive }) => Effect.provide(observeGit(root), ProcessesLive))
    })
  })
)
