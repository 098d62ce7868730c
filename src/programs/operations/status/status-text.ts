import { WorkStatus } from "../../../services/domain/facts.ts"
import { someOf } from "../../../services/domain/wording.ts"
import { sourceNotes } from "../snapshot.ts"
import { lines, next, section } from "../text.ts"
import { workTable } from "../work/rows.ts"
import { organizationLines } from "./organization-text.ts"
import { type OpenQueue } from "./queues.ts"
import type { Status, StatusInput } from "./shapes.ts"

export const renderStatus = (output: typeof Status.Type, { offset = 0 }: typeof StatusInput.Type) => {
  const queue = (name: OpenQueue, title: string, total: number) => {
    const shown = offset + output[name].length
    const more = `  … ${total - shown} more: awr status --queue ${name} --offset ${shown}`
    const rows = workTable(output[name], { status: false })
    return section(`${title} (${total})`, rows.length > 0 && shown < total ? [...rows, more] : rows)
  }
  const counts = WorkStatus.literals.flatMap((status) =>
    output.counts[status] ? `${output.counts[status]} ${status}` : []
  )
  const { source_completed, verified_completed } = output.organization
  return lines(
    `${output.project}: ${counts.join(", ") || "no work"}`,
    queue("current", "Under way", output.current_total),
    queue("ready", "Ready", output.ready_count),
    queue("waiting", "Waiting", output.waiting_count),
    queue("blocked", "Blocked", output.blocked_count),
    "",
    source_completed > 0 && `Verified: ${verified_completed} of the project's ${source_completed} completed`,
    organizationLines(output.organization),
    output.new_sources.length > 0 && `New, and not read yet: ${someOf(output.new_sources)}. See: awr init --update`,
    sourceNotes(output),
    next(output.next_action)
  )
}
