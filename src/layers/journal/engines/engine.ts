import type * as Effect from "effect/Effect"
import type { Journal } from "../../../services/Journal.ts"
import { Storage } from "../../../services/domain/errors.ts"
import type { Database } from "../../sql/database.ts"

export const tableNames = ["events", "records", "receipts", "heartbeats"] as const

/** A database that holds the journal's tables, in the current format. */
export interface JournalDatabase extends Database {
  /** The one clock that all its writers share. */
  readonly now: Effect.Effect<number, Storage>
  /** Runs reads that all see one moment, and keeps no writer waiting. */
  readonly snapshot: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, R>
  /** Empties every table, immutable events included. Call it in a transaction. */
  readonly clear: Effect.Effect<void, Storage>
  /** What the engine itself finds broken in its storage. */
  readonly brokenPages: Effect.Effect<ReadonlyArray<string>, Storage>
}

/** Makes the plain journal. An engine that remembers what it has read gives its own of these. */
export type BuildJournal = (parts: {
  readonly revision?: (ask: Effect.Effect<number, Storage>) => Effect.Effect<number, Storage>
  readonly now?: Effect.Effect<number, Storage>
  readonly forUpkeep?: Effect.Effect<JournalDatabase, Storage>
}) => Journal["Type"]

/** Format N is reached by running the first N lists of statements. A released list never changes. */
export type Migrations = ReadonlyArray<ReadonlyArray<string>>

export const newerFormat = (place: string, found: number, known: Migrations) =>
  new Storage({
    message: `The journal at ${place} has format ${found}, and this AWR reads up to ${known.length}.`,
    hint: "Upgrade AWR. The journal was left untouched."
  })
