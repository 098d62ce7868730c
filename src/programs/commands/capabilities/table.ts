// What each capability ID means on the command line. Whether it is available follows from the catalog.

import type { Operation } from "../../runtime/operation.ts"
import { parametersOf } from "../../runtime/parameters.ts"

export interface Capability {
  /** Each is a command, then any flags that it must have, each with a choice if one is meant. */
  readonly commands: ReadonlyArray<string>
  readonly limitations?: ReadonlyArray<string>
}

const by = (...commands: ReadonlyArray<string>): Capability => ({ commands })
const limited = (capability: Capability, ...limitations: ReadonlyArray<string>) => ({ ...capability, limitations })

/** Part of the protocol, so that asking for it is no mistake, but no command provides it. */
const unimplemented = by()

const needsConsent = "A ledger that is not YAML is written only where the manifest has write = true."

export const capabilityTable: Readonly<Record<string, Capability>> = {
  "source.read": by("source list", "source show --content"),
  "source.refresh": by("source scan", "source reindex --force"),
  "source.changes": by("context delta --after-revision"),
  "source.configure": unimplemented,
  "source.relocate": unimplemented,
  "intake.reviewed_draft": by("init --write-draft --from-draft"),
  "intake.exact_preview": by("init --accept --expected-preview"),
  "intake.semantic_preflight": by("init"),
  "query.summary": by("status --view summary"),
  "query.coherent_snapshot": unimplemented,
  "work.read": by("work show", "work list", "ready", "search"),
  "work.management": limited(by("work assess", "work manage --input"), "Observations are the host's word."),
  "work.graph": by("work graph"),
  "work.report": by("report --since --base --format markdown"),
  "workflow.prepare": by("work prepare"),
  "workflow.response_summary": by(
    "work prepare --response-view summary",
    "work progress --response-view summary",
    "work complete --response-view summary"
  ),
  "workflow.checklist": by(
    "work progress --checklist",
    "work prepare-completion --checklist",
    "work complete --checklist"
  ),
  "workflow.action_guidance": by("work prepare --response-view action"),
  "session.checkpoint": by("session checkpoint"),
  "session.resume": by("session resume"),
  "client.lifecycle.generic": by("client bind", "client hook"),
  "client.compaction": limited(by("session compaction observe"), "AWR never switches conversations."),
  "execution.managed": by("execution run"),
  "execution.unattended": limited(by("run --jobs"), "It needs Git, a committed manifest and [verify] commands."),
  "execution.external.register": by("execution register"),
  "execution.external.report": unimplemented,
  "completion.engineering": by("work complete"),
  "completion.required_checks": limited(
    by("init --verify", "verify --prove"),
    "The manifest must have a [verify] table."
  ),
  "completion.review": by("review --approve"),
  "completion.audit": by("audit --base"),
  "completion.prepare": by("work prepare-completion"),
  "completion.user_confirmation": limited(by("done --confirm"), "The work must fall under an ordinary policy."),
  "mutation.yaml.record": by("work progress"),
  "mutation.yaml.lossless_fields": by("work edit --accept"),
  "mutation.work.create": limited(by("work create --accept"), needsConsent),
  "mutation.work.activate_draft": limited(by("work edit --activate"), needsConsent),
  "mutation.work.archive": unimplemented,
  "mutation.markdown": limited(by("init --allow-writes", "work edit --accept"), needsConsent),
  "mutation.markdown.document": unimplemented,
  "mutation.human_save": unimplemented,
  "mutation.ai_apply": unimplemented,
  "mutation.batch.ledger": unimplemented,
  "mutation.multi_file": unimplemented,
  "mutation.decision.adopt": unimplemented,
  "context.compile": by("context compile", "context bootstrap"),
  "object.read": limited(
    by("work show", "decision show --full", "source show --content"),
    "Goals, plans and rules are read through their source."
  ),
  "project.catalog": limited(
    by("work list", "decision list", "source list"),
    "Goals, plans and rules are found with search."
  ),
  "history.cursor": by("event history --cursor", "work history --cursor"),
  "artifact.managed": unimplemented,
  "evidence.read_write": by("evidence add", "evidence show"),
  "runtime.matched_snapshot": by("runtime backup"),
  "organization.mapped_metadata": unimplemented
}

const provides = (catalog: ReadonlyArray<Operation>, command: string) => {
  const [name, ...flags] = command.split(" --")
  const operation = catalog.find((candidate) => candidate.name === name)
  if (!operation) return false
  const parameters = parametersOf(operation)
  return flags.every((words) => {
    const [flag = "", choice] = words.split(" ")
    return parameters.some(({ names, choices }) => names.includes(flag) && (!choice || choices.includes(choice)))
  })
}

export const capabilitiesOf = (catalog: ReadonlyArray<Operation>) =>
  Object.entries(capabilityTable).map(([id, { commands, limitations = [] }]) =>
    commands.length > 0 && commands.every((command) => provides(catalog, command))
      ? { id, available: true, commands, limitations }
      : { id, available: false, commands: [], limitations: ["This version does not provide it."] }
  )
