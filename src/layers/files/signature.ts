import { statSync } from "node:fs"

/** Changes with any edit of a file, and with the names in a folder. Empty for what cannot be reached. */
export const statSignature = (path: string) => {
  try {
    const stats = statSync(path, { throwIfNoEntry: false })
    return stats ? `${stats.size}:${stats.ino}:${stats.mtimeMs}:${stats.ctimeMs}` : ""
  } catch {
    return ""
  }
}
