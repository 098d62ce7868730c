// Searches what agents and people have written down: notes, checkpoints, answers, and what was seen for each criterion.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import type { WorkKey } from "../../../services/domain/ids.ts"
import type { Note } from "../../../services/domain/notes/notes.ts"
import type { SourceRef, Work } from "../../../services/domain/sources/projection.ts"
import { readNotes } from "../../../services/notes.ts"
import { knownProofs } from "../../../services/proofs.ts"

export const HistoryKind = Schema.Literal("note", "checkpoint", "answer", "proof")

/** Each kind is read from its newest this many candidates. */
const mostRead = 500

interface Passage {
  readonly kind: typeof HistoryKind.Type
  readonly work: string | null
  readonly text: string
}

const refOfNote = ({ file }: Note): SourceRef => ({
  ...{ source_id: "notes", locator: `project://${file}`, path: file, source_revision: 0, source_fingerprint: null },
  ...{ pointer: "", start_line: 1, end_line: 1, section_fingerprint: "" }
})

/** A hit from the journal has the key and the place of its work. */
export const searchHistory = Effect.fnUntraced(function* (query: {
  readonly text: string
  readonly kind?: string | undefined
  readonly work?: WorkKey | undefined
}) {
  const journal = yield* Journal
  const words = query.text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []
  if (words.length === 0) return []
  const matches = (text: string) => words.every((word) => text.toLowerCase().includes(word))
  const wants = (kind: Passage["kind"]) => (query.kind ?? kind) === kind
  const [mentioning] = words
    .filter((word) => [...word].every((it) => it <= "z" || it === it.toUpperCase()))
    .sort((a, b) => b.length - a.length)
  const filter = { work: query.work, mentioning, limit: mostRead }

  const checkpoints = wants("checkpoint") ? yield* journal.list("checkpoint", filter) : []
  const waits = wants("answer") ? yield* journal.list("wait", filter) : []
  const outcomes = wants("proof") ? yield* journal.list("outcome", { ...filter, open: true }) : []
  const proofs = [
    ...outcomes.map(({ id, proof }) => ({ work: id, proof })),
    ...(wants("proof") ? (yield* knownProofs).here : []).map((proof) => ({ work: proof.task?.key ?? null, proof }))
  ]
  const passages = [
    ...checkpoints.flatMap(({ work, digest, next_action, open_loops }) =>
      [digest ?? "", next_action, ...open_loops].map((text): Passage => ({ kind: "checkpoint", work, text }))
    ),
    ...waits.map(({ work, question, reply }): Passage => ({
      kind: "answer",
      work,
      text: `${question} ${reply ?? ""}`.trim()
    })),
    ...proofs.flatMap(
      ({ work, proof }) => proof?.criteria.map(({ seen }): Passage => ({ kind: "proof", work, text: seen ?? "" })) ?? []
    )
  ].filter(({ work, text }) => matches(text) && (query.work ?? work) === work)
  const distinct = [...new Map(passages.map((passage) => [hashOf(passage), passage])).values()]
  const items = new Map<string | null, Work>(
    (yield* (yield* SourceIndex).work({ keys: distinct.flatMap(({ work }) => work ?? []) })).map((it) => [
      it.external_key,
      it
    ])
  )

  const notes =
    wants("note") && !query.work
      ? (yield* readNotes).filter(({ text, paths }) => matches(`${text} ${paths.join(" ")}`))
      : []
  return [
    ...notes.map((note) => ({
      kind: "note" as const,
      external_key: note.id,
      title: note.text,
      status: null,
      source_ref: refOfNote(note)
    })),
    ...distinct.flatMap(({ kind, work, text }) => {
      const item = items.get(work)
      return item
        ? { kind, external_key: item.external_key, title: text, status: null, source_ref: item.source_ref }
        : []
    })
  ]
})
