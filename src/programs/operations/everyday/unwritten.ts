// What `stop` and `done` say when they could not write the ledger.
import { Text } from "../../../services/domain/facts.ts"

export const unwrittenFields = {
  /** The edit that would bring the ledger into line. */
  ledger_edit: Text
}

export const unwrittenNote = (edit: string | null) =>
  edit && `The journal has that; the ledger was not written. To match it, edit ${edit}`
