// Commits and refs. Paths here start at the top of the checkout.
import * as Effect from "effect/Effect"
import type { PathChange } from "../../services/domain/proof/capture.ts"
import type { Commit, LogQuery, Tip } from "../../services/domain/proof/history.ts"
import { outputLines, versionOf, type RunGit } from "./process.ts"

const raw = ["--raw", "-z", "--no-renames", "--no-abbrev", "--no-ext-diff", "--no-relative"]

/** Each change is a record of modes and blobs, and then one of its path. */
const changesIn = (text: string): ReadonlyArray<PathChange> =>
  [...text.matchAll(/:(\d{6}) (\d{6}) (\w+) (\w+) \w+\0([^\0]+)/g)].map(
    ([, oldMode = "", newMode = "", oldBlob = "", newBlob = "", path = ""]) => ({
      path,
      before: versionOf(oldMode, oldBlob),
      after: versionOf(newMode, newBlob)
    })
  )

export const diffCommits = Effect.fnUntraced(function* (git: RunGit, from: string | null, to: string | null) {
  if (from === to) return []
  const empty = from && to ? "" : outputLines(yield* git(["hash-object", "-t", "tree", "--stdin"])).join("")
  return changesIn(String(yield* git(["diff-tree", "-r", ...raw, from ?? empty, to ?? empty, "--"])))
})

const mostCommits = 500

const walks = {
  head: ["--first-parent", "-m", "--full-diff", "HEAD"],
  all: ["--full-history", "-m", "--all", "--reflog"],
  unmerged: ["--full-history", "--no-merges", "--branches", "--remotes", "^HEAD"]
}

export const logOf = Effect.fnUntraced(function* (git: RunGit, { of, paths = [], after, revertsSince }: LogQuery) {
  const words = [
    ...[
      "-c",
      "log.diffMerges=separate",
      "log",
      `-${mostCommits}`,
      "--root",
      "--no-show-signature",
      "--no-follow",
      ...raw
    ],
    ...["--format=%x01%H %ct %s %b%x02", "--ignore-missing"],
    ...(revertsSince === undefined
      ? walks[of]
      : ["--grep=revert", "-i", `--since=@${Math.floor(revertsSince / 1000)} +0000`, "HEAD"]),
    ...(after ? [`^${after}`] : [])
  ]
  const entries = String(yield* git([...words, "--", ...paths]))
    .split("\x01")
    .slice(1)
  return entries.map((entry): Commit => {
    const [head = "", rest = ""] = entry.split("\x02")
    const [id = "", time, ...message] = head.split(" ")
    return {
      id,
      time: Number(time) * 1000,
      isRevert: /^revert\b|This reverts commit/i.test(message.join(" ")),
      changes: changesIn(rest)
    }
  })
})

export const tipsOf = Effect.fnUntraced(function* (git: RunGit) {
  const format = "--format=%(objectname) %(refname:short)"
  const branches = outputLines(yield* git(["for-each-ref", format, "refs/heads", "refs/remotes"]))
  // A stash keeps its untracked files in a third parent.
  const stashes = outputLines(yield* git(["log", "-g", "--ignore-missing", "--format=%H %P", "refs/stash", "--"]))
  const worktrees = String(yield* git(["worktree", "list", "--porcelain"]))
  const named = (name: string) => (commit: string | undefined) => (commit ? [{ name, commit }] : [])
  return [
    ...branches.flatMap((line) => named(line.slice(line.indexOf(" ") + 1))(line.split(" ")[0])),
    ...stashes.flatMap((line) => [0, 3].map((at) => line.split(" ")[at]).flatMap(named("stash"))),
    ...[...worktrees.matchAll(/^HEAD (\w+)\ndetached/gm)].map(([, commit]) => commit).flatMap(named("detached HEAD"))
  ] satisfies ReadonlyArray<Tip>
})

export const mergeBaseOf = (git: RunGit, a: string, b: string) =>
  Effect.orElseSucceed(
    Effect.map(git(["merge-base", a, b]), (output) => outputLines(output)[0]),
    () => undefined
  )
