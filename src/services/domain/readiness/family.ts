// What parents and their parts mean to each other's readiness.
import { limits } from "../limits.ts"
import { isClosed, type Obstacle, shortKey } from "../sources/projection.ts"
import { absentRank, isDeferral, lateRank } from "../sources/vocabulary.ts"
import { someOf } from "../text/wording.ts"
import type { WorkOutline } from "./outline.ts"
import type { WorkState } from "./standing.ts"

export interface Member {
  readonly work: WorkOutline
  readonly state: WorkState
}

const none: ReadonlyArray<Member> = []

export const isOpen = ({ work, state }: Member) => !work.archived && !isClosed(state.status)

/** Open work that must be done before what contains or follows it. */
export const isDue = (member: Member) => isOpen(member) && !member.work.optional && member.state.status !== "draft"

const haltOf = ({ work, state }: Member, now: number) => {
  if (state.status === "cancelled") return "cancelled"
  if (state.status === "blocked" && state.pending === null && isDeferral(work.raw_status)) return "deferred"
  return (work.not_before ?? 0) > now && !isClosed(state.status) ? "deferred" : undefined
}

export const familiesOf = (members: ReadonlyArray<Member>, now: number) => {
  const hasParts = members.some(({ work }) => work.parent !== undefined)
  const byKey = new Map(hasParts ? members.map((member) => [member.work.key, member]) : [])

  /** Nearest first. A file may state a loop of parents. */
  const ancestorsOf = (work: WorkOutline | undefined) => {
    if (work?.parent === undefined) return none
    const line: Array<Member> = []
    let next = byKey.get(work.parent)
    for (; next && next.work !== work && line.length < limits.scanDepth; next = byKey.get(next.work.parent ?? "")) {
      line.push(next)
    }
    return line
  }
  const isInside = (key: string, ancestor: Member) =>
    key === ancestor.work.key || ancestorsOf(byKey.get(key)?.work).includes(ancestor)

  const dueParts = new Map<string, Array<string>>()
  // Where a part depends on its own parent, the parent comes first, or they would wait for each other.
  const leading = new Set<string>()
  for (const member of byKey.values()) {
    const { key, needs } = member.work
    const ancestors = ancestorsOf(member.work)
    for (const { work } of ancestors) if (needs.includes(work.key) && isOpen(member)) leading.add(work.key)
    const parent = ancestors[0]?.work.key
    if (parent === undefined || !isDue(member)) continue
    const parts = dueParts.get(parent)
    if (parts) parts.push(key)
    else dueParts.set(parent, [key])
  }

  return {
    /** Its own dependencies and, while it is open, those of its open ancestors. */
    needsOf: (member: Member): ReadonlyArray<string> => {
      const { work } = member
      if (!hasParts || !isOpen(member)) return work.needs
      const inherited = ancestorsOf(work)
        .filter(isOpen)
        .flatMap((ancestor) => ancestor.work.needs.filter((key) => !isInside(key, ancestor)))
      return [...new Set([...work.needs, ...inherited])]
    },

    obstaclesOf: ({ work }: Member): ReadonlyArray<Obstacle> => {
      const halted = ancestorsOf(work).find((ancestor) => haltOf(ancestor, now))
      if (halted)
        return [
          { code: "parent_halted", detail: `is part of ${shortKey(halted.work.key)}, which is ${haltOf(halted, now)}` }
        ]
      const parts = leading.has(work.key) ? undefined : dueParts.get(work.key)
      return parts ? [{ code: "parts_open", detail: `waits for its parts ${someOf(parts.map(shortKey))}` }] : []
    },

    /** A part without a priority has its parent's. Optional work comes last, and sidelined work after that. */
    rankOf: ({ work }: Member) => {
      const line = [work, ...ancestorsOf(work).map((ancestor) => ancestor.work)]
      const lateness = Number(line.some((it) => it.optional)) + 2 * Number(line.some((it) => it.sidelined))
      return (line.find(({ rank }) => rank !== absentRank) ?? work).rank + lateness * lateRank
    }
  }
}
