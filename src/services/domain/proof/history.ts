import type { PathChange } from "./capture.ts"

export interface Commit {
  readonly id: string
  readonly parents: ReadonlyArray<string>
  /** Null unless its message calls it a revert. Then these are the commits that the message names, if any. */
  readonly reverts: ReadonlyArray<string> | null
  /** How it differs from its first parent. */
  readonly changes: ReadonlyArray<PathChange>
}

/** A branch, a stash or a worktree's detached head. */
export interface Tip {
  readonly name: string
  readonly commit: string
  /** The commit in which a stash keeps its untracked files. */
  readonly untracked?: string | undefined
}

export const mostCommits = 2000

export type LogQuery =
  /** Every branch, stash and reflog, down to where the lines of these commits meet. */
  | { readonly of: "all"; readonly after: ReadonlyArray<string | null> }
  /** What branches have and HEAD lacks, as far as it touches this path. */
  | { readonly of: "unmerged"; readonly path: string }
  /** What HEAD has and this commit lacks. */
  | { readonly of: "new"; readonly after: string }
  /** Commits on the way to HEAD that speak of reverting, since a time in Unix milliseconds. */
  | { readonly of: "reverts"; readonly since: number }

/** Commits since a point, newest first, and the files that differ from it. A file that is gone has no time. */
export interface Activity {
  readonly commits: ReadonlyArray<{ readonly id: string; readonly subject: string }>
  readonly files: ReadonlyArray<{
    readonly path: string
    readonly added: number | null
    readonly removed: number | null
    readonly changedAt: number | null
  }>
}
