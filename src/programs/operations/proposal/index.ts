import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { InvalidTransition } from "../../../services/domain/errors.ts"
import { shortKey } from "../../../services/domain/projection.ts"
import { Proposal } from "../../../services/domain/records.ts"
import { Journal } from "../../../services/Journal.ts"
import { requireWithin, storedBodyBytes } from "../body.ts"
import { commit } from "../commit.ts"
import { flag, limit, reason, required, Words, writeFields, writtenFields } from "../fields.ts"
import { findRecord } from "../lookup.ts"
import { defineOperation } from "../operation.ts"
import { queryFields, queryResult, takeSnapshot } from "../snapshot.ts"
import { details, lines, next, section, table } from "../text.ts"

const usualLimit = 20
const id = required(Words, "The proposal's ID")
const Brief = Proposal.omit("edit", "sequel")
const brief = ({ edit, sequel, ...rest }: Proposal): typeof Brief.Type => rest

const list = defineOperation({
  name: "proposal list",
  description: "List the writes to ledgers, newest first",
  cli: { example: "awr proposal list" },
  input: Schema.Struct({ limit: limit(1000, usualLimit) }),
  output: Schema.Struct({ ...queryFields, items: Schema.Array(Brief), total: Schema.Number }),
  handler: Effect.fnUntraced(function* ({ limit = usualLimit }) {
    const snapshot = yield* takeSnapshot()
    const journal = yield* Journal
    const items = (yield* journal.list("proposal", { limit })).map(brief)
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
  output: Schema.Struct({ ...queryFields, proposal: Schema.Union(Proposal, Brief) }),
  handler: Effect.fnUntraced(function* (input) {
    const snapshot = yield* takeSnapshot()
    const proposal = yield* findRecord("proposal", input.id, "proposal list")
    if (input.full) yield* requireWithin(proposal.edit, input.max_bytes)
    return { ...queryResult(snapshot), proposal: input.full ? proposal : brief(proposal) }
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
  output: Schema.Struct({ ...writtenFields, proposal: Brief }),
  handler: Effect.fnUntraced(function* (input) {
    const journal = yield* Journal
    const { expected_revision, ...unpinned } = input
    // The refresh that begins every write is what settles it, and that moves the revision on.
    const current = expected_revision === (yield* takeSnapshot({ cached: true })).revision
    return yield* commit({ name: "proposal recover", input: current ? unpinned : input, despiteFaults: true }, () =>
      Effect.gen(function* () {
        const proposal = yield* findRecord("proposal", input.id, "proposal list")
        if (proposal.status === "pending") {
          return yield* new InvalidTransition({
            message: `That write belongs to ${proposal.checkout}, and only its file can tell how it ended.`,
            hint: "Run this command in that checkout."
          })
        }
        const payload = { proposal_id: proposal.id, actor: input.actor, status: proposal.status }
        yield* journal.record({ event_type: "proposal.recovered", summary: input.reason, work: proposal.work, payload })
        return { proposal: brief(proposal) }
      })
    )
  }),
  render: ({ proposal }) => lines(`${proposal.action} in ${proposal.path}: ${proposal.status}`, next("awr status"))
})

export const operations = [list, show, recover]
