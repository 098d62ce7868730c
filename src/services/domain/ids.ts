// Identifiers are branded, so that one kind cannot stand in for another. In JSON each is plain text.

import * as Schema from "effect/Schema"

const branded = <Name extends string>(name: Name) => {
  const schema = Schema.String.pipe(Schema.brand(name))
  return Object.assign(Schema.typeSchema(schema), { make: schema.make })
}

/** The exact key of a work item, as opposed to the loose name that a person may give for it. */
export const WorkKey = branded("WorkKey")
export type WorkKey = typeof WorkKey.Type

export const SessionId = branded("SessionId")
export type SessionId = typeof SessionId.Type

export const ClaimId = branded("ClaimId")
export type ClaimId = typeof ClaimId.Type

export const CheckpointId = branded("CheckpointId")
export type CheckpointId = typeof CheckpointId.Type

export const WaitId = branded("WaitId")
export type WaitId = typeof WaitId.Type

export const BranchId = branded("BranchId")
export type BranchId = typeof BranchId.Type

export const ExecutionId = branded("ExecutionId")
export type ExecutionId = typeof ExecutionId.Type

export const ProposalId = branded("ProposalId")
export type ProposalId = typeof ProposalId.Type

export const EvidenceId = branded("EvidenceId")
export type EvidenceId = typeof EvidenceId.Type

/** Null is the main branch. */
export type OnBranch = BranchId | null

export const MaybeWork = Schema.NullOr(WorkKey)
export const MaybeSession = Schema.NullOr(SessionId)
export const MaybeBranch = Schema.NullOr(BranchId)
