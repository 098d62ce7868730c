// Reading the project's notes, which the context compiler and the commands both do.
import * as Effect from "effect/Effect"
import { Files } from "./Files.ts"
import { KiB } from "./domain/limits.ts"
import { notesFolder, parseNote } from "./domain/notes/notes.ts"
import { withholdCredentials } from "./domain/secrets/screen.ts"

const noteBytes = 64 * KiB

/** Newest first. `unread` says why each of the others was left out. */
export const notesOnDisk = Effect.gen(function* () {
  const files = yield* Files
  const entries = yield* Effect.orElseSucceed(files.list(notesFolder), () => [])
  const names = entries
    .flatMap(({ name, kind }) => (kind === "file" && /^[^.].*\.md$/i.test(name) ? name : []))
    .reverse()
  const [unread, notes] = yield* Effect.partition(names, (name) =>
    Effect.flatMap(files.readText(`${notesFolder}/${name}`, noteBytes), (content) =>
      /^<{7} /m.test(content)
        ? Effect.fail({ message: `${notesFolder}/${name} has a merge conflict.` })
        : Effect.succeed(parseNote(name, withholdCredentials(content)))
    )
  )
  return { notes: notes.filter(({ text }) => text !== ""), unread: unread.map(({ message }) => message) }
})

export const readNotes = Effect.map(notesOnDisk, ({ notes }) => notes)
