// Protects a journal in a checkout from Git.
import * as Effect from "effect/Effect"
import { Git } from "../../services/Git.ts"
import { OnlyReadsJournal } from "../../services/Journal.ts"
import { SourceIndex } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import { hideRuntimeFiles } from "../git/exclude.ts"
import { openJournalFile } from "./engines/sqlite-file.ts"
import { openMirrored } from "./mirror/mirrored.ts"
import { mirrorPlaceOf } from "./mirror/place.ts"

/** Nothing outside a repository or a project, and where either cannot be read. */
const projectInGit = Effect.gen(function* () {
  const repository = yield* (yield* Git).repository
  return repository && { repository, id: (yield* (yield* SourceIndex).project).id }
}).pipe(Effect.orElseSucceed(() => undefined))

export const hideFromGit = Effect.map(projectInGit, (project) => project && hideRuntimeFiles(project.repository))

/** The mirror of the journal's file, also where a server has taken that file's place. */
export const mirrorPlace = Effect.gen(function* () {
  const { root, journalFile } = yield* Workspace
  const project = yield* projectInGit
  if (!project) return undefined
  return yield* Effect.orElseSucceed(
    Effect.try(() => mirrorPlaceOf(root, project.repository, journalFile, project.id)),
    () => undefined
  )
})

export const openLocalJournal = Effect.gen(function* () {
  const place = yield* mirrorPlace
  const { journalFile } = yield* Workspace
  if (yield* OnlyReadsJournal) {
    const { openForReading } = yield* Effect.promise(() => import("./read-only.ts"))
    return yield* openForReading(journalFile, place)
  }
  return yield* place ? openMirrored(place) : openJournalFile(journalFile)
})
