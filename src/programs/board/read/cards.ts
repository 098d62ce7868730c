import * as Effect from "effect/Effect"
import { commandLine, Execution } from "../../../services/domain/journal/executions.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { holderName, type Holding } from "../../../services/domain/journal/claims.ts"
import { shortKey, type Queue, type Work } from "../../../services/domain/sources/projection.ts"
import { clip, someOf } from "../../../services/domain/text/wording.ts"
import { queueOnceTaken } from "../../core/project/queues.ts"
import { lastHeardFrom } from "../../core/sessions/holdings.ts"
import { proofRemarks } from "../../views/proofs.ts"
import type { Card, Completion, Holder, Labelled, Lane } from "../model.ts"
import { cardNameOf } from "./card-name.ts"
import type { BoardState } from "./state.ts"

const laneOf = (work: Work, queue: Queue): Lane =>
  queue !== "closed"
    ? queue
    : work.completion === "in_review"
      ? "waiting"
      : work.status === "completed" && !work.archived
        ? "done"
        : "dropped"

/** A card has two lines, so the place comes before who finished it and when. */
const unmergedRemark = ({ landing }: Pick<Work, "landing">) => {
  const place = landing?.state === "unmerged" && (landing.uncommitted_in ?? landing.branch)
  return place ? `finished, not merged from ${place}` : undefined
}

const remarkOn = ({ obstacles, blocker, pending, queue, status, archived, ...work }: Work) => {
  const reasons = obstacles
    .filter(
      ({ code }) => code !== "status_not_selectable" || (queue === "blocked" && !blocker && status !== "in_progress")
    )
    .map(
      ({ code, detail }) =>
        (code === "active_blocker" && blocker) || (code === "completed_elsewhere" && unmergedRemark(work)) || detail
    )
  if (archived || status === "cancelled") reasons.push(archived ? "archived" : status)
  if (work.review?.state === "waiting") reasons.unshift("held for review")
  reasons.unshift(...proofRemarks(work))
  if (pending === "not_in_ledger") reasons.push("not yet in the ledger")
  return reasons.length > 0 ? someOf(reasons, 2) : undefined
}

export const completionOf = ({ completion }: Pick<Work, "completion">): Completion | undefined => {
  if (completion === "user_confirmation" || completion === "business_check") return "confirmed"
  return completion === "in_review" || completion === null ? undefined : completion
}

export const cardOf = (work: Work): Card => ({
  key: work.external_key,
  label: shortKey(work.external_key),
  title: work.title,
  lane: laneOf(work, work.queue),
  goals: work.goal_keys,
  needs: work.depends_on.map(({ key }) => key),
  optional: work.depends_on.every(({ required }) => required)
    ? undefined
    : work.depends_on.flatMap(({ key, required }) => (required ? [] : key)),
  priority: work.priority ?? undefined,
  owner: work.owner ?? undefined,
  completion: completionOf(work),
  remark: remarkOn(work)
})

const holderOf = ({ session, silent, gone }: Holding) =>
  Effect.map(lastHeardFrom(session), (last_event_at): Holder => ({
    name: holderName(session),
    checkout: session.checkout === "main" ? null : session.checkout,
    presence: gone ? "gone" : silent ? "silent" : "active",
    last_event_at
  }))

/** The cards of work that is held or asks a question, even when only another checkout's ledger has it. */
export const liveCards = Effect.fnUntraced(function* ({ branch, holdings, questions }: BoardState) {
  const journal = yield* Journal
  const asking = new Set(questions.flatMap(({ work }) => work ?? []))
  const keys = [...new Set([...holdings.keys(), ...asking])].sort()
  const known = new Map((yield* (yield* SourceIndex).work({ keys })).map((work) => [work.external_key, work]))
  return yield* Effect.forEach(
    keys,
    Effect.fnUntraced(function* (key) {
      const [work, holding] = [known.get(key), holdings.get(key)]
      const [saved] = yield* journal.list("checkpoint", { work: key, branch: branch.id, limit: 1 })
      const card: Card = work
        ? { ...cardOf(work), lane: laneOf(work, queueOnceTaken(work, asking.has(key))) }
        : {
            ...cardNameOf({ external_key: key, title: holding?.session.anchor?.title ?? shortKey(key) }),
            lane: asking.has(key) ? "waiting" : "current",
            goals: [],
            needs: [],
            remark: "not in this checkout's ledger"
          }
      const next = card.lane === "current" && (saved?.next_action ?? work?.next_action)
      return {
        ...card,
        remark:
          card.remark ?? (asking.has(key) ? "waits for your answer" : next ? clip(`Next: ${next}`, 200) : undefined),
        holder: holding && (yield* holderOf(holding))
      } satisfies Card
    })
  )
})

/** Who asked a question, or started a run. */
export const agentOf = Effect.fnUntraced(function* ({ session_id }: { readonly session_id: string }) {
  const [session] = yield* (yield* Journal).list("session", { ids: [session_id] })
  return session ? holderName(session) : "an agent"
})

/** A `verify` is known by the line that was asked for, and not by the shell that ran it. */
export const commandOf = (run: Execution) => run.reference ?? (run.verifies ? run.purpose : commandLine(run.command))

/** The values that there are, each with its name. */
export const stated = (values: Record<string, string | null | false>) =>
  Object.entries(values).flatMap(([name, value]): ReadonlyArray<Labelled> => (value ? [[name, value]] : []))
