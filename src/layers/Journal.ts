import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { monotonicFactory } from "ulid"
import { Journal } from "../services/Journal.ts"
import { Workspace } from "../services/Workspace.ts"
import { onFirstUse } from "./sql/database.ts"
import { openJournalFile } from "./journal/sqlite-file.ts"
import { makeJournal } from "./journal/store.ts"
import { upkeepOf } from "./journal/upkeep.ts"

export const JournalLive = Layer.scoped(
  Journal,
  Effect.gen(function* () {
    const workspace = yield* Workspace
    const ulid = monotonicFactory()
    const open = yield* onFirstUse(openJournalFile(workspace.journal))
    return makeJournal(open, {
      now: Clock.currentTimeMillis,
      newId: Effect.map(Clock.currentTimeMillis, ulid),
      upkeep: upkeepOf(open, workspace.journal)
    })
  })
)
