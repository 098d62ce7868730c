// A copy of a checkout's files, somewhere else. Paths start at the top of the checkout.
import * as Effect from "effect/Effect"
import * as fs from "node:fs"
import { tmpdir } from "node:os"
import { basename, dirname, join } from "node:path"
import { Io } from "../../services/domain/errors.ts"
import { blobOf } from "../../services/domain/proof/capture.ts"
import { ioError } from "../files/failures.ts"
import { readBlobs } from "./objects.ts"
import type { RunGit } from "./process.ts"

export const temporaryFolder = Effect.acquireRelease(
  Effect.try({ try: () => fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "awr-"))), catch: ioError("write", tmpdir()) }),
  (folder) => Effect.ignore(Effect.try(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 })))
)

/** Links are made last, so that no file is written through one. */
export const copyFiles = Effect.fnUntraced(function* (
  git: RunGit,
  top: string,
  paths: ReadonlyArray<string>,
  versions: ReadonlyMap<string, string | null>
) {
  const copy = join(yield* temporaryFolder, basename(top))
  const stored = [...versions].flatMap(([path, version]) =>
    version === null || version.endsWith(" 160000") ? [] : { path, version }
  )
  const blobs = yield* readBlobs(
    git,
    stored.map(({ version }) => version),
    Infinity
  )
  const lost = stored.find(({ version }) => !blobs.has(blobOf(version) ?? ""))
  if (lost)
    return yield* new Io({
      message: `This clone lacks that version of ${lost.path}.`,
      hint: "Fetch it, and try again."
    })

  const place = (path: string) => {
    fs.mkdirSync(dirname(join(copy, path)), { recursive: true })
    return join(copy, path)
  }
  const write = () => {
    const links = new Map<string, string>()
    fs.mkdirSync(copy, { recursive: true })
    for (const path of paths.filter((path) => !versions.has(path))) {
      const stats = fs.lstatSync(join(top, path), { throwIfNoEntry: false })
      if (stats?.isFile()) fs.copyFileSync(join(top, path), place(path), fs.constants.COPYFILE_FICLONE)
      if (stats?.isSymbolicLink()) links.set(place(path), fs.readlinkSync(join(top, path)))
    }
    for (const { path, version } of stored) {
      const content = blobs.get(blobOf(version) ?? "") ?? ""
      if (version.endsWith(" 120000")) links.set(place(path), String(content))
      else fs.writeFileSync(place(path), content, { mode: version.endsWith(" 100755") ? 0o777 : 0o666 })
    }
    for (const [link, target] of links) fs.symlinkSync(target, link)
  }
  yield* Effect.try({ try: write, catch: ioError("copy the project to", copy) })
  return copy
})
