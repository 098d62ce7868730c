// Which tasks were worked on since some time.
import * as Effect from "effect/Effect"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { millisecondsOf } from "../../../services/domain/proof/settings.ts"
import { timeOfDate } from "../../../services/domain/text/time.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { knownProofs } from "../../../services/proofs.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"

/** A length of time back from now, a date, or the time of a commit. An abbreviated commit may look like a length. */
export const startOfPeriod = Effect.fnUntraced(function* (since: string) {
  const now = yield* (yield* Journal).now
  const length = /^[0-9a-f]{7,}$/.test(since) ? undefined : millisecondsOf(since)
  const stated = length === undefined ? timeOfDate(since) : Math.max(0, now - length)
  if (stated !== undefined) return stated
  const versions = yield* (yield* Git).versions
  return (
    (versions && (yield* versions.committedAt(since))) ??
    (yield* new InvalidInput({
      message: `"${since}" is no length of time, date or commit of this repository.`,
      hint: "For example: --since 12h, --since 2025-03-01 or --since origin/main"
    }))
  )
})

/** Events are in the order of time and are indexed only by revision, so this bisects. */
const revisionBefore = Effect.fnUntraced(function* (time: number) {
  const journal = yield* Journal
  let [earlier, later] = [0, (yield* journal.revision) + 1]
  while (later - earlier > 1) {
    const middle = Math.floor((earlier + later) / 2)
    const [event] = yield* journal.events({ before: middle + 1, limit: 1 })
    if (event && event.created_at >= time) later = middle
    else earlier = middle
  }
  return earlier
})

/** Filing or editing a task is not working on it. */
const isEffort =
  /^(claim\.acquired|checkpoint\.saved|(execution|attempt|wait|review)\.|work\.(?!created|edited|activated))/

/** The proofs tell of work that was done in other clones. */
export const workedOnSince = Effect.fnUntraced(function* (time: number) {
  const events = yield* (yield* Journal).events({ after: yield* revisionBefore(time) })
  const { here, elsewhere } = yield* knownProofs
  const recent = new Set(
    [...here, ...elsewhere].flatMap((it) => (Math.max(it.at, it.review?.at ?? 0) >= time ? it.id : []))
  )
  const proven = recent.size === 0 ? [] : yield* (yield* SourceIndex).work({ proofs: [...recent] })
  return new Set<string>([
    ...events.flatMap(({ event_type, work }) => (work !== null && isEffort.test(event_type) ? work : [])),
    ...proven.map(({ external_key }) => external_key)
  ])
})

/** The tasks that may need a person, however long ago that began. */
export const standingTasks = Effect.gen(function* () {
  const journal = yield* Journal
  const open = { open: true }
  const underWay = [
    ...(yield* journal.list("wait", open)),
    ...(yield* journal.list("claim", open)),
    ...(yield* journal.list("attempt", open))
  ]
  const { landings } = yield* knownProofs
  const ended = (yield* journal.list("outcome", open)).filter(
    ({ state, proof }) => state === "blocked" || landings[proof?.id ?? ""]?.state === "unmerged"
  )
  const inReview = yield* (yield* SourceIndex).work({ inReview: true })
  return [
    ...underWay.flatMap(({ work }) => work ?? []),
    ...ended.map(({ id }) => id),
    ...inReview.map(({ external_key }) => external_key)
  ]
})
