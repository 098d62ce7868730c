// Finds the backup to name in a repair.
import * as Effect from "effect/Effect"
import { relative } from "node:path"
import { Git } from "../../../services/Git.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { backupsIn, checkBackup } from "../../core/journal/check.ts"
import { beforeRestore } from "../../core/journal/folder.ts"

/** This project's backups that hold something, from every checkout that shares the journal, best first. */
const backups = Effect.gen(function* () {
  const { root } = yield* Workspace
  const { id } = yield* (yield* SourceIndex).project
  const others = Effect.flatMap(Git, (git) => Effect.all([git.repository, git.linkedProjects])).pipe(
    Effect.map(([git, linked]) => [git?.mainRoot ?? root, ...linked]),
    Effect.orElseSucceed(() => [])
  )
  const found = yield* Effect.forEach(new Set([root, ...(yield* others)]), backupsIn)
  return found
    .flat()
    .filter(({ project, project_revision }) => project.id === id && project_revision > 0)
    .toSorted(
      // What a restore replaced was given up on purpose, so it is the last resort.
      (a, b) =>
        Number(a.reason === beforeRestore) - Number(b.reason === beforeRestore) ||
        b.created_at - a.created_at ||
        b.project_revision - a.project_revision
    )
})

export const bestWholeBackup = Effect.flatMap(backups, (found) =>
  Effect.findFirst(found, ({ path }) =>
    Effect.match(checkBackup(path), { onSuccess: ({ problems }) => problems.length === 0, onFailure: () => false })
  )
).pipe(
  Effect.flatten,
  Effect.zipWith(Workspace, (backup, { root, cwd }) => {
    const path = cwd === backup.root ? relative(cwd, backup.path) : backup.path
    // Its logs and other files belong to the checkout that took it.
    const there = backup.root === root ? "" : `--project ${shellWord(backup.root)} `
    return { ...backup, path, restore: `awr ${there}runtime restore ${shellWord(path)}` }
  }),
  Effect.orElseSucceed(() => undefined)
)
