// Reads a whole journal, and holds its records to what its events say.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import type { Examination, JournalFault } from "../../services/Journal.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { eventVersion, Payload } from "../../services/domain/journal/events.ts"
import { type RecordKind, recordKinds } from "../../services/domain/journal/records.ts"
import type { JournalDatabase } from "./engines/engine.ts"
import { eachBatch } from "./rows.ts"

const putOf = <Kind extends RecordKind>(kind: Kind) =>
  Schema.Struct({ kind: Schema.Literal(kind), record: recordKinds[kind].schema })
const Put = Schema.Union(...Struct.keys(recordKinds).map(putOf))
const decodePuts = Schema.decodeOption(Schema.parseJson(Schema.Array(Put)), { onExcessProperty: "preserve" })
const decodeObject = Schema.decodeOption(Schema.parseJson(Payload))

const read = Effect.fnUntraced(function* (database: JournalDatabase) {
  const event_ids: Array<string> = []
  const faults: Array<JournalFault> = []
  const expected = new Map<string, string>()
  let last = 0

  yield* eachBatch(database, "events", (events) =>
    Effect.sync(() => {
      for (const { revision, id, version, payload, puts } of events) {
        const fault = (detail: string) => faults.push({ part: "events", detail })
        if (revision !== last + 1) fault(`the events after revision ${last} and before ${revision} are missing`)
        last = revision
        event_ids.push(id)
        const changes = Option.zipRight(decodeObject(payload), decodePuts(puts))
        if (version > eventVersion) fault(`event ${revision} has version ${version}, which a newer AWR wrote`)
        else if (Option.isNone(changes)) fault(`event ${revision} cannot be read`)
        else for (const { kind, record } of changes.value) expected.set(`${kind} ${record.id}`, hashOf(record))
      }
    })
  )
  yield* eachBatch(database, "records", (records) =>
    Effect.sync(() => {
      for (const { kind, id, body } of records) {
        const name = `${kind} ${id}`
        if (!Option.exists(decodeObject(body), (record) => hashOf(record) === expected.get(name))) {
          faults.push({ part: "records", detail: `${name} differs from its events` })
        }
        expected.delete(name)
      }
    })
  )
  for (const name of expected.keys()) faults.push({ part: "records", detail: `${name} is missing` })
  return { event_ids, faults } satisfies Examination
})

export const examine = Effect.fnUntraced(function* (database: JournalDatabase) {
  const broken = yield* database.brokenPages
  if (broken.length === 0) return yield* database.snapshot(read(database))
  return { event_ids: [], faults: broken.map((detail) => ({ part: "storage", detail }) as const) } satisfies Examination
})
