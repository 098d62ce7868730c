// Reads one edited row of a long table by itself, where that is certain to give what the whole file would.
import * as Either from "effect/Either"
import * as Struct from "effect/Struct"
import { isDeepStrictEqual } from "node:util"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import type { SourceText } from "../adapter.ts"
import { readMarkdownLedger } from "./ledger.ts"
import { fieldNamed, sampledRows } from "./shapes/columns.ts"
import { nameOf } from "./syntax/text.ts"

/** No other item is read differently for what these say. */
const ownFields = [
  "status",
  "raw_status",
  "owner",
  "priority",
  "summary",
  "next_action",
  "blocker",
  "acceptance"
] as const

/** These come from the rest of the file. */
const givenFields = ["external_key", "place", "section", "depends_on", "step"] as const

/** The table that this line, counted from 0, is a row of. Nothing if the row may bear on other rows. */
export const tableAround = (lines: ReadonlyArray<string>, at: number, { options }: Pick<SourceText, "options">) => {
  let start = at
  while (lines[start - 1]?.startsWith("|")) start--
  const head = lines.slice(start, start + 2)
  // Without a status column, one row's tick changes what the unmarked rows mean.
  const statusCell = (head[0] ?? "")
    .split("|")
    .findIndex((cell) => fieldNamed(nameOf(cell), options.field_map) === "status")
  // The first rows decide what the columns are. The margin is for subheadings among them, which do not count.
  const isPlain = at - start > sampledRows * 2 && lines[at]?.startsWith("|") && !lines[at].includes("<!--")
  // Beside a checklist, the cells decide whether a table is work.
  const hasBoxes = lines.some((line) => !line.startsWith("|") && /\[.?\]/.test(line))
  return statusCell >= 0 && isPlain && !hasBoxes ? { start, head, statusCell } : undefined
}

/** What `stored` says now that its row reads `after`, or nothing if the whole file has to be read. */
export const rereadRow = (
  source: Omit<SourceText, "text">,
  head: ReadonlyArray<string>,
  stored: WorkFact,
  before: string,
  after: string
): WorkFact | undefined => {
  const [then, now] = [before, after].map((row) =>
    Either.getOrUndefined(readMarkdownLedger({ ...source, text: [...head, row, ""].join("\n") }))
  )
  const [old, work] = [then?.work[0], now?.work[0]]
  if (!old || !work || after.includes("<!--") || !after.startsWith("|")) return undefined
  const changedCells = after.split("|").filter((cell, at) => cell !== before.split("|")[at])
  const isSame =
    // A dependency on a row that is left out may get a warning both times.
    isDeepStrictEqual(then?.warnings, now?.warnings) &&
    isDeepStrictEqual(Struct.omit(old, ...givenFields), Struct.omit(stored, ...givenFields)) &&
    isDeepStrictEqual(Struct.omit(old, ...ownFields), Struct.omit(work, ...ownFields))
  // The edit must show in those fields, or it may be one that only the rest of the file gives a meaning.
  const isExplained = changedCells.length === 1 && !isDeepStrictEqual(old, work)
  return isSame && isExplained && work.status !== "unknown"
    ? { ...stored, ...Struct.pick(work, ...ownFields) }
    : undefined
}
