import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { noFacts, type Place } from "../../services/domain/facts.ts"
import type { Project, Source } from "../../services/domain/manifest.ts"
import { outlineGoal, outlineWork } from "../../services/domain/outline.ts"
import { unreadState } from "../../services/domain/projection.ts"
import { survey, withClashes } from "../../services/domain/survey.ts"
import { bodyOf, parseSource, readState } from "./reading.ts"
import { contentOf, loadSource } from "./source-files.ts"

const readInMemory = Effect.fnUntraced(function* (project: Project, source: Source, unwritten: string | undefined) {
  const unread = { ...unreadState(source), facts: noFacts }
  const content = yield* Effect.either(
    unwritten === undefined
      ? loadSource(project, source)
      : Effect.succeed(contentOf(source, [{ path: source.path, bytes: Buffer.from(unwritten) }]))
  )
  if (Either.isLeft(content)) return { ...unread, fault: content.left }
  return yield* Effect.match(parseSource(source, content.right), {
    onFailure: (fault) => ({ ...unread, freshness: "stale" as const, fault }),
    onSuccess: (facts) => ({ ...readState(unread, content.right, facts), facts })
  })
})

/** Reads and surveys a project as the index would, and keeps nothing. */
export const previewProject = Effect.fnUntraced(function* (
  project: Project,
  unwritten: Readonly<Record<string, string>>
) {
  const sources = yield* Effect.forEach(project.sources, (source) =>
    readInMemory(project, source, unwritten[source.path])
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
    { sources, profile: project.profile, outcomes: [], checkout: "" }
  )
  return { project, sources: withClashes(sources, overview), overview }
})
