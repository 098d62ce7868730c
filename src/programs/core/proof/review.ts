// A second look at work that a concern holds.
import * as Effect from "effect/Effect"
import { CallerIdentity } from "../../../services/Call.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidTransition, RuleViolation } from "../../../services/domain/errors.ts"
import { bySession, type EventDraft } from "../../../services/domain/journal/events.ts"
import { put, type Outcome } from "../../../services/domain/journal/records.ts"
import { outcomeFrom } from "../../../services/domain/proof/endings.ts"
import { taskProofPath } from "../../../services/domain/proof/proof-file.ts"
import { isLost, type Proof, type ProofReview } from "../../../services/domain/proof/proof.ts"
import { criteriaOf } from "../../../services/domain/readiness/outline.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { outcomeBehind } from "../../../services/proofs.ts"
import { patchStatus } from "../ledger/change-status.ts"
import { exists, isLocal } from "../project/files.ts"
import { findWork, keyWord } from "../project/lookup.ts"
import { ambientConversation } from "../sessions/ambient.ts"
import { identify, partyOf, type CallerInput, type Identified } from "../sessions/caller.ts"
import { anchorOf } from "../sessions/lifecycle.ts"
import { commitToLedger } from "../writes/commit.ts"
import { writableLedger } from "../writes/proposals.ts"
import { conversationHash } from "./attest.ts"
import { fileProof } from "./known.ts"
import { settled } from "./stretches.ts"

type Verdict = CallerInput & { readonly work: string; readonly changes?: string | undefined }

/** The proof that an item's standing rests on. */
export const provenOutcome = Effect.fnUntraced(function* (work: Work) {
  const outcome = work.proof_id === undefined ? undefined : yield* outcomeBehind(work)
  return outcome?.proof && { ...outcome, proof: outcome.proof }
})

/** Another `--agent` does not make another reviewer: the environment's name and conversation count too. */
const isAuthor = Effect.fnUntraced(function* (who: Identified, work: Work, proof: Proof) {
  const { agent } = yield* CallerIdentity
  const conversation = yield* ambientConversation
  if (who.caller.kind === "person") return proof.by.kind === "person" && proof.by.name === who.agent_id
  const conversations = [conversation?.id, who.caller.kind === "conversation" ? who.caller.name : undefined].flatMap(
    (id) => id ?? []
  )
  const names = [agent, who.caller.kind === "agent" ? who.caller.name : undefined]
  const sessions = yield* (yield* Journal).list("session", { work: work.external_key })
  return (
    conversations.some((id) => conversationHash(id) === proof.conversation) ||
    names.includes(proof.by.name) ||
    sessions.some(({ caller }) => (caller.kind === "conversation" ? conversations : names).includes(caller.name))
  )
})

export const requirePerson = (who: Identified, what: string) =>
  who.caller.kind === "person"
    ? Effect.void
    : new RuleViolation({
        message: `Only a person can accept ${what}, and this call comes from ${who.agent_id}, an agent.`,
        hint: "Ask the user to run this command in a terminal of their own.",
        details: { rule: "person_required" }
      })

/** A proof that rests on nothing but a person's word. */
export const acceptanceBy = Effect.fnUntraced(function* (
  who: Identified,
  subject: Pick<Proof, "task" | "criteria" | "concerns" | "file"> & Partial<Proof>
) {
  const journal = yield* Journal
  const [by, at] = [partyOf(who), yield* journal.now]
  const proof: Proof = {
    ...{
      version: 1,
      id: yield* journal.newId,
      basis: "declared",
      by,
      conversation: null,
      at,
      branch: null,
      base: null
    },
    ...{ commands: [], prove: null, changes: null, change_total: 0, shared_with: [], ticked: true },
    review: { state: "approved", by, at },
    ...subject
  }
  return proof
})

const acceptHandTick = Effect.fnUntraced(function* (who: Identified, work: Work) {
  const { checkout } = yield* Workspace
  yield* requirePerson(who, "a tick that has no proof")
  const isFiled = (yield* (yield* SourceIndex).project).verify && !(yield* isLocal)
  const proof = yield* acceptanceBy(who, {
    task: { key: work.external_key, title: work.title, section: work.section },
    criteria: criteriaOf(work).map((text) => ({ text, seen: null })),
    concerns: [],
    file: isFiled ? taskProofPath(work) : null
  })
  yield* fileProof(work, proof)
  return { ...outcomeFrom(work.external_key, proof, checkout), checkout, anchor: anchorOf(work), proof }
})

/** A proof file may linger beside open work, after a `done` that was killed or a tick that was taken off by hand. */
const isOpenAgain = ({ status, pending, landing }: Work) =>
  status !== "completed" && pending !== "unmerged" && !isLost(landing)

const nothingToReview = (work: Work) =>
  new InvalidTransition({
    message: `${shortKey(work.external_key)} has no completion to review.`,
    hint: "See what waits: awr review"
  })

/**
 * The journal takes the verdict first. The look at the proofs that ends every write then puts it into the file, where the
 * later verdict wins. So it is dated after the one that it replaces, whatever the clocks say.
 */
const withVerdict = ({ proof, ...outcome }: Outcome & { readonly proof: Proof }, review: ProofReview) => ({
  ...outcome,
  proof: { ...proof, review: { ...review, at: Math.max(review.at ?? 0, (proof.review?.at ?? 0) + 1) } }
})

const approve = Effect.fnUntraced(function* (who: Identified, work: Work) {
  const journal = yield* Journal
  const proven = yield* provenOutcome(work)
  if (work.completion === "declared") return { outcome: yield* acceptHandTick(who, work), puts: [] }
  if (proven?.state !== "completed" || isLost(work.landing) || isOpenAgain(work)) return yield* nothingToReview(work)
  const isOwn = yield* isAuthor(who, work, proven.proof)
  if (isOwn && who.caller.kind !== "person") {
    return yield* new RuleViolation({
      message: `${who.agent_id} worked on ${shortKey(work.external_key)}, and cannot approve it.`,
      hint: `Ask the user, or another agent in another conversation. To mend it instead: awr start ${keyWord(work.external_key)} --redo`,
      details: { rule: "own_work" }
    })
  }
  const conversation = who.caller.kind === "conversation" && conversationHash(who.caller.name)
  const review: ProofReview = {
    state: "approved",
    by: partyOf(who),
    at: yield* journal.now,
    ...(conversation && { conversation }),
    ...(isOwn && { own_work: true })
  }
  const stretches = yield* journal.list("stretch", { work: work.external_key, open: true })
  return {
    outcome: withVerdict(proven, review),
    puts: stretches.map((stretch) => put("stretch", settled(stretch)))
  }
})

/** Reopens the work, and parks it so that its author is offered it first. */
const sendBack = Effect.fnUntraced(function* (project: Project, who: Identified, work: Work, text: string) {
  const journal = yield* Journal
  const proven = yield* provenOutcome(work)
  if (proven?.state !== "completed" || isOpenAgain(work)) return yield* nothingToReview(work)
  const review: ProofReview = { state: "changes_requested", by: partyOf(who), at: yield* journal.now, text }
  const [author] = yield* journal.list("session", { work: work.external_key, limit: 1 })
  const isTicked = work.status === "completed" && work.pending === null && writableLedger(project, work)
  const untick = isTicked
    ? yield* Effect.catchTag(
        patchStatus(project, { work, changes: { status: "planned" }, whenReadOnly: "record" }),
        "MutationUnsupported",
        () => Effect.succeed(undefined)
      )
    : undefined
  return {
    outcome: { ...withVerdict(proven, review), state: "withdrawn" as const },
    puts: author
      ? [
          put("parking", {
            ...bySession(author),
            id: author.id,
            work: work.external_key,
            checkout: author.checkout,
            taken_up: false
          })
        ]
      : [],
    untick
  }
})

/** Approves the work, or with `changes` sends it back. */
export const reviewWork = (input: Verdict) =>
  commitToLedger({ name: "review", input }, ({ project }) =>
    Effect.gen(function* () {
      const work = yield* findWork(input.work)
      const who = yield* identify(input)
      const verdict = input.changes
        ? yield* sendBack(project, who, work, input.changes)
        : { ...(yield* approve(who, work)), untick: undefined }
      const { outcome, puts, untick } = verdict
      const reason = input.changes ?? `${who.agent_id} approved the work`
      const event: EventDraft = {
        work: work.external_key,
        event_type: input.changes ? "review.changes_requested" : "review.approved",
        summary: reason,
        payload: { actor: who.agent_id, proof_id: outcome.proof.id },
        puts: [put("outcome", outcome), ...puts]
      }
      const isFileHere = outcome.proof.file !== null && (yield* exists(outcome.proof.file))
      const result = {
        work: { external_key: work.external_key, title: work.title },
        proof: outcome.proof,
        to_commit: isFileHere ? [outcome.proof.file ?? ""] : []
      }
      if (!untick) return yield* Effect.as((yield* Journal).record(event), { result })
      const intent = {
        action: "reopen",
        work: work.external_key,
        session_id: null,
        actor: who.agent_id,
        reason,
        edit: untick.edit,
        events: [event]
      }
      return { result, write: { patch: untick.patch, intent } }
    })
  )
