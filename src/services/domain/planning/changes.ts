// What may be written into a work item.
import { isDeepStrictEqual } from "node:util"
import { InvalidInput, InvalidTransition } from "../errors.ts"
import { shortKey, type Work } from "../sources/projection.ts"
import { firstRepeat, shellWord } from "../text/wording.ts"
import type { WorkChanges } from "./ledger-edit.ts"

/** Completion accounts for each criterion by its text, so two alike could not be told apart. */
export const repeatedCriterion = (name: string, criteria: ReadonlyArray<string> = []) => {
  const twice = firstRepeat(criteria.map((criterion) => criterion.trim()))
  if (twice === undefined) return undefined
  return new InvalidInput({
    message: `${name} has the criterion "${twice}" twice. Nothing was written.`,
    hint: "Give each criterion once."
  })
}

/** The requested changes that the item does not say yet. Goals are compared by what their links resolve to. */
export const realChanges = (work: Work, wanted: WorkChanges): WorkChanges => {
  const present: Readonly<Record<string, unknown>> = {
    ...work,
    goals: work.goal_keys.length === work.goals.length ? work.goal_keys : work.goals,
    depends_on: work.depends_on.map(({ key }) => key)
  }
  return Object.fromEntries(
    Object.entries(wanted).filter(([field, value]) => value !== undefined && !isDeepStrictEqual(value, present[field]))
  )
}

export const refusalToEdit = (work: Work, changes: WorkChanges) => {
  const key = shortKey(work.external_key)
  const show = `awr work show ${shellWord(key)}`
  if (Object.keys(changes).length === 0) {
    return new InvalidInput({
      message: `${key} already says that, so there is nothing to change.`,
      hint: `See it as it stands: ${show}`,
      details: { rule: "no_change" }
    })
  }
  if (changes.status && work.status !== "draft") {
    return new InvalidTransition({
      message: `${key} is ${work.status}, and only a draft can be activated.`,
      hint: `Leave out --activate, or see it as it stands: ${show}`
    })
  }
  if (changes.title === undefined && changes.acceptance === undefined) return undefined
  if (work.status !== "completed" && work.pending !== "unmerged") return undefined
  const elsewhere = work.pending === "unmerged"
  return new InvalidTransition({
    message: `${key} was completed${elsewhere ? " in another checkout" : ""} under its present title and criteria.`,
    hint: `To change them, ${elsewhere ? "merge that work and " : ""}reopen it first: awr work reopen ${shellWord(key)}`
  })
}

/** The fields without which `awr start` prefers other work. */
export const lacking = ({ goals, acceptance, next_action }: WorkChanges) => [
  ...(goals?.length ? [] : ["goal"]),
  ...(acceptance?.length ? [] : ["acceptance"]),
  ...(next_action ? [] : ["next_action"])
]
