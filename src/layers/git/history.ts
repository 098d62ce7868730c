// Commits and refs. Paths here start at the top of the checkout.
import * as Effect from "effect/Effect"
import type { PathChange } from "../../services/domain/proof/capture.ts"
import { mostCommits, type Commit, type LogQuery, type Tip } from "../../services/domain/proof/history.ts"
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

/** What each commit changes from the other one of its pair, in their order. */
export const diffPairs = (git: RunGit, pairs: ReadonlyArray<readonly [from: string, to: string]>) => {
  const input = pairs.map(([from, to]) => `${to} ${from}\n`).join("")
  return input === ""
    ? Effect.succeed([])
    : Effect.map(git(["diff-tree", "--stdin", "-r", ...raw], { input }), (output) => changesIn(String(output)))
}

const walkOf = Effect.fnUntraced(function* (git: RunGit, query: LogQuery) {
  if (query.of === "reverts") return ["--grep=revert", "-i", `--since=@${Math.floor(query.since / 1000)} +0000`, "HEAD"]
  if (query.of === "new") return ["--diff-merges=first-parent", "HEAD", `^${query.after}`]
  if (query.of === "unmerged")
    return ["--full-history", "--no-merges", "--branches", "--remotes", "^HEAD", "--", query.path]
  const bases = [...new Set(query.after)]
  const fork = bases.every((base) => base !== null) ? yield* mergeBaseOf(git, ...bases) : undefined
  return ["--date-order", "--diff-merges=first-parent", "--all", "--reflog", ...(fork ? [`^${fork}`] : [])]
})

export const logOf = Effect.fnUntraced(function* (git: RunGit, query: LogQuery) {
  const words = ["log", `-${mostCommits}`, "--root", "--no-show-signature", "--no-follow", "--ignore-missing", ...raw]
  const walk = yield* walkOf(git, query)
  const output = yield* git([...words, "--format=%x01%H %P%x02%B%x02", ...walk, ...(walk.includes("--") ? [] : ["--"])])
  return String(output)
    .split("\x01")
    .slice(1)
    .map((entry): Commit => {
      const [ids = "", message = "", rest = ""] = entry.split("\x02")
      const [id = "", ...parents] = ids.split(" ").filter(Boolean)
      const named = [...message.matchAll(/This reverts commit ([0-9a-f]{40,64})/g)].map(([, target = ""]) => target)
      const isRevert = named.length > 0 || /^revert\b|This reverts commit/i.test(message)
      return { id, parents, reverts: isRevert ? named : null, changes: changesIn(rest) }
    })
})

export const tipsOf = Effect.fnUntraced(function* (git: RunGit) {
  const [branches, stashes, worktrees] = yield* Effect.all(
    [
      git(["for-each-ref", "--format=%(objectname) %(refname:lstrip=2) %(symref)", "refs/heads", "refs/remotes"]),
      git(["log", "-g", "--no-show-signature", "--ignore-missing", "--format=%H %P", "refs/stash", "--"]),
      git(["worktree", "list", "--porcelain"])
    ],
    { concurrency: 3 }
  )
  const fieldsIn = (output: Buffer) => outputLines(output).map((line) => line.split(" "))
  const detached = [...String(worktrees).matchAll(/^HEAD (\w+)\ndetached/gm)]
  return [
    ...fieldsIn(branches).flatMap(([commit = "", name = "", aliasOf]) => (aliasOf ? [] : { name, commit })),
    ...fieldsIn(stashes).map(([commit = "", , , untracked]) => ({ name: "stash", commit, untracked })),
    ...detached.map(([, commit = ""]) => ({ name: "detached HEAD", commit }))
  ] satisfies ReadonlyArray<Tip>
})

export const mergeBaseOf = (git: RunGit, ...commits: ReadonlyArray<string>) =>
  Effect.orElseSucceed(
    Effect.map(git(["merge-base", "--octopus", ...commits]), (output) => outputLines(output)[0]),
    () => undefined
  )
