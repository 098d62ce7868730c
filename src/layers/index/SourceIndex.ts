import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Exit from "effect/Exit"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { Freshness } from "../../services/Call.ts"
import { Files } from "../../services/Files.ts"
import { Git } from "../../services/Git.ts"
import { type Followed, type Overlay, SourceIndex } from "../../services/SourceIndex.ts"
import type { Supervisor } from "../../services/Supervisor.ts"
import { Workspace } from "../../services/Workspace.ts"
import { NotInitialized, SourceFault, SourceStale } from "../../services/domain/errors.ts"
import { limits } from "../../services/domain/limits.ts"
import { survey, withClashes, type Overview } from "../../services/domain/readiness/survey.ts"
import { manifestPath, type Project } from "../../services/domain/sources/manifest.ts"
import { capturedServices, perCall } from "../lifetimes.ts"
import { IndexFile } from "./IndexFile.ts"
import { decodeManifest, projectOf } from "./manifest.ts"
import type { Readings } from "./reading/preview.ts"
import { examineAll, newSurveyBasis, sourceRows, statesOf, updateSources, updateSurvey } from "./refresh.ts"
import { completionsByGoal, progressBy } from "./tables/progress.ts"
import { indexQueries } from "./tables/queries.ts"
import { indexPath } from "./tables/schema.ts"
import { tunedFor } from "./v8-tuning.ts"

const staleSources = (project: Project, ids: ReadonlyArray<string>) => {
  const paths = project.sources.filter(({ id }) => ids.includes(id)).map(({ path }) => path)
  return new SourceStale({
    message: `The index is behind ${paths.join(", ") || manifestPath}.`,
    hint: "Run `awr source reindex`, and ask again.",
    details: { sources: paths }
  })
}

const emptyOverview = ({ profile }: Project) =>
  survey({ work: [], goals: [], planKeys: [] }, { sources: [], profile, outcomes: [], checkout: "", now: 0 }).overview

export const SourceIndexLive = Layer.scoped(
  SourceIndex,
  Effect.gen(function* () {
    const provide = Effect.provide(yield* capturedServices<Files | Git | Supervisor | Workspace>())
    const files = yield* Files
    const { root } = yield* Workspace
    const indexFile = yield* IndexFile
    const { parsing } = indexFile

    const notInitialized = Effect.flatMap(
      (yield* Git).keptSetup,
      (kept) => new NotInitialized({ root, former_root: kept?.root })
    )

    let manifest: { readonly text: string; readonly project: Project } | undefined
    const project = Effect.gen(function* () {
      const text = yield* files.readText(manifestPath, limits.manifestBytes)
      if (manifest?.text !== text) {
        manifest = { text, project: yield* projectOf(root, yield* decodeManifest(manifestPath, text)) }
      }
      return manifest.project
    }).pipe(Effect.catchTag("NotFound", () => notInitialized))

    // The manifest comes first, so that an uninitialized folder stays empty.
    const open = Effect.all({ project, database: indexFile.open })

    const loadView = Effect.gen(function* () {
      const { project, database } = yield* open
      const [row] = yield* database.query((sql) => sql<{ overview: string }>`SELECT overview FROM survey`)
      const overview: Overview = row ? JSON.parse(row.overview) : emptyOverview(project)
      return {
        project,
        database,
        overview,
        sources: withClashes(statesOf(project, yield* sourceRows(database)), overview)
      }
    })
    interface CallState {
      loaded?: Effect.Effect.Success<typeof loadView>
      revisions: ReadonlyMap<string, number>
      readonly previewed: Readings
    }
    const ofCall = yield* perCall(Effect.sync((): CallState => ({ revisions: new Map(), previewed: new Map() })))
    const view = Effect.gen(function* () {
      const call = yield* ofCall
      const loaded = (call.loaded ??= yield* parsing(loadView))
      const sources = loaded.sources.map((source) => ({
        ...source,
        source_revision: call.revisions.get(source.id) ?? 0
      }))
      return { ...loaded, sources }
    })
    const forgetView = Effect.map(ofCall, (call) => void delete call.loaded)

    const outdated = Effect.gen(function* () {
      const current = yield* project
      if (Option.isNone(yield* files.stat(indexPath))) return current.sources.map(({ id }) => id)
      return (yield* examineAll(yield* indexFile.open, current)).outdated
    }).pipe(provide)

    const update = Effect.fnUntraced(function* <E>(overlay: Overlay<E>, force: boolean) {
      const { project, database } = yield* open
      // The usual case takes no lock.
      const seen = yield* examineAll(database, project, force)
      if (seen.outdated.length === 0 && seen.settled && !(yield* newSurveyBasis(database, project, overlay))) return []
      const indexing = Effect.tap(updateSources(database, project, overlay, seen, force), () =>
        updateSurvey(database, project, overlay)
      )
      return yield* tunedFor(seen.changedBytes, database.transact(indexing))
    })

    const verify = Effect.fnUntraced(function* <E>(overlay: Overlay<E>) {
      const behind = yield* outdated
      if (behind.length > 0) return yield* staleSources(yield* project, behind)
      const { project: current, database } = yield* open
      if (yield* newSurveyBasis(database, current, overlay)) {
        // Another checkout has moved the journal on. This transaction is never committed: it ends with the call.
        yield* database.execute("BEGIN IMMEDIATE")
        yield* updateSurvey(database, current, overlay)
      }
      return []
    })

    const queries = indexQueries(view)
    return SourceIndex.of({
      workKeys: queries.workKeys,
      countWork: queries.countWork,
      work: (filter, page) => parsing(queries.work(filter, page)),
      facts: (kind, keys) => parsing(queries.facts(kind, keys)),
      search: (query) => parsing(queries.search(query)),
      project,
      decodeManifest,
      outdated,
      brokenPages: Effect.zipRight(project, indexFile.brokenPages),
      sources: Effect.map(view, ({ sources }) => sources),
      overview: Effect.map(view, ({ overview }) => overview),

      preview: Effect.fnUntraced(function* (manifest, unwritten) {
        const { previewProject } = yield* Effect.promise(() => import("./reading/preview.ts"))
        return yield* provide(previewProject(yield* projectOf(root, manifest), unwritten, (yield* ofCall).previewed))
      }),

      workIn: Effect.fnUntraced(function* (copy, manifest) {
        const { workInCopy } = yield* Effect.promise(() => import("./reading/preview.ts"))
        return yield* provide(workInCopy(copy, yield* projectOf(copy, manifest)))
      }),

      refresh: (overlay, { force = false } = {}) =>
        Effect.gen(function* () {
          const refreshing = (yield* Freshness) === "source_refresh"
          return { reread: refreshing ? yield* update(overlay, force) : yield* verify(overlay) }
        }).pipe(parsing, provide, Effect.ensuring(forgetView)),

      changes: Effect.fnUntraced(function* (sourceId) {
        const [row] = yield* (yield* open).database.query(
          (sql) => sql<{ changes: string }>`SELECT changes FROM sources WHERE id = ${sourceId}`
        )
        return JSON.parse(row?.changes ?? "[]")
      }, parsing),

      noteRevisions: (noted) => Effect.map(ofCall, (call) => void (call.revisions = noted)),

      noteJournal: Effect.fnUntraced(function* (place) {
        yield* (yield* open).database.query((sql) => sql`INSERT OR IGNORE INTO journals VALUES (${place})`)
      }),

      hasUsedJournal: Effect.fnUntraced(function* (place) {
        const { database } = yield* open
        return (yield* database.query((sql) => sql`SELECT place FROM journals WHERE place = ${place}`)).length > 0
      }),

      // What the body indexed stays indexed when the body fails: the journal may have been told of it.
      exclusively: <A, E, R>(body: Effect.Effect<A, E, R>) =>
        Effect.flatMap(open, ({ database }) => {
          let failure: Exit.Exit<A, E> | undefined
          const noted = Effect.tap(Effect.exit(body), (outcome) => {
            if (Exit.isFailure(outcome)) failure = outcome
          })
          // The body's failure says what became of a write, so it outranks a failure to commit the index.
          return database.transact(Effect.zipRight(forgetView, noted)).pipe(
            Effect.catchAll((error) => (failure ? Effect.succeed(failure) : error)),
            Effect.flatten
          )
        }),

      // A transaction that fails is rolled back, so the body's outcome travels as the failure.
      withoutKeeping: (body) =>
        Effect.flatMap(open, ({ database }) =>
          database.transact(
            Effect.flatMap(Effect.exit(body), (outcome) => Effect.fail({ _tag: "Undone" as const, outcome }))
          )
        ).pipe(
          Effect.catchTag("Undone", ({ outcome }) => outcome),
          Effect.ensuring(forgetView)
        ),

      keepMemo: Effect.fnUntraced(function* (name, value) {
        yield* (yield* open).database.query(
          (sql) => sql`INSERT OR REPLACE INTO memos VALUES (${name}, ${JSON.stringify(value)})`
        )
      }),

      memo: Effect.fnUntraced(function* (name) {
        const [row] = yield* (yield* open).database.query(
          (sql) => sql<{ value: string }>`SELECT value FROM memos WHERE name = ${name}`
        )
        return row && JSON.parse(row.value)
      }, parsing),

      followed: Effect.flatMap(open, ({ database }) =>
        database.query((sql) => sql<Followed>`SELECT sources, revision FROM followed`)
      ).pipe(Effect.map(([row]) => row)),
      lists: Effect.gen(function* () {
        const { readLists } = yield* Effect.promise(() => import("./tables/followed.ts"))
        const { project, database } = yield* open
        return yield* parsing(readLists(database, project))
      }),
      progressBy: (grouping) => Effect.flatMap(open, ({ database }) => progressBy(database, grouping)),

      completionsByGoal: Effect.flatMap(view, ({ database, overview }) =>
        completionsByGoal(database, overview.archived > 0)
      ),

      ledgerFiles: Effect.gen(function* () {
        const { ledgerFilesOf } = yield* Effect.promise(() => import("./reading/ledger-files.ts"))
        return yield* provide(ledgerFilesOf(yield* project))
      }),
      readPlan: Effect.fnUntraced(function* (path, text) {
        const { readPlan } = yield* Effect.promise(() => import("../formats/markdown/plan.ts"))
        return yield* Either.mapLeft(readPlan(text), (fault) => new SourceFault({ path, fault }))
      }),
      patch: Effect.fnUntraced(function* (source, edit) {
        const [{ patchLedger }, { pieceCache }] = yield* Effect.promise(() =>
          Promise.all([import("./patch.ts"), import("./tables/pieces.ts")])
        )
        const { project, database, sources } = yield* view
        const [work] = edit._tag === "Update" ? yield* parsing(queries.work({ keys: [edit.key] })) : []
        return yield* provide(
          patchLedger(source, edit, {
            project,
            fingerprint: sources.find(({ id }) => id === source.id)?.fingerprint ?? null,
            file: work?.source_ref.path,
            item: work && { ...work, line: work.source_ref.start_line },
            remembered: work && [work.external_key],
            cached: (yield* pieceCache(database, source.id)).cached
          })
        )
      })
    })
  })
)
