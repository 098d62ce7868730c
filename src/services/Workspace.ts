import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"

/** Where a command runs. Reading it touches no file. */
export class Workspace extends Context.Tag("awr/Workspace")<
  Workspace,
  {
    /** The project's folder in this checkout: absolute, with symlinks resolved. It may be uninitialized. */
    readonly root: string
    readonly cwd: string
    /** Tells this checkout from the others that share its journal. */
    readonly checkout: string
    /** The argv that starts this program again. */
    readonly program: ReadonlyArray<string>
    /** The folders in which the caller's shell looks for programs. */
    readonly searchPath: string
    /** Where the journal is, fit to print: a path, or a URL without its password. */
    readonly journal: string
    /** The journal's file; with a server, the file that it would be without one. */
    readonly journalFile: string
    readonly machine: string
    /** Tells this clone from the others on a server. Null without one. */
    readonly clone: string | null
    /** False once the folder has come to lie in another project or checkout, as after `awr init` above it. */
    readonly isCurrent: Effect.Effect<boolean>
    /** Announces slow work to a person who is watching; silent otherwise. */
    readonly progress: (text: string) => Effect.Effect<void>
  }
>() {}

/** What a program knows when it asks for its services. */
export interface Launch {
  /** Without it, the project is the nearest one at or above `cwd`. */
  readonly project?: string
  readonly cwd: string
  readonly env: Readonly<Record<string, string | undefined>>
  /** The argv that starts this program again. */
  readonly program: ReadonlyArray<string>
  readonly progress?: (text: string) => void
}

/** The first argument that turns the program into a detached supervisor. It is no command for people. */
export const superviseWord = "__supervise"
