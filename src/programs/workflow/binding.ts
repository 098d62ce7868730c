// Ties a run to the bytes of the files that it read and wrote.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { isAbsolute, join, posix } from "node:path"
import { InvalidInput } from "../../services/domain/errors.ts"
import { Files } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import type { Hashes } from "./state.ts"

const refuse = (path: string, problem: string, hint: string) =>
  new InvalidInput({ message: `${path} ${problem}. Nothing was run.`, hint })

/** One spelling per file, in one order, so that equal lists give equal hashes. */
export const canonicalPaths = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
  for (const path of paths) {
    if (isAbsolute(path) || /[\\\0]/.test(path) || path.endsWith("/") || path.split("/").includes("..")) {
      return yield* refuse(path, "is not a file's path within the project", "Start at its root, with / and without ..")
    }
  }
  return [...new Set(paths.map((path) => posix.normalize(path)))].sort()
})

/** Whether the path exists and no part of it is a symlink. */
const isDirect = Effect.fnUntraced(function* (path: string) {
  const real = yield* Effect.option((yield* Files).confine(path))
  return Option.contains(real, join((yield* Workspace).root, path))
})

/** The program's own logs come by absolute path, and in a linked worktree they lie outside the checkout. */
const hashOfFile = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  if (!isAbsolute(path) && !(yield* isDirect(path))) return undefined
  return Option.getOrUndefined(yield* files.hash(path))
})

export const hashFiles = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
  const found = yield* Effect.forEach(paths, (path) => Effect.map(hashOfFile(path), (hash) => ({ path, hash })))
  const hashes: Hashes = Object.fromEntries(found.flatMap(({ path, hash }) => (hash ? [[path, hash]] : [])))
  return { hashes, missing: found.filter(({ hash }) => !hash).map(({ path }) => path) }
})

export const bindSources = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
  const { hashes, missing } = yield* hashFiles(paths)
  if (missing[0] === undefined) return hashes
  return yield* refuse(missing[0], "is not a regular file", "List each source file itself: no folders or symlinks.")
})

/** A file that is already there could pass for the run's result. */
export const demandNew = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const parts = path.split("/")
  for (const [depth, part] of parts.entries()) {
    const entry = (yield* files.list(parts.slice(0, depth).join("/") || ".")).find(({ name }) => name === part)
    if (!entry) break
    if (depth < parts.length - 1 && entry.kind === "directory") continue
    const problem = depth < parts.length - 1 ? "leads through a symlink or a file" : "exists already"
    return yield* refuse(path, problem, "Have the command write its result to a new path.")
  }
  // A file system that ignores case finds what the listing did not.
  if (Option.isSome(yield* files.stat(path))) return yield* refuse(path, "exists already", "Choose a new path.")
})

/** One sentence for each file that is no longer as it was bound. */
export const drift = (bound: Hashes) =>
  Effect.map(hashFiles(Object.keys(bound)), ({ hashes, missing }) =>
    Object.keys(bound)
      .filter((path) => hashes[path] !== bound[path])
      .map((path) => `${path} ${missing.includes(path) ? "is gone, or no regular file" : "has changed"}.`)
  )
