import type { AdapterName } from "../../services/domain/manifest.ts"
import type { Adapter } from "./adapter.ts"

/** A parser is loaded only when one of its files has changed. */
export const loadAdapter: Record<AdapterName, () => Promise<Adapter>> = {
  "yaml-ledger-v1": async () => (await import("./yaml/ledger.ts")).readYamlLedger,
  "markdown-ledger-v1": async () => (await import("./markdown/ledger.ts")).readMarkdownLedger,
  "markdown-heading-v1": async () => (await import("./markdown/headings.ts")).readHeadings,
  "markdown-rules-v1": async () => (await import("./markdown/rules.ts")).readRules,
  "markdown-directory-v1": async () => (await import("./markdown/decision.ts")).readDecision
}
