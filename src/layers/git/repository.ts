// Where a project lies in its Git repository. It is read from Git's own files, since every command needs it.
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs"
import { basename, dirname, join, relative, resolve, sep } from "node:path"
import type { Repository } from "../../services/Git.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { manifestPath } from "../../services/domain/sources/manifest.ts"
import { ancestors } from "../../services/domain/sources/source-paths.ts"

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
  return { common, prefix, worktree, mainRoot }
}

export const linkedProjectsOf = (repository: Repository | undefined) => {
  if (!repository || !existsSync(join(repository.common, "worktrees"))) return []
  return readdirSync(join(repository.common, "worktrees"))
    .sort()
    .flatMap((name) => pointedTo(join(repository.common, "worktrees", name, "gitdir")) ?? [])
    .map((link) => join(dirname(link), repository.prefix))
    .filter((root) => existsSync(join(root, manifestPath)))
}

/** A stray folder named .git is no place to write. */
export const isGitFolder = (folder: string) => existsSync(join(folder, "HEAD"))

/** The only place in a repository that outlives `git clean -x`. */
export const mirrorsIn = ({ common }: Repository) => join(common, "awr")

/** A name that is safe on every file system, for a path in one of the repository's checkouts. */
export const folderNameOf = (worktree: string | undefined, path: string) =>
  sha256(`${worktree ?? ""}\0${path}`).slice(0, 16)
