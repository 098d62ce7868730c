// The state of a checkout's files, small enough to keep: a commit, and what differs from it.
import * as Schema from "effect/Schema"
import { Text } from "../sources/facts.ts"

/**
 * Paths start at the project's root, so the rest of a monorepo lies under `../`. A version is a blob's ID, followed by
 * the mode if that is not a plain file's. Null stands for no file.
 */
export const PathChange = Schema.Struct({ path: Schema.String, before: Text, after: Text })
export type PathChange = typeof PathChange.Type

/** Without a commit, `files` lists every file. */
export const Capture = Schema.Struct({ commit: Text, files: Schema.Array(PathChange) })
export type Capture = typeof Capture.Type

export const blobOf = (version: string | null) => version?.split(" ")[0] ?? null

export const withoutModes = ({ path, before, after }: PathChange): PathChange => ({
  path,
  before: blobOf(before),
  after: blobOf(after)
})

const byPath = (changes: ReadonlyArray<PathChange>) => new Map(changes.map((change) => [change.path, change]))

/** `committed` is what differs between the two captures' commits. */
export const changesBetween = (
  from: Capture,
  to: Capture,
  committed: ReadonlyArray<PathChange>
): ReadonlyArray<PathChange> => {
  const [earlier, later, between] = [byPath(from.files), byPath(to.files), byPath(committed)]
  return [...new Set([...earlier.keys(), ...between.keys(), ...later.keys()])].sort().flatMap((path) => {
    const [was, is, moved] = [earlier.get(path), later.get(path), between.get(path)]
    const before = was ? was.after : ((moved ?? is)?.before ?? null)
    const after = is ? is.after : moved ? moved.after : (was?.before ?? null)
    return before === after ? [] : { path, before, after }
  })
}

/**
 * Joins each change to the next one of its file, and drops those that have been undone. Where somebody else changed
 * the file in between, the two stay apart. `now` holds the blobs that are there today.
 */
export const sumOfChanges = (
  steps: ReadonlyArray<PathChange>,
  now: ReadonlyMap<string, string | null>
): ReadonlyArray<PathChange> => {
  const byFile = new Map<string, Array<PathChange>>()
  for (const step of steps) {
    const parts = byFile.get(step.path) ?? []
    const last = parts.at(-1)
    const isJoined = last !== undefined && (last.after === step.before || last.before === step.before)
    byFile.set(step.path, isJoined ? parts.with(-1, { ...step, before: last.before }) : [...parts, step])
  }
  const isUndone = ({ path, before, after }: PathChange) =>
    before === after || (blobOf(before) !== blobOf(after) && now.get(path) === blobOf(before))
  return [...byFile.values()].flat().filter((change) => !isUndone(change))
}

/** One change for each file, from its first version to its last. */
export const netChanges = (changes: ReadonlyArray<PathChange>): ReadonlyArray<PathChange> => {
  const first = byPath(changes.toReversed())
  return [...byPath(changes).values()].map((change) => ({ ...change, before: first.get(change.path)?.before ?? null }))
}
