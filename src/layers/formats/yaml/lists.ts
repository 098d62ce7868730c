// Where a ledger keeps its work. The reader and the patcher both ask here, so they cannot disagree.
import type { WorkStatus } from "../../../services/domain/sources/facts.ts"
import type { SourceOptions } from "../../../services/domain/sources/manifest.ts"
import { readStatus } from "../../../services/domain/sources/vocabulary.ts"
import { entriesNamed, type Field, impliedStatus, makeNaming, type Naming, titleFromProse } from "./fields.ts"
import type { Document } from "./syntax/document.ts"
import { entriesOf, type Entry, entryNamed, isNull, type Node, type PieceFilter, take } from "./syntax/tree.ts"

/** What the groups around a list say about its items. */
export interface Setting {
  readonly section: string | null
  readonly milestone: string | null
  /** The name of a board's column, such as `done`. */
  readonly status: string | null
}

export interface WorkList extends Setting {
  /** The entry that holds the list; none when the list is the whole file. */
  readonly holder: { readonly owner: Node; readonly entry: Entry } | undefined
  readonly node: Node
  /** Set on a list of epics. Their tasks' numbers are their own, unless those start again in each epic. */
  readonly epics?: "numbered_within" | "numbered_throughout"
}

export interface Ledger extends Naming {
  readonly document: Document
  readonly options: SourceOptions
  readonly statusOf: (word: string) => WorkStatus
  readonly lists: (wanted?: PieceFilter) => Iterable<WorkList>
  /** Holds records or statuses, whether or not it is read as work. */
  readonly resemblesWork: (node: Node) => boolean
}

const taskNames = /^(work[-_ ]?items|tasks|tickets|todos?|backlog|(user[-_ ]?)?stories|任务|工作项)$/i
/** These hold many things besides work, so bare text in them is not taken for a task. */
const vagueNames = /^(items|issues|work|cards)$/i
export const isListName = (key: string) => taskNames.test(key) || vagueNames.test(key)

/** False for a piece that is nothing but `key: word` lines. */
const mayHoldList = (text: string) => /:[ \t]*(?:#|~|null|$)|[[{*&!]|^ *[-?]\s/im.test(text)

const noSetting: Setting = { section: null, milestone: null, status: null }
const sampleOf = (node: Node) => take(entriesOf(node), 20)

const labelOf = (node: Node, names: ReadonlyArray<string>) =>
  entriesNamed(node, names).flatMap(({ value }) => (value.kind === "scalar" ? (value.text ?? []) : []))[0]

export const groupName = (node: Node) => labelOf(node, ["name", "title", "id"])

const holdsList = (node: Node) =>
  node.kind === "map" && sampleOf(node).some(({ key, value }) => isListName(key) && value.kind === "list")

export const openLedger = (document: Document, options: SourceOptions): Ledger => {
  const { root } = document
  const own = entryNamed(root, "work_items")
  const naming = makeNaming(options, own === undefined)
  const statuses = new Map<string, WorkStatus>()
  const statusOf = (word: string) => {
    const status = statuses.get(word) ?? readStatus(word, options.status_map)
    statuses.set(word, status)
    return status
  }

  const has = (node: Node, field: Field) => entriesNamed(node, naming.namesOf(field)).length > 0
  const isRecord = (node: Node) => has(node, "id") || has(node, "title")
  const hasStatus = (node: Node) => has(node, "status") || impliedStatus(node) !== null
  const statesStatus = ({ value }: Entry) =>
    value.kind === "scalar" ? value.text !== null && statusOf(value.text) !== "unknown" : hasStatus(value)

  const resemblesWork = (node: Node) => {
    const sample = sampleOf(node)
    if (node.kind === "list")
      return sample.some(
        ({ value }) => (isRecord(value) || titleFromProse(value, node) !== undefined) && hasStatus(value)
      )
    if (sample.length === 0 || hasStatus(node)) return false
    const stating = sample.filter(statesStatus).length
    return stating * 2 >= sample.length && sample.every((entry) => entry.value.kind === "scalar" || statesStatus(entry))
  }

  const isColumn = ({ key, value }: Entry) => value.kind === "list" && statusOf(key) !== "unknown"

  const listedAtTop = !own && holdsList(root)

  /** An epic with a status of its own is work. Without one, or beside a flat list of tasks, it is only a group. */
  const isEpics = ({ key, value }: Entry) =>
    /^(epics|features|initiatives)$/i.test(key) && !listedAtTop && resemblesWork(value)

  const numberingOf = (epics: Node): WorkList["epics"] => {
    const records = sampleOf(epics).map(({ value }) => value)
    const tasks = records.flatMap((epic) =>
      sampleOf(epic).flatMap(({ key, value }) => (isListName(key) ? sampleOf(value) : []))
    )
    const ids = [...records, ...tasks.map(({ value }) => value)].flatMap(
      (node) => labelOf(node, naming.namesOf("id")) ?? []
    )
    return new Set(ids).size < ids.length ? "numbered_within" : "numbered_throughout"
  }

  const isNamed = (entry: Entry, top: boolean) => {
    const { key, value } = entry
    if (isEpics(entry)) return true
    if (!isListName(key)) return isColumn(entry) && sampleOf(value).some(({ value }) => isRecord(value))
    if (value.kind === "scalar") return top && isNull(value)
    const sample = sampleOf(value)
    if (sample.length === 0) return top || taskNames.test(key)
    if (value.kind === "map") return !holdsList(value) && ((top && taskNames.test(key)) || resemblesWork(value))
    // Beside a list at the top, bare text further in refers to its items, as a sprint's `tasks: [T-1]` does.
    return (taskNames.test(key) && (top || !listedAtTop)) || sample.some(({ value }) => isRecord(value))
  }

  const isShaped = (entry: Entry) => isColumn(entry) || resemblesWork(entry.value)

  function* search(node: Node, setting: Setting, accepts: typeof isNamed, wanted?: PieceFilter): Generator<WorkList> {
    // On a board of bare titles, `done` counts because `todo` beside it does.
    const isBoard = () => sampleOf(node).some((entry) => isColumn(entry) && accepts(entry, node === root))
    for (const entry of entriesOf(node, (text) => mayHoldList(text) && (wanted?.(text) ?? true))) {
      const { key, value } = entry
      if (key === "<<") continue
      // A board's column may hold named groups, as in `next: { billing: [...] }`.
      const isGroup =
        setting.status !== null && value.kind === "list" && sampleOf(value).some((it) => isRecord(it.value))
      if (node.kind === "map" && (accepts(entry, node === root) || (isColumn(entry) && isBoard()) || isGroup)) {
        const status = isColumn(entry) ? key : setting.status
        const epics = isEpics(entry) && { epics: numberingOf(value) }
        yield { ...setting, ...epics, holder: { owner: node, entry }, node: value, status }
      } else if (value.kind !== "scalar") {
        const name = node.kind === "map" ? key : undefined
        const section = groupName(value) ?? (value.kind === "map" ? name : undefined)
        const milestone = node.pointer === "/milestones" ? (labelOf(value, ["id", "external_key"]) ?? name) : undefined
        const status =
          node === root && value.kind === "map" && !isRecord(value) && statusOf(key) !== "unknown" ? key : null
        const inner = { section: section ?? setting.section, milestone: milestone ?? setting.milestone, status }
        yield* search(value, inner, accepts, wanted)
      }
    }
  }

  // Settled once and without a filter, so that skipping pieces never changes which lists count.
  const chooseLists = (): Ledger["lists"] => {
    if (own) return () => [{ ...noSetting, holder: { owner: root, entry: own }, node: own.value }]
    const wholeFile = () => [{ ...noSetting, holder: undefined, node: root }]
    if (root.kind === "list") {
      const records = sampleOf(root).map(({ value }) => value)
      const grouped = records.some(holdsList) && records.every((node) => holdsList(node) || !has(node, "status"))
      if (!grouped) return wholeFile
    }
    const named = take(search(root, noSetting, isNamed), 1).length > 0
    if (named || entriesNamed(root, ["goals", "milestones"]).length > 0) {
      return (wanted) => search(root, noSetting, isNamed, wanted)
    }
    return resemblesWork(root) ? wholeFile : (wanted) => search(root, noSetting, isShaped, wanted)
  }

  return { ...naming, document, options, statusOf, resemblesWork, lists: chooseLists() }
}
