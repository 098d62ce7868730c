// A plan that is written as a checklist, as items to file in any ledger.

import * as Either from "effect/Either"
import { isGeneratedKey } from "../../../services/domain/planning/keys.ts"
import type { PlannedItem } from "../../../services/domain/planning/ledger-edit.ts"
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import { splitDependencies } from "./items/titles.ts"
import { readMarkdownLedger } from "./ledger.ts"
import { fieldNamed } from "./shapes/columns.ts"
import { fencedLines } from "./syntax/fences.ts"
import { isCriteriaName, labelledText, splitList } from "./syntax/text.ts"

const refusal = (message: string, repair: string, line: number): Diagnostic => ({
  rule: "plan_invalid",
  message,
  repair,
  line
})

/** To Markdown, `Acceptance: …` straight under a task is more of its title. A blank line makes it a detail. */
const withFieldsApart = (text: string) => {
  const lines = text.split(/\r?\n/)
  const fenced = fencedLines(lines)
  let indent: string | undefined
  return lines.flatMap((line, at) => {
    const from = at + 1
    const marker = /^\s*(?:[-*+]|\d+[.)])\s+/.exec(line)?.[0]
    if (marker !== undefined || line.trim() === "") indent = marker?.replace(/\S/g, " ")
    const name = labelledText(line.trim())?.name ?? ""
    const isField = fieldNamed(name, undefined) !== undefined || isCriteriaName(name)
    if (fenced[at] || marker !== undefined || indent === undefined || !isField) return [{ line, from }]
    return ["", /^\s/.test(line) ? line : indent + line].map((line) => ({ line, from }))
  })
}

/** Any doubt refuses the whole plan, since filing a part of it would be worse. */
export const readPlan = (text: string): Either.Either<ReadonlyArray<PlannedItem>, Diagnostic> => {
  const lines = withFieldsApart(text)
  return Either.mapLeft(readItems(lines.map(({ line }) => line).join("\n")), (fault) =>
    fault.line === undefined ? fault : { ...fault, line: lines[fault.line - 1]?.from ?? fault.line }
  )
}

const readItems = (text: string): Either.Either<ReadonlyArray<PlannedItem>, Diagnostic> =>
  Either.gen(function* () {
    const { work, warnings } = yield* readMarkdownLedger({ path: "plan.md", text, domain: "ledger", options: {} })
    const closed = work.find(({ status }) => status !== "planned" && status !== "ready")
    const fault =
      warnings[0] ??
      (closed &&
        refusal(
          `"${closed.title}" is ${closed.status}, and a plan holds only open work.`,
          "Take it out of the plan.",
          closed.place.start_line
        ))
    if (fault) return yield* Either.left(fault)
    if (work.length === 0) return yield* Either.left(refusal("The plan has no task.", 'Start each with "- [ ] ".', 1))

    const places = new Map(work.map(({ external_key }, at) => [external_key, at + 1]))
    return work.map((item): PlannedItem => {
      const { names, before } = splitDependencies(item.title)
      const written = splitList(names ?? "")
      const known = item.depends_on.map(({ key }) => places.get(key) ?? key)
      // The reader takes a remark that names nothing in the plan for prose. Here it may name work in the project.
      const depends_on = known.length >= written.length ? known : written.map((name) => places.get(name) ?? name)
      const after =
        names === undefined
          ? ""
          : item.title.slice(item.title.indexOf(names) + names.length).replace(/^[\s)\]）】.]+/, "")
      return {
        label: isGeneratedKey(item.external_key) ? undefined : item.external_key,
        title: names === undefined ? item.title : `${before} ${after}`.trim(),
        summary: item.summary ?? undefined,
        priority: item.priority ?? undefined,
        next_action: item.next_action ?? undefined,
        kind: item.kind ?? undefined,
        acceptance: item.acceptance,
        tags: item.tags,
        parent: places.get(item.parent ?? ""),
        depends_on
      }
    })
  })
