import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { join } from "node:path"
import type { Io, Storage } from "../services/domain/errors.ts"
import { Files } from "../services/Files.ts"
import { type Launch, Workspace } from "../services/Workspace.ts"
import { onFirstUse } from "./sql/database.ts"
import { indexPath, openIndexFile } from "./sql/index-schema.ts"
import type { Sqlite } from "./sql/sqlite.ts"

/** This checkout's disposable database, shared by the Layers that keep something in it. */
export class IndexFile extends Context.Tag("awr/IndexFile")<
  IndexFile,
  { readonly open: Effect.Effect<Sqlite, Storage | Io>; readonly freshness: Launch["freshness"] }
>() {}

export const IndexFileLive = (freshness: Launch["freshness"]) =>
  Layer.scoped(
    IndexFile,
    Effect.gen(function* () {
      const { root } = yield* Workspace
      const open = Effect.provideService(openIndexFile(join(root, indexPath)), Files, yield* Files)
      return { open: yield* onFirstUse(open), freshness }
    })
  )
