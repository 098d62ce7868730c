import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type { InvalidInput, Io, NotFound } from "./domain/errors.ts"
import type { Inventory } from "./domain/intake/inventory.ts"

export type ScanError = InvalidInput | Io | NotFound

/** Looks at a project's folder without changing it. */
export class Scanner extends Context.Tag("awr/Scanner")<
  Scanner,
  {
    /**
     * The files of every kind, and what was passed over, each sorted by path. Only documents have a fingerprint.
     * Too many files or folders nested too deep are `InvalidInput`, never a partial list.
     */
    readonly inventory: Effect.Effect<Inventory, ScanError>
    /** Each wanted file that no .gitignore excludes. It needs no repository. */
    readonly sourceFiles: (wanted: (path: string) => boolean) => Effect.Effect<ReadonlyArray<string>, ScanError>
  }
>() {}
