// Which changes of status are allowed, and what each needs.
import * as Either from "effect/Either"
import { ClaimConflict, DependencyBlocked, InvalidInput, InvalidTransition } from "../errors.ts"
import { claimConflict, type Holding } from "../journal/claims.ts"
import type { OwnEventType } from "../journal/events.ts"
import type { Session, Wait } from "../journal/records.ts"
import type { WorkStatus } from "../sources/facts.ts"
import {
  isAboutDependency,
  isAboutOrder,
  isIdentityDoubt,
  isOnlyOutOfTurn,
  isWorkable,
  lineOf,
  shortKey,
  type Work,
  workableStatuses
} from "../sources/projection.ts"
import { shellWord } from "../text/wording.ts"
import type { WorkChanges } from "./ledger-edit.ts"

type Need = "claim" | "dependencies" | "parts" | "answers" | "no_blocker" | "next_action" | "blocker"

interface Rule {
  readonly from: ReadonlyArray<WorkStatus>
  readonly to: WorkStatus
  readonly needs: ReadonlyArray<Need>
  readonly event: OwnEventType
}

export const transitions = {
  progress: {
    from: workableStatuses,
    to: "in_progress",
    needs: ["claim", "dependencies", "answers", "next_action"],
    event: "work.progressed"
  },
  block: { from: ["in_progress"], to: "blocked", needs: ["claim", "answers", "blocker"], event: "work.blocked" },
  unblock: {
    from: ["blocked"],
    to: "in_progress",
    needs: ["dependencies", "answers", "next_action"],
    event: "work.unblocked"
  },
  cancel: { from: [...workableStatuses, "blocked"], to: "cancelled", needs: [], event: "work.cancelled" },
  reopen: { from: ["completed", "cancelled"], to: "planned", needs: ["next_action"], event: "work.reopened" },
  complete: {
    from: ["in_progress"],
    to: "completed",
    needs: ["claim", "no_blocker", "dependencies", "parts", "answers"],
    event: "work.completed"
  }
} as const satisfies Record<string, Rule>
export type Action = keyof typeof transitions

export interface Situation {
  readonly work: Work
  readonly session: Session | undefined
  readonly holding: Holding | undefined
  readonly questions: ReadonlyArray<Wait>
}

type Given = Pick<WorkChanges, "next_action" | "summary"> & {
  readonly blocker?: string
  /** A person need not plan the next step in order to open work again. */
  readonly isByHand?: boolean
}

export const dependencyRefusal = (work: Work) => {
  const diagnostics = work.obstacles.filter(isAboutDependency)
  if (diagnostics.length === 0) return undefined
  return new DependencyBlocked({
    message: `${shortKey(work.external_key)} ${diagnostics.map(({ detail }) => detail).join(" and ")}.`,
    hint: "See what can be started now: awr ready",
    details: { diagnostics }
  })
}

export const questionRefusal = ([wait]: ReadonlyArray<Wait>) =>
  wait &&
  new InvalidTransition({
    message: `The work waits for the user's answer to: ${wait.question}`,
    hint: wait.work
      ? `Once they have answered: awr answer ${shellWord(shortKey(wait.work))} TEXT`
      : "Reply to it: awr session reply",
    details: { wait_id: wait.id }
  })

const unmet = (need: Need, { work, session, holding, questions }: Situation, given: Given) => {
  const key = shortKey(work.external_key)
  switch (need) {
    case "claim":
      if (holding) return holding.session.id === session?.id ? undefined : claimConflict(holding)
      return new ClaimConflict({
        message: `You hold no live claim on ${key}.`,
        hint: `Claim it: awr start ${shellWord(key)}`
      })
    case "dependencies":
      return dependencyRefusal(work)
    case "parts": {
      const diagnostics = work.obstacles.filter(({ code }) => code === "parts_open")
      const hint = `Complete them first, or mark them in ${work.source_ref.path}. To see them: awr work show ${shellWord(key)}`
      return (
        diagnostics[0] &&
        new DependencyBlocked({ message: `${key} ${diagnostics[0].detail}.`, hint, details: { diagnostics } })
      )
    }
    case "answers":
      return questionRefusal(questions)
    case "no_blocker":
      return work.blocker
        ? new InvalidTransition({ message: `${key} is blocked: ${work.blocker}`, hint: "Clear the blocker first." })
        : undefined
    case "next_action":
    case "blocker":
      return given[need] || (need === "next_action" && given.isByHand)
        ? undefined
        : new InvalidInput({
            message: `This change needs a ${need.replace("_", " ")}.`,
            hint: `Add --${need.replace("_", "-")}.`
          })
  }
}

/** The fields to change, or the first reason not to. */
export const decideTransition = (action: Action, situation: Situation, given: Given = {}) => {
  const rule: Rule = transitions[action]
  const { work } = situation
  const status = work.pending === "unmerged" ? "completed" : work.status
  // A ledger may state a blocker and leave the status as it was. A person who sees that blocker can lift it.
  const liftsBlocker = action === "unblock" && given.isByHand && work.blocker !== null && isWorkable(status)
  if (work.archived || !(rule.from.includes(status) || liftsBlocker)) {
    const state = work.archived ? "archived" : work.pending === "unmerged" ? "completed in another checkout" : status
    return Either.left(
      new InvalidTransition({
        message: `${shortKey(work.external_key)} is ${state}, and ${action} needs it to be ${rule.from.join(" or ")}.`,
        hint: `See where it stands: awr work show ${shellWord(shortKey(work.external_key))}`
      })
    )
  }
  const refusal = rule.needs.map((need) => unmet(need, situation, given)).find((found) => found !== undefined)
  if (refusal) return Either.left(refusal)
  const changes: WorkChanges = {
    status: rule.to,
    ...(given.next_action && { next_action: given.next_action }),
    ...(given.summary && { summary: given.summary }),
    ...(action === "block" && { blocker: given.blocker }),
    ...(["unblock", "cancel", "reopen"].includes(action) && { blocker: null })
  }
  return Either.right(changes)
}

export const identifyCommands = (key: string) => `awr work identify ${shellWord(shortKey(key))} same, or new`

const hintToFree = (work: Work) => {
  const orOther = "see what is free: awr ready"
  if (work.withheld && work.queue !== "closed")
    return "Take the value out of that line. For the details: awr source list"
  if (work.obstacles.some(isIdentityDoubt)) return `Say which: ${identifyCommands(work.external_key)}`
  if (work.archived) return `Archived work is only read. To ${orOther}`
  if (work.status === "unknown" && work.raw_status) {
    return `Say what the word means, for example: awr init --status-map ${shellWord(`${work.raw_status}=planned`)} --accept`
  }
  const isPutAside = work.obstacles.some(({ code }) => code === "deferred" || code === "parent_halted")
  return work.status === "draft" || work.status === "unknown" || isPutAside
    ? `Change that in ${isPutAside ? work.source_ref.path : lineOf(work)}, or ${orOther}`
    : `To take it up again: awr start ${shellWord(shortKey(work.external_key))} --redo`
}

/** Why the work cannot be claimed as it stands, if it cannot. */
export const refusalToClaim = (work: Work) => {
  if (work.queue === "ready" || work.queue === "current" || isOnlyOutOfTurn(work)) return undefined
  const key = shortKey(work.external_key)
  const own = work.obstacles.filter(
    (it) => it.code !== "status_not_selectable" && !isAboutDependency(it) && !isAboutOrder(it)
  )
  const halted = own.length > 0 || !isWorkable(work.status) || work.archived
  if (!halted) return dependencyRefusal(work)
  return new InvalidTransition({
    message: `${key} ${own.map(({ detail }) => detail).join(" and ") || `is ${work.archived ? "archived" : work.status}`}.`,
    hint: hintToFree(work)
  })
}
