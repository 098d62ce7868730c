import * as Effect from "effect/Effect"
import * as Stream from "effect/Stream"
import { Files } from "../../services/Files.ts"
import { Git } from "../../services/Git.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import type { Inventory, ScannedFile, Skipped, SkipReason } from "../../services/domain/intake/inventory.ts"
import { limits } from "../../services/domain/limits.ts"
import { intakeFolder } from "../../services/domain/sources/manifest.ts"
import { walk, type WalkBounds } from "./walk.ts"

const knownHiddenFolders = [".kiro/specs/", ".backlog/", ".beads/", ".taskmaster/", `${intakeFolder}/`]
const vendorAndBuildFolders = new Set(["node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__"])
const documentName = /\.(md|markdown|ya?ml|toml|jsonl?)$/i
const sensitiveName = /\.(pem|key)$|credentials|secrets/i

const skipByName = (path: string, name: string): SkipReason | undefined => {
  if (knownHiddenFolders.some((known) => known.startsWith(path) && path.endsWith("/"))) return undefined
  if (path.endsWith("/") && vendorAndBuildFolders.has(name)) return "vendor_or_build"
  if (sensitiveName.test(name)) return "sensitive_name"
  const known = knownHiddenFolders.find((folder) => path.startsWith(folder)) ?? ""
  return /(^|\/)\./.test(path.slice(known.length)) ? "hidden" : undefined
}

const withFolders = (paths: ReadonlyArray<string>) =>
  new Set(paths.flatMap((path) => [path, ...Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1))]))

export const takeInventory = Effect.fnUntraced(function* (
  bounds: WalkBounds & { readonly sourceBytes: number } = limits
) {
  // Most agent tools keep their tasks in a hidden folder. What Git tracks is the project's own, and is not ignored.
  const tracked = withFolders(
    (yield* (yield* Git).trackedDocuments).filter((path) => !/^\.awr\/|(^|\/)\.[^/]*$/.test(path))
  )
  const skip = (path: string, name: string) => {
    const reason = skipByName(path, name)
    return reason === "hidden" && tracked.has(path) ? undefined : reason
  }
  // All names first: a project over the limits is refused before any file is read.
  const visits = yield* Stream.runCollect(walk({ skip, tracked, foreignMarks: [".git", ".awr"], bounds }))
  const sorted = [...visits].sort((a, b) => (a.path < b.path ? -1 : 1))
  const disk = yield* Files
  const wanted = sorted.flatMap(({ path, skipped }) => (skipped === undefined ? path : []))
  const sizes = (yield* disk.sizes(wanted)).values()
  const files: Array<ScannedFile> = []
  const skipped: Array<Skipped> = []
  for (const { path, skipped: reason } of sorted) {
    const size = reason === undefined ? sizes.next().value : undefined
    // An oversized document stays listed, so that it is refused by name if it turns out to be a source.
    const isHashed = size !== undefined && size <= bounds.sourceBytes && documentName.test(path)
    const hash = isHashed
      ? yield* Effect.orElseSucceed(Effect.map(disk.read(path, bounds.sourceBytes), fingerprint), () => undefined)
      : null
    if (size === undefined || hash === undefined) skipped.push({ path, reason: reason ?? "unreadable" })
    else files.push({ path, size, fingerprint: hash })
  }
  return { files, skipped } satisfies Inventory
})
