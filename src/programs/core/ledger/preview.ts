// Shows a change to a ledger, or makes it. Both work it out in the same way, so what is shown is what is written.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import type { Patch } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { RevisionConflict, SourceConflict } from "../../../services/domain/errors.ts"
import { fingerprint as fingerprintOf, hashOf } from "../../../services/domain/hash.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { put } from "../../../services/domain/journal/records.ts"
import { lineDiff } from "../../../services/domain/planning/diff.ts"
import { isGeneratedKey } from "../../../services/domain/planning/keys.ts"
import type { LedgerEdit } from "../../../services/domain/planning/ledger-edit.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { queryResult, type Snapshot, takeSnapshot, unreadableSource } from "../project/snapshot.ts"
import { findBranch } from "../sessions/branches.ts"
import { identify } from "../sessions/caller.ts"
import { commitToLedger, rewrittenFields } from "../writes/commit.ts"
import type { AcceptInput } from "./fields.ts"

const keptLines = 200

export const EditPreview = Schema.Struct({
  fingerprint: Schema.String,
  path: Schema.String,
  line: Schema.Number,
  diff: Texts,
  /** Counts the lines that `diff` leaves out too. */
  diff_total: Schema.Number
})

export const previewFields = { ...rewrittenFields, applied: Schema.Boolean, preview: EditPreview }

export interface LedgerChange<Result> {
  readonly result: Result
  readonly edit: LedgerEdit
  readonly patch: Patch
  /** One for each item that it touches. */
  readonly events: ReadonlyArray<EventDraft>
}

/** Some formats date each change, and a preview must still hold a minute later. */
const undated = (text: string) => text.replace(/^.*\b(?:created|updated)(?:_date|At)\b.*$/gm, "")

export const previewOfPatch = Effect.fnUntraced(function* ({ source, files }: Patch, expected?: string) {
  const fingerprint = `sha256:${hashOf(files.flatMap(({ path, before, text }) => [path, before, fingerprintOf(undated(text))]))}`
  if (expected !== undefined && expected !== fingerprint) {
    return yield* new SourceConflict({
      message: `The change to ${source.path} is no longer the one that was previewed. Nothing was written.`,
      hint: "Preview it again: the same command without --accept and --expected-preview.",
      details: { expected, actual: fingerprint }
    })
  }
  const [{ path, previous, text }, ...further] = files
  const { line, diff: first } = lineDiff(previous, text)
  const diff = [...first, ...further.flatMap((file) => [file.path, ...lineDiff(file.previous, file.text).diff])]
  return { fingerprint, path, line, diff: diff.slice(0, keptLines), diff_total: diff.length }
})

/** Recorded with the intent, because another checkout may choose its keys before this file is written. */
const reserve = Effect.fnUntraced(function* (keys: ReadonlyArray<string>) {
  const { checkout } = yield* Workspace
  yield* (yield* Journal).record({
    event_type: "proposal.keys_reserved",
    summary: `Reserved ${someOf(keys)}`,
    importance: "low",
    puts: keys.map((id) => put("reservation", { id, checkout }))
  })
})

/** The caller, and the runtime branch that they act on. */
export const author = Effect.fnUntraced(function* (input: AcceptInput) {
  const who = yield* identify(input)
  const branch = yield* findBranch(input.session ? who.session?.branch_id : undefined)
  return { ...who, branch_id: branch.id }
})

export const previewOrApply = Effect.fnUntraced(function* <Result extends object, E, R>(
  action: "create" | "edit",
  input: AcceptInput,
  workOut: (snapshot: Snapshot) => Effect.Effect<LedgerChange<Result>, E, R>
) {
  if (!input.accept) {
    const snapshot = yield* takeSnapshot()
    yield* unreadableSource(queryResult(snapshot)) ?? Effect.void
    const { expected_revision: expected = snapshot.revision } = input
    if (expected !== snapshot.revision) return yield* new RevisionConflict({ expected, actual: snapshot.revision })
    const { result, patch } = yield* workOut(snapshot)
    const preview = yield* previewOfPatch(patch, input.expected_preview)
    const unwritten = { applied: false, proposal: null, event: null }
    return { ok: true, ...result, preview, ...unwritten, project_revision: snapshot.revision }
  }

  return yield* commitToLedger({ name: `work ${action}`, input: { ...input } }, (snapshot) =>
    Effect.gen(function* () {
      const { result, edit, patch, events } = yield* workOut(snapshot)
      const preview = yield* previewOfPatch(patch, input.expected_preview)
      const numbered = patch.keys.filter((key) => !isGeneratedKey(key))
      if (numbered.length > 0) yield* reserve(numbered)

      const { agent_id, session, branch_id } = yield* author(input)
      const session_id = session?.status === "active" ? session.id : null
      const { actor = agent_id, reason = `awr work ${action}` } = input
      const signed = events.map((event) => ({
        ...event,
        session_id,
        branch_id,
        payload: { ...event.payload, actor, reason }
      }))
      const work = events.length === 1 ? (events[0]?.work ?? null) : null
      return {
        result: { ...result, preview, applied: true },
        write: { patch, intent: { action, work, session_id, actor, reason, edit, events: signed } }
      }
    })
  )
})
