// Decides which sources have changed, rereads those, and surveys the project again if that is due.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Files } from "../../services/Files.ts"
import type { Overlay } from "../../services/SourceIndex.ts"
import { Workspace } from "../../services/Workspace.ts"
import { hashOf } from "../../services/domain/hash.ts"
import { survey } from "../../services/domain/readiness/survey.ts"
import { reviewsFolder } from "../../services/domain/secrets/review.ts"
import type { Diagnostic } from "../../services/domain/sources/facts.ts"
import type { Project, Source } from "../../services/domain/sources/manifest.ts"
import { unreadState, type SourceState } from "../../services/domain/sources/projection.ts"
import type { Database } from "../sql/database.ts"
import { loadSource, signatureOf, type Content } from "./reading/source-files.ts"

/** File times tick coarsely: until a file has rested this long, another edit could leave its signature the same. */
const restMs = 2000

interface SourceRow {
  readonly id: string
  readonly config: string
  readonly trusted: string | null
  readonly seen: string | null
  readonly state: string
}

const writes = Effect.promise(() => import("./tables/writes.ts"))
const surveyTables = Effect.promise(() => import("./tables/survey.ts"))

export const sourceRows = (database: Database) =>
  Effect.map(
    database.query((sql) => sql<SourceRow>`SELECT id, config, trusted, seen, state FROM sources`),
    (rows) => new Map(rows.map((row) => [row.id, row]))
  )

export const statesOf = (project: Project, rows: ReadonlyMap<string, SourceRow>) =>
  project.sources.map((source): SourceState => {
    const row = rows.get(source.id)
    return row ? JSON.parse(row.state) : unreadState(source)
  })

interface Examination {
  readonly source: Source
  readonly config: string
  readonly trusted: string | null
  readonly seen: string | null
  /** Present when the source differs from what is indexed. */
  readonly change?: Either.Either<Content, Diagnostic>
}

const examine = Effect.fnUntraced(function* (
  project: Project,
  source: Source,
  row: SourceRow | undefined,
  reviews: unknown
) {
  const config = hashOf([source, project.authorizedRoots, reviews])
  // File times come from the real clock, whatever clock the program runs on.
  const now = Date.now()
  const { signature, changedAt } = yield* signatureOf(project, source)
  const trusted = now - changedAt > restMs ? signature : null
  const known = row?.config === config ? row : undefined
  if (signature !== null && known?.trusted === signature) return { source, ...known } satisfies Examination

  const content = yield* Effect.either(loadSource(project, source))
  const seen = Either.match(content, { onLeft: hashOf, onRight: ({ fingerprint }) => fingerprint })
  const examination = { source, config, seen, trusted: Either.isRight(content) ? trusted : null }
  return known?.seen === seen ? examination : { ...examination, change: content }
})

/** Looks at every source and writes nothing. */
export const examineAll = Effect.fnUntraced(function* (database: Database, project: Project, force = false) {
  const rows = yield* sourceRows(database)
  // A review that arrives or goes changes what may be read, though no source has changed.
  const reviews = yield* Effect.orElseSucceed((yield* Files).list(reviewsFolder), () => [])
  const examined: ReadonlyArray<Examination> = yield* Effect.forEach(project.sources, (source) =>
    examine(project, source, force ? undefined : rows.get(source.id), reviews)
  )
  const removed = [...rows.keys()].filter((id) => !project.sources.some((source) => source.id === id))
  return {
    rows,
    examined,
    removed,
    outdated: [...examined.filter(({ change }) => change).map(({ source }) => source.id), ...removed],
    changedBytes: examined
      .flatMap(({ change }) => (change?._tag === "Right" ? change.right.files : []))
      .reduce((sum, { bytes }) => sum + bytes.length, 0),
    settled: examined.every(({ source, trusted }) => rows.get(source.id)?.trusted === trusted)
  }
})

const takeIn = Effect.fnUntraced(function* (
  database: Database,
  { source, config, change }: Required<Examination>,
  row: SourceRow | undefined,
  force: boolean,
  remembered: ReadonlyArray<string>
) {
  const { role, adapter } = source
  const before: SourceState = row ? { ...JSON.parse(row.state), role, adapter } : unreadState(source)
  if (Either.isLeft(change))
    return { state: { ...before, freshness: "unavailable", fault: change.left }, changes: [], surveyed: false }
  const { reread } = yield* Effect.promise(() => import("./reread.ts"))
  return yield* reread(database, source, before, change.right, !force && row?.config === config, remembered)
})

type Examined = Effect.Effect.Success<ReturnType<typeof examineAll>>

/**
 * Call it inside a transaction, with the look that was taken just before. That look stands unless another process has
 * indexed meanwhile. Returns the IDs of the sources that were reread or dropped.
 */
export const updateSources = Effect.fnUntraced(function* <E>(
  database: Database,
  project: Project,
  overlay: Overlay<E>,
  look: Examined,
  force: boolean
) {
  const stands = hashOf([...look.rows]) === hashOf([...(yield* sourceRows(database))])
  const { rows, examined, removed, outdated } = stands ? look : yield* examineAll(database, project, force)
  const outdateSurvey = database.query((sql) => sql`UPDATE survey SET basis = ''`)
  if (removed.length > 0) yield* outdateSurvey
  for (const id of removed) yield* (yield* writes).dropSource(database, id)
  for (const { source, config, trusted, seen, change } of examined) {
    const { id } = source
    if (!change) {
      yield* database.query((sql) => sql`UPDATE sources SET trusted = ${trusted} WHERE id = ${id}`)
      continue
    }
    const { state, changes, surveyed } = yield* takeIn(
      database,
      { source, config, trusted, seen, change },
      rows.get(id),
      force,
      source.adapter === "markdown-ledger-v1" ? yield* overlay.remembered : []
    )
    if (!surveyed) yield* outdateSurvey
    const row = { id, config, trusted, seen, state: JSON.stringify(state), changes: JSON.stringify(changes) }
    yield* database.query((sql) => sql`INSERT OR REPLACE INTO sources ${sql.insert(row)}`)
  }
  return outdated
})

/** The survey's inputs other than the facts. Gives nothing when the stored survey already rests on them. */
export const newSurveyBasis = Effect.fnUntraced(function* <E>(
  database: Database,
  project: Project,
  overlay: Overlay<E>
) {
  const { checkout } = yield* Workspace
  const basis = hashOf([yield* overlay.stamp, checkout, project.profile, project.sources.map(({ id }) => id)])
  const now = yield* Clock.currentTimeMillis
  const [stored] = yield* database.query(
    (sql) => sql<{ basis: string }>`SELECT basis FROM survey WHERE expires > ${now}`
  )
  return stored?.basis === basis ? undefined : basis
})

/** Call it inside a transaction. */
export const updateSurvey = Effect.fnUntraced(function* <E>(database: Database, project: Project, overlay: Overlay<E>) {
  const basis = yield* newSurveyBasis(database, project, overlay)
  if (basis === undefined) return
  const { loadOutlines, storeSurvey } = yield* surveyTables
  const outlines = yield* loadOutlines(
    database,
    project.sources.map(({ id }) => id)
  )
  const result = survey(outlines, {
    sources: statesOf(project, yield* sourceRows(database)),
    profile: project.profile,
    outcomes: yield* overlay.outcomes,
    proofs: yield* overlay.proofs,
    doubts: yield* overlay.doubts,
    checkout: (yield* Workspace).checkout,
    now: yield* Clock.currentTimeMillis
  })
  yield* storeSurvey(database, result, basis)
})
