// The rules for what lies in a checkout's .awr folder. A cloned repository can bring any of it along as a symlink.
import { existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs"
import { dirname, isAbsolute, join, relative, sep } from "node:path"
import { committedNames } from "../../services/domain/sources/manifest.ts"

export class RefusedLink extends Error {
  readonly hint = "Remove the link, or put a real file or folder in its place. To move the journal, set AWR_JOURNAL."
}

export const isInside = (folder: string, path: string) => {
  const way = relative(folder, path)
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way)
}

/** The checkout whose .awr holds an absolute path, and the names from there down. */
const placeOf = (path: string, root?: string) => {
  const names = path.split(sep)
  const at = names.lastIndexOf(".awr")
  if (at === -1) return undefined
  const checkout = names.slice(0, at).join(sep) || sep
  // A project may itself lie under some folder named .awr.
  if (root !== undefined && isInside(join(checkout, ".awr"), root)) return undefined
  return { checkout, names: names.slice(at), isRuntime: !committedNames.includes(names[at + 1] ?? "") }
}

/**
 * Throws if the way to a path in .awr takes a link. A shared file may be linked within its checkout; a runtime file
 * may not, since AWR overwrites and removes those without asking.
 */
export const refuseLinks = (path: string, root?: string) => {
  const place = placeOf(path, root)
  if (!place) return path
  let step = place.checkout
  for (const name of place.names) {
    step = join(step, name)
    const stats = lstatSync(step, { throwIfNoEntry: false })
    if (!stats) break
    if (!stats.isSymbolicLink()) continue
    if (place.isRuntime) throw new RefusedLink(`${step} is a symlink; AWR follows none to its runtime files`)
    if (!existsSync(step) || !isInside(realpathSync(place.checkout), realpathSync(step))) {
      throw new RefusedLink(`${step} is a symlink that leads outside the project`)
    }
  }
  return path
}

/** Makes the folders for a new file and gives its mode. A runtime file and its folders are their user's alone. */
export const makeRoomFor = (path: string, root?: string) => {
  const place = placeOf(refuseLinks(path, root), root)
  if (place) mkdirSync(join(place.checkout, ".awr"), { recursive: true })
  mkdirSync(dirname(path), { recursive: true, mode: place?.isRuntime ? 0o700 : 0o777 })
  return place?.isRuntime ? 0o600 : 0o666
}
