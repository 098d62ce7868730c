// Takes AWR out of a project. The manifest goes last, so an interrupted run can simply be repeated.
import * as Effect from "effect/Effect"
import { dirname, join } from "node:path"
import { intakePaths } from "../../../services/domain/intake/discovery.ts"
import { goalsMarkdown } from "../../../services/domain/intake/starters.ts"
import { Files } from "../../../services/Files.ts"
import { Git, type Repository } from "../../../services/Git.ts"
import { Journal, mirrorMarks } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, NotInitialized } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { ignorePath, intakeFolder, manifestPath } from "../../../services/domain/sources/manifest.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { liveRuns, refuseLiveRuns } from "../executions/live-runs.ts"
import { backupFolder, copyJournal } from "../journal/backup.ts"
import { backupsFolder, journalName } from "../journal/folder.ts"
import { exists, isLocal } from "../project/files.ts"
import { planUninstallOfAll } from "./settings.ts"
import { applyRemoval } from "./steps.ts"

const database = (name: string) => [name, `${name}-wal`, `${name}-shm`]

const journalNames = [...database("journal.db"), ...mirrorMarks.map((mark) => `journal.db-${mark}`)]

// Only what is named here goes. Artifacts are evidence that ledgers may cite, and other runtimes use .awr too.
const runtimeNames = [...database("index.db"), "executions", "workflows", "clients", "clone"]

/** Only what it takes to come back. Faulty rows keep nobody from leaving, since the copy is true to them. */
const backUp = Effect.fnUntraced(function* (name: string, withJournal: boolean, withGoal: boolean) {
  const files = yield* Files
  const folder = yield* backupFolder(name)
  yield* files.create(join(folder, "project.toml"), yield* files.readText(manifestPath, limits.manifestBytes))
  if (withGoal) yield* files.create(join(folder, "intake", "GOALS.md"), goalsMarkdown(undefined))
  if (withJournal) yield* copyJournal(folder, ({ part }) => part === "storage")
})

/** The goal that AWR made to be filled in is no source of the user's, as long as nobody has touched it. */
const intakeIsPlaceholder = Effect.gen(function* () {
  const files = yield* Files
  yield* files.confine(intakeFolder)
  const isAlone = (yield* files.list(intakeFolder)).length === 1
  return isAlone && (yield* files.readText(intakePaths.goal, limits.sourceBytes)) === goalsMarkdown(undefined)
}).pipe(Effect.orElseSucceed(() => false))

const freeBackupName = Effect.gen(function* () {
  for (let number = 1; ; number++) {
    const name = `uninstall-${number}`
    if (!(yield* exists(`${backupsFolder}/${name}`))) return name
  }
})

/** Takes the mirror and the exclusions away, and gives what a sandbox has kept there. */
const leaveGitFolder = Effect.fnUntraced(function* ({ common }: Repository, mirrors: ReadonlyArray<string>) {
  const files = yield* Files
  const remove = Effect.fnUntraced(function* (folder: string) {
    yield* files.removeFolder(folder, { contents: true })
    // These stay while another project has a mirror in them.
    for (const parent of [dirname(folder), dirname(dirname(folder))]) yield* files.removeFolder(parent)
  })
  const left = yield* Effect.filter(mirrors, (folder) => Effect.isFailure(remove(folder)))
  return (yield* (yield* Git).unhideRuntimeFiles) ? left : [...left, join(common, "info", "exclude")]
})

export const uninstallProject = Effect.fnUntraced(function* (input: {
  readonly accept?: boolean
  readonly force?: boolean
}) {
  const files = yield* Files
  const { root, journal, clone, checkout } = yield* Workspace
  if (!(yield* exists(manifestPath))) {
    return yield* new NotInitialized({ root, former_root: (yield* (yield* Git).keptSetup)?.root })
  }
  yield* files.confine(".awr")
  const [git, local] = [yield* (yield* Git).repository, yield* isLocal]
  // A local manifest belongs to this worktree alone; a committed one is the main checkout's too.
  if (git?.mainRoot !== undefined && !local && (yield* exists(join(git.mainRoot, manifestPath)))) {
    return yield* new InvalidTransition({
      message: "This is a linked worktree, and the journal belongs to the main checkout. Nothing was removed.",
      hint: `Uninstall there first: awr --project ${shellWord(git.mainRoot)} uninstall`
    })
  }
  const mirror = yield* (yield* Journal).upkeep.mirrorFile
  const findMirrors = Effect.filter(mirror === undefined ? [] : [dirname(mirror)], (folder) =>
    Effect.orElseSucceed(exists(folder), () => false)
  )
  // A journal that git clean removed is restored as it is opened, so the backup holds it.
  const hasJournal = clone !== null || (yield* findMirrors).length > 0 || (yield* exists(journal))
  const journalStays = journal !== join(root, ".awr", "journal.db") || (yield* (yield* Git).linkedProjects).length > 0
  const live = hasJournal ? yield* liveRuns(journalStays ? checkout : undefined) : []
  yield* refuseLiveRuns(live, input.force ? undefined : "awr uninstall --force")

  const steps = yield* planUninstallOfAll([root])
  const isPlaceholder = yield* intakeIsPlaceholder
  const own = [...runtimeNames, ...(journalStays ? [] : journalNames), ...(isPlaceholder ? ["intake"] : [])].map(
    (name) => `.awr/${name}`
  )
  const present = (yield* files.list(".awr")).map(({ name }) => `.awr/${name}`)
  const kept = present.filter((path) => ![...own, manifestPath, ignorePath, backupsFolder].includes(path))
  // The ignore file stays while there is something left that it hides.
  const hides = kept.some((path) => local || path !== ".awr/intake")
  const removed = [...own, ...(hides ? [] : [ignorePath]), manifestPath].filter((path) => present.includes(path))
  const name = yield* freeBackupName
  const backup = `${backupsFolder}/${name}`

  const checkouts = [...(yield* (yield* Git).linkedProjects), ...(git?.mainRoot ? [git.mainRoot] : [])]
  const isLast = !(yield* Effect.exists(checkouts, (other) =>
    other === root ? Effect.succeed(false) : exists(join(other, manifestPath))
  ))
  // Opening the journal may have just written the first mirror.
  const mirrors = yield* findMirrors
  const denied: Array<string> = []

  if (input.accept) {
    yield* backUp(name, hasJournal, isPlaceholder)
    yield* Effect.forEach(steps, applyRemoval)
    if (isLast && git) denied.push(...(yield* leaveGitFolder(git, mirrors)))
    for (const path of removed) yield* files.removeFolder(path, { contents: true })
  }
  const isShown = (path: string) => !/\.db-\w+$/.test(path)
  return {
    files: steps.map(({ change }) => change),
    removed: [...removed, ...(isLast ? mirrors : []).filter((path) => !denied.includes(path))].filter(isShown),
    kept: [...kept, ...(hides && present.includes(ignorePath) ? [ignorePath] : []), ...denied].filter(isShown),
    backup: { manifest: `${backup}/project.toml`, journal: hasJournal ? `${backup}/${journalName}` : null },
    shared_journal: hasJournal && journalStays ? journal : null
  }
})
