// What planned work may point at: goals, and other work.
import * as Either from "effect/Either"
import { InvalidInput, NotFound } from "../errors.ts"
import { outlineGoal } from "../readiness/outline.ts"
import { isConfirmedGoal, isDroppedGoal, isFinishedGoal, linkResolver } from "../sources/goals.ts"
import { type Goal, isFromPrimary, type SourceState } from "../sources/projection.ts"
import { someOf } from "../text/wording.ts"

export const goalKeys = (goals: ReadonlyArray<Goal>) => {
  const keys = goals.map(({ external_key }) => external_key)
  const resolve = linkResolver(keys)
  const keyOf = (link: string) =>
    Either.fromNullable(
      resolve(link),
      () =>
        new NotFound({
          message: `There is no goal "${link}". Nothing was written.`,
          hint: keys.length > 0 ? `The goals are: ${someOf(keys)}` : "The project has no goals, so leave out --goal."
        })
    )
  return (links: ReadonlyArray<string>) => Either.map(Either.all(links.map(keyOf)), (found) => [...new Set(found)])
}

/** The goal that work must be for, because it is the only open one. A draft counts while none is confirmed. */
export const soleOpenGoal = (goals: ReadonlyArray<Goal>, sources: ReadonlyArray<SourceState>) => {
  const open = goals
    .filter(isFromPrimary(sources))
    .filter(({ status }) => !isFinishedGoal(status) && !isDroppedGoal(status))
  const confirmed = open.filter((goal) => isConfirmedGoal(goal.status) && outlineGoal(goal).described)
  // A bare heading over other goals is their title.
  const stated = open.filter((goal) => goal.status !== null || outlineGoal(goal).described || goals.length === 1)
  const [only, other] = confirmed.length > 0 ? confirmed : stated
  return other ? undefined : only?.external_key
}

/** How one item of a list names another. A JSON number is a position before it is a key in the project. */
export type Reference = string | number

interface Listed {
  readonly key: string
  readonly id?: string
  readonly title: string
}

/** The key of the listed item that a reference means. `isKey` says that the project already has work of that key. */
export const listedKey = (list: ReadonlyArray<Listed>, reference: Reference, isKey: boolean) => {
  const name = String(reference).trim()
  const named = list.find(({ id, key }) => id !== undefined && (id === name || key === name))
  if (named) return Either.right(named.key)
  if (isKey && typeof reference === "string") return Either.right(undefined)

  const [titled, twin] = list.filter(({ title }) => title.toLowerCase() === name.toLowerCase())
  if (twin) {
    const message = `Several items in the list have the title "${name}". Nothing was written.`
    return Either.left(new InvalidInput({ message, hint: "Name the dependency by its position or its id." }))
  }
  const placed = list.length > 1 && /^[1-9]\d*$/.test(name) ? list[Number(name) - 1] : undefined
  return Either.right((titled ?? placed)?.key)
}

type Edges = ReadonlyMap<string, ReadonlyArray<string>>

/** The shortest way from `start` back to itself, with `start` at both ends. */
export const cycleThrough = (start: string, edges: Edges) => {
  const cameFrom = new Map<string, string>()
  const queue = [start]
  for (const key of queue) {
    for (const need of edges.get(key) ?? []) {
      if (need === start) {
        const path = [start]
        for (let step: string | undefined = key; step !== undefined; step = cameFrom.get(step)) path.push(step)
        return path.reverse()
      }
      if (cameFrom.has(need)) continue
      cameFrom.set(need, key)
      queue.push(need)
    }
  }
  return undefined
}
