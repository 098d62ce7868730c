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
