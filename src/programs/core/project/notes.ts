import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { noteFile, parseNote } from "../../../services/domain/notes/notes.ts"
import { readNotes } from "../../../services/notes.ts"
import { pathFrom } from "./files.ts"

/** Patterns start at the project's root, wherever they were typed. */
const fromRoot = (pattern: string) =>
  Effect.map(Workspace, ({ root, cwd }) => pathFrom(root, resolve(cwd.startsWith(root) ? cwd : root, pattern)) || "**")

/** Keeping a note twice gives the first. */
export const keepNote = Effect.fnUntraced(function* (given: string, patterns: ReadonlyArray<string> = []) {
  const text = given.replaceAll("\r\n", "\n").trim()
  const paths = yield* Effect.forEach(patterns, fromRoot)
  const earlier = (yield* readNotes).find((note) => hashOf([note.text, note.paths]) === hashOf([text, paths]))
  if (earlier) return earlier
  const { name, content } = noteFile(text, paths, yield* Clock.currentTimeMillis)
  const note = parseNote(name, content)
  yield* (yield* Files).create(note.file, content)
  return note
})

export const forgetNote = Effect.fnUntraced(function* (id: string) {
  const note = (yield* readNotes).find((it) => it.id === id || it.file === id)
  if (!note) return yield* new NotFound({ message: `There is no note ${id}.`, hint: "See them: awr note" })
  yield* (yield* Files).remove(note.file)
  return note
})
