import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { monotonicFactory } from "ulid"
import { Journal } from "../services/Journal.ts"
import { Workspace } from "../services/Workspace.ts"
import { onFirstUse } from "./sql/database.ts"
import { openJournalFile } from "./sql/journal-schema.ts"
import { makeJournal } from "./sql/journal-store.ts"

export const JournalLive = Layer.scoped(
  Journal,
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const ulid = monotonicFactory()
    const open = yield* onFirstUse(openJournalFile(workspace.journal))
    return makeJournal(open, {
      now: Clock.currentTimeMillis,
      newId: Effect.map(Clock.currentTimeMillis, ulid),
      backup: (path) => Effect.flatMap(open, (database) => database.copyTo(path))
    })
  })
)
