// A journal that was deleted or emptied opens as a new one, which would hand out held work and run executions again.
// Where no mirror has restored it, only the index can tell, by remembering the journals that this checkout has used.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { Storage } from "../../../services/domain/errors.ts"
import { retireNamesake } from "../project/checkouts.ts"

export const startAnew = "awr doctor repair start-anew"

export const journalLoss = Effect.gen(function* () {
  const { journal: place } = yield* Workspace
  const { revision } = yield* Journal
  if ((yield* revision) > 0 || !(yield* (yield* SourceIndex).hasUsedJournal(place))) return undefined
  // Another command may have begun the journal and noted it between those two looks.
  if ((yield* revision) > 0) return undefined
  return new Storage({
    message: `The journal at ${place} is empty, but this checkout has used it: it was deleted or emptied.`,
    hint: `Look for a backup with \`awr doctor\`, then: awr runtime restore BACKUP. To go on without its history: ${startAnew}`,
    details: { path: place, cause: "lost" }
  })
})

export const refuseLostJournal = Effect.flatMap(journalLoss, (loss) => loss ?? Effect.void)

/** Call it once the journal holds an event. */
export const rememberJournal = Effect.gen(function* () {
  const index = yield* SourceIndex
  const { journal: place } = yield* Workspace
  if (yield* index.hasUsedJournal(place)) return
  yield* retireNamesake
  yield* index.noteJournal(place)
})
