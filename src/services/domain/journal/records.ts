// What the journal remembers. Work is named by its external key, so a rebuilt index changes nothing here.
import * as Schema from "effect/Schema"
import { Compaction } from "../hosts/compaction.ts"
import { Conversation } from "../hosts/conversations.ts"
import { bearsOnReading, Placement } from "../identity/placements.ts"
import {
  BranchId,
  CheckpointId,
  ClaimId,
  EvidenceId,
  MaybeBranch,
  MaybeSession,
  MaybeWork,
  ProposalId,
  SessionId,
  WaitId,
  WorkKey,
  type OnBranch
} from "../ids.ts"
import { Actor, ImportMark } from "../migration/records.ts"
import { Party, Proof, Stretch } from "../proof/proof.ts"
import { EvidenceLevel, Text, Texts } from "../sources/facts.ts"
import { Attempt, isAttemptOpen } from "./attempts.ts"
import { Execution, isAwaited } from "./executions.ts"

export const Time = Schema.Number
export const MaybeTime = Schema.NullOr(Time)

export const Caller = Schema.Struct({ kind: Schema.Literal("agent", "conversation", "person"), name: Schema.String })
export type Caller = typeof Caller.Type

export const callerKey = ({ kind, name }: Caller) => `${kind}:${name}`

/** An item as it was at the time: enough to recognize it after its line is reworded or renumbered. */
export const Anchor = Schema.Struct({
  title: Schema.String,
  path: Schema.String,
  line: Schema.Number,
  key: Schema.optional(Schema.String),
  section: Schema.optional(Text)
})
export type Anchor = typeof Anchor.Type

export const Session = Schema.Struct({
  id: SessionId,
  agent_id: Schema.String,
  provider: Text,
  model: Text,
  caller: Caller,
  checkout: Schema.String,
  work: MaybeWork,
  anchor: Schema.NullOr(Anchor),
  branch_id: MaybeBranch,
  status: Schema.Literal("active", "ended", "interrupted", "incomplete"),
  predecessor_id: MaybeSession,
  /** The last context that the session was given, and a hash of the criteria and hard rules in it. */
  delivered: Schema.NullOr(Schema.Struct({ context_hash: Schema.String, terms: Schema.String })),
  started_at: Time,
  started_revision: Schema.Number,
  ended_at: MaybeTime
})
export type Session = typeof Session.Type

export const Claim = Schema.Struct({
  id: ClaimId,
  work: WorkKey,
  session_id: SessionId,
  branch_id: MaybeBranch,
  acquired_at: Time,
  expires_at: MaybeTime,
  released_at: MaybeTime
})
export type Claim = typeof Claim.Type

export const Checkpoint = Schema.Struct({
  id: CheckpointId,
  work: MaybeWork,
  session_id: SessionId,
  agent_id: Schema.String,
  branch_id: MaybeBranch,
  context_hash: Text,
  /** The step that was finished, if any. */
  digest: Text,
  next_action: Schema.String,
  open_loops: Texts,
  changed_entities: Texts,
  /** What happened after this revision is news to whoever resumes. */
  project_revision: Schema.Number,
  /** Set when a hook saved it: the same key means that nothing has changed. */
  delivery_key: Text,
  /** When the agent itself last saved, by the journal's clock and by this machine's, and the commit that it was on. */
  saved: Schema.optional(Schema.Struct({ at: Time, file_time: Time, commit: Text })),
  created_at: Time
})
export type Checkpoint = typeof Checkpoint.Type

/** The lookup key of the checkpoints that finished a step of this work. */
export const stepsOf = (work: string | null) => `steps:${work ?? ""}`

/** A question for the user, with the checkpoint that was saved before asking. */
export const Wait = Schema.Struct({
  id: WaitId,
  work: MaybeWork,
  session_id: SessionId,
  branch_id: MaybeBranch,
  checkpoint_id: CheckpointId,
  question: Schema.String,
  status: Schema.Literal("waiting_user", "answered", "cancelled"),
  reply: Text,
  replied_by: Schema.optional(Party),
  /** The reply that this one corrects. */
  earlier_reply: Schema.optional(Schema.String),
  created_at: Time,
  closed_revision: Schema.NullOr(Schema.Number)
})
export type Wait = typeof Wait.Type

/** Work that its holder put down unfinished. It is offered before anything new. */
export const Parking = Schema.Struct({
  id: Schema.String,
  work: WorkKey,
  session_id: SessionId,
  branch_id: MaybeBranch,
  checkout: Schema.String,
  taken_up: Schema.Boolean
})
export type Parking = typeof Parking.Type

/** The loops that were still open when their work was completed. */
export const Leftover = Schema.Struct({ id: Schema.String, work: WorkKey, open_loops: Texts })
export type Leftover = typeof Leftover.Type

/** A partition of the runtime records. It shares the sources and has nothing to do with Git. */
export const BranchRecord = Schema.Struct({
  id: BranchId,
  name: Schema.String,
  parent_id: MaybeBranch,
  fork_revision: Schema.Number,
  git_ref: Text,
  created_at: Time
})
export type BranchRecord = typeof BranchRecord.Type

/** The branch that a checkout is on. Its ID is the checkout. */
export const BranchChoice = Schema.Struct({ id: Schema.String, branch_id: MaybeBranch })

export const Evidence = Schema.Struct({
  id: EvidenceId,
  external_key: Schema.String,
  work: MaybeWork,
  branch_id: MaybeBranch,
  evidence_type: Schema.String,
  level: EvidenceLevel,
  summary: Schema.String,
  locator: Schema.String,
  scope: Texts,
  sha256: Text,
  source_sha: Text,
  command: Text,
  verified_at: MaybeTime,
  /** The report's text, when AWR wrote it: then the evidence outlives the file. */
  report: Text,
  created_at: Time
})
export type Evidence = typeof Evidence.Type
export type EvidenceContent = Omit<Evidence, "id" | "created_at">

/** What an agent observed about how much coordination its work needs, and what was decided from that. */
export const Assessment = Schema.Struct({
  id: Schema.String,
  work: WorkKey,
  session_id: SessionId,
  branch_id: MaybeBranch,
  agent_id: Schema.String,
  contract_fingerprint: Schema.String,
  observation: Schema.Record({ key: Schema.String, value: Schema.Unknown }),
  mode: Schema.Literal("undetermined", "lightweight", "continuous"),
  reasons: Texts,
  created_at: Time
})
export type Assessment = typeof Assessment.Type

/** A work key that some checkout has given out, so that no other gives it out again. Its ID is the key. */
export const Reservation = Schema.Struct({ id: Schema.String, checkout: Schema.String })

/** One write to a ledger. The intent is committed first, so that a crash can be settled by hash. */
export const Proposal = Schema.Struct({
  id: ProposalId,
  action: Schema.String,
  work: MaybeWork,
  session_id: MaybeSession,
  actor: Schema.String,
  reason: Schema.String,
  checkout: Schema.String,
  path: Schema.String,
  before: Schema.String,
  after: Schema.String,
  /** The other files of a write that makes several. */
  further_files: Schema.optional(
    Schema.Array(Schema.Struct({ path: Schema.String, before: Schema.String, after: Schema.String }))
  ),
  edit: Schema.Unknown,
  /** The events to record once the file is written. */
  sequel: Schema.Array(Schema.Unknown),
  status: Schema.Literal("pending", "applied", "conflict", "failed"),
  created_at: Time
})
export type Proposal = typeof Proposal.Type

/** In place of the hash of a file that did not exist. */
export const absentFile = "absent"

/** How a work item ended or stalled, for the ledgers that do not say so yet. Its ID is the work's key. */
export const Outcome = Schema.Struct({
  id: WorkKey,
  state: Schema.Literal("completed", "blocked", "cancelled", "withdrawn"),
  reason: Text,
  checkout: Schema.String,
  /** The checkouts whose ledger has agreed with it. From then on their ledger has the last word. */
  recorded_in: Texts,
  basis: Schema.NullOr(Schema.Literal("verified", "user_confirmation", "business_check")),
  /** A hash of the criteria that were met. */
  criteria: Text,
  anchor: Schema.optional(Anchor),
  proof: Schema.optional(Proof),
  at: Time
})
export type Outcome = typeof Outcome.Type

/** The lookup key of the outcomes that Git can say something about. */
export const travels = "travels"

/** The text of a source as one checkout last saw it. */
export const SourceMark = Schema.Struct({
  id: Schema.String,
  checkout: Schema.String,
  source_id: Schema.String,
  fingerprint: Schema.String,
  source_revision: Schema.Number,
  /** The project revision that recorded the change. */
  changed_at: Schema.Number,
  /** A short hash of each title that several items in this checkout's ledgers had then. */
  repeated_titles: Schema.optional(Schema.Array(Schema.String))
})
export type SourceMark = typeof SourceMark.Type

/** Counts the changes to one fact, named `kind:key`. A fact without one is at revision 1. */
export const FactRevision = Schema.Struct({ id: Schema.String, revision: Schema.Number, changed_at: Schema.Number })

/** The values that a record can be looked up by. */
export interface Facets {
  readonly work?: WorkKey | null
  readonly session?: SessionId | null
  readonly branch?: OnBranch
  readonly key?: string | null
  readonly open?: boolean
}

const kind = <A extends { readonly id: string }>(schema: Schema.Schema<A>, facets: (record: A) => Facets) => ({
  schema,
  facets
})

const bound = (record: { work: WorkKey | null; session_id: SessionId | null; branch_id: OnBranch }) => ({
  work: record.work,
  session: record.session_id,
  branch: record.branch_id
})

const kinds = {
  session: kind(Session, (session) => ({
    work: session.work,
    branch: session.branch_id,
    key: callerKey(session.caller),
    open: session.status === "active"
  })),
  claim: kind(Claim, (claim) => ({ ...bound(claim), open: claim.released_at === null })),
  checkpoint: kind(Checkpoint, (saved) => ({
    ...bound(saved),
    key: saved.digest === null ? null : stepsOf(saved.work)
  })),
  proposal: kind(Proposal, ({ work, checkout, status }) => ({ work, key: checkout, open: status === "pending" })),
  wait: kind(Wait, (wait) => ({ ...bound(wait), open: wait.status === "waiting_user" })),
  parking: kind(Parking, (parking) => ({ ...bound(parking), open: !parking.taken_up })),
  leftover: kind(Leftover, ({ work, open_loops }) => ({ work, open: open_loops.length > 0 })),
  branch: kind(BranchRecord, ({ name }) => ({ key: name })),
  branch_choice: kind(BranchChoice, () => ({})),
  evidence: kind(Evidence, ({ work, branch_id, external_key }) => ({ work, branch: branch_id, key: external_key })),
  execution: kind(Execution, (run) => ({ ...bound(run), key: run.key, open: isAwaited(run) })),
  attempt: kind(Attempt, (attempt) => ({ work: attempt.work, key: attempt.run_id, open: isAttemptOpen(attempt) })),
  conversation: kind(Conversation, ({ session_id }) => ({ session: session_id })),
  compaction: kind(Compaction, ({ session_id, observation }) => ({
    session: session_id,
    key: observation.compaction_id
  })),
  assessment: kind(Assessment, bound),
  actor: kind(Actor, () => ({})),
  import_mark: kind(ImportMark, () => ({})),
  reservation: kind(Reservation, () => ({})),
  outcome: kind(Outcome, ({ id, state, proof }) => ({
    work: id,
    key: proof?.changes?.length || proof?.file ? travels : null,
    open: state !== "withdrawn"
  })),
  stretch: kind(Stretch, ({ work, checkout, state }) => ({
    work,
    key: state === "running" ? checkout : null,
    open: state !== "settled"
  })),
  source: kind(SourceMark, ({ checkout }) => ({ key: checkout })),
  fact: kind(FactRevision, () => ({})),
  placement: kind(Placement, (placement) => ({ key: placement.checkout, open: bearsOnReading(placement) }))
}

export type RecordKind = keyof typeof kinds
export type Records = { [Kind in RecordKind]: (typeof kinds)[Kind]["schema"]["Type"] }
export const recordKinds: {
  [Kind in RecordKind]: { schema: Schema.Schema<Records[Kind]>; facets: (record: Records[Kind]) => Facets }
} = kinds

/** A record's new state. */
export type Put<Kind extends RecordKind = RecordKind> = {
  [K in Kind]: { readonly kind: K; readonly record: Records[K] }
}[Kind]

export const put = <Kind extends RecordKind>(kind: Kind, record: Records[Kind]): Put<Kind> => ({ kind, record })
