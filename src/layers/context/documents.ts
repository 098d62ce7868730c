// The project's files as a context sees them: whatever is missing, unreadable, too large or outside is not there.
import * as Effect from "effect/Effect"
import { Files } from "../../services/Files.ts"
import { isMarkdown } from "../../services/domain/context/references.ts"
import { KiB } from "../../services/domain/limits.ts"

/** Every `start` pays for parsing what it quotes. */
const largestDocument = 512 * KiB

export interface CitedDocument {
  readonly path: string
  readonly lines: ReadonlyArray<string>
}

export const entriesOf = (folder: string) =>
  Effect.flatMap(Files, (files) => Effect.flatMap(files.confine(folder), files.list)).pipe(
    Effect.orElseSucceed(() => [])
  )

export const kindAt = (path: string) =>
  Effect.flatMap(Files, (files) => Effect.flatMap(files.confine(path), files.stat)).pipe(
    Effect.flatten,
    Effect.map(({ kind }) => kind),
    Effect.orElseSucceed(() => undefined)
  )

/** The real name is what must be accepted, so that a symlink called `notes.md` cannot bring in `.env`. */
export const readDocument = (path: string, accepts: (realPath: string) => boolean = isMarkdown) =>
  Effect.gen(function* () {
    const files = yield* Files
    const real = yield* files.confine(path)
    if (!accepts(real)) return undefined
    return { path, lines: (yield* files.readText(real, largestDocument)).split(/\r\n?|\n/) } satisfies CitedDocument
  }).pipe(Effect.orElseSucceed(() => undefined))
