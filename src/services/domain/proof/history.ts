import type { PathChange } from "./capture.ts"

/** A commit as it differs from one of its parents. */
export interface Commit {
  readonly id: string
  /** In Unix milliseconds. */
  readonly time: number
  readonly isRevert: boolean
  readonly changes: ReadonlyArray<PathChange>
}

/** A branch, a stash or a worktree's detached head. */
export interface Tip {
  readonly name: string
  readonly commit: string
}

export interface LogQuery {
  /** The line of first parents that leads to HEAD, every branch and reflog, or what branches have and HEAD lacks. */
  readonly of: "head" | "all" | "unmerged"
  /** Only commits that touch one of these. For `head`, each is given with all that it changes. */
  readonly paths?: ReadonlyArray<string>
  /** Leaves out this commit's history. */
  readonly after?: string | null
  readonly revertsSince?: number
}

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
