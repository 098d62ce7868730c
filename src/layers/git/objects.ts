// Files as blobs, and blobs as bytes.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as fs from "node:fs"
import { join } from "node:path"
import { MiB } from "../../services/domain/limits.ts"
import { blobOf } from "../../services/domain/proof/capture.ts"
import { reading } from "../files/failures.ts"
import { outputLines, versionOf, type RunGit } from "./process.ts"

const quoted = (path: string) => `"${path.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"\n`

/** Only what a concern or a diff may have to read is stored. */
export const mostStored = { bytes: MiB, files: 2000 }

const lstatOf = Option.liftThrowable((path: string) => fs.lstatSync(path))

/** The version of each file under `top`. With `stores`, the blobs are written too. */
export const versionsOfFiles = Effect.fnUntraced(function* (
  git: RunGit,
  top: string,
  paths: ReadonlyArray<string>,
  stores: boolean
) {
  const entries = paths.map((path) => ({ path, stats: Option.getOrUndefined(lstatOf(join(top, path))) }))
  const files = entries.filter(({ stats }) => stats?.isFile())
  const isStored = ({ stats }: (typeof files)[number]) =>
    stores && files.length <= mostStored.files && (stats?.size ?? 0) <= mostStored.bytes
  const versions = new Map<string, string | null>()

  for (const group of [files.filter(isStored), files.filter((file) => !isStored(file))]) {
    if (!group[0]) continue
    const input = group.map(({ path }) => quoted(path)).join("")
    const blobs = outputLines(
      yield* git(["hash-object", ...(isStored(group[0]) ? ["-w"] : []), "--stdin-paths"], { input })
    )
    for (const [at, { path, stats }] of group.entries()) {
      versions.set(path, versionOf((stats?.mode ?? 0) & 0o100 ? "100755" : "100644", blobs[at] ?? ""))
    }
  }
  for (const { path } of entries.filter(({ stats }) => stats?.isSymbolicLink())) {
    const input = yield* reading(path, () => fs.readlinkSync(join(top, path))).pipe(Effect.orElseSucceed(() => ""))
    const [blob = ""] = outputLines(yield* git(["hash-object", ...(stores ? ["-w"] : []), "--stdin"], { input }))
    versions.set(path, versionOf("120000", blob))
  }
  return paths.map((path) => versions.get(path) ?? null)
})

/** The ID and size of each blob that these names stand for. */
export const describeBlobs = Effect.fnUntraced(function* (git: RunGit, names: ReadonlyArray<string>) {
  if (names.length === 0) return []
  const input = names.map((name) => `${name.replaceAll("\n", "")}\n`).join("")
  return outputLines(yield* git(["cat-file", "--batch-check"], { input })).map((line) => {
    const [, id, size] = /^([0-9a-f]+) blob (\d+)$/.exec(line) ?? []
    return id === undefined ? undefined : { id, size: Number(size) }
  })
})

export const readBlobs = Effect.fnUntraced(function* (
  git: RunGit,
  wanted: ReadonlyArray<string | null>,
  maxBytes: number
) {
  const found = yield* describeBlobs(git, [...new Set(wanted.flatMap((version) => blobOf(version) ?? []))])
  const blobs = found.flatMap((blob) => (blob && blob.size <= maxBytes ? blob : []))
  const contents = new Map<string, Buffer>()
  if (blobs.length === 0) return contents
  const output = yield* git(["cat-file", "--batch"], { input: blobs.map(({ id }) => `${id}\n`).join("") })
  let end = -1
  for (const { id, size } of blobs) {
    const start = output.indexOf("\n", end + 1) + 1
    end = start + size
    contents.set(id, output.subarray(start, end))
  }
  return contents
})
