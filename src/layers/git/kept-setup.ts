// Copies of a checkout's manifest and intake files, beside the journal's mirror. Uncommitted, they go with git clean too.
import * as fs from "node:fs"
import { basename, dirname, join } from "node:path"
import type { KeptSetup, Repository } from "../../services/Git.ts"
import { manifestPath, setupNames } from "../../services/domain/sources/manifest.ts"
import { ancestors } from "../../services/domain/sources/source-paths.ts"
import { staged } from "../files/staging.ts"
import { folderNameOf, mirrorsIn, namesIn, repositoryAt } from "./repository.ts"

const copiesIn = (mirrorFolder: string, { worktree, prefix }: Repository) =>
  join(mirrorFolder, "checkouts", folderNameOf(worktree, prefix))

/** Regular files only, each with the time of its last change. */
const filesUnder = (folder: string, names: ReadonlyArray<string>): ReadonlyArray<readonly [string, number]> =>
  names.flatMap((name) => {
    const stats = fs.lstatSync(join(folder, name), { throwIfNoEntry: false })
    if (stats?.isFile()) return name.endsWith(".awr-tmp") ? [] : [[name, stats.ctimeMs] as const]
    const below = stats?.isDirectory() ? namesIn(join(folder, name)) : []
    return filesUnder(
      folder,
      below.map((inner) => `${name}/${inner}`)
    )
  })

export const keepSetup = (root: string, repository: Repository, mirrorFolder: string) => {
  const [from, to] = [join(root, ".awr"), copiesIn(mirrorFolder, repository)]
  const present = new Map(filesUnder(from, setupNames))
  if (!present.has(basename(manifestPath))) return
  const kept = new Map(filesUnder(to, setupNames))
  for (const [path, changedAt] of present) {
    if (changedAt < (kept.get(path) ?? 0)) continue
    const copy = join(to, path)
    fs.mkdirSync(dirname(copy), { recursive: true, mode: 0o700 })
    staged(copy, fs.readFileSync(join(from, path)), 0o600, (temporary) => fs.renameSync(temporary, copy))
  }
  for (const path of kept.keys()) if (!present.has(path)) fs.rmSync(join(to, path), { force: true })
}

const keptFor = (root: string): KeptSetup | undefined => {
  const repository = repositoryAt(root)
  if (!repository) return undefined
  const inside = (folder: string) => namesIn(folder).map((name) => join(folder, name))
  // A folder's time moves with every write to the mirror in it, so this finds the project that was used last.
  const [folder] = inside(mirrorsIn(repository))
    .flatMap(inside)
    .filter((mirror) => fs.existsSync(join(copiesIn(mirror, repository), basename(manifestPath))))
    .sort((a, b) => fs.statSync(b).mtimeMs - fs.statSync(a).mtimeMs)
    .map((mirror) => copiesIn(mirror, repository))
  return folder ? { root, folder, paths: filesUnder(folder, setupNames).map(([path]) => path) } : undefined
}

/** Without its manifest, a project's root may be any folder from here up to the top of the checkout. */
export const findKeptSetup = (start: string) => {
  try {
    for (const folder of ancestors(start)) {
      if (fs.existsSync(join(folder, manifestPath))) break
      const kept = keptFor(folder)
      if (kept || fs.existsSync(join(folder, ".git"))) return kept
    }
  } catch {
    // What cannot be read cannot be offered.
  }
  return undefined
}
