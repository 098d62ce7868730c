// AWR never writes Markdown, so it says what to write there instead.
import { MutationUnsupported } from "../errors.ts"
import { lineOf, type Work } from "../sources/projection.ts"
import type { WorkChanges } from "./ledger-edit.ts"

const readOnly = (path: string, line: number | null, hint: string) =>
  new MutationUnsupported({
    message: `AWR only reads ${path}; it writes YAML ledgers alone.`,
    hint,
    details: { rule: "ledger_read_only", path, line }
  })

export const changeByHand = (work: Work, changes: WorkChanges) => {
  const settings = Object.entries(changes).map(([field, value]) => `${field} to ${JSON.stringify(value)}`)
  const { path, start_line } = work.source_ref
  return readOnly(path, start_line, `Edit ${lineOf(work)} yourself: set ${settings.join(", ")}`)
}

/** The ledger's last item, for new lines to be modelled on. `id` is absent where items go by their titles. */
export interface Model {
  readonly work: Work
  readonly id: string | undefined
  readonly text: string
}

interface NewLine {
  readonly id: string
  readonly title: string
}

const lineLike = (model: Model | undefined, { id, title }: NewLine) => {
  if (!model?.text.trimStart().startsWith("|")) return `- [ ] ${model?.id === undefined ? "" : `${id} `}${title}`
  const { work } = model
  const cells = model.text
    .trim()
    .replace(/^\||\|$/g, "")
    .split(/(?<!\\)\|/)
    .map((cell) => cell.replace(/[*`]/g, "").trim())
    .map((cell) => {
      if (cell === model.id) return id
      if (cell.includes(work.title)) return title.replaceAll("|", "\\|")
      return cell === work.raw_status ? "planned" : ""
    })
  return `| ${cells.join(" | ")} |`
}

export const addByHand = (path: string, model: Model | undefined, items: ReadonlyArray<NewLine>) => {
  const line = model?.work.source_ref.end_line ?? null
  const place = line === null ? `at the end of ${path}` : `after ${path}:${line}`
  return readOnly(
    path,
    line,
    [`Add this yourself, ${place}:`, ...items.map((item) => lineLike(model, item))].join("\n")
  )
}
