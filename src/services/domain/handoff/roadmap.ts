// The whole project at the level of milestones.
import { isFinishedGoal, linkResolver } from "../sources/goals.ts"
import { type Goal, type GroupProgress, lineOf, type Plan } from "../sources/projection.ts"

export interface Milestone {
  readonly name: string
  readonly outcome: string | null
  readonly state: "DONE" | "ACTIVE" | "DEFERRED" | "BLOCKED"
  readonly dependsOn: ReadonlyArray<string>
  readonly progress: Omit<GroupProgress, "name" | "depends_on">
  readonly place: string | null
}

type Count = keyof Milestone["progress"]

const stateOf = (progress: Milestone["progress"], declared: string | null): Milestone["state"] => {
  const { total, completed, open, under_way, ready, blocked } = progress
  const word = declared?.trim().toLowerCase() ?? ""
  if (open === 0 && (completed > 0 || isFinishedGoal(declared))) return "DONE"
  if (word === "blocked" || (blocked > 0 && under_way + ready === 0)) return "BLOCKED"
  const begun = under_way > 0 || (open > 0 && completed > 0) || (total === 0 && /^(active|in.progress)$/.test(word))
  return begun ? "ACTIVE" : "DEFERRED"
}

/** Every declared milestone, with work or without, then each group of work that names none of them. */
export const roadmapOf = (
  declared: ReadonlyArray<Plan | Goal>,
  groups: ReadonlyArray<GroupProgress>,
  ungrouped: string
): ReadonlyArray<Milestone> => {
  const resolve = linkResolver(declared.map(({ external_key }) => external_key))
  const keyOf = (name: string | null) => (name === null ? ungrouped : (resolve(name) ?? name))
  const shortName = (key: string) =>
    key.includes("#") ? (declared.find((it) => it.external_key === key)?.title ?? key) : key
  const keys = new Set([...declared.map(({ external_key }) => external_key), ...groups.map(({ name }) => keyOf(name))])

  return [...keys].map((key) => {
    const own = groups.filter(({ name }) => keyOf(name) === key)
    const fact = declared.find(({ external_key }) => external_key === key)
    const sum = (count: Count) => own.reduce((total, group) => total + group[count], 0)
    const progress = {
      total: sum("total"),
      completed: sum("completed"),
      verified: sum("verified"),
      open: sum("open"),
      under_way: sum("under_way"),
      ready: sum("ready"),
      blocked: sum("blocked")
    }
    const [criterion] = !fact ? [] : "acceptance" in fact ? fact.acceptance : fact.success_criteria
    return {
      name: fact && fact.title !== shortName(key) ? `${key} ${fact.title}` : shortName(key),
      outcome: criterion ?? fact?.summary ?? null,
      state: stateOf(progress, fact?.status ?? null),
      dependsOn: [...new Set(own.flatMap(({ depends_on }) => depends_on.map(keyOf)))]
        .filter((other) => other !== key)
        .map(shortName),
      progress,
      place: fact ? lineOf(fact) : null
    }
  })
}
