// Records that state their status without a field for it: by a flag such as `passes`, or by a label.
import type { WorkStatus } from "../../../../services/domain/sources/facts.ts"
import { flagOf, splitStatusLabel, statusFromFlag, statusLabelOf } from "../fields.ts"
import type { Ledger } from "../lists.ts"
import { type Entry, isNull, type Node } from "../syntax/tree.ts"
import { readWord } from "../syntax/values.ts"
import type { Habits } from "./habits.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { Bare } from "./render.ts"

type Label = NonNullable<ReturnType<typeof statusLabelOf>>

export interface StatusMark {
  /** The record's own, or a neighbour's where it has none yet. */
  readonly flag?: Entry | undefined
  readonly label?: Label
}

const ownFlag = (record: Node) => (statusFromFlag(record) === null ? undefined : flagOf(record))

export const statusMarkOf = (ledger: Ledger, habits: Habits, record: Node): StatusMark | undefined => {
  if (!ledger.foreign || record.kind !== "map") return undefined
  const fields = ledger.find(record, "status")
  if (ownFlag(record) && fields.every(({ value }) => isNull(value))) return { flag: ownFlag(record) }
  if (fields.length > 0) return undefined
  const label = statusLabelOf(record)
  if (label) return { label }
  const usual = habits.example("status") ? undefined : habits.records.map(ownFlag).find(Boolean)
  return usual && { flag: flagOf(record) ?? usual }
}

/** A JSON list's own tool may go by the flag, so one that agrees with the status field follows it. */
export const mirroringFlag = (ledger: PatchedLedger, record: Node) => {
  const field = ledger.isJson && ledger.foreign ? ledger.find(record, "status")[0] : undefined
  const isDone = field && ledger.statusOf(readWord(field.value) ?? "") === "completed"
  return field && isDone === (statusFromFlag(record) === "done") ? ownFlag(record) : undefined
}

/** In the spelling of `model`: `true`, `Yes` or `"false"`. */
export const flagValue = ({ value: model }: Entry, isDone: boolean): unknown => {
  if (model.kind !== "scalar" || model.text === null) return isDone
  const word = /^(?:yes|no)$/i.test(model.text) ? (isDone ? "yes" : "no") : String(isDone)
  const capitals = /^[A-Z]+$/.test(model.text) ? word.length : /^[A-Z]/.test(model.text) ? 1 : 0
  const spelled = word.slice(0, capitals).toUpperCase() + word.slice(capitals)
  return model.style === "plain" ? new Bare(spelled) : spelled
}

/** A label that does without quotes, for all its colon, goes on without them. */
export const labelValue = ({ entry: { value }, lead }: Label, word: string): unknown =>
  value.kind === "scalar" && value.style === "plain" && /^[\p{L} _-]+$/u.test(word)
    ? new Bare(lead + word)
    : lead + word

export const isAmongTags = (ledger: Ledger, record: Node, { list }: Label) =>
  ledger.find(record, "tags").some(({ value }) => value === list)

/** The tags with a label for the status, which takes the place of the one they have. */
export const withStatusLabel = (tags: ReadonlyArray<string>, label: Label, habits: Habits, status?: WorkStatus) => {
  const text = label.lead + (status ? habits.statusWord(status) : label.word)
  const at = tags.findIndex(splitStatusLabel)
  return at < 0 ? [...tags, text] : tags.with(at, text)
}
