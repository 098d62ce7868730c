// A ledger write and its events cannot commit together. The intent goes first, and the file's hash settles it.
import * as Effect from "effect/Effect"
import { basename, dirname, join } from "node:path"
import type { EventDraft } from "../../services/domain/events.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { limits } from "../../services/domain/limits.ts"
import { type Proposal, put } from "../../services/domain/records.ts"
import { Files } from "../../services/Files.ts"
import { Journal } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"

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
export const settle = Effect.fnUntraced(function* (proposal: Proposal, status: Exclude<Proposal["status"], "pending">) {
  const journal = yield* Journal
  const settled = { ...proposal, status, sequel: [] }
  // The sequel was built as event drafts by the command that recorded the intent.
  const sequel = status === "applied" ? (proposal.sequel as ReadonlyArray<EventDraft>) : []
  const events = yield* journal.transact(Effect.forEach([proposalEvent(settled), ...sequel], journal.record))
  return { proposal: settled satisfies Proposal, events: events.slice(1) }
})

export const pendingProposals = Effect.gen(function* () {
  const { checkout } = yield* Workspace
  return (yield* (yield* Journal).list("proposal", { open: true })).filter((it) => it.checkout === checkout)
})

/** A writer that was killed leaves its new text beside the ledger, under the name that `Files.replace` gave it. */
const removeStagedText = Effect.fnUntraced(function* (ledger: string) {
  const files = yield* Files
  const path = yield* yield* files.realPath(ledger)
  for (const { name } of yield* files.list(dirname(path))) {
    const isStaged = name.startsWith(`.${basename(path)}.`) && name.endsWith(".awr-tmp")
    if (isStaged) yield* files.remove(join(dirname(path), name))
  }
}, Effect.ignore)

/** Call it under the index's lock. A ledger that cannot be read just now proves nothing, so its write stays pending. */
export const settleByHash = Effect.fnUntraced(function* (proposal: Proposal) {
  const found = yield* (yield* Files).read(proposal.path, limits.sourceBytes).pipe(
    Effect.map(fingerprint),
    Effect.catchTag("NotFound", "SourceFault", () => Effect.succeed(null))
  )
  yield* removeStagedText(proposal.path)
  return yield* settle(
    proposal,
    found === proposal.after ? "applied" : found === proposal.before ? "failed" : "conflict"
  )
})
