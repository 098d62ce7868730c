import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { Io } from "./domain/errors.ts"
import type { Age, GitState } from "./domain/intake/inventory.ts"
import type { Side, Three } from "./domain/merging/versions.ts"

export interface Repository {
  /** Git's folder that all of the repository's worktrees share. */
  readonly common: string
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

/** A file in conflict. `base` is empty if both sides made it, and `byLines` is Git's merge of it in favour of each side. */
export type Unmerged =
  { readonly texts: Three<string>; readonly byLines: Readonly<Record<Side, string>> } | "one_side_only"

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
    /** The files that Git tracks, in submodules too, and those that it would offer to. None where Git cannot say. */
    readonly files: Effect.Effect<ReadonlyArray<{ readonly path: string; readonly tracked: boolean }>>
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
