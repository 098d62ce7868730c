import * as Schema from "effect/Schema"
import {
  flag,
  lenientWriteFields,
  optional,
  reason,
  required,
  Words,
  writtenFields
} from "../../../services/domain/fields.ts"
import { Timeout } from "../../../services/domain/proof/settings.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { lines, next } from "../../../services/domain/text/layout.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { pruneLogs, usualLogAge } from "../../core/executions/logs.ts"
import { restoreManifest } from "../../core/journal/manifest.ts"
import {
  abandonCheckpoint,
  abandonWrite,
  clearInvalidBranch,
  expireClaim,
  interruptSession,
  type Mend,
  rebuildJournalRecords,
  repair,
  startNewJournal
} from "../../core/journal/repairs.ts"
import { defineOperation } from "../../runtime/operation.ts"

const Repaired = Schema.Struct({ ...writtenFields, action: Schema.String, repaired: Schema.String })
const render = ({ repaired }: typeof Repaired.Type) => lines(repaired, next("awr doctor"))

const defineRepair = (
  action: string,
  { description, subject }: { readonly description: string; readonly subject: string },
  mend: Mend
) => {
  const name = `doctor repair ${action}`
  return defineOperation({
    name,
    description,
    cli: { positionals: ["id"], example: `awr ${name} ID --reason "Found by doctor"` },
    input: Schema.Struct({ id: required(Words, `The ${subject}'s ID`), reason, ...lenientWriteFields }),
    output: Repaired,
    handler: (input) => repair(action, input, mend),
    render
  })
}

const expireClaimRepair = defineRepair(
  "expire-claim",
  { description: "Close a claim whose lease has run out", subject: "claim" },
  expireClaim
)

const interruptSessionRepair = defineRepair(
  "interrupt-session",
  { description: "End a session whose agent is gone, and park its work with its checkpoint", subject: "session" },
  interruptSession
)

const abandonCheckpointRepair = defineRepair(
  "abandon-checkpoint",
  { description: "Confirm that an interrupted save left nothing to abandon", subject: "checkpoint" },
  abandonCheckpoint
)

const clearInvalidBranchRepair = defineRepair(
  "clear-invalid-branch",
  { description: "Put the checkouts that are on a missing runtime branch back on main", subject: "branch" },
  clearInvalidBranch
)

const abandonWriteRepair = defineRepair(
  "abandon-write",
  { description: "Give up an unfinished ledger write of a checkout that is gone", subject: "proposal" },
  abandonWrite
)

const rebuildRecords = defineOperation({
  name: "doctor repair rebuild-records",
  description: "Rebuild the journal's sessions, claims and other records from its events",
  cli: { example: "awr doctor repair rebuild-records" },
  input: Schema.Struct({}),
  output: Repaired,
  handler: () => rebuildJournalRecords(),
  render
})

const startAnew = defineOperation({
  name: "doctor repair start-anew",
  description: "Go on without the history of a journal that was deleted or emptied",
  cli: { example: "awr doctor repair start-anew" },
  input: Schema.Struct({}),
  output: Repaired,
  handler: () => startNewJournal(),
  render
})

const restoreManifestRepair = defineOperation({
  name: "doctor repair restore-manifest",
  description: "Bring back a manifest and intake files that git clean removed",
  cli: { example: "awr doctor repair restore-manifest" },
  input: Schema.Struct({}),
  output: Schema.Struct({ ok: Schema.Boolean, root: Schema.String, restored: Texts }),
  handler: () => restoreManifest(),
  render: ({ root, restored }) => lines(`Restored ${someOf(restored)} in ${root}.`, next("awr doctor"))
})

const pruneLogsRepair = defineOperation({
  name: "doctor repair prune-logs",
  description: "Delete this checkout's old logs that no evidence or open work needs",
  cli: { example: "awr doctor repair prune-logs --older-than 30d" },
  input: Schema.Struct({
    older_than: optional(Timeout, `Only those of runs that ended this long ago (${usualLogAge})`),
    dry_run: flag("Delete nothing, and say what would go")
  }),
  output: Schema.Struct({ ...Repaired.fields, paths: Texts }),
  handler: pruneLogs,
  render
})

export const repairs = [
  pruneLogsRepair,
  expireClaimRepair,
  interruptSessionRepair,
  abandonCheckpointRepair,
  clearInvalidBranchRepair,
  abandonWriteRepair,
  rebuildRecords,
  restoreManifestRepair,
  startAnew
]
