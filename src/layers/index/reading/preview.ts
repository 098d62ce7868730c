import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import { Workspace } from "../../../services/Workspace.ts"
import { SourceFault } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { outlineGoal, outlineWork } from "../../../services/domain/readiness/outline.ts"
import { survey, withClashes } from "../../../services/domain/readiness/survey.ts"
import { noFacts, type Diagnostic, type Facts, type Place } from "../../../services/domain/sources/facts.ts"
import type { Project, Source } from "../../../services/domain/sources/manifest.ts"
import { unreadState } from "../../../services/domain/sources/projection.ts"
import { FilesLive } from "../../files/Files.ts"
import { bodyOf, parseSource, readState } from "./reading.ts"
import { loadSource, sourceContent } from "./source-files.ts"

/** The sources that were parsed already, by their settings and content. `init` asks about each several times. */
export type Readings = Map<string, Either.Either<Facts, Diagnostic>>

const readInMemory = Effect.fnUntraced(function* (
  project: Project,
  source: Source,
  unwritten: string | undefined,
  readings: Readings
) {
  const unread = { ...unreadState(source), facts: noFacts }
  const content = yield* Effect.either(
    unwritten === undefined
      ? loadSource(project, source)
      : Effect.succeed(sourceContent(source, [{ path: source.path, bytes: Buffer.from(unwritten) }]))
  )
  if (Either.isLeft(content)) return { ...unread, fault: content.left }
  const name = hashOf([source, content.right.fingerprint])
  const reading = readings.get(name) ?? (yield* Effect.either(parseSource(source, content.right)))
  readings.set(name, reading)
  return Either.match(reading, {
    onLeft: (fault) => ({ ...unread, freshness: "stale" as const, fault }),
    onRight: (facts) => ({ ...readState(unread, content.right, facts), facts })
  })
})

/** Reads and surveys a project as the index would, and keeps nothing. */
export const previewProject = Effect.fnUntraced(function* (
  project: Project,
  unwritten: Readonly<Record<string, string>>,
  readings: Readings
) {
  const sources = yield* Effect.forEach(project.sources, (source) =>
    readInMemory(project, source, unwritten[source.path], readings)
  )
  const originOf = (source_id: string, fact: { readonly place: Place }) => ({
    origin: { source_id, place: fact.place, hash: bodyOf(fact).hash }
  })
  const { overview } = survey(
    {
      work: sources.flatMap(({ id, facts }) => facts.work.map((it) => ({ ...outlineWork(it), ...originOf(id, it) }))),
      goals: sources.flatMap(({ id, facts }) => facts.goals.map((it) => ({ ...outlineGoal(it), ...originOf(id, it) }))),
      planKeys: sources.flatMap(({ facts }) => facts.plans.map(({ external_key }) => external_key))
    },
    { sources, profile: project.profile, outcomes: [], checkout: "", now: yield* Clock.currentTimeMillis }
  )
  return { project, sources: withClashes(sources, overview), overview }
})

export const workInCopy = Effect.fnUntraced(function* (root: string, project: Project) {
  const there = Layer.provideMerge(FilesLive, Layer.succeed(Workspace, { ...(yield* Workspace), root }))
  const lists = yield* Effect.forEach(
    project.sources.filter(({ domain }) => domain === "ledger"),
    (source) =>
      Effect.flatMap(
        Effect.provide(readInMemory(project, source, undefined, new Map()), Layer.fresh(there)),
        ({ fault, facts }) =>
          fault && fault.rule !== "source_missing"
            ? new SourceFault({ path: source.path, fault })
            : Effect.succeed(facts.work.map((work) => ({ ...work, source })))
      )
  )
  return lists.flat()
})
