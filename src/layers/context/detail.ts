// Gathers what lies around a task in the project's files. Nothing here fails: what cannot be read is left out.
import * as Effect from "effect/Effect"
import { posix } from "node:path"
import type { Detail } from "../../services/domain/context/dossier.ts"
import { labelDefinedBy, labelKey } from "../../services/domain/context/labels.ts"
import { citedIdIn, isMarkdown, type References, referencesIn } from "../../services/domain/context/references.ts"
import type { Work } from "../../services/domain/sources/projection.ts"
import { entriesOf, readDocument } from "./documents.ts"
import { type Found, quotesOf } from "./excerpts.ts"
import { type Library, openLibrary } from "./library.ts"
import { documentsBeside, ruleFilesFor } from "./named-files.ts"
import { followLabel, followLink, sectionsAbout } from "./resolve.ts"

const most = { links: 20, labels: 100, neighbours: 30 }

/** The index keeps a link's text but not its target, so the task's own lines are read again. */
const referencesOf = Effect.fnUntraced(function* (library: Library, work: Work) {
  const { path, start_line, end_line } = work.source_ref
  // One line of JSON may hold other tasks too.
  const list = yield* isMarkdown(path) ? library.read(path) : readDocument(path, () => end_line > start_line)
  const lines = list?.lines.slice(start_line - 1, end_line) ?? []
  const fields = [work.title, work.summary ?? "", work.next_action ?? "", ...work.acceptance, ...work.tags]
  return referencesIn([lines.join("\n"), ...fields], list?.lines.join("\n"))
})

const follow = Effect.fnUntraced(function* (
  library: Library,
  work: Work,
  { links, labels }: References,
  documents: ReadonlyArray<string>
) {
  const list = work.source_ref.path
  const distinctLinks = [...new Map(links.map((link) => [`${link.path}#${link.anchor}`, link])).values()]
  const found: Array<Found> = []
  for (const link of distinctLinks.slice(0, most.links)) found.push(...(yield* followLink(library, work, link)))

  // An ID like the task's own or a dependency's names another task.
  const taskKinds = [work.external_key, ...work.depends_on.map(({ key }) => key)].map(
    (key) => labelDefinedBy(citedIdIn(key))?.kind
  )
  const cited = [...new Map(labels.map((label) => [labelKey(label), label])).values()]
  if (cited.length === 0) return found
  const folder = posix.dirname(list)
  const ownId = labelDefinedBy(citedIdIn(work.external_key))
  // In a folder of one file per task, the neighbours define only their own "AC1".
  const isOwnFile =
    ownId !== undefined && posix.basename(list).toLowerCase().includes(citedIdIn(work.external_key).toLowerCase())
  const neighbours = (isOwnFile ? [] : yield* entriesOf(folder))
    .map(({ name }) => posix.join(folder, name))
    .filter((path) => isMarkdown(path) && path !== list)
    .slice(0, most.neighbours)
  const named = [...documents.filter(isMarkdown), ...found.map(({ document }) => document.path)].filter(
    (path) => path !== list
  )
  const anywhere = [...new Set([...named, ...neighbours, list])]
  const passages: Array<Found> = []
  for (const label of cited.slice(0, most.labels)) {
    const isOwn = ownId !== undefined && labelKey(label) === labelKey(ownId)
    const paths = isOwn ? named : taskKinds.includes(label.kind) ? [] : anywhere
    passages.push(...(yield* followLabel(library, work, label, paths)))
  }
  return [...passages, ...found]
})

const findCited = Effect.fnUntraced(function* (work: Work, parent: Work | undefined, documents: ReadonlyArray<string>) {
  if (work.withheld) return []
  const library = yield* openLibrary
  const citedBy = (item: Work) =>
    Effect.flatMap(referencesOf(library, item), (references) => follow(library, item, references, documents))
  const own = [...(yield* sectionsAbout(library, work)), ...(yield* citedBy(work))]
  if (own.some(({ kind }) => kind === "passage")) return own
  const inherited = parent && !parent.withheld ? yield* citedBy(parent) : []
  if (inherited.length > 0) return [...own, ...inherited]
  // Spec Kit names the story in the heading, and not every list repeats it on each task.
  const { labels } = referencesIn([work.section ?? ""])
  const stories = { links: [], labels: labels.filter(({ kind }) => kind === "US" || kind === "REQ") }
  return [...own, ...(yield* follow(library, work, stories, documents))]
})

export const gatherDetail = Effect.fnUntraced(function* (work: Work, parent: Work | undefined, budget: number) {
  const list = work.source_ref.path
  const documents = yield* documentsBeside(list)
  const isFeatureList = list.includes("/") || /^tasks\./i.test(list)
  return {
    quotes: quotesOf(yield* findCited(work, parent, documents), budget),
    documents: isFeatureList ? documents : [],
    ruleFiles: yield* ruleFilesFor(list)
  } satisfies Detail
})
