import type { NonEmptyReadonlyArray } from "effect/Array"
import * as Context from "effect/Context"
import type * as Effect from "effect/Effect"
import type {
  FileError,
  Io,
  MutationUnsupported,
  NotInitialized,
  RuleViolation,
  SourceConflict,
  SourceFault,
  SourceStale,
  Storage
} from "./domain/errors.ts"
import type { Doubt, Lists } from "./domain/identity/placements.ts"
import type { Outcome } from "./domain/journal/records.ts"
import type { Reader } from "./domain/merging/versions.ts"
import type { FilePatch, LedgerEdit, Renamed, PlannedItem, WorkChanges } from "./domain/planning/ledger-edit.ts"
import type { Proofs } from "./domain/proof/endings.ts"
import type { Overview } from "./domain/readiness/survey.ts"
import type { Facts, WorkFact, WorkStatus } from "./domain/sources/facts.ts"
import type { Manifest, Project, Source } from "./domain/sources/manifest.ts"
import type {
  FactKind,
  GoalCount,
  Grouping,
  GroupProgress,
  Projected,
  Queue,
  SearchHit,
  SourceState,
  Work
} from "./domain/sources/projection.ts"

export type ProjectError = NotInitialized | FileError
export type IndexError = ProjectError | Storage

export interface WorkFilter {
  readonly keys?: ReadonlyArray<string>
  readonly keyPrefix?: string
  /** An ID as its file spells it, in any letter case: the whole key, or what follows a prefix such as `001-shop/`. */
  readonly spelledId?: string
  readonly except?: ReadonlyArray<string>
  readonly status?: WorkStatus
  /** The journal has its ending, and this checkout's ledger does not. */
  readonly unwritten?: true
  readonly inReview?: true
  readonly archived?: boolean
  /** Its standing rests on one of the proofs with these IDs. */
  readonly proofs?: ReadonlyArray<string>
  readonly queues?: ReadonlyArray<Queue>
  readonly executable?: true
  readonly rankBelow?: number
  readonly exceptKind?: string
  /** It has one of these tags. */
  readonly tags?: ReadonlyArray<string> | undefined
  /** It has no owner, or one of these names is among its owners. */
  readonly freeFor?: ReadonlyArray<string>
  readonly goal?: string
  readonly milestone?: string
  readonly parent?: string
  readonly dependsOn?: string
  /** The start of a key or a part of a title, in any letter case. */
  readonly resembling?: string
}

export interface Page {
  readonly limit: number
  readonly offset?: number
}

/** What the journal adds to the files. `outcomes` is loaded only when `stamp` differs from the indexed one. */
export interface Overlay<E> {
  readonly stamp: Effect.Effect<string, E>
  readonly outcomes: Effect.Effect<ReadonlyArray<Outcome>, E>
  readonly proofs: Effect.Effect<Proofs, E>
  readonly doubts: Effect.Effect<ReadonlyArray<Doubt>, E>
  /** The keys of the work that someone holds, has parked or has ended. */
  readonly remembered: Effect.Effect<ReadonlyArray<string>, E>
}

/** When tasks were last followed through this checkout's lists: a hash of the sources then, and the journal's revision. */
export interface Followed {
  readonly sources: string
  readonly revision: number
}

export interface Patch {
  readonly source: Source
  /** Several only where each new item has a file of its own. */
  readonly files: NonEmptyReadonlyArray<FilePatch>
  /** The changes that the format has no place for, and that are left out. */
  readonly unheld: ReadonlyArray<keyof WorkChanges>
  /** The key of each new item. */
  readonly keys: ReadonlyArray<string>
  readonly renamed: ReadonlyArray<Renamed>
  /** The locks of the ledger's own tool, to hold while writing. */
  readonly locks: ReadonlyArray<string>
  /** Where the file is only an export, this has its tool make the change. `files` then only shows what is meant. */
  readonly throughTool?: Effect.Effect<void, MutationUnsupported | SourceConflict | Io> | undefined
  /** The journal has the change already, so it stands even if that tool fails. */
  readonly isRecorded?: true
}

export interface LedgerFile {
  readonly source: Source
  readonly path: string
  readonly bytes: Uint8Array
  /** It holds conflict markers. */
  readonly isMarked: boolean
  /** Its tool keeps the work elsewhere, so AWR never writes it. */
  readonly isExport: boolean
  /** Reads any text as if this file held it. The facts are not screened for secrets. */
  readonly read: Reader
}

/** The project's own files, projected for queries. The index is disposable: all of it can be rebuilt. */
export class SourceIndex extends Context.Tag("awr/SourceIndex")<
  SourceIndex,
  {
    readonly project: Effect.Effect<Project, ProjectError>
    /** The work in these ledgers of a copy of the project. One that is missing there has none. */
    readonly workIn: (
      root: string,
      manifest: Manifest
    ) => Effect.Effect<ReadonlyArray<WorkFact & { readonly source: Source }>, SourceFault>

    /** Decodes the text of a manifest; `path` names it in a fault. */
    readonly decodeManifest: (path: string, text: string) => Effect.Effect<Manifest, SourceFault>
    /** Reads a manifest's sources without storing anything. `unwritten` holds files that do not exist yet, by path. */
    readonly preview: (
      manifest: Manifest,
      unwritten: Readonly<Record<string, string>>
    ) => Effect.Effect<
      {
        readonly project: Project
        readonly sources: ReadonlyArray<SourceState & { readonly facts: Facts }>
        readonly overview: Overview
      },
      SourceFault
    >

    /**
     * Makes the index agree with the files. A source that cannot be read keeps its old facts and is marked so.
     * A call that only verifies persists nothing and fails with `SourceStale`.
     */
    readonly refresh: <E>(
      overlay: Overlay<E>,
      options?: { readonly force?: boolean }
    ) => Effect.Effect<{ readonly reread: ReadonlyArray<string> }, E | IndexError | SourceStale>
    /** The IDs of the sources that differ from what is indexed. Stores nothing. */
    readonly outdated: Effect.Effect<ReadonlyArray<string>, IndexError>
    /** What SQLite finds broken in the index's file. If anything, the next command starts a new one. */
    readonly brokenPages: Effect.Effect<ReadonlyArray<string>, IndexError>
    /** The facts that the last rereading of a source added, changed or removed, as `kind:key`. */
    readonly changes: (sourceId: string) => Effect.Effect<ReadonlyArray<string>, IndexError>
    /** Notes the journal's revision of each source, so that references can carry it. */
    readonly noteRevisions: (revisions: ReadonlyMap<string, number>) => Effect.Effect<void>
    /** Remembers that this checkout has used the journal at this place, for as long as the index lasts. */
    readonly noteJournal: (place: string) => Effect.Effect<void, IndexError>
    readonly hasUsedJournal: (place: string) => Effect.Effect<boolean, IndexError>

    /** Keeps what was costly to work out, for as long as the index lasts. It is parsed, not validated. */
    readonly keepMemo: (name: string, value: unknown) => Effect.Effect<void, IndexError>
    readonly memo: (name: string) => Effect.Effect<unknown, IndexError>

    readonly followed: Effect.Effect<Followed | undefined, IndexError>
    /** The items of the ledgers whose keys can change, then and now, and a step that keeps them as the ones last followed. */
    readonly lists: Effect.Effect<
      Lists & { readonly keep: (followed: Followed) => Effect.Effect<void, IndexError> },
      IndexError
    >
    readonly sources: Effect.Effect<ReadonlyArray<SourceState>, IndexError>
    readonly overview: Effect.Effect<Overview, IndexError>
    /** By priority, then score, then position; `inFileOrder` goes by position alone. */
    readonly work: (
      filter: WorkFilter,
      page?: Page & { readonly inFileOrder?: true }
    ) => Effect.Effect<ReadonlyArray<Work>, IndexError>
    readonly workKeys: Effect.Effect<ReadonlyArray<string>, IndexError>
    readonly countWork: (filter: WorkFilter) => Effect.Effect<number, IndexError>
    readonly progressBy: (grouping: Grouping) => Effect.Effect<ReadonlyArray<GroupProgress>, IndexError>
    /** Counts work under every goal that it links to, or under null. Cancelled and archived work is left out. */
    readonly completionsByGoal: Effect.Effect<ReadonlyArray<GoalCount>, IndexError>
    /** In file order. */
    readonly facts: <Kind extends keyof Projected>(
      kind: Kind,
      keys?: ReadonlyArray<string>
    ) => Effect.Effect<ReadonlyArray<Projected[Kind]>, IndexError>
    /** Every word must occur. The text is never query syntax. */
    readonly search: (query: {
      readonly text?: string
      readonly kind?: FactKind
      readonly status?: string
      readonly work?: string
      readonly limit: number
      readonly offset?: number
    }) => Effect.Effect<{ readonly hits: ReadonlyArray<SearchHit>; readonly total: number }, IndexError>

    /** Keeps every other AWR process from writing this checkout's ledgers. Take it before a journal transaction. */
    readonly exclusively: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | IndexError, R>
    /** Runs `body`, which may refresh and query the index, and then undoes whatever it stored there. */
    readonly withoutKeeping: <A, E, R>(body: Effect.Effect<A, E, R>) => Effect.Effect<A, E | IndexError, R>
    /** The files of the ledgers as they are now, whether or not they can be read. */
    readonly ledgerFiles: Effect.Effect<ReadonlyArray<LedgerFile>, ProjectError>
    /** The items of a plan that is written as a Markdown checklist. */
    readonly readPlan: (name: string, text: string) => Effect.Effect<ReadonlyArray<PlannedItem>, SourceFault>
    /** Works out an edit of the indexed text. Writes nothing. For a ledger that is only read, the refusal has the text to paste. */
    readonly patch: (
      source: Source,
      edit: LedgerEdit
    ) => Effect.Effect<Patch, IndexError | MutationUnsupported | SourceConflict | RuleViolation>
  }
>() {}
