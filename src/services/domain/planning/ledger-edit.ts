// A change to a writable ledger, in canonical field names. The ledger's own spellings are used when it is written.
import type { EvidenceLevel, WorkFact, WorkStatus } from "../sources/facts.ts"

export interface WorkChanges {
  readonly status?: WorkStatus
  readonly title?: string
  readonly kind?: string
  readonly summary?: string
  readonly priority?: string
  readonly milestone?: string
  readonly next_action?: string
  /** `null` clears it. */
  readonly blocker?: string | null
  readonly acceptance?: ReadonlyArray<string>
  readonly goals?: ReadonlyArray<string>
  readonly depends_on?: ReadonlyArray<string>
  readonly tags?: ReadonlyArray<string>
  /** Only for a new item: the work that it is a part of, which may be an earlier item of the same edit. */
  readonly parent?: string
  /** Locators to append to the item's evidence. */
  readonly add_evidence?: ReadonlyArray<string>
  readonly evidence_level?: EvidenceLevel
  readonly ordinary_completion?: WorkFact["ordinary_completion"]
}

export interface NewWork {
  /** The next free key in the ledger's pattern. Other new items name this one by it, but the format may give another. */
  readonly key: string
  /** The caller asked for this very key. */
  readonly isChosen?: boolean
  readonly fields: WorkChanges
}

export type LedgerEdit =
  | { readonly _tag: "Update"; readonly key: string; readonly changes: WorkChanges }
  | { readonly _tag: "Append"; readonly items: ReadonlyArray<NewWork> }

/** An item that an edit gives another key, as when it gains an ID so that a dependency can name it. */
export interface Renamed {
  readonly from: string
  readonly to: string
}

/** A file's next text, pinned to the text that it was made from. */
export interface FilePatch {
  readonly path: string
  /** Null for a new file. */
  readonly before: string | null
  readonly after: string
  readonly previous: string
  readonly text: string
}

/** An item of a plan. It names others by their place in the plan, from 1, or by a key or title in the project. */
export interface PlannedItem extends Pick<
  WorkChanges,
  "title" | "summary" | "priority" | "next_action" | "acceptance" | "kind" | "tags"
> {
  /** What the plan calls it, such as T1. */
  readonly label: string | undefined
  readonly parent: number | undefined
  readonly depends_on: ReadonlyArray<string | number>
}
