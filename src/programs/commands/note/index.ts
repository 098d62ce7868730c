import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { offset, optional, text, upTo } from "../../../services/domain/fields.ts"
import { Note, notesAbout, notesFolder } from "../../../services/domain/notes/notes.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { clip, plural } from "../../../services/domain/text/wording.ts"
import { notesOnDisk } from "../../../services/notes.ts"
import { forgetNote, keepNote } from "../../core/project/notes.ts"
import { defineOperation } from "../../runtime/operation.ts"

const OneLine = upTo(512).pipe(Schema.filter((path) => !/[\r\n]/.test(path) || "must be one line"))

const Input = Schema.Struct({
  text: optional(upTo(2048), "A fact that later tasks should know (default: list the notes)"),
  paths: optional(Schema.Array(OneLine), "A file, folder or glob that it is about"),
  forget: text("Drop the note with this ID"),
  offset
}).pipe(Schema.filter(({ text, forget }) => !(text && forget) || "Give a text or --forget, not both"))

const pageSize = 30

const Output = Schema.Struct({
  ok: Schema.Boolean,
  action: Schema.Literal("kept", "forgotten", "listed"),
  /** That note, or a page of the list. */
  notes: Schema.Array(Note),
  total: Schema.Number,
  unread: Texts
})

const handle = Effect.fnUntraced(function* ({ text, paths, forget, offset = 0 }: typeof Input.Type) {
  yield* (yield* SourceIndex).project
  const changed = text ? yield* keepNote(text, paths) : forget ? yield* forgetNote(forget) : undefined
  const { notes: all, unread } = yield* notesOnDisk
  const notes = paths && !changed ? notesAbout(all, paths) : all
  const action = text ? "kept" : forget ? "forgotten" : "listed"
  return {
    ok: true,
    action,
    notes: changed ? [changed] : notes.slice(offset, offset + pageSize),
    total: notes.length,
    unread
  } as const
})

const note = defineOperation({
  name: "note",
  description: "Keep a lasting fact for later tasks, or list the notes",
  cli: {
    positionals: ["text"],
    flags: { paths: "path" },
    example: 'awr note "Prices are whole cents" --path "src/cart/**"'
  },
  input: Input,
  output: Output,
  handler: handle,
  render: ({ action, notes, total, unread }, { offset = 0 }) => {
    const [first] = notes
    if (first && action === "kept") return `Kept note ${first.id} in ${first.file}, which belongs in the next commit.`
    if (first && action === "forgotten") return `Forgot note ${first.id}: ${clip(first.text)}`
    const shown = offset + notes.length
    return lines(
      `${plural(total, "note")} in ${notesFolder}`,
      table(
        notes.map(({ id, text, paths }) => [
          id,
          clip(text, 120),
          paths.length > 0 ? `(${clip(paths.join(", "), 40)})` : null
        ])
      ),
      shown < total && `  … ${total - shown} more: awr note --offset ${shown}`,
      section("Not read", table(unread.map((reason) => [reason]))),
      next(total === 0 ? 'awr note "A fact worth keeping"' : "awr note --forget ID drops one")
    )
  }
})

export const operations = [note]
