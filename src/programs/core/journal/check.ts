import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { basename, dirname, join, resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { decodeInput, describeMismatch, parseJson } from "../../../services/domain/decode.ts"
import { InvalidInput, NotFound, SourceFault, Storage } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { shellWord, someOf } from "../../../services/domain/text/wording.ts"
import { exists } from "../project/files.ts"
import { backupsFolder, hashOrNull, journalName, Listing, listingName } from "./folder.ts"

export const damaged = (what: string, problems: ReadonlyArray<string>, hint: string) =>
  problems.length === 0 ? undefined : new Storage({ message: `${what}: ${someOf(problems, 3)}.`, hint })

export const refuseDamaged = (...args: Parameters<typeof damaged>) => damaged(...args) ?? Effect.void

const readListing = Effect.fnUntraced(function* (folder: string) {
  const path = join(folder, listingName)
  const json = yield* parseJson(path, yield* (yield* Files).readText(path, limits.sourceBytes))
  return yield* Either.mapLeft(decodeInput(Listing, json, "ignore"), (mismatch) => {
    const repair = "Use another backup, or upgrade AWR if a newer one wrote this."
    return new SourceFault({
      path,
      fault: { rule: "backup_invalid", message: `${describeMismatch(mismatch)}.`, repair }
    })
  })
})

/** The finished backups in the usual place of one checkout. */
export const backupsIn = Effect.fnUntraced(function* (root: string) {
  const folder = join(root, backupsFolder)
  const entries = yield* Effect.orElseSucceed((yield* Files).list(folder), () => [])
  const paths = entries.map(({ name }) => join(folder, name))
  return yield* Effect.allSuccesses(
    paths.map((path) => Effect.map(readListing(path), (listing) => ({ ...listing, root, path })))
  )
})

/** A backup is a folder with its listing, or a journal's file alone. */
const locate = Effect.fnUntraced(function* (given: string) {
  const files = yield* Files
  const { cwd, journal } = yield* Workspace
  const path = resolve(cwd, given)
  const stat = Option.getOrUndefined(yield* files.stat(path))
  if (!stat) return yield* new NotFound({ message: `${given} does not exist.`, hint: `Look in ${backupsFolder}.` })
  if (stat.kind !== "directory" && basename(path) !== listingName) {
    // Closing a second handle on that file would drop this process's locks on it.
    if (
      Option.contains(
        yield* files.realPath(path),
        Option.getOrElse(yield* files.realPath(journal), () => journal)
      )
    ) {
      return yield* new InvalidInput({ message: `${given} is the journal in use.`, hint: "Check that: awr doctor" })
    }
    return { path, journal: path, listing: null }
  }
  const folder = stat.kind === "directory" ? path : dirname(path)
  const file = join(folder, journalName)
  const listing = yield* Effect.catchTag(readListing(folder), "NotFound", () =>
    Effect.flatMap(
      exists(file),
      (hasJournal) =>
        new NotFound({
          message: `${given} has no ${listingName}, so it is not a finished backup.`,
          hint: hasJournal
            ? `To use a journal without its other files, name the file itself: ${shellWord(file)}`
            : `Name the folder of one backup, which holds ${listingName} and ${journalName}.`
        })
    )
  )
  return { path: folder, journal: file, listing }
})

/** `copy` is its journal, which stays open for the scope. */
export const openBackup = Effect.fnUntraced(function* (given: string) {
  const backup = yield* locate(given)
  const problems: Array<string> = []
  for (const { path, sha256 } of backup.listing?.files ?? []) {
    const found = yield* hashOrNull(join(backup.path, path))
    if (found !== sha256) problems.push(`${path} ${found === null ? "is missing" : "has changed"}`)
  }
  if (problems.includes(`${journalName} is missing`)) return { ...backup, problems, event_ids: [], copy: undefined }
  const copy = yield* (yield* Journal).upkeep.openCopy(backup.journal)
  const { event_ids, faults } = copy
  return { ...backup, event_ids, copy, problems: [...problems, ...faults.map(({ detail }) => detail)] }
})

export const checkBackup = (given: string) => Effect.scoped(openBackup(given))
