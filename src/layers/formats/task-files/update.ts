// Changes a task file. Its fields are written in many ways, so the reader confirms each place that is tried.
import * as Either from "effect/Either"
import { idIn } from "../../../services/domain/planning/keys.ts"
import type { WorkChanges } from "../../../services/domain/planning/ledger-edit.ts"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import { rewriteCriteria } from "../criteria-lines.ts"
import { setFrontMatter } from "../front-matter-edits.ts"
import { normalizeEnds, replaceLines } from "../line-ends.ts"
import { readTaskFile } from "../markdown/shapes/task-file.ts"
import { oneLine } from "../markdown/syntax/text.ts"
import { unverified, type Writer } from "../patcher.ts"
import { spellStatus } from "../status-spelling.ts"
import { type ChangedField, differingFields, states } from "../tracker-changes.ts"
import { type Layout, layoutOf, simpleFields, spellings } from "./layout.ts"

type Value = string | ReadonlyArray<string> | null

const isListItem = (line: string) => /^(?:[-*+]|\d+[.)])\s/.test(line)

/** Only a section that is a plain list is rewritten, so that no prose is lost. */
const withCriteria = (
  { text, lines, criteria }: Layout,
  item: WorkFact,
  wanted: ReadonlyArray<string>,
  mayAdd: boolean
) => {
  const start = criteria?.heading?.endLine ?? lines.findLastIndex((line) => line.trim() !== "") + 1
  const old = criteria ? lines.slice(start, criteria.endLine) : []
  const listed = old.flatMap((line, at) => (isListItem(line) ? at : []))
  if (listed.length !== item.acceptance.length || old.some((line) => /^\s+\S/.test(line)) || !(criteria || mayAdd))
    return []
  const says = (_: string, at: number) => item.acceptance[listed.indexOf(at)]
  return spellings.map((spell) =>
    replaceLines(text, start, start + old.length, [
      ...(criteria ? [] : ["", "## Acceptance criteria", ""]),
      ...rewriteCriteria(old, wanted, { says, lead: "- [ ] ", spell })
    ])
  )
}

/** The texts in which the field may have its new value, likeliest first. */
const attempts = (
  layout: Layout,
  item: WorkFact,
  field: ChangedField,
  value: Value,
  mayAdd: boolean
): ReadonlyArray<string> => {
  const { text, front, body } = layout
  const inFront = (key: string) =>
    Either.match(setFrontMatter(text, [[key, value]]), { onLeft: () => [], onRight: (patched) => [patched] })
  const simple = simpleFields.find((name) => name === field)
  if (!simple && field !== "title" && field !== "acceptance") return []
  const key = layout.frontKey(field)
  if (key !== undefined) return inFront(key)
  if (field === "acceptance") return withCriteria(layout, item, [value ?? []].flat(), mayAdd)

  const old = simple ? layout.labelled(simple) : body?.heading.rest || undefined
  if (old === undefined) return mayAdd && front.size > 0 && field !== "status" ? inFront(field) : []
  const written = [value ?? []].flat().join(", ") || "none"
  return layout
    .placesOf(old)
    .flatMap(({ start, end }) => spellings.map((spell) => text.slice(0, start) + spell(written) + text.slice(end)))
}

export const updateTaskFile: Writer["update"] = (ledger, item, changes, work) => {
  const file = ledger.files.find(({ path }) => path === item.place.file)
  if (file === undefined) return Either.left(unverified("the task's file was not found"))
  const valueOf = (field: ChangedField): Value => {
    const words = [item, ...work.filter((other) => other !== item)].flatMap(({ raw_status }) => raw_status ?? [])
    if (field === "status") return spellStatus(changes.status ?? "unknown", words, ledger.options)
    if (field === "depends_on") return changes.depends_on?.map((key) => idIn(ledger, key)) ?? []
    const value: WorkChanges[ChangedField] = changes[field]
    return typeof value === "string" ? oneLine(value) : Array.isArray(value) ? value : null
  }

  const { text, restore } = normalizeEnds(file.text)
  let patched = text
  const unheld: Array<ChangedField> = []
  for (const field of differingFields(item, changes)) {
    const made = attempts(
      layoutOf(patched, file.options),
      item,
      field,
      valueOf(field),
      changes.status === undefined
    ).find((attempt) => {
      const [read] = Either.getOrUndefined(readTaskFile({ ...file, text: attempt, cached: undefined }))?.work ?? []
      return read?.external_key === item.external_key && states(read, changes, field)
    })
    if (made === undefined) unheld.push(field)
    else patched = made
  }
  return Either.right({ files: [{ path: file.path, text: restore(patched) }], unheld })
}
