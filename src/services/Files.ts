import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Option from "effect/Option"
import type * as Scope from "effect/Scope"
import type { FileError, Io, NotFound, RuleViolation, SourceConflict } from "./domain/errors.ts"

export type FileKind = "file" | "directory" | "symlink" | "other"

export interface FileStat {
  readonly kind: FileKind
  readonly size: number
  /** Size, inode, mtime and ctime. An edit can keep the first three, but cannot set the last. */
  readonly signature: string
  readonly changedAt: number
}

/** The file system, narrowed to the steps that AWR takes. Relative paths resolve from the project root. */
export class Files extends Context.Tag("awr/Files")<
  Files,
  {
    /** Follows symlinks. */
    readonly stat: (path: string) => Effect.Effect<Option.Option<FileStat>, Io>
    /** The size of each file, or nothing for one that cannot be reached. */
    readonly sizes: (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<number | undefined>>
    /** For each path, a text that changes when it does. */
    readonly signatures: (paths: ReadonlyArray<string>) => Effect.Effect<ReadonlyArray<string>>
    /** Sorted by name. Symlinks are reported, not followed. */
    readonly list: (
      path: string
    ) => Effect.Effect<ReadonlyArray<{ readonly name: string; readonly kind: FileKind }>, Io | NotFound>
    /** Refuses anything but a regular file of at most `maxBytes`, before reading it. */
    readonly read: (path: string, maxBytes: number) => Effect.Effect<Uint8Array, FileError>
    /** The last bytes of a regular file of any size, and that size. */
    readonly readEnd: (
      path: string,
      maxBytes: number
    ) => Effect.Effect<{ readonly bytes: Uint8Array; readonly size: number }, FileError>
    /** UTF-8, without its BOM. */
    readonly readText: (path: string, maxBytes: number) => Effect.Effect<string, FileError>
    /** The real path, provided that it lies in the project or one of `otherRoots` once symlinks are resolved. */
    readonly confine: (
      path: string,
      otherRoots?: ReadonlyArray<string>
    ) => Effect.Effect<string, RuleViolation | Io | NotFound>
    /** Writes a new file whole or not at all, with its folders. Never overwrites. */
    readonly create: (path: string, content: string) => Effect.Effect<void, SourceConflict | Io>
    /** Swaps the content atomically and durably, unless the file no longer has the `expected` fingerprint. */
    readonly replace: (path: string, content: string, expected: string) => Effect.Effect<void, SourceConflict | Io>
    /** Writes one of AWR's own files whole or not at all, whether or not it exists. */
    readonly overwrite: (path: string, content: string) => Effect.Effect<void, Io>
    /** Copies a regular file of any size to one of AWR's own, whole or not at all, with its folders. */
    readonly copy: (from: string, to: string) => Effect.Effect<void, Io>
    /** The SHA-256 of a file of any size, or of where a symlink points. None for anything else. */
    readonly hash: (path: string) => Effect.Effect<Option.Option<string>, Io>
    /** Removes a file, if it is there. */
    readonly remove: (path: string) => Effect.Effect<void, Io>
    /** Removes a folder if it is there and empty; with `contents`, whatever it holds too. No symlink is followed. */
    readonly removeFolder: (path: string, options?: { readonly contents: true }) => Effect.Effect<void, Io>
    /** Holds another tool's lock, a folder that exists while it is held, until the scope closes. Waits for its holder. */
    readonly lock: (path: string) => Effect.Effect<void, SourceConflict | Io, Scope.Scope>
    /** Where a path leads once symlinks are resolved. None if it leads nowhere that can be reached. */
    readonly realPath: (path: string) => Effect.Effect<Option.Option<string>>
  }
>() {}
