// Someone wrote a ledger after AWR had read it. Nothing was written, so the change can be worked out anew.
import { SourceConflict } from "../errors.ts"

const rule = "source_changed_meanwhile"

export const overtaken = (path: string): SourceConflict =>
  new SourceConflict({ message: `${path} changed a moment ago.`, hint: "Run the command again.", details: { rule } })

export const isOvertaken = (error: unknown): boolean => error instanceof SourceConflict && error.details?.rule === rule
