// Where a journal's mirror lies: in Git's common folder, under the journal's place and then the project's ID.
import * as Either from "effect/Either"
import * as fs from "node:fs"
import { basename, dirname, join, posix } from "node:path"
import type { Repository } from "../../../services/Git.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { isInside } from "../../files/own-files.ts"
import { hideRuntimeFiles } from "../../git/exclude.ts"
import { folderNameOf, isGitFolder, mirrorsIn, repositoryAt } from "../../git/repository.ts"

export interface MirrorPlace {
  readonly root: string
  readonly repository: Repository
  readonly journal: string
  readonly folder: string
  /** A journal's file like any other, so `runtime restore` takes it. */
  readonly file: string
}

/** Nothing for a journal that lies in none of the repository's checkouts, where Git cannot remove it. */
export const mirrorPlaceOf = (
  root: string,
  repository: Repository,
  journal: string,
  projectId: string
): MirrorPlace | undefined => {
  const home = repositoryAt(dirname(journal))
  if (home?.common !== repository.common || isInside(home.common, journal) || !isGitFolder(home.common))
    return undefined
  const place = folderNameOf(home.worktree, posix.join(home.prefix, basename(journal)))
  const folder = join(mirrorsIn(home), place, projectId)
  return { root, repository, journal, folder, file: join(folder, "journal.db") }
}

export const isReadable = (file: string) => Either.isRight(Either.try(() => fs.accessSync(file, fs.constants.R_OK)))

/** Throws where a sandbox denies Git's folder. */
export const prepareFolder = ({ folder }: MirrorPlace) => {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  fs.accessSync(folder, fs.constants.W_OK)
}

/** A mirror is never overwritten by another history. It gets a name that is not restored from, and gives that. */
export const setAside = ({ folder, file }: MirrorPlace, why: "replaced" | "diverged" | "damaged") => {
  if (!fs.existsSync(file)) return undefined
  const kept = join(folder, `${why}-${new Date().toISOString().replace(/[-:.]/g, "")}.db`)
  for (const suffix of ["", "-wal"]) if (fs.existsSync(file + suffix)) fs.renameSync(file + suffix, kept + suffix)
  fs.rmSync(`${file}-shm`, { force: true })
  return kept
}

/**
 * A linked worktree may restore the journal into a main checkout that is on a branch from before `init`.
 * An untracked .awr/.gitignore there would stop Git from switching back.
 */
export const isHiddenWithoutManifest = ({ journal, repository }: MirrorPlace) =>
  !fs.existsSync(join(dirname(journal), basename(manifestPath))) && hideRuntimeFiles(repository)
