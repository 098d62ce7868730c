import * as Schema from "effect/Schema"
import { hashOf } from "../../../services/domain/hash.ts"
import { Setup } from "../../../services/domain/intake/draft.ts"
import {
  GitState,
  inventoryFingerprint,
  ScannedFile,
  Skipped,
  type Inventory
} from "../../../services/domain/intake/inventory.ts"
import { limits } from "../../../services/domain/limits.ts"
import { Organization } from "../../../services/domain/organization/report.ts"
import { Texts } from "../../../services/domain/sources/facts.ts"
import { SourceState } from "../../../services/domain/sources/projection.ts"
import { PassedOver } from "./lists/passed-over.ts"
import type { Reading } from "./lists/sources.ts"
import type { SetupProposal } from "./propose.ts"

const Understood = Schema.Struct({
  ...SourceState.fields,
  /** How many of its work items, goals and decisions have each status. */
  statuses: Schema.Record({ key: Schema.String, value: Schema.Number }),
  first_titles: Texts
})
export type Understood = typeof Understood.Type

const InventorySample = Schema.Struct({
  fingerprint: Schema.String,
  files: Schema.Array(ScannedFile),
  file_total: Schema.Number,
  skipped: Schema.Array(Skipped),
  skipped_total: Schema.Number,
  git: GitState
})

export const Preview = Schema.Struct({
  fingerprint: Schema.String,
  ...Setup.fields,
  sources: Schema.Array(Understood),
  /** The other lists that were found, best first. */
  passed_over: Schema.Array(PassedOver),
  passed_over_total: Schema.Number,
  /** In an update, the sources that are added or mapped anew. */
  changed: Schema.optional(Texts),
  has_new_checks: Schema.optional(Schema.Boolean),
  /** From the project's build files, while it requires no checks. */
  suggested_checks: Schema.optional(Texts),
  notes: Texts,
  inventory: InventorySample
})
export type Preview = typeof Preview.Type

export const InitOutput = Schema.Struct({
  ok: Schema.Boolean,
  state: Schema.Literal("preview", "needs_choice", "initialized", "updated", "already_initialized"),
  root: Schema.String,
  project_revision: Schema.Number,
  /** The files that this run wrote. */
  created: Texts,
  /** Null when the project was already initialized, and no update was asked for. */
  preview: Schema.NullOr(Preview),
  organization: Organization
})
export type InitOutput = typeof InitOutput.Type

const understood = ({ facts, ...state }: Reading["sources"][number]): Understood => {
  const withStatus = state.domain === "ledger" ? facts.work : [...facts.goals, ...facts.decisions]
  const statuses = new Map<string, number>()
  for (const word of withStatus.map((fact) =>
    "archived" in fact && fact.archived ? "archived" : (fact.status ?? "no status")
  )) {
    statuses.set(word, (statuses.get(word) ?? 0) + 1)
  }
  const titled = withStatus.length > 0 ? withStatus : [...facts.goals, ...facts.plans, ...facts.rules]
  return {
    ...state,
    statuses: Object.fromEntries(statuses),
    first_titles: titled.slice(0, 3).map(({ title }) => title)
  }
}

/** Covers all that acceptance reads or writes. A name that is only the folder's is left out, so copies agree. */
const fingerprintOf = (
  { manifest, generated_files, reading }: SetupProposal,
  inventory: string,
  folderName: string
) => {
  const { name, ...project } = manifest.project
  return `sha256:${hashOf({
    manifest: { ...manifest, project: name === folderName ? project : manifest.project },
    generated_files,
    inventory,
    sources: reading.sources.map(({ fingerprint }) => fingerprint)
  })}`
}

export const previewOf = (
  proposal: SetupProposal,
  { files, skipped }: Inventory,
  git: GitState,
  folderName: string
) => {
  const { manifest, generated_files, choices, notes, reading, passed_over = [] } = proposal
  const scanned = inventoryFingerprint(files)
  const documentsFirst = files.toSorted((a, b) => Number(a.fingerprint === null) - Number(b.fingerprint === null))
  return {
    fingerprint: fingerprintOf(proposal, scanned, folderName),
    manifest,
    generated_files,
    choices,
    sources: reading.sources.map(understood),
    passed_over: passed_over.slice(0, limits.sample),
    passed_over_total: passed_over.length,
    notes,
    inventory: {
      fingerprint: scanned,
      files: documentsFirst.slice(0, limits.sample),
      file_total: files.length,
      skipped: skipped.slice(0, limits.sample),
      skipped_total: skipped.length,
      git
    }
  } satisfies Preview
}
