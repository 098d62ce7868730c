// The yaml-ledger-v1 adapter: goals, milestones and work items.
import type * as Either from "effect/Either"
import { limits } from "../../../services/domain/limits.ts"
import { prefixedBy } from "../../../services/domain/planning/keys.ts"
import {
  type Diagnostic,
  type Facts,
  type GoalFact,
  noFacts,
  type Place,
  type PlanFact,
  RankedLevel,
  type WorkFact
} from "../../../services/domain/sources/facts.ts"
import { unmappedStatus } from "../../../services/domain/sources/vocabulary.ts"
import type { Adapter, SourceText } from "../adapter.ts"
import { agreed, entriesNamed } from "./fields.ts"
import { idOf, itemsOf, missingId, notARecord, requireCollection, type YamlItem } from "./items.ts"
import { isListName, type Ledger, openLedger } from "./lists.ts"
import { withDocument } from "./syntax/document.ts"
import {
  entriesOf,
  type Entry,
  entryNamed,
  type Fault,
  faultAt,
  isNull,
  type Node,
  type OnOddRecord,
  take,
  unlessOdd
} from "./syntax/tree.ts"
import { readText, readTexts, readWord } from "./syntax/values.ts"
import { levelEntries, readLevelWord, readWork, statusEntries } from "./work.ts"

/** Keeps the first warning about each subject. */
type Warn = (subject: string, node: Pick<Node, "start" | "pointer">, make: (line: number) => Diagnostic) => void

const makeIdRegister = () => {
  const lines = new Map<string, number>()
  return (id: string, node: Node, place: Place) => {
    const earlier = lines.get(id)
    if (earlier !== undefined) {
      const message = `The ID "${id}" is already used on line ${earlier}.`
      throw faultAt(node, "duplicate_id", message, "Give this entry an id of its own, or remove one of the two.")
    }
    lines.set(id, place.start_line)
  }
}

/** Goals and milestones. Beside another tool's work list they may be mere prose, which is skipped. */
const outlineOf = <Fact>(
  ledger: Ledger,
  name: string,
  { lenient, warn, onOdd }: { readonly lenient: boolean; readonly warn: Warn; readonly onOdd: OnOddRecord },
  make: (read: <A>(as: (node: Node) => A, ...names: Array<string>) => A | null, key: string) => Fact
) => {
  const owner = entryNamed(ledger.document.root, name)?.value
  if (owner === undefined) return []
  const skip = (node: Node) => {
    warn(name, node, () => ({
      rule: "entry_skipped",
      message: `Entries of ${name} without an id are not read.`,
      repair: 'Write each as "- id: NAME" with a title below it.'
    }))
    return []
  }
  if (lenient && owner.kind === "scalar" && !isNull(owner)) return skip(owner)
  requireCollection(owner)
  const register = makeIdRegister()
  const readEntry = (entry: Entry) => {
    const record = entry.value
    if (entry.key === "<<" || (owner.kind === "list" && isNull(record))) return []
    const read = <A>(as: (node: Node) => A, ...names: Array<string>) => agreed(entriesNamed(record, names), as)
    const isRecord = record.kind === "map" || isNull(record)
    const external_key = isRecord ? idOf(owner, entry, read(readWord, "id", "external_key")) : null
    if (external_key === null) {
      if (!lenient) throw isRecord ? missingId(record) : notARecord(record)
      return skip(record)
    }
    const place = ledger.document.placeOf(entry.start, record)
    register(external_key, record, place)
    const common = { external_key, place, status: read(readWord, "status"), summary: read(readText, "summary") }
    return [{ ...common, ...make(read, external_key) }]
  }
  return [...entriesOf(owner)].flatMap((entry) => unlessOdd(() => readEntry(entry), onOdd) ?? [])
}

const warnAboutWork = (ledger: Ledger, item: YamlItem, work: WorkFact, warn: Warn) => {
  const { raw_status: word } = work
  if (word === null) {
    const name = ledger.namesOf("status")[0] ?? "status"
    warn(`missing ${item.id}`, item.entry.value, () => ({
      rule: "work_status_missing",
      message: `${item.id} has no ${name}, so its state is unknown.`,
      repair: `Add "${name}: planned" or another state. If a different field holds it, use --field-map status=NAME.`
    }))
  } else if (work.status === "unknown") {
    const node = (statusEntries(ledger, item)[0] ?? item.entry).value
    warn(`status ${word.toLowerCase()}`, node, (line) => unmappedStatus(word, line))
  }
  for (const { value } of work.evidence_level === "unknown" ? levelEntries(item.entry.value) : []) {
    const level = readLevelWord(value)
    if (level === "unknown" || level === "none") continue
    warn(`level ${level}`, value, () => ({
      rule: "evidence_level_unknown",
      message: `"${level}" is not an evidence level, so it is read as unknown.`,
      repair: `Use none or one of ${RankedLevel.literals.join(", ")}.`
    }))
  }
}

const readAllWork = (ledger: Ledger, warn: Warn, onOdd: OnOddRecord) => {
  const work: Array<WorkFact> = []
  const register = makeIdRegister()
  const readItem = (item: YamlItem) => {
    const { start, value } = item.entry
    const fact = Object.assign(readWork(ledger, item), { place: ledger.document.placeOf(start, value) })
    register(item.id, ledger.find(value, "id")[0]?.value ?? value, fact.place)
    warnAboutWork(ledger, item, fact, warn)
    return fact
  }
  for (const item of itemsOf(ledger, { onOdd })) {
    const fact = unlessOdd(() => readItem(item), onOdd)
    if (fact === undefined) continue
    if (work.push(fact) > limits.workItems) {
      const message = `The ledger holds more than the limit of ${limits.workItems} work items.`
      throw faultAt(item.entry.value, "work_item_limit", message, "Move finished work to a file that is not a source.")
    }
  }
  return work
}

const warnAboutSkippedLists = (ledger: Ledger, work: ReadonlyArray<WorkFact>, warn: Warn) => {
  const { root } = ledger.document
  if (root.kind !== "map") return
  const topOf = (pointer: string) => pointer.split("/", 2)[1]
  const read = new Set(["goals", "milestones", "work_items", ...work.map(({ place }) => topOf(place.pointer))])
  for (const { key, value } of entriesOf(root)) {
    if (read.has(topOf(value.pointer)) || !(ledger.foreign || isListName(key)) || !ledger.resemblesWork(value)) continue
    warn(`list ${key}`, value, () => ({
      rule: "work_list_skipped",
      message: `The entries of "${key}" have a status but are not read as work.`,
      repair: `If they are work, move them into ${ledger.foreign ? "a list named tasks" : "work_items"}.`
    }))
  }
}

const withPrefix = (work: ReadonlyArray<WorkFact>, { options }: Ledger) => {
  if (options.key_prefix === undefined) return work
  const prefixed = prefixedBy(options)
  const ids = new Set(work.map((fact) => fact.external_key))
  return work.map((fact) => ({
    ...fact,
    external_key: prefixed(fact.external_key),
    parent: fact.parent === null ? null : prefixed(fact.parent),
    depends_on: fact.depends_on.map(({ key, required }) => ({ key: ids.has(key) ? prefixed(key) : key, required }))
  }))
}

const readFacts = (ledger: Ledger): Facts => {
  const { root, locate, checkRest } = ledger.document
  const warnings = new Map<string, Diagnostic>()
  const warn: Warn = (subject, node, make) => {
    if (warnings.has(subject)) return
    const where = locate(node)
    warnings.set(subject, { ...make(where.line), ...where })
  }

  const hasWorkList = take(ledger.lists(), 1).length > 0
  const odd: Array<Fault> = []
  const onOdd = (fault: Fault) => {
    const { offset, rule, message, repair } = fault.problem
    const place = { start: offset, pointer: fault.pointer }
    warn(`odd ${odd.push(fault)}`, place, () => ({ rule, message: `This record is not read. ${message}`, repair }))
  }
  const outline = { lenient: ledger.foreign && hasWorkList, warn, onOdd }
  const goals: ReadonlyArray<GoalFact> = outlineOf(ledger, "goals", outline, (read, key) => ({
    title: read(readText, "title") ?? key,
    priority: read(readText, "priority"),
    success_criteria: read(readTexts, "success_criteria", "acceptance") ?? []
  }))
  const plans: ReadonlyArray<PlanFact> = outlineOf(ledger, "milestones", outline, (read, key) => ({
    kind: "milestone",
    title: read(readText, "title", "name") ?? key,
    acceptance: read(readTexts, "acceptance", "success_criteria") ?? []
  }))
  const work = readAllWork(ledger, warn, onOdd)
  // Where no record can be read, an empty ledger would be a false answer.
  if (odd[0] && goals.length + plans.length + work.length === 0) throw odd[0]
  warnAboutSkippedLists(ledger, work, warn)
  checkRest()
  if (!hasWorkList && entriesNamed(root, ["goals", "milestones"]).length === 0) {
    const repair = 'List the work under "work_items:", or write "work_items: []" for an empty ledger.'
    throw faultAt(root, "ledger_not_found", "This file has no goals, milestones or list of work.", repair)
  }
  return {
    ...noFacts,
    goals,
    plans,
    work: withPrefix(work, ledger),
    warnings: [...warnings.values()]
  }
}

/** The facts are the same for every `pieceSize`; `Infinity` parses the file whole. */
export const readInPieces = (source: SourceText, pieceSize?: number): Either.Either<Facts, Diagnostic> =>
  withDocument(source.text, (document) => readFacts(openLedger(document, source.options)), pieceSize)

export const readYamlLedger: Adapter = (source) => readInPieces(source)
