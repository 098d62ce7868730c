import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Journal } from "../../../services/Journal.ts"
import {
  flag,
  limit,
  reason,
  required,
  storedBodyBytes,
  Words,
  writeFields,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Proposal } from "../../../services/domain/journal/records.ts"
import { shortKey } from "../../../services/domain/sources/projection.ts"
import { details, lines, next, section, table } from "../../../services/domain/text/layout.ts"
import { recoverProposal } from "../../core/journal/repairs.ts"
import { requireWithin } from "../../core/project/files.ts"
import { findRecord } from "../../core/project/lookup.ts"
import { queryFields, queryResult, takeSnapshot } from "../../core/project/snapshot.ts"
import { briefProposal, BriefProposal } from "../../core/writes/proposals.ts"
import { defineOperation } from "../../runtime/operation.ts"

const usualLimit = 20
const id = required(Words, "The proposal's ID")

const list = defineOperation({
  name: "proposal list",
  description: "List the writes to ledgers, newest first",
  cli: { example: "awr proposal list" },
  input: Schema.Struct({ limit: limit(1000, usualLimit) }),
  output: Schema.Struct({ ...queryFields, items: Schema.Array(BriefProposal), total: Schema.Number }),
  handler: Effect.fnUntraced(function* ({ limit = usualLimit }) {
    const snapshot = yield* takeSnapshot()
    const journal = yield* Journal
    const items = (yield* journal.list("proposal", { limit })).map(briefProposal)
    return { ...queryResult(snapshot), items, total: yield* journal.count("proposal") }
  }),
  render: ({ items, total }) =>
    lines(
      `${items.length} of ${total} ledger writes`,
      table(items.map((it) => [it.id, it.status, it.action, it.work && shortKey(it.work), it.actor])),
      next("awr proposal show ID --full")
    )
})

const show = defineOperation({
  name: "proposal show",
  description: "Show one write to a ledger",
  cli: { positionals: ["id"], example: "awr proposal show ID --full" },
  input: Schema.Struct({ id, full: flag("Include the patch"), max_bytes: storedBodyBytes }),
  output: Schema.Struct({ ...queryFields, proposal: Schema.Union(Proposal, BriefProposal) }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const proposal = yield* findRecord("proposal", input.id, "proposal list")
    if (input.full) yield* requireWithin(proposal.edit, input.max_bytes)
    return { ...queryResult(snapshot), proposal: input.full ? proposal : briefProposal(proposal) }
  }),
  render: ({ proposal }) =>
    lines(
      `${proposal.action} in ${proposal.path}: ${proposal.status}`,
      details({
        Work: proposal.work,
        By: proposal.actor,
        Reason: proposal.reason,
        Before: proposal.before,
        After: proposal.after
      }),
      section("Patch", "edit" in proposal ? [JSON.stringify(proposal.edit, null, 2)] : []),
      next("awr proposal list")
    )
})

const recover = defineOperation({
  name: "proposal recover",
  description: "Settle an interrupted write by the file's hash; it is never repeated",
  cli: {
    positionals: ["id"],
    example: 'awr proposal recover ID --actor owner --reason "Power cut" --expected-revision 12'
  },
  input: Schema.Struct({ id, actor: required(Words, "Who asks"), reason, ...writeFields }),
  output: Schema.Struct({ ...writtenFields, proposal: BriefProposal }),
  handler: recoverProposal,
  render: ({ proposal }) => lines(`${proposal.action} in ${proposal.path}: ${proposal.status}`, next("awr status"))
})

export const operations = [list, show, recover]
