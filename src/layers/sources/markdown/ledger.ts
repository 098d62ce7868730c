// Task tables and checklists as work.
import * as Either from "effect/Either"
import { type Diagnostic, noFacts, unstatedWork, type WorkFact } from "../../../services/domain/facts.ts"
import type { SourceOptions } from "../../../services/domain/manifest.ts"
import { prefixedBy } from "../../../services/domain/planning/keys.ts"
import { readStatus, unmappedStatus } from "../../../services/domain/vocabulary.ts"
import type { Adapter } from "../adapter.ts"
import { applyComments } from "./comments.ts"
import { dependencyReader } from "./dependencies.ts"
import { collectEntries } from "./entries.ts"
import { type Entry, jsonList } from "./entry.ts"
import { assignKeys, titleOf } from "./keys.ts"
import { linesOf, parsePiece, readBlocks, refusingDeepNesting } from "./pieces.ts"
import { oneLine, splitList, withoutCodeMarks } from "./text.ts"

const none: ReadonlyArray<string> = []

const listOf = (cell: string | undefined) => (cell === undefined ? none : (jsonList(cell) ?? splitList(cell)))

/** An empty box leaves room for a status stated beside it; any other mark is the newer word. */
const rawStatusOf = ({ box, fields }: Entry) => (box === null || box === "[ ]" ? (fields.status ?? box) : box)

const missingStatus = (line: number): Diagnostic => ({
  rule: "work_status_missing",
  message: "This row has no status, so it is not offered. The same goes for any later row without one.",
  repair: 'Write a status such as "todo" or "done", or name the status column: --field-map "status=COLUMN".',
  line
})

const statusReader = (options: SourceOptions, warn: (warning: Diagnostic) => void) => {
  const warned = new Set<string>()
  return (raw: string | null, line: number) => {
    const status = raw === null ? "unknown" : readStatus(raw, options.status_map)
    if (status !== "unknown") return status
    const warning = raw === null ? missingStatus(line) : unmappedStatus(oneLine(raw), line)
    if (!warned.has(warning.message.toLowerCase())) warn(warning)
    warned.add(warning.message.toLowerCase())
    return status
  }
}

const workOf = (
  entries: ReadonlyArray<Entry>,
  owners: ReadonlyMap<string, Entry>,
  options: SourceOptions,
  warn: (warning: Diagnostic) => void
) => {
  const prefixed = prefixedBy(options)
  const keys = new Map<Entry | null, string>()
  for (const [key, entry] of owners) keys.set(entry, prefixed(key))
  const statusOf = statusReader(options, warn)
  const dependenciesOf = dependencyReader(owners, warn)

  return entries.map((entry): WorkFact => {
    const { fields, line } = entry
    const raw = rawStatusOf(entry)
    return {
      // Spelled out, because V8 is slow to add fields to a spread object and this runs for every row.
      score: null,
      archived: false,
      evidence: unstatedWork.evidence,
      evidence_level: null,
      ordinary_completion: null,
      external_key: keys.get(entry) ?? "",
      title: titleOf(entry),
      place: { pointer: `/lines/${line}`, start_line: line, end_line: entry.endLine },
      status: statusOf(raw, line),
      raw_status: raw,
      kind: fields.kind ?? null,
      owner: fields.owner ?? null,
      priority: fields.priority ?? null,
      milestone: fields.milestone === undefined ? null : withoutCodeMarks(fields.milestone),
      section: entry.headings.at(-1) ?? null,
      parent: keys.get(entry.parent) ?? null,
      summary: fields.summary ?? null,
      next_action: fields.next_action ?? null,
      blocker: fields.blocker ?? null,
      acceptance: fields.acceptance === undefined ? none : (jsonList(fields.acceptance) ?? [fields.acceptance]),
      tags: listOf(fields.tags),
      paths: listOf(fields.paths),
      goals: listOf(fields.goal),
      required: /^(?:(?:true|yes|y|required)\b|是|必需|[✅✔✓])/iu.test(fields.required ?? ""),
      depends_on: dependenciesOf(entry).map(({ key, required }) => ({
        key: owners.has(key) ? prefixed(key) : key,
        required
      }))
    }
  })
}

export const readMarkdownLedger: Adapter = refusingDeepNesting(({ text, options, cached }) =>
  Either.gen(function* () {
    const collected = yield* collectEntries(readBlocks(linesOf(text), undefined, cached?.(parsePiece)), options)
    const warnings = [...collected.warnings]
    for (const entry of collected.entries) {
      if (entry.comments.length > 0) warnings.push(...(yield* applyComments(entry)))
    }
    const owners = yield* assignKeys(collected.entries)
    const work = workOf(collected.entries, owners, options, (warning) => warnings.push(warning))
    return { ...noFacts, work, warnings: warnings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0)) }
  })
)
