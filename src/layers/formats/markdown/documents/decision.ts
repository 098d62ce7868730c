// One decision record as one decision.
import * as Either from "effect/Either"
import { type Diagnostic, type Facts, noFacts } from "../../../../services/domain/sources/facts.ts"
import type { Adapter } from "../../adapter.ts"
import {
  dateIn,
  type DecisionField,
  type Declaration,
  headingName,
  isDeclaration,
  readDeclarations
} from "../items/declarations.ts"
import { linesOf, refusingDeepNesting } from "../syntax/pieces.ts"
import { nameOf, oneLine, splitList, withoutCodeMarks } from "../syntax/text.ts"
import { decisionStatus } from "./decision-status.ts"
import { type LineSpan, spansOf, splitHeading } from "./sections.ts"

/** What two declarations of a field must agree on; nothing when the wording is free. */
const gist = ({ field, value }: Declaration) => {
  if (field === "status") return decisionStatus(value) === "unknown" ? nameOf(value) : decisionStatus(value)
  if (field === "date") return dateIn(value) || undefined
  if (field === "id" || field === "title") return nameOf(value)
  return field === "paths" || field === "affected_keys" ? splitList(value).sort().join() : undefined
}

const contradiction = (declarations: ReadonlyArray<Declaration>): Diagnostic | undefined => {
  const firsts = new Map<DecisionField, Declaration>()
  for (const next of declarations.filter((declaration) => gist(declaration) !== undefined)) {
    const first = firsts.get(next.field) ?? next
    firsts.set(next.field, first)
    if (gist(first) === gist(next)) continue
    return {
      rule: "decision_conflict",
      message: `The ${next.field} is "${oneLine(first.value)}" on line ${first.line} but "${oneLine(next.value)}" on line ${next.line}.`,
      repair: "Keep one of them, or make them agree.",
      line: next.line
    }
  }
  return undefined
}

const statementNames = [
  /^(?:decisions?|decision outcome|the decision|决策|决定|決策|決定|决策内容|决策结果)$/,
  /^(?:what|proposal|resolution|结论)$/
]
const rationaleNames = [
  /^(?:rationale|理由|理由与影响|理由與影響|原因|决策理由)$/,
  /^(?:context|context and problem statement|background|motivation|why|背景|上下文)$/
]
const isSectionName = (span: LineSpan) =>
  /^(?:status|状态|狀態)\s*(?:[:：]|$)/i.test(span.heading?.text ?? "") ||
  [...statementNames, ...rationaleNames].some((name) => name.test(headingName(span)))

/** The first section with one of the names, in their order of preference, with its subsections. */
const sectionText = (sections: ReadonlyArray<LineSpan>, names: ReadonlyArray<RegExp>, lines: ReadonlyArray<string>) => {
  const at = names.map((name) => sections.findIndex((span) => name.test(headingName(span)))).find((found) => found >= 0)
  const heading = sections[at ?? -1]?.heading
  if (heading === undefined) return undefined
  const next = sections.find((span) => span.line > heading.line && (span.heading?.level ?? 0) <= heading.level)
  return (
    lines
      .slice(heading.endLine, (next?.line ?? Infinity) - 1)
      .join("\n")
      .trim() || undefined
  )
}

const openingProse = (opening: ReadonlyArray<LineSpan>, lines: ReadonlyArray<string>) =>
  opening
    .flatMap(({ blocks }) =>
      blocks.filter((block) => block.type === "paragraph" && block.depth === 0 && !isDeclaration(block))
    )
    .map(({ line, endLine }) => lines.slice(line - 1, endLine).join("\n"))
    .join("\n\n") || undefined

const companionFile =
  /^(?:readme(?:[._-].*)?|_?index|toc|summary|(?:(?:adr|madr|rfc|decision|0+|x+|n+)?[._ -]?){0,3}template(?:[._-](?:bare|minimal))*)$/i

const doubtfulStatus = (declared: Declaration | undefined): Diagnostic => ({
  rule: "decision_status_unknown",
  message: declared
    ? `The status "${oneLine(declared.value)}" has no known meaning.`
    : "This decision states no status.",
  repair: 'Write "Status: accepted" under the title, or proposed, rejected, superseded or deprecated.',
  line: declared?.line ?? 1
})

const replacedSince = ({ value, line }: Declaration): Diagnostic => ({
  rule: "decision_status_outdated",
  message: `This decision is marked accepted but also superseded by ${oneLine(value)}, so it is read as superseded.`,
  repair: "Change its status, or remove this line.",
  line
})

export const readDecision: Adapter = refusingDeepNesting(({ path, text }) =>
  Either.gen(function* () {
    const spans = spansOf(text)
    const lines = linesOf(text)
    const titleSpan = spans[1] && !isSectionName(spans[1]) ? spans[1] : undefined
    const opening = spans.slice(0, titleSpan ? 2 : 1)
    const sections = spans.slice(opening.length)
    const fileName = path.slice(path.lastIndexOf("/") + 1).replace(/\.(?:md|markdown)$/i, "")
    const declarations = yield* readDeclarations(opening, sections)
    const declared = (field: DecisionField) => declarations.find((declaration) => declaration.field === field)
    const valueOf = (field: DecisionField) => declared(field)?.value

    const stated = decisionStatus(valueOf("status") ?? "")
    if (stated === "unknown" && companionFile.test(fileName)) return noFacts
    const conflict = contradiction(declarations)
    if (conflict) return yield* Either.left(conflict)
    const successor =
      stated === "accepted" && /^(?!.*part).*\d/is.test(valueOf("superseded_by") ?? "")
        ? declared("superseded_by")
        : undefined

    const facts: Facts = {
      ...noFacts,
      decisions: [
        {
          external_key: withoutCodeMarks(valueOf("id") ?? "") || path,
          title:
            oneLine(valueOf("title") ?? (titleSpan?.heading && splitHeading(titleSpan.heading).title) ?? "") ||
            fileName,
          place: { pointer: "", start_line: 1, end_line: Math.max(1, spans.at(-1)?.endLine ?? 1) },
          status: successor ? "superseded" : stated,
          raw_status: valueOf("status") ?? null,
          date: valueOf("date") ?? null,
          deciders: splitList(valueOf("deciders") ?? ""),
          decision:
            valueOf("decision") ?? sectionText(sections, statementNames, lines) ?? openingProse(opening, lines) ?? null,
          rationale: valueOf("rationale") ?? sectionText(sections, rationaleNames, lines) ?? null,
          affected_keys: splitList(valueOf("affected_keys") ?? ""),
          paths: splitList(valueOf("paths") ?? "")
        }
      ],
      warnings:
        stated === "unknown" ? [doubtfulStatus(declared("status"))] : successor ? [replacedSince(successor)] : []
    }
    return facts
  })
)
