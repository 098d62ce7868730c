import type { AdapterName } from "../../services/domain/sources/manifest.ts"
import type { Adapter } from "./adapter.ts"
import type { Patcher } from "./patcher.ts"

/** A parser is loaded only when one of its files has changed. */
export const loadAdapter: Record<AdapterName, () => Promise<Adapter>> = {
  "yaml-ledger-v1": async () => (await import("./yaml/ledger.ts")).readYamlLedger,
  "markdown-ledger-v1": async () => (await import("./markdown/ledger.ts")).readMarkdownLedger,
  "markdown-tasks-v1": async () => (await import("./markdown/shapes/task-file.ts")).readTaskFile,
  "json-ledger-v1": async () => (await import("./json/read.ts")).readJsonLedger,
  "backlog-md-v1": async () => (await import("./backlog/read.ts")).readBacklog,
  "beads-jsonl-v1": async () => (await import("./beads/read.ts")).readBeads,
  "taskmaster-json-v1": async () => (await import("./task-master/read.ts")).readTaskMaster,
  "markdown-heading-v1": async () => (await import("./markdown/documents/headings.ts")).readHeadings,
  "markdown-rules-v1": async () => (await import("./markdown/documents/rules.ts")).readRules,
  "markdown-directory-v1": async () => (await import("./markdown/documents/decision.ts")).readDecision
}

/** The formats that AWR can write. */
export const loadPatcher: Partial<Record<AdapterName, () => Promise<Patcher>>> = {
  "yaml-ledger-v1": async () => (await import("./yaml/patch/patch.ts")).yamlPatcher,
  "json-ledger-v1": async () => (await import("./json/patch.ts")).jsonPatcher,
  "markdown-tasks-v1": async () => (await import("./task-files/patch.ts")).taskFilePatcher,
  "backlog-md-v1": async () => (await import("./backlog/patch.ts")).backlogPatcher,
  "beads-jsonl-v1": async () => (await import("./beads/patch.ts")).beadsPatcher,
  "taskmaster-json-v1": async () => (await import("./task-master/patch.ts")).taskMasterPatcher,
  "markdown-ledger-v1": async () => (await import("./markdown/patch/patch.ts")).markdownPatcher
}
