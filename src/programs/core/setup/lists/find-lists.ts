// Looks at every document, parses the likeliest lists, and ranks them.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { Files } from "../../../../services/Files.ts"
import { Git } from "../../../../services/Git.ts"
import { ownLedgerPoints } from "../../../../services/domain/intake/discovery.ts"
import { ledgerEntry } from "../../../../services/domain/intake/entries.ts"
import type { Inventory } from "../../../../services/domain/intake/inventory.ts"
import { namesPlanning, namesTasks } from "../../../../services/domain/intake/lists/list-names.ts"
import { decisionFoldersAmong, type List, listsAmong } from "../../../../services/domain/intake/lists/lists.ts"
import { isGuide, pointersIn } from "../../../../services/domain/intake/lists/pointers.ts"
import { chooseLists, type Counts, type ListEvidence, rank } from "../../../../services/domain/intake/lists/ranking.ts"
import { isSniffable, sniff, type Sniffed } from "../../../../services/domain/intake/lists/sniff.ts"
import { backlogFolderIn, backlogRootSettings } from "../../../../services/domain/intake/lists/trackers.ts"
import { type Mappings, withMappings } from "../../../../services/domain/intake/mappings.ts"
import { KiB, limits, MiB } from "../../../../services/domain/limits.ts"
import { isGeneratedKey } from "../../../../services/domain/planning/keys.ts"
import { isClosed } from "../../../../services/domain/sources/projection.ts"
import { readAlone } from "./sources.ts"

/** Beyond the list that is taken, this much is parsed. The other lists keep their rough counts. */
const parseBudget = { bytes: 200 * KiB, lists: 20 }
/** A larger file is judged by its beginning. */
const sniffedBytes = MiB

const textOf = (path: string) =>
  Effect.flatMap(Files, (files) => files.readText(path, sniffedBytes)).pipe(Effect.orElseSucceed(() => ""))

export const sniffFile = Effect.fnUntraced(function* (path: string) {
  const bytes = yield* Effect.option((yield* Files).read(path, limits.sourceBytes))
  const head = Option.getOrElse(bytes, () => new Uint8Array()).subarray(0, sniffedBytes)
  const found = { ...sniff(path, head), size: Option.getOrUndefined(bytes)?.length ?? 0 }
  // A list that is too large or in another encoding must get as far as the error that says so.
  const isUnreadable = namesTasks(path) && (Option.isNone(bytes) || head.includes(0))
  // A ledger that was made for AWR is the list even while it is empty.
  const counts = found.form === "other" && (isUnreadable || ownLedgerPoints(path) > 0)
  const sniffed: Sniffed = counts ? { ...found, form: "list", items: 1, open: 1 } : found
  return sniffed
})

const sum = (numbers: ReadonlyArray<number>) => numbers.reduce((total, number) => total + number, 0)

const roughCounts = ({ adapter, files }: List): Counts => {
  const isOneEach = adapter === "markdown-tasks-v1" || adapter === "backlog-md-v1"
  const items = isOneEach ? files.length : sum(files.map((file) => file.items))
  return { items, open: sum(files.map(({ open }) => (isOneEach ? Math.min(open, 1) : open))), unknown: 0, exact: false }
}

/** A list that cannot be read keeps its rough counts, so that its fault is reported if it wins. */
const exactCounts = Effect.fnUntraced(function* (list: List, mappings: Mappings) {
  const [source] = yield* readAlone([withMappings(ledgerEntry(list), mappings)])
  if (source === undefined || source.fault !== null) {
    const isNoList = ["ledger_not_found", "tracker_format"].includes(source?.fault?.rule ?? "") || !isNamed(list)
    return isNoList && !list.isTool && !ownLedgerPoints(list.path)
      ? { items: 0, open: 0, unknown: 0, exact: true }
      : roughCounts(list)
  }
  const work = source.facts.work.filter(({ archived }) => !archived)
  const statuses = work.map(({ status }) => status)
  const hasIds = work.filter(({ external_key }) => !isGeneratedKey(external_key)).length * 2 > work.length
  const unknown = statuses.filter((status) => status === "unknown").length
  return {
    items: statuses.length,
    open: statuses.filter((status) => !isClosed(status)).length - unknown,
    unknown,
    hasIds,
    exact: true
  }
})

const isNamed = ({ path, adapter }: List) => adapter === "markdown-ledger-v1" || namesPlanning(path)

const isCandidate = ({ list, counts }: ListEvidence) =>
  counts.items > 0 || list.isTool || ownLedgerPoints(list.path) > 0

export const findLists = Effect.fnUntraced(function* ({ files }: Inventory, mappings: Mappings) {
  const paths = files.map(({ path }) => path).filter(isSniffable)
  const documents = yield* Effect.forEach(paths, sniffFile)
  const guides = yield* Effect.forEach(paths.filter(isGuide), (path) =>
    Effect.map(textOf(path), (text) => ({ path, text }))
  )
  const pointersTo = pointersIn(guides, paths)
  const ageOf = yield* (yield* Git).ages
  const backlogFolder = paths.includes(backlogRootSettings)
    ? backlogFolderIn(yield* textOf(backlogRootSettings))
    : undefined
  const standsOut = (path: string) =>
    /(?:^|\/)(?:todo|tasks|backlog)\.\w+$/i.test(path) && path.split("/").length < 3
      ? true
      : pointersTo({ path, adapter: "markdown-ledger-v1" }).some(({ aboutWork }) => aboutWork)

  const found = new Map(
    listsAmong(documents, backlogFolder, standsOut).map((list): [List, ListEvidence] => {
      const [age] = list.files.flatMap(({ path }) => ageOf(path) ?? []).sort((a, b) => a.commits - b.commits)
      return [list, { list, counts: roughCounts(list), pointers: pointersTo(list), age }]
    })
  )
  const parsed = new Set<List>()
  const parse = Effect.fnUntraced(function* (evidence: ListEvidence) {
    parsed.add(evidence.list)
    found.set(evidence.list, { ...evidence, counts: yield* exactCounts(evidence.list, mappings) })
  })
  const ranking = () => rank([...found.values()].filter(isCandidate))

  let bytes = parseBudget.bytes
  for (const evidence of ranking().slice(0, parseBudget.lists)) {
    const size = sum(evidence.list.files.map((file) => file.size))
    if (size > bytes) continue
    bytes -= size
    yield* parse(evidence)
  }
  // Nothing is taken on rough counts.
  for (let [best] = chooseLists(ranking()).taken; best && !parsed.has(best.list); [best] = chooseLists(ranking()).taken)
    yield* parse(best)

  return {
    ranked: ranking(),
    /** Files that are named like a list, but in which no work was found. */
    empty: [...found.values()].flatMap((it) => (!isCandidate(it) && namesTasks(it.list.path) ? it.list.path : [])),
    decisions: decisionFoldersAmong(documents)
  }
})

export type FoundLists = Effect.Effect.Success<ReturnType<typeof findLists>>
