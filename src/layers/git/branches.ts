// The runner's branches and worktrees.
import * as Effect from "effect/Effect"
import { existsSync } from "node:fs"
import { devNull } from "node:os"
import { join, relative, resolve } from "node:path"
import type { Branches, Repository, Worktree } from "../../services/Git.ts"
import { gitIn, outputLines, outputRecords, pathsOf, type RunGit } from "./process.ts"

// A hook may be the agent's own code, and signing may ask for a passphrase when nobody is there.
const unattended = [
  `core.hooksPath=${devNull}`,
  "commit.gpgSign=false",
  "merge.verifySignatures=false",
  "merge.autoStash=false",
  "rerere.enabled=false",
  "gc.auto=0",
  "maintenance.auto=false"
]

const standInAuthor = ["user.name=AWR", "user.email=awr@localhost"]

const fromInput = ["--pathspec-from-file=-", "--pathspec-file-nul"]

const worktreeAt = (
  root: string,
  repository: Repository,
  home: RunGit,
  writerIn: (folder: string) => RunGit
): Worktree => {
  const { fromTop, toTop } = pathsOf(repository)
  const top = resolve(root, relative(`/${repository.prefix}`, "/"))
  const inTop = writerIn(top)
  // Without its .git file the folder would pass for part of whichever repository lies above it.
  const git: RunGit = (words, call) => inTop([`--git-dir=${join(top, ".git")}`, ...words], call)
  const pathsIn = (...words: ReadonlyArray<string>) =>
    Effect.map(git(["diff", "--name-only", "-z", ...words]), (output) => outputRecords(output).map(fromTop))
  const withPaths = (words: ReadonlyArray<string>, paths: ReadonlyArray<string>) =>
    paths.length === 0
      ? Effect.void
      : Effect.asVoid(git([...words, ...fromInput], { input: paths.map(toTop).join("\0") }))
  const isMerging = Effect.isSuccess(git(["rev-parse", "--verify", "-q", "MERGE_HEAD"]))
  const conflicts = pathsIn("--diff-filter=U")
  return {
    add: Effect.fnUntraced(function* (commit, branch) {
      const isKnown =
        branch !== undefined && (yield* Effect.isSuccess(home(["show-ref", "--verify", `refs/heads/${branch}`])))
      const target =
        branch === undefined ? ["--detach", top, commit] : isKnown ? [top, branch] : ["-b", branch, top, commit]
      // Force lets it replace a worktree whose folder was deleted.
      yield* home(["worktree", "add", "-q", "--force", ...target])
    }),
    remove: Effect.catchAll(Effect.asVoid(home(["worktree", "remove", "--force", "--force", top])), (error) =>
      existsSync(top) ? error : Effect.void
    ),
    head: Effect.map(git(["rev-parse", "HEAD"]), (output) => output.toString().trim()),
    reset: Effect.fnUntraced(function* (commit, options) {
      yield* git(["checkout", "-q", "--force", "--detach", commit])
      yield* git(["clean", "-ffdq", ...(options?.ignored ? ["-x", "-e", ".awr"] : [])])
    }),
    merge: (commit, { fastForward }) =>
      git(["merge", "-q", "--no-commit", fastForward ? "--ff" : "--no-ff", commit]).pipe(
        Effect.catchAll((error) =>
          Effect.filterOrFail(
            isMerging,
            (is) => is,
            () => error
          )
        ),
        Effect.asVoid
      ),
    isMerging,
    abortMerge: Effect.asVoid(git(["reset", "-q", "--hard"])),
    conflicts,
    markResolved: (paths) => withPaths(["add"], paths),
    commit: Effect.fnUntraced(function* (message, options) {
      yield* git(["add", "--all"])
      if (options) {
        yield* withPaths(["rm", "-q", "--cached", "--ignore-unmatch"], options.except)
        const [head] = outputLines(yield* git(["rev-parse", "--symbolic-full-name", "HEAD"]))
        if (head !== `refs/heads/${options.branch}`) yield* git(["checkout", "-q", "-B", options.branch])
      }
      if ((yield* pathsIn("--cached")).length > 0 || (yield* isMerging))
        yield* git(["commit", "-q", "--cleanup=whitespace", "--file=-"], { input: message })
    }),
    // A merge names its commit by ID, which tells its markers from those in a test's fixtures.
    markedSince: (base) => pathsIn("-G^>{7} [0-9a-f]{40}", "--diff-filter=d", base, "HEAD")
  }
}

export const branchesOf = Effect.fnUntraced(function* (root: string, repository: Repository) {
  const hasAuthor = yield* Effect.isSuccess(gitIn(root)(["var", "GIT_COMMITTER_IDENT"]))
  const settings = [...unattended, ...(hasAuthor ? [] : standInAuthor)].flatMap((setting) => ["-c", setting])
  const writerIn =
    (folder: string): RunGit =>
    (words, call) =>
      gitIn(folder)([...settings, ...words], { ...call, isWrite: true })
  const git = writerIn(root)
  const tips = Effect.map(
    git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]),
    (output) => new Map(outputLines(output).map((line) => [line.replace(/ .*/, ""), line.replace(/.* /, "")]))
  )
  const branches: Branches = {
    tips,
    isValidName: (branch) =>
      /^-|^(HEAD|@)$/.test(branch)
        ? Effect.succeed(false)
        : Effect.isSuccess(git(["check-ref-format", `refs/heads/${branch}`])),
    checkoutOf: (branch) =>
      Effect.map(git(["worktree", "list", "--porcelain"]), (output) =>
        output
          .toString()
          .split("\n\n")
          .map((entry) => entry.split("\n"))
          .find((entry) => entry.includes(`branch refs/heads/${branch}`))?.[0]
          ?.replace(/^worktree /, "")
      ),
    move: (branch, to, from) =>
      git(["update-ref", "-m", "awr run", `refs/heads/${branch}`, to, from ?? ""]).pipe(
        Effect.as(true),
        Effect.catchAll((error) =>
          Effect.flatMap(tips, (now) => (now.get(branch) === from ? error : Effect.succeed(false)))
        )
      ),
    remove: (branch) => Effect.asVoid(git(["update-ref", "-d", `refs/heads/${branch}`])),
    contains: (commit, ancestor) => Effect.isSuccess(git(["merge-base", "--is-ancestor", ancestor, commit])),
    worktree: (at) => worktreeAt(at, repository, git, writerIn)
  }
  return branches
})
