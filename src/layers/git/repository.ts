// Where a project lies in its Git repository. It is read from Git's own files, since every command needs it.
import * as Either from "effect/Either"
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { basename, dirname, join, relative, resolve, sep } from "node:path"
import type { Repository } from "../../services/Git.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { manifestPath } from "../../services/domain/sources/manifest.ts"
import { ancestors } from "../../services/domain/sources/source-paths.ts"
import { statSignature } from "../files/signature.ts"

export const namesIn = (folder: string) =>
  Either.getOrElse(
    Either.try(() => readdirSync(folder).sort()),
    () => []
  )

/** The path that one of Git's one-line files names. */
const pointedTo = (file: string) =>
  statSync(file, { throwIfNoEntry: false })?.isFile()
    ? resolve(
        dirname(file),
        readFileSync(file, "utf8")
          .replace(/^gitdir:/, "")
          .trim()
      )
    : undefined

export const repositoryAt = (root: string): Repository | undefined => {
  const top = ancestors(root).find((folder) => existsSync(join(folder, ".git")))
  if (top === undefined) return undefined
  const own = pointedTo(join(top, ".git")) ?? join(top, ".git")
  // A submodule has a .git file too, but no common folder.
  const common = pointedTo(join(own, "commondir")) ?? own
  const prefix = relative(top, root).replaceAll(sep, "/")
  const worktree = common === own ? undefined : basename(own)
  // A bare repository has no main checkout.
  const mainRoot = worktree && basename(common) === ".git" ? join(dirname(common), prefix) : undefined
  return { common, own, prefix, worktree, mainRoot }
}

/** The project's folder in each linked worktree, by the worktree's name. */
export const linkedRootsOf = ({ common, prefix }: Repository) =>
  namesIn(join(common, "worktrees")).flatMap((name) => {
    const link = pointedTo(join(common, "worktrees", name, "gitdir"))
    return link ? [[name, join(dirname(link), prefix)] as const] : []
  })

export const linkedProjectsOf = (repository: Repository | undefined) =>
  (repository ? linkedRootsOf(repository) : [])
    .map(([, root]) => root)
    .filter((root) => existsSync(join(root, manifestPath)))

/** Git moves a ref by renaming a file onto it, which shows in the time of its folder. */
export const refsSignatureOf = ({ common, own }: Repository) => {
  const foldersUnder = (folder: string): ReadonlyArray<string> => [
    folder,
    ...Either.getOrElse(
      Either.try(() => readdirSync(folder, { withFileTypes: true })),
      () => []
    ).flatMap((entry) => (entry.isDirectory() ? foldersUnder(join(folder, entry.name)) : []))
  ]
  const worktrees = namesIn(join(common, "worktrees")).map((name) => join(common, "worktrees", name))
  return [
    ...[own, ...worktrees].flatMap((folder) => [join(folder, "HEAD"), join(folder, "reftable")]),
    ...["HEAD", "packed-refs", "reftable", "shallow", "logs/refs/stash"].map((name) => join(common, name)),
    ...foldersUnder(join(common, "refs"))
  ]
    .map(statSignature)
    .join()
}

/** A stray folder named .git is no place to write. */
export const isGitFolder = (folder: string) => existsSync(join(folder, "HEAD"))

/** The only place in a repository that outlives `git clean -x`. */
export const mirrorsIn = ({ common }: Repository) => join(common, "awr")

/** A name that is safe on every file system, for a path in one of the repository's checkouts. */
export const folderNameOf = (worktree: string | undefined, path: string) =>
  sha256(`${worktree ?? ""}\0${path}`).slice(0, 16)

/** A repository that keeps its refs in a table has a placeholder there. */
export const branchOf = ({ own }: Repository) => {
  const head = Either.getOrElse(
    Either.try(() => readFileSync(join(own, "HEAD"), "utf8")),
    () => ""
  )
  return /^ref: refs\/heads\/(?!\.invalid)(.+)/.exec(head)?.[1]
}

/** The commit that HEAD names, where plain files say so. Otherwise only Git can tell. */
export const headOf = (repository: Repository) => {
  const branch = branchOf(repository)
  const file = branch === undefined ? join(repository.own, "HEAD") : join(repository.common, "refs/heads", branch)
  const text = Either.getOrUndefined(Either.try(() => readFileSync(file, "utf8").trim()))
  return text !== undefined && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(text) ? text : undefined
}
