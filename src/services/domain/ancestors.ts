import { dirname } from "node:path"

/** A folder and each one above it, nearest first. */
export const ancestors = (folder: string): ReadonlyArray<string> =>
  dirname(folder) === folder ? [folder] : [folder, ...ancestors(dirname(folder))]
