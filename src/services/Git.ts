import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Scope from "effect/Scope"
import type { Io } from "./domain/errors.ts"
import type { Age, GitState } from "./domain/intake/inventory.ts"
import type { Side, Three } from "./domain/merging/versions.ts"
import type { Capture, PathChange } from "./domain/proof/capture.ts"
import type { Activity, Commit, LogQuery, Tip } from "./domain/proof/history.ts"

export interface Repository {
  /** Git's folder that all of the repository's worktrees share. */
  readonly common: string
  /** Git's folder for this checkout alone. */
  readonly own: string
  /** The project's folder from the top of its checkout, with forward slashes. */
  readonly prefix: string
  /** The name of this linked worktree, and the project's folder in the main checkout if there is one. */
  readonly worktree: string | undefined
  readonly mainRoot: string | undefined
}

/** Copies of the manifest and intake files of the project at `root`, as of its last write to the journal. */
export interface KeptSetup {
  readonly root: string
  readonly folder: string
  /** From `folder`, and from .awr. */
  readonly paths: ReadonlyArray<string>
}

/** A checkout's files as they are now. */
export interface CheckoutState extends Capture {
  readonly branch: string | null
  readonly untracked: ReadonlySet<string>
  /** Every file that is not ignored. */
  readonly paths: () => ReadonlyArray<string>
}

/** Where a checkout stood when work was taken. `reflog` marks the last move of HEAD. */
export interface Departure {
  readonly capture: Capture
  readonly reflog: string | null
  readonly at: number
}

/** The versions of files and their history. Objects that AWR makes go in its own folder, never in Git's. */
export interface Versions {
  /** Covers the whole repository, and those nested in it. Nothing if the repository ignores the project. */
  readonly observe: Effect.Effect<CheckoutState | undefined, Io>
  readonly reflogMark: Effect.Effect<string | null>
  /** The departure's files, with whatever others' commits have brought in on the way to `head`. */
  readonly baseline: (departure: Departure, head: string | null) => Effect.Effect<Capture, Io>
  /** Null stands for no files at all. */
  readonly diff: (from: string | null, to: string | null) => Effect.Effect<ReadonlyArray<PathChange>, Io>
  /** The ID of the blob at each path of a commit. */
  readonly blobsAt: (
    places: ReadonlyArray<readonly [commit: string, path: string]>
  ) => Effect.Effect<ReadonlyArray<string | null>, Io>
  /** The blob that each file would be, in this checkout or in the project's folder in another. */
  readonly hash: (paths: ReadonlyArray<string>, root?: string) => Effect.Effect<ReadonlyArray<string | null>, Io>
  /** Leaves out the blobs that are missing, or larger than `maxBytes`. */
  readonly read: (
    blobs: ReadonlyArray<string | null>,
    maxBytes?: number
  ) => Effect.Effect<ReadonlyMap<string, Buffer>, Io>
  /** The commit that a name stands for. */
  readonly resolve: (name: string) => Effect.Effect<string | undefined>
  /** When the commit that a name stands for was made, in Unix milliseconds. */
  readonly committedAt: (name: string) => Effect.Effect<number | undefined>
  readonly mergeBase: (a: string, b: string) => Effect.Effect<string | undefined>
  /** Newest first. */
  readonly log: (query: LogQuery) => Effect.Effect<ReadonlyArray<Commit>, Io>
  /** Local branches first. */
  readonly tips: Effect.Effect<ReadonlyArray<Tip>, Io>
  /** In this checkout, or in the project's folder in another. Without a commit, only what is uncommitted. */
  readonly activity: (since: string | null, root?: string) => Effect.Effect<Activity, Io>
  readonly isShallow: boolean
  /** The project's folder in each of the repository's checkouts, by the checkout's name within this clone. */
  readonly checkouts: ReadonlyMap<string, string>
  /** Fills a folder that lasts as long as the scope, and gives the project's root in it. */
  readonly copy: (contents: {
    /** Files as they are in this checkout. */
    readonly paths?: ReadonlyArray<string>
    /** These take the place of those files. */
    readonly versions: ReadonlyArray<readonly [path: string, version: string | null]>
  }) => Effect.Effect<string, Io, Scope.Scope>
}
/** A file in conflict. `base` is empty if both sides made it, and `byLines` is Git's merge of it in favour of each side. */
export type Unmerged =
  { readonly texts: Three<string>; readonly byLines: Readonly<Record<Side, string>> } | "one_side_only"

/** One of the runner's worktrees. */
export interface Worktree {
  /** Checks out `branch`, which is made at `commit` if it is new. Without a branch, HEAD is detached. */
  readonly add: (commit: string, branch?: string) => Effect.Effect<void, Io>
  /** Whatever it holds is lost. */
  readonly remove: Effect.Effect<void, Io>
  readonly head: Effect.Effect<string, Io>
  /** Drops every change and untracked file; with `ignored`, also the ignored ones outside .awr. */
  readonly reset: (commit: string, options?: { readonly ignored: boolean }) => Effect.Effect<void, Io>
  /** Leaves the merge uncommitted, with markers in the files that conflict. */
  readonly merge: (commit: string, options: { readonly fastForward: boolean }) => Effect.Effect<void, Io>
  readonly isMerging: Effect.Effect<boolean>
  readonly abortMerge: Effect.Effect<void, Io>
  readonly conflicts: Effect.Effect<ReadonlyArray<string>, Io>
  readonly markResolved: (paths: ReadonlyArray<string>) => Effect.Effect<void, Io>
  /** Commits every change but `except`, and concludes a merge. It goes on `branch`, whichever is checked out. */
  readonly commit: (
    message: string,
    options?: { readonly branch: string; readonly except: ReadonlyArray<string> }
  ) => Effect.Effect<void, Io>
  /** The files in which HEAD adds to `base` a marker that `merge` left. */
  readonly markedSince: (base: string) => Effect.Effect<ReadonlyArray<string>, Io>
}

/** The only writes that AWR makes to Git. They run no hook, and sign nothing. */
export interface Branches {
  /** The commit of each local branch. */
  readonly tips: Effect.Effect<ReadonlyMap<string, string>, Io>
  readonly isValidName: (branch: string) => Effect.Effect<boolean>
  /** The folder of the checkout that is on this branch. */
  readonly checkoutOf: (branch: string) => Effect.Effect<string | undefined, Io>
  /** False if the branch is no longer at `from`. Without `from`, it must be new. */
  readonly move: (branch: string, to: string, from: string | undefined) => Effect.Effect<boolean, Io>
  readonly remove: (branch: string) => Effect.Effect<void, Io>
  readonly contains: (commit: string, ancestor: string) => Effect.Effect<boolean>
  /** `root` is the project's folder in it. */
  readonly worktree: (root: string) => Worktree
}

/** Asks Git about the project's checkout, and changes nothing in it. A missing, slow or failing Git is never an error. */
export class Git extends Context.Tag("awr/Git")<
  Git,
  {
    /** Nothing outside a repository. */
    readonly repository: Effect.Effect<Repository | undefined, Io>
    /** The project's folder in each linked worktree that has a manifest. */
    readonly linkedProjects: Effect.Effect<ReadonlyArray<string>, Io>
    /** Of a project at or above this folder that has lost its manifest. */
    readonly keptSetup: Effect.Effect<KeptSetup | undefined>
    /** Takes the runtime files out of .git/info/exclude, where using the journal lists them. False if that is denied. */
    readonly unhideRuntimeFiles: Effect.Effect<boolean, Io>
    readonly status: Effect.Effect<GitState>
    /** Nothing outside a repository. */
    readonly versions: Effect.Effect<Versions | undefined>
    /** Nothing outside a repository. */
    readonly branches: Effect.Effect<Branches | undefined>
    /** Nothing outside a repository, or on a detached HEAD. It starts no process. */
    readonly branch: Effect.Effect<string | undefined>
    /** Changes whenever HEAD, a branch, a stash or a worktree does. It starts no process. */
    readonly refsSignature: Effect.Effect<string>
    /** The Markdown, YAML and JSON files that Git tracks. */
    readonly trackedDocuments: Effect.Effect<ReadonlyArray<string>>
    /** Those of these files that are in conflict. This one does fail with Git, since "none" would be a wrong answer. */
    readonly unmerged: (paths: ReadonlySet<string>) => Effect.Effect<ReadonlyMap<string, Unmerged>, Io>
    /** Whether Git tracks the file that a path leads to. */
    readonly isTracked: (path: string) => Effect.Effect<boolean>
    /** How lately each tracked file was changed, as far as the last commits say. */
    readonly ages: Effect.Effect<(path: string) => Age | undefined>
  }
>() {}
