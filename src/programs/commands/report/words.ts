// The phrases that a report's text and its Markdown share.
import { ChangeSize, TaskOutcome, TaskReport } from "../../../services/domain/report/report.ts"
import { plural } from "../../../services/domain/text/wording.ts"

export const outcomeName = (outcome: TaskOutcome) => outcome.replace("_", " ")

export const lineCounts = ({ added, removed }: Pick<ChangeSize, "added" | "removed">) =>
  added === null || removed === null ? "" : ` +${added} -${removed}`

export const sizeWords = (change: ChangeSize) =>
  plural(change.file_total, "file") + (change.file_total > 0 ? lineCounts(change) : "")

export const costWords = ({ tokens, cost_usd }: Pick<TaskReport, "tokens" | "cost_usd">) =>
  [tokens !== null && `${tokens.toLocaleString("en")} tokens`, cost_usd !== null && `$${cost_usd.toFixed(2)}`]
    .filter(Boolean)
    .join(", ")

/** A finished task that no check stands behind says so. */
export const basisRemark = ({ outcome, basis }: TaskReport) => {
  if (basis === "verified") return undefined
  if (basis === null) return outcome === "done" ? "ticked without a proof" : undefined
  return basis === "declared" ? "accepted without checks" : "confirmed without checks"
}
