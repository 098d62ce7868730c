// A write costs two readings of its file. For a status in a long table, an excerpt with the same habits will do.
import * as Either from "effect/Either"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import type { Patched, Patcher } from "../../patcher.ts"
import { readMarkdownLedger, statusMapOf } from "../ledger.ts"
import { rereadRow, tableAround } from "../one-row.ts"
import { isOpen } from "./status/words.ts"
import { sampledLines } from "./text/cells.ts"

const patchExcerpt = (patcher: Patcher, ...[ledger, edit]: Parameters<Patcher>): Patched | undefined => {
  const {
    files: [source],
    item
  } = ledger
  const status = edit._tag === "Update" ? edit.changes.status : undefined
  if (!source || !item || status === undefined || isOpen(status)) return undefined
  const lines = source.text.split("\n")
  const [at, row = ""] = [item.line - 1, lines[item.line - 1]]
  const table = tableAround(lines, at, source)
  if (!table) return undefined

  // The excerpt shows the table's padding, and its word for the status. Among several words only the whole can choose.
  const rowsByWord = new Map<string, string>()
  for (let line = table.start + 2; lines[line]?.startsWith("|"); line++)
    rowsByWord.set(lines[line]?.split("|", table.statusCell + 1)[table.statusCell]?.trim() ?? "", lines[line] ?? "")
  const statusMap = statusMapOf(source)
  const [example, other] = [...rowsByWord].filter(([word]) => readStatus(word, statusMap) === status)
  if (!example || other) return undefined
  const above = [...new Set([...lines.slice(table.start, table.start + sampledLines), example[1]])].filter(
    (it) => it !== row
  )
  const lead = `${above.join("\n")}\n`
  const excerpt = { ...source, text: `${lead}${row}\n`, cached: undefined }

  const patched = Either.getOrUndefined(patcher({ ...ledger, files: [excerpt] }, edit))
  const text = patched?.files[0]?.text
  if (!patched || !text?.startsWith(lead) || text.indexOf("\n", lead.length) !== text.length - 1) return undefined
  const written = text.slice(lead.length, -1)
  const alone = readMarkdownLedger({ ...excerpt, text: [...table.head, row, ""].join("\n") })
  const work = Either.getOrUndefined(alone)?.work[0]
  const isSame = work?.title === item.title && work.raw_status === item.raw_status
  if (!isSame || !rereadRow(excerpt, table.head, work, row, written)) return undefined
  return { ...patched, files: [{ path: source.path, text: lines.with(at, written).join("\n") }] }
}

export const abridging =
  (patcher: Patcher): Patcher =>
  (ledger, edit) => {
    const patched = patchExcerpt(patcher, ledger, edit)
    return patched ? Either.right(patched) : patcher(ledger, edit)
  }
