// From a tracker's items to facts: their statuses and the source's key prefix.
import { prefixedBy } from "../../../services/domain/planning/keys.ts"
import {
  type Diagnostic,
  type Facts,
  noFacts,
  unstatedWork,
  type WorkFact,
  type WorkStatus
} from "../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { readStatus, unmappedStatus } from "../../../services/domain/sources/vocabulary.ts"

export interface Item extends Partial<Omit<WorkFact, "status">> {
  readonly external_key: string
  readonly title: string
  readonly place: WorkFact["place"]
  /** A state that no status word overrides, such as that of a file among the drafts. */
  readonly fixedStatus?: WorkStatus | undefined
  /** The state to use when AWR does not know the status word: the tool's own meaning, or that of the file's folder. */
  readonly ownStatus?: WorkStatus | undefined
}

export const factsOf = (
  items: ReadonlyArray<Item>,
  skipped: ReadonlyArray<Diagnostic>,
  options: SourceOptions
): Facts => {
  const prefixed = prefixedBy(options)
  const unmapped = new Map<string, Diagnostic>()
  const work = items.map(({ fixedStatus, ownStatus, ...item }): WorkFact => {
    const raw = item.raw_status ?? null
    const read = fixedStatus ?? (raw === null ? (ownStatus ?? "planned") : readStatus(raw, options.status_map))
    const status = read === "unknown" ? (ownStatus ?? read) : read
    if (status === "unknown" && raw !== null && !item.archived && !unmapped.has(raw)) {
      unmapped.set(raw, unmappedStatus(raw, item.place.start_line))
    }
    return {
      ...unstatedWork,
      ...item,
      status,
      external_key: prefixed(item.external_key),
      parent: item.parent ? prefixed(item.parent) : null,
      depends_on: (item.depends_on ?? []).map((link) => ({ ...link, key: prefixed(link.key) }))
    }
  })
  return { ...noFacts, work, warnings: [...skipped, ...unmapped.values()] }
}
