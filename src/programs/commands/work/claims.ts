import * as Schema from "effect/Schema"
import {
  callerFields,
  lenientWriteFields,
  required,
  text,
  ttlMs,
  workKey,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Checkpoint, Claim } from "../../../services/domain/journal/records.ts"
import { identifyCommands } from "../../../services/domain/planning/transitions.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { acquireClaim, handOffWork, releaseClaim } from "../../core/sessions/claims.ts"
import { identifyWork } from "../../core/sessions/identify.ts"
import { defineOperation } from "../../runtime/operation.ts"

const common = { work: workKey, ...callerFields, ...writeFields }
const ClaimResult = Schema.Struct({ ...writtenFields, claim: Claim })

const ClaimInput = Schema.Struct({ ...common, ttl_ms: ttlMs })

const ReleaseInput = Schema.Struct({
  ...common,
  ...lenientWriteFields,
  claim: text("The claim's ID (default: the session's)")
})

const claim = defineOperation({
  name: "work claim",
  description: "Claim work for a session, or renew its lease",
  cli: {
    positionals: ["work"],
    example: "awr work claim CART-2 --agent backend --ttl-ms 600000 --expected-revision 12"
  },
  input: ClaimInput,
  output: ClaimResult,
  handler: acquireClaim,
  render: ({ claim, project_revision }) =>
    lines(
      `Claimed ${shortKey(claim.work)} (claim ${claim.id}, revision ${project_revision})`,
      next(`awr work prepare ${keyWord(claim.work)}`)
    )
})

const release = defineOperation({
  name: "work release",
  description: "Give up a claim. A person can free work that someone else holds",
  cli: { positionals: ["work"], example: "awr work release CART-2 --agent backend --expected-revision 13" },
  input: ReleaseInput,
  output: ClaimResult,
  handler: releaseClaim,
  render: ({ claim, project_revision }) =>
    lines(`Released ${shortKey(claim.work)} (revision ${project_revision})`, next("awr ready"))
})

const handoff = defineOperation({
  name: "work handoff",
  description: "End a session and pass its work to another, or park it for anyone",
  cli: { positionals: ["work"], example: "awr work handoff CART-2 --agent backend --expected-revision 14" },
  input: Schema.Struct({ ...common, to_session: text("The active session that gets the claim"), ttl_ms: ttlMs }),
  output: Schema.Struct({
    ...writtenFields,
    work: Schema.String,
    from_session: Schema.String,
    claim: Schema.NullOr(Claim),
    checkpoint: Schema.NullOr(Checkpoint)
  }),
  handler: handOffWork,
  render: ({ work, claim, checkpoint }) =>
    lines(
      `${shortKey(work)} is ${claim ? `now claimed by session ${claim.session_id}` : "parked"}, ${checkpoint ? "with its" : "without a"} checkpoint.`,
      next(`awr work show ${keyWord(work)}`)
    )
})

export const claimOperations = [claim, release, handoff]

export const workIdentify = defineOperation({
  name: "work identify",
  description: "Say whether an edited item is the task that AWR knew, or a new one",
  cli: { positionals: ["work", "as"], example: "awr work identify CART-2 same" },
  input: Schema.Struct({
    work: workKey,
    as: required(Schema.Literal("same", "new"), "same keeps the earlier task's holder and history"),
    ...lenientWriteFields
  }),
  output: Schema.Struct({
    ...writtenFields,
    work: Schema.String,
    as: Schema.String,
    earlier_title: Schema.String,
    may_be: Schema.NullOr(Schema.String)
  }),
  handler: identifyWork,
  render: ({ work, as, earlier_title, may_be }) =>
    lines(
      `${shortKey(work)} is ${as === "same" ? "" : "not "}the task that was called "${earlier_title}".${may_be === null ? "" : ` It may be "${may_be}".`}`,
      next(may_be === null ? `awr work show ${keyWord(work)}` : identifyCommands(work))
    )
})
