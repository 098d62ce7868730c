// Where each task that has a history stands in this checkout's ledgers, now that they or the journal have changed.
import * as Arr from "effect/Array"
import * as Struct from "effect/Struct"
import { hashOf } from "../hash.ts"
import { lazy } from "../memo.ts"
import { foldedTitle, likenessOf, meansTheSame, wordingOf } from "./likeness.ts"
import { type Fate, matchLists, type Stake } from "./matching.ts"
import { isSameSpot, Listed, type Lists, type Placement } from "./placements.ts"

/** A task that the journal knows. */
export interface Task {
  /** The key that it is filed under. */
  readonly task: string
  readonly stake: Stake
  readonly placement: Placement | undefined
  /** How it has looked, here or in other checkouts, latest first. */
  readonly sightings: ReadonlyArray<Listed>
  /** Its history began in another checkout, whose files may give its key to something else. */
  readonly isForeign: boolean
}

const shapeOf = (list: ReadonlyArray<Listed>) => hashOf(list.map(({ title }) => title)).slice(0, 16)

const latest = (texts: ReadonlyArray<string>) => [...new Set(texts)].slice(-20)

/** The placement of a task that stands as `item` now, and stood as `was`. */
export const placedAt = (
  checkout: string,
  { task, placement }: Pick<Task, "task" | "placement">,
  was: Listed,
  item: Listed
): Placement => {
  const { former_keys = [], former_titles = [] } = placement ?? {}
  const keepsMeaning = meansTheSame(likenessOf(wordingOf(was.title), wordingOf(item.title)))
  return {
    id: `${checkout}/${task}`,
    checkout,
    task,
    key: item.key,
    last_seen: Struct.pick(item, ...Struct.keys(Listed.fields)),
    vanished_from: null,
    candidates: [],
    former_keys: was.key === item.key ? former_keys : latest([...former_keys, was.key]),
    former_titles: was.title === item.title ? former_titles : keepsMeaning ? latest([...former_titles, was.title]) : []
  }
}

/** Among `items`, the one that a task was seen as. A similar title alone joins nothing that shared no file's history. */
const recognize = (
  { sightings, stake }: Task,
  items: (folded: string) => ReadonlyArray<Listed>,
  byKey: ReadonlyMap<string, Listed>
) => {
  for (const seen of sightings) {
    const isNextTime = (item: Listed) =>
      stake === "ended" && !item.closed && seen.section !== undefined && seen.section !== item.section
    const keyed = byKey.get(seen.key)
    if (
      keyed &&
      (keyed.trusted || (!isNextTime(keyed) && meansTheSame(likenessOf(wordingOf(seen.title), wordingOf(keyed.title)))))
    )
      return keyed
    const namesakes = items(foldedTitle(seen.title)).filter(
      (item) => !isNextTime(item) && !(item.trusted && seen.trusted)
    )
    const [only, twin] = namesakes.length > 1 ? namesakes.filter(({ section }) => section === seen.section) : namesakes
    if (only && !twin) return only
  }
  return undefined
}

const finderIn = (list: ReadonlyArray<Listed>) => {
  const byKey = new Map(list.map((item) => [item.key, item]))
  const byTitle = lazy(() => new Map(Object.entries(Arr.groupBy(list, ({ title }) => ` ${foldedTitle(title)}`))))
  const titled = (title: string) => byTitle().get(` ${title}`) ?? []
  return { byKey, titled, recognize: (task: Task) => recognize(task, titled, byKey) }
}

/** Where each task stood in the earlier list. This checkout's own tasks are served first. */
const earlierItems = (tasks: ReadonlyArray<Task>, before: Lists["before"]) => {
  const earlier = before && finderIn(before)
  const stood = new Map<Task, Listed>()
  const taken = new Set<string>()
  const note = (task: Task, item: Listed | undefined) =>
    item && !taken.has(item.key) && taken.add(item.key) && stood.set(task, item)
  for (const task of tasks) {
    const { placement } = task
    if (placement?.key)
      note(task, earlier?.byKey.get(placement.key) ?? (earlier ? earlier.recognize(task) : placement.last_seen))
  }
  const unplaced = tasks.filter(({ placement }) => !placement)
  for (const task of unplaced.filter(({ isForeign }) => !isForeign))
    note(task, earlier ? earlier.byKey.get(task.task) : task.sightings[0])
  for (const task of unplaced.filter(({ isForeign }) => isForeign)) note(task, earlier?.recognize(task))
  return stood
}

/** The placements that have to be recorded: those that are new or have changed. */
export const followTasks = (
  checkout: string,
  tasks: ReadonlyArray<Task>,
  { before, now }: Lists
): ReadonlyArray<Placement> => {
  const stood = earlierItems(tasks, before)
  const { appeared, fateOf } = matchLists(before ?? [...stood.values()], now, before === undefined)
  const newcomers = finderIn(appeared)
  const current = finderIn(now)
  const [shapeBefore, shapeNow] = [shapeOf(before ?? []), shapeOf(now)]

  /** A task that had left this checkout's ledger may be back, after an undo or a change of branch. */
  const fateOfAbsent = (task: Task): Fate => {
    const { placement, stake } = task
    const seen = placement?.last_seen ?? task.sightings[0]
    if (!seen || !placement?.vanished_from) {
      // With no word of its title, a history goes by its key, as it did in release 0.1.0.
      const item = seen ? newcomers.recognize(task) : newcomers.byKey.get(task.task)
      if (item) return { same: item }
    }
    const stillAsked = (placement?.candidates ?? []).flatMap((key) => {
      const fate = before ? fateOf(key, "active") : { candidates: Arr.fromNullable(current.byKey.get(key)) }
      return "same" in fate ? [fate.same] : fate.candidates
    })
    if (!seen || !placement?.vanished_from) return { candidates: stillAsked }
    const trusted = newcomers.byKey.get(seen.key)
    if (trusted?.trusted) return { same: trusted }
    const isReopened = (item: Listed) => seen.closed && !item.closed
    const returned = newcomers
      .titled(foldedTitle(seen.title))
      .filter((item) => !isReopened(item) && (stake === "active" || item.section === seen.section))
    const [only, twin] = returned
    const isUndone = placement.vanished_from === shapeNow && (stake !== "ended" || appeared.length > 1)
    if (only && !twin && (isUndone || (seen.closed && only.closed))) return { same: only }
    return { candidates: stake === "idle" ? [] : [...stillAsked, ...returned] }
  }

  const fates = new Map<Task, Fate>()
  const owners = new Set<string>()
  for (const task of [...stood.keys(), ...tasks.filter((it) => !stood.has(it))]) {
    const was = stood.get(task)
    const fate = was ? fateOf(was.key, task.stake) : fateOfAbsent(task)
    const isFree = "same" in fate && !owners.has(fate.same.key)
    if (isFree) owners.add(fate.same.key)
    fates.set(task, isFree || !("same" in fate) ? fate : { candidates: [] })
  }

  const placements = [...fates].flatMap(([task, fate]): ReadonlyArray<Placement> => {
    const { placement } = task
    const was = stood.get(task) ?? placement?.last_seen ?? task.sightings[0]
    if ("same" in fate) {
      const isKnown = placement
        ? placement.key !== null && isSameSpot(placement.last_seen, fate.same)
        : task.task === fate.same.key && (!stood.has(task) || isSameSpot(fate.same, was))
      return isKnown ? [] : [placedAt(checkout, task, was ?? fate.same, fate.same)]
    }
    const candidates = [...new Set(fate.candidates.map(({ key }) => key))].filter((key) => !owners.has(key))
    const hasJustLeft = stood.has(task) || Boolean(placement?.key)
    const isKnown = placement ? String(placement.candidates) === String(candidates) : !current.byKey.has(task.task)
    if (!was || (!hasJustLeft && isKnown)) return []
    const vanished_from = hasJustLeft ? shapeBefore : (placement?.vanished_from ?? null)
    return [{ ...placedAt(checkout, task, was, was), key: null, vanished_from, candidates }]
  })

  // An item whose key some other task is filed under needs one of its own in the journal.
  const filed = new Set(tasks.map(({ task }) => task))
  const successors = now
    .filter(({ key }) => filed.has(key) && !owners.has(key))
    .map((item) => {
      let task = item.key
      for (let round = 0; filed.has(task); round++) task = `${item.key}~${hashOf([item.title, round]).slice(0, 6)}`
      return placedAt(checkout, { task, placement: undefined }, item, item)
    })
  return [...placements, ...successors]
}
