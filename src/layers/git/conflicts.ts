// The versions that Git's index holds of a file in conflict, whatever command left it so.
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { FileSystem } from "@effect/platform/FileSystem"
import * as Effect from "effect/Effect"
import { join } from "node:path"
import type { Unmerged } from "../../services/Git.ts"
import { Io } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import type { Three } from "../../services/domain/merging/versions.ts"
import { askGit, ProcessesLive } from "./commands.ts"

const git = (folder: string, ...words: ReadonlyArray<string>) => askGit(folder, 2 * limits.sourceBytes, ...words)

/** `git merge-file` reads only files. */
const mergeByLines = Effect.fnUntraced(function* (texts: Three<string>) {
  const fs = yield* FileSystem
  const folder = yield* fs.makeTempDirectoryScoped({ prefix: "awr-merge-" })
  for (const [name, text] of Object.entries(texts)) yield* fs.writeFileString(join(folder, name), text)
  const taking = (side: string) => git(folder, "merge-file", "--stdout", side, "ours", "base", "theirs")
  return { ours: yield* taking("--ours"), theirs: yield* taking("--theirs") }
}, Effect.scoped)

export const unmergedFiles = (root: string, paths: ReadonlySet<string>) =>
  Effect.gen(function* () {
    const entries = (yield* git(root, "ls-files", "--unmerged", "-z")).matchAll(/\d+ (\w+) (\d)\t([^\0]+)\0/g)
    const blobs = new Map([...entries].map(([, blob, stage, path]) => [`${stage}${path}`, blob]))
    const stage = (number: number, path: string) => {
      const blob = blobs.get(`${number}${path}`)
      return blob === undefined ? Effect.succeed(undefined) : git(root, "cat-file", "blob", blob)
    }
    const found = new Map<string, Unmerged>()
    for (const path of [...paths].filter((path) => blobs.has(`2${path}`) || blobs.has(`3${path}`))) {
      const [base = "", ours, theirs] = yield* Effect.forEach([1, 2, 3], (number) => stage(number, path))
      const texts = ours === undefined || theirs === undefined ? undefined : { base, ours, theirs }
      found.set(path, texts ? { texts, byLines: yield* mergeByLines(texts) } : "one_side_only")
    }
    return found
  }).pipe(
    Effect.timeout("60 seconds"),
    Effect.catchAll((failure) => {
      if ("state" in failure && failure.state === "none") return Effect.succeed(new Map<string, Unmerged>())
      const reason = "message" in failure ? failure.message : "reason" in failure ? failure.reason : ""
      return new Io({
        message: `Git could not say what is in conflict. ${reason}`,
        hint: "See what `git status` says."
      })
    }),
    Effect.provide([ProcessesLive, NodeFileSystem.layer])
  )
