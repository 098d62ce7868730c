import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import type { Scope } from "effect/Scope"
import type { Storage } from "./domain/errors.ts"
import type { TaskNames } from "./domain/identity/placements.ts"
import type { OnBranch, SessionId, WorkKey } from "./domain/ids.ts"
import type { EventDraft, Importance, JournalEvent } from "./domain/journal/events.ts"
import type { Facets, RecordKind, Records } from "./domain/journal/records.ts"

export interface RecordFilter extends Facets {
  readonly ids?: ReadonlyArray<string>
  /** Only records created before this project revision. */
  readonly before?: number
  readonly changedAfter?: number
  /** A cheap first sieve: only records with this text somewhere in their JSON, in any case of A to Z. */
  readonly mentioning?: string | undefined
  readonly limit?: number
}

export interface EventFilter {
  readonly id?: string
  readonly work?: WorkKey
  readonly session?: SessionId
  /** `null` is the main branch; leave it out for all branches. */
  readonly branch?: OnBranch
  readonly type?: string
  readonly importance?: Importance
  readonly containing?: string
  readonly after?: number
  readonly before?: number
  readonly limit?: number
}

/** What a keyed request was, and what it answered. While `proposal_id` is set, its ledger write is not yet settled. */
export interface Receipt {
  readonly key: string
  readonly content: string
  readonly result: unknown
  readonly proposal_id: string | null
}

export const Heartbeat = Schema.Struct({ name: Schema.String, at: Schema.Number })
export type Heartbeat = typeof Heartbeat.Type

export const heartbeatKeys = {
  conversation: (id: string) => `conversation/${id}`,
  /** Its name tells the worktree from an earlier one of that name. */
  checkout: (checkout: string) => `checkout/${checkout}`,
  /** Its name is the conversation that a host's process is in now. */
  process: (process: string) => `process/${process}`,
  /** Its name is the project's folder in which a caller was last seen. */
  folder: (caller: string) => `folder/${caller}`,
  /** Its name is the ID of the runner's process. */
  runner: (run: string) => `runner/${run}`,
  client: (client: string, checkout: string) => `client/${client}/${checkout}`
}

export interface JournalFault {
  /** Records follow from the events, so they alone can be rebuilt. */
  readonly part: "storage" | "events" | "records"
  readonly detail: string
}

export interface Examination {
  /** Oldest first. Empty when the storage is broken. */
  readonly event_ids: ReadonlyArray<string>
  readonly faults: ReadonlyArray<JournalFault>
}

export interface JournalCopy extends Examination {
  /**
   * Makes the journal what this copy is, whole or not at all, and keeps what it was at `keepAt`.
   * `check` runs under the write lock, unless the journal's examination found its storage broken.
   */
  readonly restore: <E, R>(
    journal: Examination,
    keepAt: string,
    check: Effect.Effect<void, E, R>
  ) => Effect.Effect<void, E | Storage, R>
}

/**
 * The endings of small files beside a journal that has a mirror. They say that the mirror lacks writes, that it holds
 * a history which was given up on purpose, and how far the last restore from it came.
 */
export const mirrorMarks = ["unmirrored", "replaced", "restored"] as const

/** The copy of a journal in Git's folder, from which a missing or empty journal is restored when it is opened. */
export const MirrorState = Schema.Struct({
  path: Schema.String,
  /** Zero where there is none yet. */
  revision: Schema.Number,
  faults: Schema.Array(Schema.String),
  /** Why the last write did not reach it. */
  unwritten: Schema.NullOr(Schema.String),
  last_restore: Schema.NullOr(Schema.String),
  /** Mirrors of other histories of this journal, which only `runtime restore` brings back. */
  others: Schema.Array(Schema.String)
})
export type MirrorState = typeof MirrorState.Type

/** In this call an empty journal stays empty, and its mirror is given up. */
export class StartsJournalAnew extends Context.Reference<StartsJournalAnew>()("awr/call/StartsJournalAnew", {
  defaultValue: (): boolean => false
}) {}

/** In this call the journal is opened for reading alone: it is not created, migrated, restored or mirrored. */
export class OnlyReadsJournal extends Context.Reference<OnlyReadsJournal>()("awr/call/OnlyReadsJournal", {
  defaultValue: (): boolean => false
}) {}

/** This transaction acknowledges nothing to anyone, so the next one may take it to the mirror. */
export class DefersMirror extends Context.Reference<DefersMirror>()("awr/call/DefersMirror", {
  defaultValue: (): boolean => false
}) {}

/** The journal as a whole. A copy is one file, at an absolute path. Call none of these inside a transaction. */
export interface Upkeep {
  /** Reads every event and record, of the journal or of a copy. */
  readonly examine: (copy?: string) => Effect.Effect<Examination, Storage>
  /** Fails as a write would, and changes nothing. */
  readonly tryWriting: Effect.Effect<void, Storage>
  /** Writes a consistent copy to a new file, while others go on writing. */
  readonly backup: (path: string) => Effect.Effect<void, Storage>
  /** Examines a copy and holds it open, so that what is restored is what was examined. */
  readonly openCopy: (path: string) => Effect.Effect<JournalCopy, Storage, Scope>
  /**
   * Takes the place of a journal in a file, which then refuses all use. `take` runs in a transaction,
   * and `copy` makes this journal what that one is.
   */
  readonly adopt: <E, R>(
    file: string,
    take: (local: Examination, copy: Effect.Effect<void, Storage>) => Effect.Effect<unknown, E, R>
  ) => Effect.Effect<Examination, E | Storage, Exclude<R, Transaction>>
  readonly rebuildRecords: Effect.Effect<void, Storage>
  /** Where the mirror belongs, in a folder of its own. Nothing for a journal that Git cannot remove. */
  readonly mirrorFile: Effect.Effect<string | undefined>
  /** Catches the mirror up if it can, and reads all of it. */
  readonly examineMirror: Effect.Effect<MirrorState | undefined>
}

/** Held inside `Journal.transact`. Every write needs it, so one outside a transaction does not compile. */
export class Transaction extends Context.Tag("awr/call/Transaction")<Transaction, true>() {}

/**
 * What agents did: immutable events, and the records that they put.
 * Nothing here assumes a local database or this machine's clock.
 */
export class Journal extends Context.Tag("awr/Journal")<
  Journal,
  {
    /** The number of events so far. */
    readonly revision: Effect.Effect<number, Storage>
    /** The time by the journal's clock, which every lease is measured against. */
    readonly now: Effect.Effect<number, Storage>
    readonly newId: Effect.Effect<string>

    readonly get: <Kind extends RecordKind>(
      kind: Kind,
      id: string
    ) => Effect.Effect<Option.Option<Records[Kind]>, Storage>
    /** Newest first. */
    readonly list: <Kind extends RecordKind>(
      kind: Kind,
      filter?: RecordFilter
    ) => Effect.Effect<ReadonlyArray<Records[Kind]>, Storage>
    readonly count: (kind: RecordKind, filter?: RecordFilter) => Effect.Effect<number, Storage>
    /** Changes whenever a record of this kind does, and differs between journals. */
    readonly stamp: (kind: RecordKind) => Effect.Effect<string, Storage>
    /** Newest first. */
    readonly events: (filter: EventFilter) => Effect.Effect<ReadonlyArray<JournalEvent>, Storage>
    /** Every task that an event is about, by the key that it is filed under. */
    readonly tasks: Effect.Effect<ReadonlyArray<string>, Storage>
    /**
     * Reads how this checkout's keys map to those that tasks are filed under. Every other method takes and gives
     * this checkout's keys, as of the last such reading in the call.
     */
    readonly taskNames: Effect.Effect<TaskNames, Storage>
    /** How many events there are of each type. */
    readonly tally: (filter: EventFilter) => Effect.Effect<Readonly<Record<string, number>>, Storage>

    /**
     * Runs `body` as the only writer. It reads its own writes, and they commit together and durably or not at all.
     * A transaction inside another joins it.
     */
    readonly transact: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, Exclude<R, Transaction>>
    /**
     * Lets the reads in `body` miss what others write once it has begun, which spares round trips to a server. It
     * always sees its own writes. Do not wait for a lock or a process in it.
     */
    readonly atOneMoment: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | Storage, R>
    /** Appends an event and stores the records that it puts. */
    readonly record: (draft: EventDraft) => Effect.Effect<JournalEvent, Storage, Transaction>

    readonly receipt: (key: string) => Effect.Effect<Option.Option<Receipt>, Storage>
    /** Stores or replaces a receipt. That is no event, so the revision inside it stays current. */
    readonly keepReceipt: (receipt: Receipt) => Effect.Effect<void, Storage, Transaction>
    /** Notes a sign of life, replacing the last. That is no event either, so every prompt does not outdate a script's revision. */
    readonly beat: (key: string, name: string) => Effect.Effect<void, Storage, Transaction>
    readonly lastBeat: (key: string) => Effect.Effect<Option.Option<Heartbeat>, Storage>
    readonly upkeep: Upkeep
  }
>() {}
