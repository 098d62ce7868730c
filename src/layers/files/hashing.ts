import * as Option from "effect/Option"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { sha256 } from "../../services/domain/hash.ts"
import { MiB } from "../../services/domain/limits.ts"

/** Reads a piece at a time, so that a file of any size fits in memory. */
export const hashOfFile = (path: string) => {
  const stats = fs.lstatSync(path)
  if (stats.isSymbolicLink()) return Option.some(sha256(`symlink\0${fs.readlinkSync(path)}`))
  if (!stats.isFile()) return Option.none()
  const hash = createHash("sha256")
  const buffer = Buffer.allocUnsafe(Math.min(stats.size + 1, MiB))
  const descriptor = fs.openSync(path, "r")
  try {
    for (let size; (size = fs.readSync(descriptor, buffer)) > 0;) hash.update(buffer.subarray(0, size))
  } finally {
    fs.closeSync(descriptor)
  }
  return Option.some(hash.digest("hex"))
}
