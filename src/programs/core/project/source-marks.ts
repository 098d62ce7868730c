// Keeps the journal told of source changes, so that the project revision counts them.
import * as Effect from "effect/Effect"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { put } from "../../../services/domain/journal/records.ts"
import { limits } from "../../../services/domain/limits.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import type { Work } from "../../../services/domain/sources/projection.ts"
import { someOf } from "../../../services/domain/text/wording.ts"

const manifestId = "manifest"

/** Gives the index the journal's source revisions, and returns the sources that the journal has yet to hear of. */
export const compareMarks = Effect.gen(function* () {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const marks = yield* journal.list("source", { key: (yield* Workspace).checkout })
  yield* index.noteRevisions(new Map(marks.map((mark) => [mark.source_id, mark.source_revision])))
  const manifest = { id: manifestId, path: manifestPath, fingerprint: `sha256:${hashOf(yield* index.project)}` }
  const unmarked = [manifest, ...(yield* index.sources)].flatMap(({ id, path, fingerprint }) => {
    const mark = marks.find(({ source_id }) => source_id === id)
    return fingerprint === null || fingerprint === mark?.fingerprint
      ? []
      : [{ id, path, fingerprint, source_revision: (mark?.source_revision ?? 0) + 1 }]
  })
  return { unmarked, isShared: (yield* journal.count("source")) > marks.length }
})

/** Outcomes that this checkout's ledger has just come to agree with. From now on the ledger decides. */
const outcomesNowRecorded = Effect.fnUntraced(function* (changes: ReadonlyArray<string>) {
  const { checkout } = yield* Workspace
  const keys = changes.filter((name) => name.startsWith("work:")).map((name) => name.slice("work:".length))
  const outcomes = (yield* (yield* Journal).list("outcome", { ids: keys })).filter(
    ({ recorded_in }) => !recorded_in.includes(checkout)
  )
  const items = yield* (yield* SourceIndex).work({ keys: outcomes.map(({ id }) => id) })
  const agrees = (work: Work) => work.pending === null
  const stated = new Map(items.filter(agrees).map((work) => [work.external_key, work.status as string]))
  return outcomes
    .filter(({ id, state }) => stated.get(id) === state)
    .map((outcome) => put("outcome", { ...outcome, recorded_in: [...outcome.recorded_in, checkout] }))
})

/** Call it in a transaction under the index's lock, so that the changes it reads belong to the fingerprints it records. */
export const markSources = Effect.fnUntraced(function* (repeated_titles: ReadonlyArray<string>) {
  const journal = yield* Journal
  const index = yield* SourceIndex
  const { checkout } = yield* Workspace
  const { unmarked } = yield* compareMarks
  if (unmarked.length === 0) return

  const edited = unmarked.filter(({ source_revision }) => source_revision > 1)
  const changes = [...new Set((yield* Effect.forEach(edited, ({ id }) => index.changes(id))).flat())]

  const changed_at = (yield* journal.revision) + 1
  const revisions = new Map((yield* journal.list("fact", { ids: changes })).map((it) => [it.id, it.revision]))
  const paths = (edited.length > 0 ? edited : unmarked).map(({ path }) => path)
  yield* journal.record({
    event_type: edited.length > 0 ? "source.changed" : "source.registered",
    summary: `${edited.length > 0 ? "Changed" : "Registered"}: ${someOf(paths)}`,
    importance: "low",
    payload: { checkout, sources: paths, changed_entities: changes.slice(0, limits.sample), count: changes.length },
    puts: [
      ...unmarked.map(({ id, fingerprint, source_revision }) =>
        put("source", {
          id: `${checkout}/${id}`,
          checkout,
          source_id: id,
          fingerprint,
          source_revision,
          changed_at,
          ...(repeated_titles.length > 0 && { repeated_titles })
        })
      ),
      ...changes.map((id) => put("fact", { id, revision: (revisions.get(id) ?? 1) + 1, changed_at })),
      ...(yield* outcomesNowRecorded(changes))
    ]
  })
  yield* compareMarks
})

/** Adds each fact's own revision, which the journal keeps so that it outlives the index. */
export const withRevisions = Effect.fnUntraced(function* <Fact extends { readonly external_key: string }>(
  kind: string,
  facts: ReadonlyArray<Fact>
) {
  const ids = facts.map(({ external_key }) => `${kind}:${external_key}`)
  const revisions = new Map((yield* (yield* Journal).list("fact", { ids })).map((it) => [it.id, it.revision]))
  return facts.map((fact) => ({ ...fact, revision: revisions.get(`${kind}:${fact.external_key}`) ?? 1 }))
})
