// Where each task that has a history stands in this checkout's ledgers, now that they or the journal have changed.
import * as Arr from "effect/Array"
import * as Struct from "effect/Struct"
import { hashOf } from "../hash.ts"
import { lazy } from "../memo.ts"
import { foldedTitle, likenessOf, meansTheSame, wordingOf } from "./likeness.ts"
import { matchLists, type Fate, type Stake } from "./matching.ts"
import { isAmongRepeated, isSameSpot, Listed, type Lists, type Placement } from "./placements.ts"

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
  /** Nothing is recorded of it yet. It is only a name, kept for an item whose key another task is filed under. */
  readonly isBlank: boolean
  /** For finished work whose changes Git could find: whether they are in this checkout. */
  readonly hasLanded?: boolean | undefined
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
  const { former_keys = [], former_titles = [], known_as = [] } = placement ?? {}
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
    former_titles: was.title === item.title ? former_titles : keepsMeaning ? latest([...former_titles, was.title]) : [],
    known_as: latest([...known_as, was.title, item.title])
  }
}

export const withoutCandidate = (placement: Placement, key: string): Placement => ({
  ...placement,
  candidates: placement.candidates.filter((it) => it !== key)
})

/** The placements that change when someone says that `item` is the task of `earlier`. */
export const joined = (
  placements: ReadonlyArray<Placement>,
  earlier: Placement,
  item: Listed
): ReadonlyArray<Placement> => {
  const { checkout, task, last_seen } = earlier
  const others = placements.filter((it) => it.task !== task)
  return [
    ...others.filter(({ candidates }) => candidates.includes(item.key)).map((it) => withoutCandidate(it, item.key)),
    ...others.filter(({ key }) => key === item.key).map((it) => ({ ...it, key: null })),
    placedAt(checkout, { task, placement: earlier }, last_seen, item)
  ]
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
  known: ReadonlyArray<Task>,
  { before, now }: Lists,
  repeatedBefore: ReadonlyArray<string>
): ReadonlyArray<Placement> => {
  const tasks = known.filter(({ isBlank }) => !isBlank)
  const stood = earlierItems(tasks, before)
  const wasRepeated = isAmongRepeated(repeatedBefore)
  const { appeared, fateOf } = matchLists(before ?? [...stood.values()], now, before ? undefined : wasRepeated)
  const newcomers = finderIn(appeared)
  const current = finderIn(now)
  const earlier = lazy(() => finderIn(before ?? []))
  /** No item had its title before the edit, and at most this many have it now. */
  const isNewTitle = ({ title }: Listed, most = Infinity) =>
    before !== undefined &&
    earlier().titled(foldedTitle(title)).length === 0 &&
    current.titled(foldedTitle(title)).length <= most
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
    const isUndone = placement.vanished_from === shapeNow && (stake !== "ended" || appeared.length > 1)
    const same = returned.find(
      (item) =>
        (isUndone && item.key === seen.key && (!before || isNewTitle(item))) ||
        (isNewTitle(item, 1) && (isUndone || (seen.closed && item.closed)))
    )
    if (same) return { same }
    return { candidates: stake === "idle" ? [] : [...stillAsked, ...returned] }
  }

  /** Nobody is asked twice whether two titles are one task. */
  const fateOfPresent = ({ stake, placement }: Task, was: Listed): Fate => {
    const fate = fateOf(was.key, stake)
    const [only, rival] = "same" in fate ? [] : fate.candidates
    const isKnown = only && !rival && only.title !== was.title && placement?.known_as.includes(only.title)
    return isKnown && isNewTitle(only, 1) ? { same: only } : fate
  }

  /** A change of branch, a merge or a revert brings back one of its titles, ticked just where its changes are. */
  const fateByGit = ({ hasLanded, placement, sightings }: Task): Fate | undefined => {
    if (hasLanded === undefined) return undefined
    const seen = [...(placement ? [placement.last_seen] : []), ...sightings]
    const titles = new Set([...(placement?.known_as ?? []), ...seen.map(({ title }) => title)].map(foldedTitle))
    const [only, twin] = [...titles]
      .flatMap(newcomers.titled)
      .filter(({ closed, section }) => closed === hasLanded && seen.some((it) => it.section === section))
    return only && !twin ? { same: only } : undefined
  }

  const fates = new Map<Task, Fate>()
  const owners = new Set<string>()
  for (const task of [...stood.keys(), ...tasks.filter((it) => !stood.has(it))]) {
    const was = stood.get(task)
    const byList = was ? fateOfPresent(task, was) : fateOfAbsent(task)
    const fate = "same" in byList ? byList : (fateByGit(task) ?? byList)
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
  const blanks = new Map(
    known.flatMap(({ task, placement, isBlank }) => (isBlank && placement?.key ? [[task, placement]] : []))
  )
  const names = new Set(successors.map(({ task }) => task))
  return [
    ...placements,
    ...successors.filter(({ task, last_seen }) => !isSameSpot(last_seen, blanks.get(task)?.last_seen)),
    ...[...blanks.values()].flatMap((placement) => (names.has(placement.task) ? [] : { ...placement, key: null }))
  ]
}
