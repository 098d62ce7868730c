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
  /** Locators to append to the item's evidence. */
  readonly add_evidence?: ReadonlyArray<string>
  readonly evidence_level?: EvidenceLevel
  readonly ordinary_completion?: WorkFact["ordinary_completion"]
}

export type LedgerEdit =
  | { readonly _tag: "Update"; readonly key: string; readonly changes: WorkChanges }
  | { readonly _tag: "Append"; readonly items: ReadonlyArray<{ readonly key: string; readonly fields: WorkChanges }> }
