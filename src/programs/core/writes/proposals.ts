// A ledger write and its events cannot commit together. The intent goes first, and the file's hash settles it.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { basename, dirname, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Journal } from "../../../services/Journal.ts"
import { type Patch, SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { type Io, MutationIncomplete, type Storage } from "../../../services/domain/errors.ts"
import { fingerprint } from "../../../services/domain/hash.ts"
import { ProposalId } from "../../../services/domain/ids.ts"
import type { EventDraft } from "../../../services/domain/journal/events.ts"
import { absentFile, Proposal, put } from "../../../services/domain/journal/records.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { LedgerEdit } from "../../../services/domain/planning/ledger-edit.ts"
import { overtaken } from "../../../services/domain/planning/overtaken.ts"
import { isWritable, type Project } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { writeNotApplied } from "./outcome.ts"

export const proposalEvent = (proposal: Proposal): EventDraft => ({
  event_type: proposal.status === "pending" ? "proposal.created" : `proposal.${proposal.status}`,
  summary: `${proposal.action} in ${proposal.path}: ${proposal.status}`,
  importance: "low",
  work: proposal.work,
  session_id: proposal.session_id,
  payload: { proposal_id: proposal.id },
  puts: [put("proposal", proposal)]
})

/** Records how a write ended and, if the file was written, the events that were waiting for it. */
export const settleProposal = Effect.fnUntraced(function* (
  proposal: Proposal,
  status: Exclude<Proposal["status"], "pending">
) {
  const journal = yield* Journal
  const settled = { ...proposal, status, sequel: [] }
  // The command that recorded the intent stored these as event drafts.
  const waiting = status === "applied" ? (proposal.sequel as ReadonlyArray<EventDraft>) : []
  const events = yield* journal.transact(Effect.forEach([proposalEvent(settled), ...waiting], journal.record))
  return { proposal: settled satisfies Proposal, events: events.slice(1) }
})

export const pendingProposals = Effect.gen(function* () {
  const { checkout } = yield* Workspace
  return (yield* (yield* Journal).list("proposal", { open: true })).filter((it) => it.checkout === checkout)
})

/** A writer that was killed leaves its new text beside the ledger, under the name that `Files.replace` gave it. */
export const removeStagedText = Effect.fnUntraced(function* (ledger: string) {
  const files = yield* Files
  const path = Option.getOrElse(yield* files.realPath(ledger), () => ledger)
  for (const { name } of yield* files.list(dirname(path))) {
    const isStaged = name.startsWith(`.${basename(path)}.`) && name.endsWith(".awr-tmp")
    if (isStaged) yield* files.remove(join(dirname(path), name))
  }
}, Effect.ignore)

/** Call it under the index's lock. A ledger that cannot be read just now proves nothing, so its write stays pending. */
export const settleByHash = Effect.fnUntraced(function* (proposal: Proposal) {
  const files = yield* Files
  const states = yield* Effect.forEach([proposal, ...(proposal.further_files ?? [])], ({ path, before, after }) =>
    files.read(path, limits.sourceBytes).pipe(
      Effect.map(fingerprint),
      Effect.catchTags({ NotFound: () => Effect.succeed(absentFile), SourceFault: () => Effect.succeed(null) }),
      Effect.zipLeft(removeStagedText(path)),
      Effect.map((found) => ({
        path,
        isNew: before === absentFile,
        isWritten: found === after,
        isUntouched: found === before
      }))
    )
  )
  if (states.every(({ isWritten }) => isWritten)) return yield* settleProposal(proposal, "applied")
  // A plan is filed whole or not at all. These files are still exactly as AWR made them.
  const made = states.filter(({ isNew, isWritten }) => isNew && isWritten)
  for (const { path } of made) yield* files.remove(path)
  return yield* settleProposal(
    proposal,
    states.every((state) => state.isUntouched || made.includes(state)) ? "failed" : "conflict"
  )
})

/** The item's ledger, if AWR may write it. */
export const writableLedger = ({ sources }: Project, work: Work) =>
  sources.find((source) => source.id === work.source_ref.source_id && isWritable(source))

export interface WriteIntent extends Pick<Proposal, "action" | "work" | "session_id" | "actor" | "reason"> {
  readonly edit: LedgerEdit
  /** Recorded once the file is written. */
  readonly events: ReadonlyArray<EventDraft>
}

/** Records the intent to write. Call it in the transaction that checked the preconditions. */
export const recordProposal = Effect.fnUntraced(function* (patch: Patch, { events, ...intent }: WriteIntent) {
  const journal = yield* Journal
  const [first, ...further] = Arr.map(patch.files, ({ path, before, after }) => ({
    path,
    before: before ?? absentFile,
    after
  }))
  const proposal: Proposal = {
    ...intent,
    sequel: events,
    id: ProposalId.make(yield* journal.newId),
    checkout: (yield* Workspace).checkout,
    ...first,
    ...(further.length > 0 && { further_files: further }),
    status: "pending",
    created_at: yield* journal.now
  }
  yield* journal.record(proposalEvent(proposal))
  return proposal
})

/** The intent is on record and the outcome is not, so the caller needs the proposal's ID as well as the cause. */
const incomplete = ({ id, path }: Proposal, { message, hint, details }: Io | Storage) =>
  new MutationIncomplete({
    message: `${message} The write to ${path} may have taken effect even so.`,
    hint: `${hint}\nThe next command settles it. Before you repeat this one, see how it ended: awr proposal show ${id}`,
    details: { ...details, proposal_id: id, reason: message, write_outcome: "unknown" }
  })

const writeFiles = Effect.fnUntraced(function* (patch: Patch) {
  const files = yield* Files
  if (patch.throughTool) return yield* patch.throughTool
  for (const lock of patch.locks) yield* files.lock(lock)
  // A new file has no old text to compare, and the tool may just have given out its ID.
  if (patch.locks.length > 0 && (yield* (yield* SourceIndex).outdated).includes(patch.source.id))
    return yield* overtaken(patch.source.path)
  for (const { path, before, after, text } of patch.files) {
    if (before === null) yield* files.create(path, text)
    else if (before !== after) yield* files.replace(path, text, before)
  }
}, Effect.scoped)

/** Writes the files and records the outcome. Call it after that transaction has committed, still under the index's lock. */
export const applyProposal = Effect.fnUntraced(function* (proposal: Proposal, patch: Patch) {
  const written = yield* Effect.either(writeFiles(patch))
  if (Either.isLeft(written)) {
    // If settling fails too, the next command does it. The cause worth reporting is the first.
    const cause = written.left
    const settled = yield* Effect.option(settleByHash(proposal))
    if (Option.isNone(settled)) return yield* cause._tag === "Io" ? incomplete(proposal, cause) : cause
    if (patch.isRecorded) {
      const ledger_note = `${cause.message} Only the journal has this change. To try again: awr source sync --accept`
      return { ...settled.value, unwritten: { ledger_note } }
    }
    if (settled.value.proposal.status !== "applied") yield* writeNotApplied
    return yield* cause
  }
  const settled = yield* Effect.catchAll(settleProposal(proposal, "applied"), (cause) => incomplete(proposal, cause))
  return { ...settled, unwritten: {} }
}, Effect.uninterruptible)

export const BriefProposal = Proposal.omit("edit", "sequel")

export const briefProposal = ({ edit, sequel, ...rest }: Proposal): typeof BriefProposal.Type => rest
