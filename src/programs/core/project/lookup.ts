// Finds what a person named loosely.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { NotFound } from "../../../services/domain/errors.ts"
import { WorkKey } from "../../../services/domain/ids.ts"
import type { RecordKind, Session } from "../../../services/domain/journal/records.ts"
import { looksLikeBacklogId, namesBacklogTask } from "../../../services/domain/sources/backlog-ids.ts"
import { linkResolver } from "../../../services/domain/sources/goals.ts"
import { Queue, shortKey } from "../../../services/domain/sources/projection.ts"
import { didYouMean } from "../../../services/domain/text/suggest.ts"
import { clip, shellWord, someOf } from "../../../services/domain/text/wording.ts"

const shown = 5

const backlogTasksNamed = Effect.fnUntraced(function* (name: string) {
  const index = yield* SourceIndex
  const folders = (yield* index.sources).filter(({ adapter }) => adapter === "backlog-md-v1").map(({ id }) => id)
  if (folders.length === 0 || !looksLikeBacklogId(name)) return []
  return (yield* index.work({})).filter(
    ({ external_key, source_ref }) => folders.includes(source_ref.source_id) && namesBacklogTask(name, external_key)
  )
})

/** A sentence that offers the keys nearest to a name that matched nothing. */
export const suggestWork = Effect.fnUntraced(function* (name: string) {
  return didYouMean(name, (yield* (yield* SourceIndex).workKeys).map(shortKey))
})

/** Every feature numbers its tasks from 1, so the open ones are meant where there are any. */
const workWithId = Effect.fnUntraced(function* (spelledId: string) {
  const index = yield* SourceIndex
  const page = { limit: shown + 1, inFileOrder: true } as const
  const open = yield* index.work({ spelledId, queues: Queue.literals.filter((queue) => queue !== "closed") }, page)
  return open.length > 0 ? open : yield* index.work({ spelledId }, page)
})

const workResembling = Effect.fnUntraced(function* (name: string) {
  const tasks = yield* backlogTasksNamed(name)
  const similar =
    tasks.length > 0 ? tasks : yield* (yield* SourceIndex).work({ resembling: name }, { limit: 50, inFileOrder: true })
  // Another item's title may cite the key, as in "(after md-1a2b3c4d)".
  const keyed = similar.filter(({ external_key }) => shortKey(external_key) === name)
  const whole = similar.filter(({ title }) => title.toLowerCase() === name.toLowerCase())
  return [keyed, whole].find(({ length }) => length > 0) ?? similar
})

/** An exact key wins, then an ID as its file spells it. Otherwise a unique prefix of a key or part of a title serves. */
export const findWork = Effect.fnUntraced(function* (name: string) {
  const index = yield* SourceIndex
  const [exact] = yield* index.work({ keys: [name] })
  if (exact) return exact

  const withId = yield* workWithId(name)
  const [only, ...others] = withId.length > 0 ? withId : yield* workResembling(name)
  if (only && others.length === 0) return only
  if (!only) {
    return yield* new NotFound({
      message: `No work item matches "${name}".`,
      hint: `${yield* suggestWork(name)}Look for it: awr search ${shellWord(name)}, or awr work list`
    })
  }
  const candidates = [only, ...others].slice(0, shown)
  const parents = yield* index.work({ keys: candidates.flatMap(({ parent }) => parent ?? []) })
  const listed = candidates.map(({ external_key, title, parent }) => {
    const whole = parents.find((it) => it.external_key === parent)
    return `${shortKey(external_key)} (${clip(title, 40)}${whole ? `, in ${clip(whole.title, 40)}` : ""})`
  })
  return yield* new NotFound({
    message: `"${name}" matches several work items: ${listed.join(", ")}${others.length >= shown ? " and more" : ""}.`,
    hint: "Name one by its key.",
    details: { candidates: candidates.map(({ external_key }) => external_key) }
  })
})

/** The key as a word of a printed command. */
export const keyWord = (key: string) => shellWord(shortKey(key))

/** For questions about the past: the key of work that has left the ledger still serves. */
export const findWorkKey = Effect.fnUntraced(function* (name: string) {
  const [remembered] = yield* (yield* Journal).events({ work: WorkKey.make(name), limit: 1 })
  return remembered?.work ?? (yield* findWork(name)).external_key
})

/** A journal record by its ID. `list` is the command that shows the IDs. */
export const findRecord = Effect.fnUntraced(function* <Kind extends RecordKind>(kind: Kind, id: string, list: string) {
  const [record] = yield* (yield* Journal).list(kind, { ids: [id] })
  return record ?? (yield* new NotFound({ message: `There is no ${kind} ${id}.`, hint: `See them: awr ${list}` }))
})

/** The key of the goal that a filter names. A mistyped one must not pass for a goal without work. */
export const findGoalKey = Effect.fnUntraced(function* (link: string | undefined) {
  if (link === undefined) return undefined
  const keys = (yield* (yield* SourceIndex).facts("goal")).map(({ external_key }) => external_key)
  return (
    linkResolver(keys)(link) ??
    (yield* new NotFound({ message: `There is no goal "${link}".`, hint: `The goals are: ${someOf(keys) || "none"}` }))
  )
})

/** Nothing if the session has no work, or its work has left the ledger. */
export const workOf = Effect.fnUntraced(function* (session: Session | undefined) {
  const [work] = session?.work ? yield* (yield* SourceIndex).work({ keys: [session.work] }) : []
  return work
})
