// The manifest entries that `init` proposes.
import type { Domain, Manifest, OrdinaryPolicy, SourceEntry } from "../sources/manifest.ts"
import type { List } from "./lists/lists.ts"

export type ProposedSource = SourceEntry & { readonly path: string }

/** A proposal holds no clock, so that it reads the same each time. Acceptance puts the time here. */
const notYet = 0

const intakePolicy: OrdinaryPolicy = {
  version: 1,
  policy_id: "intake",
  authorized_by: "awr init",
  authorized_at: notYet,
  reason: "Organizing a project has nothing to run, so it closes on a confirmation.",
  kinds: ["intake"]
}

export const ledgerEntry = ({ path, adapter }: Pick<List, "path" | "adapter">, keyPrefix?: string): ProposedSource => ({
  domain: "ledger",
  role: "primary",
  path,
  adapter,
  options: { ...(keyPrefix !== undefined && { key_prefix: keyPrefix }), ordinary_work_policy: intakePolicy }
})

export const headingEntry = (domain: Domain, role: ProposedSource["role"], path: string): ProposedSource => ({
  domain,
  role,
  path,
  adapter: "markdown-heading-v1"
})

/** Without these defaults a rule that has no attributes would leave every context incomplete. */
export const rulesEntry = (path: string): ProposedSource => ({
  domain: "rules",
  role: "primary",
  path,
  adapter: "markdown-rules-v1",
  options: { severity: "hard", scope: "project", value: "*" }
})

/** Supporting, so that one malformed record later leaves a gap instead of stopping all work. */
export const decisionsEntry = (path: string): ProposedSource => ({
  domain: "decisions",
  role: "supporting",
  path,
  adapter: "markdown-directory-v1"
})

export const manifestOf = (name: string, sources: ReadonlyArray<SourceEntry>): Manifest => ({
  project: { name, context_profile: "minimal" },
  sources
})

/** Adds what only acceptance can know. A key that the user chose stays. */
export const stamped = (manifest: Manifest, key: string | undefined, now: number): Manifest => ({
  ...manifest,
  project: { ...manifest.project, ...(key !== undefined && { external_key: manifest.project.external_key ?? key }) },
  sources: manifest.sources.map((entry) => {
    const policy = entry.options?.ordinary_work_policy
    if (policy?.authorized_at !== notYet) return entry
    return { ...entry, options: { ...entry.options, ordinary_work_policy: { ...policy, authorized_at: now } } }
  })
})
