// The markdown-ledger-v1 adapter: the tables, checklists, headings and bullets of one file as work.
import * as Either from "effect/Either"
import { idIn, prefixedBy } from "../../../services/domain/planning/keys.ts"
import {
  type Diagnostic,
  noFacts,
  type PlanFact,
  sharedCriteriaKey,
  unstatedWork,
  type WorkFact
} from "../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { readStatus, unmappedStatus } from "../../../services/domain/sources/vocabulary.ts"
import type { Adapter, SourceText } from "../adapter.ts"
import { collectEntries } from "./entries.ts"
import { dependencyReader } from "./items/dependencies.ts"
import { jsonList, type ListEntry } from "./items/entry.ts"
import { assignKeys, keepRememberedKeys, titleOf } from "./items/keys.ts"
import { numberSteps } from "./items/order.ts"
import { type Part, readOutline } from "./outline.ts"
import { applyComments } from "./syntax/comments.ts"
import { linesOf, parsePiece, readBlocks, refusingDeepNesting } from "./syntax/pieces.ts"
import { isCriteriaName, nameOf, oneLine, splitList, withoutCodeMarks } from "./syntax/text.ts"

const none: ReadonlyArray<string> = []

const listOf = (cell: string | undefined) => (cell === undefined ? none : (jsonList(cell) ?? splitList(cell)))

/** An empty box leaves room for a status stated beside it; any other mark is the newer word. */
const rawStatusOf = ({ box, fields }: ListEntry) => (box === null || box === "[ ]" ? (fields.status ?? box) : box)

const missingStatus = (line: number): Diagnostic => ({
  rule: "work_status_missing",
  message: "This item has no status, so it is not offered. The same goes for any later one without one.",
  repair: 'Write a status such as "todo" or "done", or name the status column: --field-map "status=COLUMN".',
  line
})

const statusReader = (statusMap: SourceOptions["status_map"], warn: (warning: Diagnostic) => void) => {
  const warned = new Set<string>()
  return (raw: string | null, line: number) => {
    const status = raw === null ? "unknown" : readStatus(raw, statusMap)
    if (status !== "unknown") return status
    const warning = raw === null ? missingStatus(line) : unmappedStatus(oneLine(raw), line)
    if (!warned.has(warning.message.toLowerCase())) warn(warning)
    warned.add(warning.message.toLowerCase())
    return status
  }
}

/** In Kiro, `[~]` marks a task that is queued and not yet begun. */
const toolStatuses = (path: string) => (/(?:^|\/)\.kiro\//.test(path) ? ({ "[~]": "planned" } as const) : undefined)

/** What each word and mark means in this file. */
export const statusMapOf = ({ path, options }: SourceText): SourceOptions["status_map"] => ({
  ...options.status_map,
  ...toolStatuses(path),
  ...options.status_map
})

export const workFactsOf = (
  owners: ReadonlyMap<string, ListEntry>,
  source: SourceText,
  warn: (warning: Diagnostic) => void
) => {
  const entries = [...owners.values()].sort((a, b) => a.line - b.line)
  const prefixed = prefixedBy(source.options)
  const keys = new Map<ListEntry | null, string>()
  for (const [key, entry] of owners) keys.set(entry, prefixed(key))
  const statusOf = statusReader(statusMapOf(source), warn)
  const dependenciesOf = dependencyReader(owners, warn)
  // Only an earlier item can be named as a parent, so there is no cycle.
  const namedParent = ({ commented, line }: ListEntry) => {
    const parent = commented?.parent === undefined ? undefined : owners.get(commented.parent)
    return parent && parent.line < line ? parent : null
  }

  return entries.map((entry): WorkFact => {
    const { fields, line } = entry
    const raw = rawStatusOf(entry)
    const work: WorkFact = {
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
      parent: keys.get(entry.parent ?? namedParent(entry)) ?? null,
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
      })),
      step: entry.step
    }
    const id = entry.commented?.id
    return id !== undefined && owners.get(id) === entry ? { ...work, trusted_id: true } : work
  })
}

/** Criteria that stand under no task say when the list, or one section of it, has reached its goal. */
const sharedCriteriaPlans = (path: string, parts: ReadonlyArray<Part>) => {
  const plans = new Map<string, PlanFact>()
  for (const part of parts) {
    const owner = isCriteriaName(nameOf(part.headings.at(-1) ?? "")) ? part.parent : part
    const section = (owner?.heading?.level ?? 0) > 1 ? owner?.headings.at(-1) : undefined
    const external_key = sharedCriteriaKey(path, section)
    const start_line = part.heading?.line ?? 1
    const plan = plans.get(external_key) ?? {
      external_key,
      title: section ?? path,
      place: { pointer: `/lines/${start_line}`, start_line, end_line: part.endLine },
      kind: "criteria",
      status: null,
      summary: null,
      acceptance: []
    }
    plans.set(external_key, { ...plan, acceptance: [...plan.acceptance, ...part.criteria.map(titleOf)] })
  }
  return [...plans.values()]
}

/** Where a file's work stands. */
export interface Layout {
  readonly lines: ReadonlyArray<string>
  readonly parts: ReadonlyArray<Part>
  /** By key, without the source's prefix. */
  readonly owners: ReadonlyMap<string, ListEntry>
}

/** Kept while the source is, so that a write need not parse the text that was just read. */
const layouts = new WeakMap<SourceText, Layout>()

export const layoutOf = (source: SourceText): Layout | undefined => {
  if (!layouts.has(source)) readMarkdownLedger(source)
  return layouts.get(source)
}

export const readMarkdownLedger: Adapter = refusingDeepNesting((source) =>
  Either.gen(function* () {
    const { path, options, remembered = [] } = source
    const lines = linesOf(source.text)
    const outline = readOutline(readBlocks(lines, undefined, source.cached?.(parsePiece)), options)
    const collected = yield* collectEntries(outline, source, lines)
    const warnings = [...collected.warnings]
    const warn = (warning: Diagnostic) => void warnings.push(warning)
    const entries = collected.entries.filter(
      (entry) =>
        entry.comments.length === 0 ||
        Either.match(applyComments(entry), {
          onRight: (found) => warnings.push(...found) >= 0,
          onLeft: (odd) => warn({ ...odd, message: `This item is not read. ${odd.message}` })
        })
    )
    numberSteps(path, entries, outline.parts)
    const owners = assignKeys(entries, warn)
    keepRememberedKeys(owners, collected.passedOver, new Set(remembered.map((key) => idIn(source, key))))
    layouts.set(source, { lines, parts: outline.parts, owners })
    return {
      ...noFacts,
      work: workFactsOf(owners, source, warn),
      plans: sharedCriteriaPlans(path, collected.sharedCriteria),
      warnings: warnings.sort((a, b) => (a.line ?? 0) - (b.line ?? 0))
    }
  })
)
