// Spares a journal on a server most of its round trips. Records change only with an event, so one question tells which
// kinds of record have changed since an earlier look, and what was read of the other kinds still holds.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import type { Storage } from "../../../services/domain/errors.ts"
import type { RecordKind } from "../../../services/domain/journal/records.ts"
import type { Database } from "../../sql/database.ts"
import type { BuildJournal, JournalDatabase } from "./engine.ts"

export const serverTime = "floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint"

/** Rebuilding damaged records is the one change that the question misses, so nothing is believed for longer than this. */
const longestMemoryMs = 60_000

const elapsedMs = () => Number(process.hrtime.bigint() / 1000n) / 1000

/** The answers to reads, by kind and then by question. */
type Answers = Map<RecordKind, Map<string, unknown>>

interface Look {
  readonly revision: number
  readonly event: string
  readonly answers: Answers
  /** When the oldest of those answers may have been given. */
  readonly since: number
}

/** A look, as one transaction or one `atOneMoment` uses it. */
interface Moment {
  readonly answers: Answers
  readonly isLocked: boolean
  readonly now: () => number
  /** It counts this transaction's own events. */
  revision: number
  /** Kinds that this transaction has written. What it reads of them may yet be rolled back. */
  readonly written: Set<RecordKind>
  /** Something has happened that it cannot follow, so reads go to the server again. */
  isOver: boolean
}

interface LookRow {
  readonly revision: number
  readonly event: string
  readonly now: number
  readonly earlier_event: string | null
  readonly changed_kinds: string | null
}

const askWhatChanged = ({ query }: Database, since: number, kinds: ReadonlyArray<RecordKind>) =>
  query(
    (sql) => sql<LookRow>`
      SELECT revision, id AS event, ${sql.literal(serverTime)} AS now,
        (SELECT id FROM ${sql("events")} WHERE revision = ${since}) AS earlier_event,
        (SELECT string_agg(name, ' ') FROM unnest(string_to_array(${kinds.join(" ")}, ' ')) AS name
          WHERE (SELECT max(changed) FROM ${sql("records")} WHERE kind = name) > ${since}) AS changed_kinds
      FROM ${sql("events")} ORDER BY revision DESC LIMIT 1`
  )

/** `root` tells this journal's moments from those of another checkout that the same call opens. */
export const withMemory = (
  open: Effect.Effect<JournalDatabase, Storage>,
  build: BuildJournal,
  root: string
): Journal["Type"] => {
  const Current = Context.GenericTag<{ readonly moment: true }, Moment | undefined>(`awr/call/moment/${root}`)
  const current = Effect.map(Effect.serviceOption(Current), (found) =>
    found._tag === "Some" ? found.value : undefined
  )
  let last: Look | undefined

  const lookNow = Effect.fnUntraced(function* (isLocked: boolean) {
    const earlier = last && elapsedMs() - last.since < longestMemoryMs ? last : undefined
    const known = [...(earlier?.answers ?? [])]
    const [row] = yield* askWhatChanged(
      yield* open,
      earlier?.revision ?? 0,
      known.map(([kind]) => kind)
    )
    if (!row) return undefined
    const heard = elapsedMs()
    // After a restore, another event may have the earlier look's revision.
    const follows = earlier?.event === row.earlier_event
    const changed = row.changed_kinds?.split(" ") ?? []
    const answers: Answers = new Map(follows ? known.filter(([kind]) => !changed.includes(kind)) : [])
    last = { revision: row.revision, event: row.event, answers, since: follows ? earlier.since : heard }
    const now = () => row.now + Math.floor(elapsedMs() - heard)
    const moment: Moment = { answers, isLocked, now, revision: row.revision, written: new Set(), isOver: false }
    return moment
  })

  const within = <A, E, R>(isLocked: boolean, body: Effect.Effect<A, E, R>) =>
    Effect.flatMap(lookNow(isLocked), (moment) =>
      // A fiber that was started in it may outlive it.
      Effect.ensuring(
        Effect.provideService(body, Current, moment),
        Effect.sync(() => end(moment))
      )
    )

  const end = (moment: Moment | undefined) => {
    if (moment) moment.isOver = true
  }

  const unlessKnown = <A>(known: (moment: Moment) => Effect.Effect<A, Storage>, ask: Effect.Effect<A, Storage>) =>
    Effect.flatMap(current, (moment) => (moment && !moment.isOver ? known(moment) : ask))

  const remembered = <A>(kind: RecordKind, question: unknown, ask: () => Effect.Effect<A, Storage>) =>
    unlessKnown(({ answers, written }) => {
      if (written.has(kind)) return ask()
      const ofKind = answers.get(kind) ?? new Map<string, unknown>()
      answers.set(kind, ofKind)
      const key = JSON.stringify(question)
      // The same question of the same kind has the same type of answer.
      if (ofKind.has(key)) return Effect.succeed(ofKind.get(key) as A)
      return Effect.tap(ask(), (answer) => void ofKind.set(key, answer))
    }, Effect.suspend(ask))

  const forget = Effect.map(current, (moment) => {
    end(moment)
    last = undefined
  })
  const journal = build({
    revision: (ask) => unlessKnown(({ revision }) => Effect.succeed(revision), ask),
    now: unlessKnown(
      ({ now }) => Effect.sync(now),
      Effect.flatMap(open, ({ now }) => now)
    ),
    // A restore or a repair writes rows without an event.
    forUpkeep: Effect.map(open, (database) => ({
      ...database,
      query: (statement) => Effect.zipRight(forget, database.query(statement)),
      clear: Effect.zipRight(forget, database.clear)
    }))
  })

  return Journal.of({
    ...journal,
    list: (kind, filter) => remembered(kind, ["list", filter], () => journal.list(kind, filter)),
    count: (kind, filter) => remembered(kind, ["count", filter], () => journal.count(kind, filter)),
    stamp: (kind) => remembered(kind, ["stamp"], () => journal.stamp(kind)),
    atOneMoment: (body) => Effect.flatMap(current, (moment) => (moment?.isLocked ? body : within(false, body))),
    transact: (body) =>
      Effect.flatMap(current, (outer) => {
        if (outer?.isLocked) return Effect.tapErrorCause(journal.transact(body), () => Effect.sync(() => end(outer)))
        end(outer)
        return journal.transact(within(true, body))
      }),
    record: (draft) =>
      Effect.flatMap(current, (moment) => {
        if (!moment?.isLocked) end(moment)
        for (const { kind } of draft.puts ?? []) moment?.written.add(kind)
        return Effect.onExit(journal.record(draft), (exit) =>
          Effect.sync(() => {
            if (moment && exit._tag === "Success") moment.revision = exit.value.project_revision
            else end(moment)
          })
        )
      })
  })
}
