// The shape of .awr/project.toml.
import * as Schema from "effect/Schema"
import { Words } from "../fields.ts"
import { VerifySettings } from "../proof/settings.ts"
import { ScopeType, Severity, Texts, WorkStatus } from "./facts.ts"
import { isPattern } from "./source-paths.ts"

export const manifestPath = ".awr/project.toml"
export const intakeFolder = ".awr/intake"
export const proofsFolder = ".awr/proofs"

/** What people edit in .awr. */
export const setupNames = ["project.toml", ".gitignore", "intake", "content-reviews"]

/** What is committed in .awr. All else there is a runtime file. */
export const committedNames = [...setupNames, "proofs", "notes"]
export const ignorePath = ".awr/.gitignore"
/** The runtime files, as lines of a .gitignore in .awr. */
export const runtimePatterns = [
  "/*.db",
  "/*.db-*",
  "/executions/",
  "/artifacts/",
  "/backups/",
  "/workflows/",
  "/handoffs/"
]
/** As a .gitignore, this hides its whole folder, itself included. */
export const ignoreAll = "*\n"

export const MappableField = Schema.Literal(
  "id",
  "title",
  "status",
  "owner",
  "priority",
  "next_action",
  "acceptance",
  "depends_on",
  "goal",
  "kind",
  "required",
  "summary",
  "blocker",
  "milestone",
  "tags",
  "paths"
)
export type MappableField = typeof MappableField.Type

const canonicalStates = WorkStatus.literals.filter((status) => status !== "unknown")
const isFixedWord = (word: string) => word !== "draft" && canonicalStates.some((status) => status === word)

const StatusMap = Schema.Record({ key: Schema.String, value: Schema.Literal(...canonicalStates) }).pipe(
  Schema.filter((map) => Object.keys(map).length <= 128 || "takes at most 128 entries"),
  Schema.filter((map) => {
    const entries = Object.entries(map).map(([word, status]) => [word.trim().toLowerCase(), status] as const)
    const redefined = entries.find(([word, status]) => isFixedWord(word) && word !== status)
    if (redefined) return `cannot redefine the canonical word "${redefined[0]}"`
    const meanings = new Map(entries)
    const twice = entries.find(([word, status]) => meanings.get(word) !== status)
    return twice === undefined || `maps "${twice[0]}" to two states`
  })
)

/** Names the work that may close on a confirmation instead of a passing run. */
export const OrdinaryPolicy = Schema.Struct({
  version: Schema.Literal(1),
  policy_id: Words,
  authorized_by: Words,
  authorized_at: Schema.Union(Schema.Number, Words),
  reason: Words,
  work_items: Schema.optional(Texts),
  kinds: Schema.optional(Texts)
})
export type OrdinaryPolicy = typeof OrdinaryPolicy.Type

export const SourceOptions = Schema.partial(
  Schema.Struct({
    field_map: Schema.partial(Schema.Record({ key: MappableField, value: Words })),
    status_map: StatusMap,
    ordinary_work_policy: OrdinaryPolicy,
    key_prefix: Words,
    status: Words,
    priority: Words,
    kind: Words,
    severity: Severity,
    scope: ScopeType,
    value: Words,
    recursive: Schema.Boolean
  })
)
export type SourceOptions = typeof SourceOptions.Type

export const Domain = Schema.Literal("goal", "plan", "rules", "ledger", "decisions")
export type Domain = typeof Domain.Type

export const Role = Schema.Literal("primary", "supporting")

interface AdapterTraits {
  readonly domains: ReadonlyArray<Domain>
  readonly options: ReadonlyArray<keyof SourceOptions>
  /** Reads the Markdown files of a folder instead of one file. */
  readonly folder?: true
  /** It is written unless the manifest says otherwise. Any other ledger is only read, until its owner allows more. */
  readonly writable?: true
}

const trackerOptions = ["status_map", "ordinary_work_policy", "key_prefix"] as const
const ledgerOptions = ["field_map", ...trackerOptions] as const

export const AdapterName = Schema.Literal(
  "yaml-ledger-v1",
  "markdown-ledger-v1",
  "markdown-tasks-v1",
  "json-ledger-v1",
  "backlog-md-v1",
  "beads-jsonl-v1",
  "taskmaster-json-v1",
  "markdown-heading-v1",
  "markdown-rules-v1",
  "markdown-directory-v1"
)
export type AdapterName = typeof AdapterName.Type

export const adapterTraits: Record<AdapterName, AdapterTraits> = {
  "yaml-ledger-v1": { domains: ["ledger"], options: ledgerOptions, writable: true },
  "markdown-ledger-v1": { domains: ["ledger"], options: ledgerOptions },
  "markdown-tasks-v1": { domains: ["ledger"], options: ledgerOptions, folder: true },
  "json-ledger-v1": { domains: ["ledger"], options: ledgerOptions },
  "backlog-md-v1": { domains: ["ledger"], options: trackerOptions, folder: true },
  "beads-jsonl-v1": { domains: ["ledger"], options: trackerOptions },
  "taskmaster-json-v1": { domains: ["ledger"], options: trackerOptions },
  "markdown-heading-v1": { domains: ["goal", "plan"], options: ["key_prefix", "status", "priority", "kind"] },
  "markdown-rules-v1": { domains: ["rules"], options: ["key_prefix", "severity", "scope", "value"] },
  "markdown-directory-v1": { domains: ["decisions"], options: ["recursive"], folder: true }
}

export const SourceEntry = Schema.Struct({
  domain: Domain,
  role: Role,
  path: Schema.optional(Words),
  locator: Schema.optional(Schema.String.pipe(Schema.pattern(/^(file|project):\/\/./))),
  adapter: AdapterName,
  write: Schema.optional(Schema.Boolean),
  options: Schema.optional(SourceOptions)
}).pipe(
  Schema.filter(({ path, locator, adapter, domain, write, options = {} }) => {
    if (write && domain !== "ledger") return "has write = true, and only a ledger is ever written"
    if ((path === undefined) === (locator === undefined)) return "needs exactly one of path and locator"
    const traits = adapterTraits[adapter]
    if (!traits.domains.includes(domain)) return `${adapter} reads ${traits.domains.join(" or ")}, not ${domain}`
    const foreign = Object.keys(options).find((name) => !traits.options.some((known) => known === name))
    return foreign === undefined || `${adapter} has no option "${foreign}"; it takes ${traits.options.join(", ")}`
  })
)
export type SourceEntry = typeof SourceEntry.Type

export const Profile = Schema.Literal("standard", "minimal")
export type Profile = typeof Profile.Type

export const Manifest = Schema.Struct({
  project: Schema.Struct({
    name: Words,
    external_key: Schema.optional(Words),
    authority_mode: Schema.optional(Schema.Literal("source_first")),
    authorized_roots: Schema.optional(Texts),
    context_profile: Schema.optional(Profile),
    /** AWR changes nothing that Git can see. */
    local: Schema.optional(Schema.Boolean),
    /** What `init` found and did not take, so that it is not reported as new. */
    passed_over: Schema.optional(Texts)
  }),
  sources: Schema.Array(SourceEntry).pipe(
    Schema.filter((sources) => sources.length > 0 || "needs at least one source")
  ),
  verify: Schema.optional(VerifySettings),
  team: Schema.optional(
    Schema.Struct({ enabled: Schema.optional(Schema.Boolean), require_server: Schema.optional(Schema.Boolean) })
  )
}).pipe(
  Schema.filter(
    ({ project, sources }) =>
      project.context_profile === "minimal" ||
      sources.every((source) => source.options?.ordinary_work_policy === undefined) ||
      'ordinary_work_policy needs context_profile = "minimal"'
  )
)
export type Manifest = typeof Manifest.Type

/** A manifest entry with its location settled. */
export interface Source {
  readonly id: string
  readonly domain: Domain
  readonly role: typeof Role.Type
  readonly adapter: AdapterName
  /** Relative to the project root, with forward slashes. In a ledger's, `*` stands for any part of one name. */
  readonly path: string
  readonly options: SourceOptions
  readonly write?: boolean
}

export const isWritable = ({ adapter, path, write }: Source) =>
  write ?? (adapterTraits[adapter].writable === true && !isPattern(path))

export const allowWrites = "awr init --allow-writes --accept"

export interface Project {
  readonly id: string
  readonly key: string
  readonly name: string
  readonly profile: Profile
  readonly authorizedRoots: ReadonlyArray<string>
  /** A local journal would be a second one. */
  readonly requiresServer?: true
  readonly passedOver?: ReadonlyArray<string>
  readonly verify?: VerifySettings
  readonly sources: ReadonlyArray<Source>
}
