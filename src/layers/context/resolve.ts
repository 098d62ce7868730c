// Follows one reference to its passage.
import * as Effect from "effect/Effect"
import { posix } from "node:path"
import { holdsRequirements, isHostFile } from "../../services/domain/context/companions.ts"
import { asCriterion, type Label, labelKey, requirementSpellings } from "../../services/domain/context/labels.ts"
import { citedIdIn, headingCarries, type Link } from "../../services/domain/context/references.ts"
import type { Work } from "../../services/domain/sources/projection.ts"
import type { Found } from "./excerpts.ts"
import type { Library } from "./library.ts"
import type { Range } from "./passages.ts"

/** A task is not quoted to itself. */
const holdsWork = ({ source_ref }: Work, path: string, { line, endLine }: Range) =>
  path === source_ref.path && line <= source_ref.end_line && source_ref.start_line <= endLine

export const followLink = Effect.fnUntraced(function* (library: Library, work: Work, { path, anchor }: Link) {
  const list = work.source_ref.path
  const fromRoot = posix.join(".", path)
  const fromList = path.startsWith("/") ? fromRoot : posix.join(posix.dirname(list), path)
  const document = (yield* library.read(path === "" ? list : fromList)) ?? (path && (yield* library.read(fromRoot)))
  if (!document || (anchor === undefined && (document.path === list || isHostFile(document.path)))) return []
  const parsed = yield* library.parse(document)
  if (parsed === undefined) return []
  const passage = anchor === undefined ? parsed.whole : parsed.anchored(anchor)
  if (passage ? holdsWork(work, document.path, passage) : path === "") return []
  const kind = anchor === undefined ? "opening" : passage ? "passage" : "no_section"
  return [{ kind, document, passage: passage ?? parsed.whole, comments: parsed.comments } satisfies Found]
})

/** The first of `paths` to define the label has the word. */
export const followLabel = Effect.fnUntraced(function* (
  library: Library,
  work: Work,
  label: Label,
  paths: ReadonlyArray<string>
) {
  for (const path of paths) {
    const document = yield* library.read(path)
    if (document === undefined) continue
    const keys = yield* library.labelsIn(document)
    for (const spelling of holdsRequirements(posix.basename(path)) ? requirementSpellings(label) : [label]) {
      if (![spelling, asCriterion(spelling)?.of].some((it) => it && keys.has(labelKey(it)))) continue
      const parsed = yield* library.parse(document)
      const passage = parsed?.labelled(spelling)
      if (parsed && passage && !holdsWork(work, path, passage)) {
        return [{ kind: "passage", document, passage, comments: parsed.comments } satisfies Found]
      }
    }
  }
  return []
})

/** The sections of the list's own file whose heading carries the task's ID. */
export const sectionsAbout = Effect.fnUntraced(function* (library: Library, work: Work) {
  const { path, start_line, end_line } = work.source_ref
  const document = yield* library.read(path)
  const carries = headingCarries(citedIdIn(work.external_key), work.title)
  const isCandidate = (text: string, at: number) =>
    (at + 1 < start_line || at + 1 > end_line) && /^ {0,3}#/.test(text) && carries(text)
  const parsed = document?.lines.some(isCandidate) ? yield* library.parse(document) : undefined
  if (!document || !parsed) return []
  return parsed
    .headed(carries)
    .filter((passage) => !holdsWork(work, path, passage))
    .filter(({ line }, _, all) => !all.some((outer) => outer.line < line && line <= outer.endLine))
    .map((passage): Found => ({ kind: "passage", document, passage, comments: parsed.comments }))
})
