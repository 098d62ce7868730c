// From a tracker's items to facts: their statuses, the blockers that they inherit, and the source's key prefix.
import { type Diagnostic, type Facts, noFacts, unstatedWork } from "../../../services/domain/facts.ts"
import type { WorkFact, WorkStatus } from "../../../services/domain/facts.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { SourceOptions } from "../../../services/domain/manifest.ts"
import { prefixedBy } from "../../../services/domain/planning/keys.ts"
import { readStatus, unmappedStatus } from "../../../services/domain/vocabulary.ts"
import { requiring } from "./records.ts"

export interface Item extends Partial<Omit<WorkFact, "status">> {
  readonly external_key: string
  readonly title: string
  readonly place: WorkFact["place"]
  /** A state that no status word overrides, such as that of a file among the drafts. */
  readonly fixedStatus?: WorkStatus | undefined
  /** The state to use when AWR does not know the status word: the tool's own meaning, or that of the file's folder. */
  readonly ownStatus?: WorkStatus | undefined
}

/** Work inside a waiting parent waits too, except for the parent's own parts, or they would wait for each other. */
export const withInheritedBlockers = (items: ReadonlyArray<Item>): ReadonlyArray<Item> => {
  const byKey = new Map(items.map((item) => [item.external_key, item]))
  const lineage = (key: string) => {
    const line: Array<Item> = []
    for (let item = byKey.get(key); item && line.length < limits.scanDepth; item = byKey.get(item.parent ?? "")) {
      line.push(item)
    }
    return line
  }
  const blockersOf = (item: Item) => (item.depends_on ?? []).map(({ key }) => key)
  return items.map((item) => {
    const inherited = lineage(item.parent ?? "").flatMap((ancestor) =>
      blockersOf(ancestor).filter((key) => !lineage(key).includes(ancestor))
    )
    return inherited.length === 0 ? item : { ...item, depends_on: requiring([...blockersOf(item), ...inherited]) }
  })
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
