import * as Effect from "effect/Effect"
import * as fs from "node:fs"
import { delimiter, join, relative, resolve } from "node:path"
import type { Repository, Versions } from "../../services/Git.ts"
import { blobOf, withoutModes, type PathChange } from "../../services/domain/proof/capture.ts"
import { ioError } from "../files/failures.ts"
import { makeRoomFor } from "../files/own-files.ts"
import { activityIn } from "./activity.ts"
import { baselineOf, markOfMove, reflogOf } from "./baseline.ts"
import { copyFiles } from "./copy.ts"
import { diffCommits, logOf, mergeBaseOf, tipsOf } from "./history.ts"
import { describeBlobs, mostStored, readBlobs, versionsOfFiles } from "./objects.ts"
import { observeAt } from "./observe.ts"
import { gitIn, outputLines, pathsOf, type RunGit } from "./process.ts"
import { headOf, linkedRootsOf } from "./repository.ts"

const objectsFolder = ".awr/executions/objects"

export const versionsOf = (root: string, repository: Repository): Versions => {
  const { common, prefix, worktree, mainRoot } = repository
  const { fromTop, toTop } = pathsOf(repository)
  const topOf = (project: string) => resolve(project, relative(`/${prefix}`, "/"))
  const top = topOf(root)
  const mainCheckout = worktree ? mainRoot : root
  const checkouts = new Map(
    [
      ...(mainCheckout ? [["main", mainCheckout] as const] : []),
      ...linkedRootsOf(repository).map(([name, folder]) => [`worktree ${name}`, folder] as const)
    ].filter(([, folder]) => fs.existsSync(folder))
  )

  // A sandbox denies writes to .git. Each checkout reads the others' objects, so that a reviewer sees uncommitted work.
  const objects = join(root, objectsFolder)
  const alternates = (folders: ReadonlyArray<string>) => ({
    GIT_ALTERNATE_OBJECT_DIRECTORIES: folders
      .filter(fs.existsSync)
      .map((folder) => `"${folder.replace(/["\\]/g, "\\$&")}"`)
      .join(delimiter)
  })
  const git: RunGit = (words, call) =>
    Effect.suspend(() => {
      const ours = [...new Set([root, ...checkouts.values()])].map((folder) => join(folder, objectsFolder))
      if (!words.includes("-w")) return gitIn(top, alternates(ours))(words, call)
      const writing = gitIn(top, { GIT_OBJECT_DIRECTORY: objects, ...alternates([join(common, "objects")]) })
      return Effect.try({
        try: () => makeRoomFor(join(objects, "info"), root),
        catch: ioError("write", objectsFolder)
      }).pipe(Effect.zipRight(writing(words, call)))
    })

  const moved = (changes: ReadonlyArray<PathChange>, move: (path: string) => string) =>
    changes.map((change) => ({ ...change, path: move(change.path) }))

  const observe = Effect.gen(function* () {
    // A repository that tracks nothing of the project, such as one of a home folder, is not its monorepo.
    const isPart = prefix === "" || (yield* git(["ls-files", "-z", "--", prefix])).length > 0
    const state = yield* observeAt(git, top, isPart ? "." : prefix, true)
    if (!isPart && state.files.length === 0) return undefined
    return {
      ...state,
      files: moved(state.files, fromTop),
      untracked: new Set([...state.untracked].map(fromTop)),
      paths: () => state.paths().map(fromTop)
    }
  })

  return {
    checkouts,
    isShallow: fs.existsSync(join(common, "shallow")),
    // A file may go between being listed and being read.
    observe: Effect.retry(observe, { times: 1 }),
    reflogMark: Effect.map(reflogOf(git, 1), ([last]) => (last === undefined ? null : markOfMove(last))),
    baseline: ({ capture, ...departure }, head) =>
      Effect.map(
        baselineOf(git, { ...departure, capture: { ...capture, files: moved(capture.files, toTop) } }, head),
        ({ commit, files }) => ({ commit, files: moved(files, fromTop) })
      ),
    diff: (from, to) => Effect.map(diffCommits(git, from, to), (changes) => moved(changes, fromTop)),
    blobsAt: (places) =>
      Effect.map(
        describeBlobs(
          git,
          places.map(([commit, path]) => `${commit}:${toTop(path)}`)
        ),
        (found) => found.map((blob) => blob?.id ?? null)
      ),
    hash: (paths, project = root) => {
      const there: RunGit = (words, call) => git(["-C", topOf(project), ...words], call)
      return Effect.map(versionsOfFiles(there, topOf(project), paths.map(toTop), true), (versions) =>
        versions.map(blobOf)
      )
    },
    read: (blobs, maxBytes = mostStored.bytes) => readBlobs(git, blobs, maxBytes),
    resolve: (name) =>
      Effect.suspend(() => {
        // Every checkpoint asks for HEAD, while it holds the journal's lock.
        const head = name === "HEAD" && headOf(repository)
        if (head) return Effect.succeed(head)
        return git(["rev-parse", "--verify", "--end-of-options", `${name}^{commit}`]).pipe(
          Effect.map((output) => outputLines(output)[0]),
          Effect.orElseSucceed(() => undefined)
        )
      }),
    committedAt: (name) =>
      git(["log", "-1", "--no-show-signature", "--format=%ct", "--end-of-options", `${name}^{commit}`, "--"]).pipe(
        Effect.map((output) => Number(outputLines(output)[0]) * 1000 || undefined),
        Effect.orElseSucceed(() => undefined)
      ),
    mergeBase: (a, b) => mergeBaseOf(git, a, b),
    log: (query) =>
      Effect.map(logOf(git, query.of === "unmerged" ? { ...query, path: toTop(query.path) } : query), (commits) =>
        commits.map((commit) => ({ ...commit, changes: moved(commit.changes, fromTop).map(withoutModes) }))
      ),
    tips: tipsOf(git),
    activity: (since, project = root) =>
      Effect.map(activityIn(gitIn(topOf(project)), topOf(project), since, prefix || "."), ({ commits, files }) => ({
        commits,
        files: files.map((file) => ({ ...file, path: fromTop(file.path) }))
      })),
    copy: ({ paths = [], versions }) =>
      Effect.map(
        copyFiles(git, top, paths.map(toTop), new Map(versions.map(([path, version]) => [toTop(path), version]))),
        (copy) => join(copy, prefix)
      )
  }
}
