import { type Obstacle, shortKey } from "../sources/projection.ts"
import { someOf } from "../text/wording.ts"

export interface Dependent {
  readonly key: string
  readonly needs: ReadonlyArray<string>
  readonly done: boolean
}

type Edges = ReadonlyMap<string, ReadonlyArray<string>>

const reversed = (items: ReadonlyArray<Dependent>): Edges => {
  const dependents = new Map<string, Array<string>>()
  for (const { key, needs } of items) {
    for (const need of needs) {
      const known = dependents.get(need)
      if (known) known.push(key)
      else dependents.set(need, [key])
    }
  }
  return dependents
}

/** Removes, over and over, each key with no `forward` edge left inside the set. */
const peel = (keys: Set<string>, forward: Edges, backward: Edges) => {
  const left = new Map([...keys].map((key) => [key, (forward.get(key) ?? []).filter((to) => keys.has(to)).length]))
  const free = [...keys].filter((key) => left.get(key) === 0)
  for (const key of free) {
    keys.delete(key)
    for (const from of backward.get(key) ?? []) {
      const count = (left.get(from) ?? 0) - 1
      left.set(from, count)
      if (count === 0) free.push(from)
    }
  }
}

/** Judges the required dependencies of open items, transitively and in linear time. */
export const dependencyObstacles = (items: ReadonlyArray<Dependent>) => {
  const done = new Map(items.map((item) => [item.key, item.done]))
  const needs: Edges = new Map(items.map((item) => [item.key, item.needs]))
  const dependents = reversed(items)

  // A finished item passes on whatever it still waits for itself. The map grows while it is walked.
  const culprits = new Map([...dependents.keys()].filter((key) => !done.get(key)).map((key) => [key, key]))
  for (const [key, culprit] of culprits) {
    for (const dependent of dependents.get(key) ?? []) {
      if (done.get(dependent) && !culprits.has(dependent)) culprits.set(dependent, culprit)
    }
  }

  const circular = new Set(culprits.keys())
  peel(circular, needs, dependents)
  peel(circular, dependents, needs)

  return (key: string): ReadonlyArray<Obstacle> => {
    const direct = needs.get(key) ?? []
    const unmet = [...new Set(direct.flatMap((need) => culprits.get(need) ?? []))]
    const name = (code: Obstacle["code"], phrase: string, keys: ReadonlyArray<string>) =>
      keys.length === 0 ? [] : [{ code, detail: `${phrase} ${someOf(keys.map(shortKey))}` }]
    return [
      ...name(
        "missing_dependency",
        "depends on unknown work:",
        unmet.filter((need) => !done.has(need))
      ),
      ...name(
        "dependency_cycle",
        "is in a dependency cycle through",
        circular.has(key) ? direct.filter((need) => circular.has(need)) : []
      ),
      ...name(
        "dependency_not_completed",
        "waits for",
        unmet.filter((need) => done.has(need))
      )
    ]
  }
}
