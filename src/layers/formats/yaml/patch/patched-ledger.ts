import type { Ledger } from "../lists.ts"

export interface PatchedLedger extends Ledger {
  /** Another tool reads it as JSON, so it keeps to that syntax and gains no fields of AWR's. */
  readonly isJson: boolean
}
