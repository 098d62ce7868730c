// Translates between the keys in this checkout's files and those that the journal files tasks under.
import * as Arr from "effect/Array"
import * as Effect from "effect/Effect"
import { Journal, type RecordFilter } from "../../services/Journal.ts"
import { Workspace } from "../../services/Workspace.ts"
import { type TaskNames, taskNamesOf } from "../../services/domain/identity/placements.ts"
import type { WorkKey } from "../../services/domain/ids.ts"
import { put, type Put, type RecordKind, type Records, stepsOf } from "../../services/domain/journal/records.ts"
import { perCall } from "../lifetimes.ts"

type Rename = (key: string) => WorkKey

const withWork = <A extends object>(value: A, rename: Rename): A =>
  "work" in value && typeof value.work === "string" ? { ...value, work: rename(value.work) } : value

/** An outcome's ID is its work's key. */
const renamed = <Kind extends RecordKind>(kind: Kind, record: Records[Kind], rename: Rename): Records[Kind] =>
  kind === "outcome" ? { ...record, id: rename(record.id) } : withWork(record, rename)

const renamedPut = <Kind extends RecordKind>({ kind, record }: Put<Kind>, rename: Rename) =>
  put(kind, renamed(kind, record, rename))

const filedFilter = (kind: RecordKind, filter: RecordFilter, { filed }: TaskNames): RecordFilter => ({
  ...withWork(filter, filed),
  ...(kind === "outcome" && { ids: filter.ids?.map(filed) }),
  ...(kind === "checkpoint" && filter.key && { key: stepsOf(filed(filter.key.slice(stepsOf("").length))) })
})

export const withTaskNames = Effect.fnUntraced(function* (journal: Journal["Type"]) {
  const { checkout } = yield* Workspace
  const ofCall = yield* perCall(Effect.sync((): { names?: TaskNames } => ({})))
  const taskNames = Effect.zipWith(
    ofCall,
    journal.list("placement", { key: checkout, open: true }),
    (call, placements) => (call.names = taskNamesOf(placements))
  )
  const names = Effect.flatMap(ofCall, (call) => (call.names ? Effect.succeed(call.names) : taskNames))
  const forget = Effect.map(ofCall, (call) => void delete call.names)

  const list: Journal["Type"]["list"] = (kind, filter = {}) =>
    Effect.flatMap(names, (known) =>
      known.isPlain
        ? journal.list(kind, filter)
        : Effect.map(
            journal.list(kind, filedFilter(kind, filter, known)),
            Arr.map((record) => renamed(kind, record, known.shown))
          )
    )

  return Journal.of({
    ...journal,
    taskNames,
    list,
    get: (kind, id) => Effect.map(list(kind, { ids: [id] }), Arr.head),
    count: (kind, filter = {}) =>
      Effect.flatMap(names, (known) => journal.count(kind, filedFilter(kind, filter, known))),
    events: (filter) =>
      Effect.flatMap(names, ({ filed, shown }) =>
        Effect.map(
          journal.events(withWork(filter, filed)),
          Arr.map((event) => withWork(event, shown))
        )
      ),
    tally: (filter) => Effect.flatMap(names, ({ filed }) => journal.tally(withWork(filter, filed))),
    // A placement may have been rolled back with it.
    transact: (body) => Effect.tapErrorCause(journal.transact(body), () => forget),
    record: Effect.fnUntraced(function* ({ puts = [], ...draft }) {
      const { filed } = yield* names
      const event = yield* journal.record({ ...withWork(draft, filed), puts: puts.map((it) => renamedPut(it, filed)) })
      if (puts.some(({ kind }) => kind === "placement")) yield* forget
      return { ...event, work: draft.work ?? null }
    })
  })
})
