import * as Schema from "effect/Schema"
import { callerFields, text, ttlMs, workKey, writeFields, writtenFields } from "../../../services/domain/fields.ts"
import { Checkpoint, Claim } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { keyWord } from "../../core/project/lookup.ts"
import { acquireClaim, handOffWork, releaseClaim } from "../../core/sessions/claims.ts"
import { defineOperation } from "../../runtime/operation.ts"

const common = { work: workKey, ...callerFields, ...writeFields }
const ClaimResult = Schema.Struct({ ...writtenFields, claim: Claim })

const ClaimInput = Schema.Struct({ ...common, ttl_ms: ttlMs })

const ReleaseInput = Schema.Struct({ ...common, claim: text("The claim's ID (default: the session's)") })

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
  description: "Give up a claim",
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
