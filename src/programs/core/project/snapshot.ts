// The first step of every operation: bring the index and the journal in line with the files.
import * as Context from "effect/Context"
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import { Freshness } from "../../../services/Call.ts"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { placeOf, SourceFault } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { Diagnostic } from "../../../services/domain/sources/facts.ts"
import { isAuthority } from "../../../services/domain/sources/projection.ts"
import { plural } from "../../../services/domain/text/wording.ts"
import { knownProofs } from "../../../services/proofs.ts"
import { refuseLostJournal, rememberJournal } from "../journal/loss.ts"
import { proofStamp } from "../proof/known.ts"
import { pendingProposals, settleByHash } from "../writes/proposals.ts"
import { followIdentities, isFollowingDue, openDoubts, outcomesAsWorded } from "./identity.ts"
import { compareMarks } from "./source-marks.ts"

/** Changes whenever the journal has something new to say of where work stands. */
export const overlayStamp = Effect.gen(function* () {
  const { stamp } = yield* Journal
  const outcomes = yield* stamp("outcome")
  return outcomes + (yield* stamp("placement")) + (yield* proofStamp(outcomes))
})

export const journalOverlay = Effect.map(
  Effect.all([Journal, Workspace, SourceIndex, Files, Git]),
  ([journal, workspace, index, files, git]) => {
    const provided = Effect.provide(
      Context.make(Journal, journal).pipe(
        Context.add(Workspace, workspace),
        Context.add(SourceIndex, index),
        Context.add(Files, files),
        Context.add(Git, git)
      )
    )
    return {
      stamp: provided(overlayStamp),
      // Another process may have followed a task since the call last read the names.
      outcomes: Effect.zipRight(journal.taskNames, provided(outcomesAsWorded)),
      proofs: provided(knownProofs),
      doubts: provided(openDoubts),
      remembered: Effect.map(
        Effect.all([
          journal.list("outcome", { open: true }),
          journal.list("claim", { open: true }),
          journal.list("parking", { open: true })
        ]),
        ([outcomes, ...taken]) => [...outcomes.map(({ id }) => id), ...taken.flat().map(({ work }) => work)]
      )
    }
  }
)

export const takeSnapshot = Effect.fnUntraced(function* (options: { cached?: boolean; force?: boolean } = {}) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const project = yield* index.project
  const overlay = yield* journalOverlay
  const basis = options.cached ? ("cached" as const) : yield* Freshness

  let stamp = basis === "source_refresh" ? yield* overlay.stamp : ""
  const { reread } = options.cached ? { reread: [] } : yield* index.refresh(overlay, options)
  const { unmarked, isShared } = yield* compareMarks
  yield* journal.taskNames
  if (unmarked.length > 0) yield* refuseLostJournal
  const isBehind =
    basis === "source_refresh" &&
    (unmarked.length > 0 || (yield* pendingProposals).length > 0 || (yield* isFollowingDue(isShared)))
  if (isBehind) {
    // Writers hold this lock from intent to outcome, so whatever is still pending under it has lost its writer.
    yield* index.exclusively(
      Effect.gen(function* () {
        const settled = yield* Effect.forEach(yield* pendingProposals, settleByHash)
        if (settled.length > 0) yield* index.refresh(overlay)
        const { hasMoved, keep } = yield* journal.transact(followIdentities(isShared))
        yield* keep
        if (!hasMoved) return
        stamp = yield* overlay.stamp
        yield* index.refresh(overlay)
      })
    )
  }
  if (basis === "source_refresh") yield* rememberJournal
  return {
    project,
    basis,
    reread,
    /** The outcomes that it has taken into account, at the least. */
    stamp,
    /** Other checkouts use the journal too. */
    isShared,
    sources: yield* index.sources,
    overview: yield* index.overview,
    revision: yield* journal.revision
  }
})

export type Snapshot = Effect.Effect.Success<ReturnType<typeof takeSnapshot>>

const SourceNote = Schema.Struct({ ...Diagnostic.fields, source_id: Schema.String, path: Schema.String })

/** The fields that every query's output begins with. */
export const queryFields = {
  ok: Schema.Boolean,
  project_revision: Schema.Number,
  freshness_basis: Schema.Literal("source_refresh", "source_verified_readonly", "cached"),
  source_refresh_performed: Schema.Boolean,
  read_only: Schema.Boolean,
  source_issues: Schema.Array(Schema.Struct({ ...SourceNote.fields, blocking: Schema.Boolean })),
  source_warnings: Schema.Array(SourceNote),
  source_warning_total: Schema.Number,
  snapshot: Schema.Struct({ project_id: Schema.String, project_revision: Schema.Number })
}
export type QueryResult = Schema.Struct.Type<typeof queryFields>

export const queryResult = ({ project, revision, basis, sources }: Snapshot): QueryResult => {
  const source_issues = sources.flatMap((source) =>
    source.fault ? [{ ...source.fault, source_id: source.id, path: source.path, blocking: isAuthority(source) }] : []
  )
  return {
    ok: !source_issues.some(({ blocking }) => blocking),
    project_revision: revision,
    freshness_basis: basis,
    source_refresh_performed: basis === "source_refresh",
    read_only: basis !== "source_refresh",
    source_issues,
    source_warnings: sources
      .flatMap(({ id, path, warnings }) => warnings.map((warning) => ({ ...warning, source_id: id, path })))
      .slice(0, limits.sample),
    source_warning_total: sources.reduce((total, { warning_total }) => total + warning_total, 0),
    snapshot: { project_id: project.id, project_revision: revision }
  }
}

/** A query still shows the last good facts of an unreadable authority, but it does not succeed. */
export const unreadableSource = ({ source_issues }: Pick<QueryResult, "source_issues">) => {
  const issue = source_issues.find(({ blocking }) => blocking)
  return issue && new SourceFault({ path: issue.path, fault: issue })
}

export const sourceNotes = (result: QueryResult) => [
  ...(result.ok ? [] : ["", "A source cannot be read, so this shows its last good state, if it has had one here."]),
  ...result.source_issues.flatMap((issue) =>
    issue.blocking ? [] : ["", `${placeOf(issue.path, issue)}: ${issue.message}`]
  ),
  ...(result.source_warning_total > 0
    ? ["", `${plural(result.source_warning_total, "warning")} about the sources: awr source list`]
    : [])
]
