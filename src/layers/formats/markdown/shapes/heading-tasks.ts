// Lists that give each task a heading.
import { namesPlanning, namesTasks } from "../../../../services/domain/intake/lists/list-names.ts"
import { readStatus } from "../../../../services/domain/sources/vocabulary.ts"
import type { SourceText } from "../../adapter.ts"
import type { ListEntry, StatedFields } from "../items/entry.ts"
import {
  isOptional,
  splitDependencies,
  splitHeadingNumber,
  splitStatus,
  statusNamed,
  statusUnder
} from "../items/titles.ts"
import { type Part, partsWithin } from "../outline.ts"
import { isCriteriaName, labelledText, nameOf } from "../syntax/text.ts"
import { addDetails, lastLineOf, statedFields } from "./task-section.ts"

const groupTitle =
  /^(?:[一二三四五六七八九十]+、|\d+\. )?(?:(?:phase|stage|sprint|milestone|week|epic|wave|tier|priority|version|release|part)\b|v?\d+\.\d+(?:\.\d+)?$|v\d|p\d\b(?!.\d)|第.{1,3}(?:阶段|階段|周|期)|阶段|階段|里程碑)/i

/** The sections that explain a list. */
export const isAside = (heading: string) =>
  /^(?:[\d ]+)?(?:(?:current |project |overall )?(?:status|state|progress|summary)|overview|introduction|about|notes?|references?|links|resources|legend|contents|table of contents|conventions?|contributing|how to\b.*|.*\b(?:template|format|legend)|change ?log|history|non goals|out of scope|说明|备注|参考.{0,2}|概述|目录|模板|状态|当前状态)$/.test(
    nameOf(heading)
  )

interface Candidate {
  readonly part: Part
  readonly title: string
  readonly label: string | null
  /** An ID that is more than a section's number. */
  readonly hasId: boolean
  readonly fields: StatedFields
  /** The status in the heading itself. */
  readonly mark: string | undefined
}

const candidateOf = (part: Part, { options }: SourceText): ReadonlyArray<Candidate> => {
  const written = part.headings.at(-1)
  if (written === undefined || statusNamed(written) !== undefined || isAside(written)) return []
  if (isCriteriaName(nameOf(written)) || /^`?<.*>/.test(written)) return []
  const outer = splitStatus(written)
  const { label, rest } = splitHeadingNumber(outer.title)
  const inner = splitStatus(rest)
  const fields = statedFields(part, options)
  // A heading that is one hyphenated word of code is the task's name.
  fields.id ??= /^`(\w+(?:-\w+)+)`$/.exec(outer.title)?.[1]
  const hasId = fields.id !== undefined || (label !== null && !/^\d/.test(outer.title))
  return [{ part, title: inner.title, label, hasId, fields, mark: outer.status ?? inner.status }]
}

const isOnlyBullets = ({ blocks }: Part) =>
  blocks.length > 0 && blocks.every((block) => block.depth > 0 || (block.type === "item" && !labelledText(block.text)))

/** It opens with a sentence of its own, and any bullets in it only continue a sentence that ends in a colon. */
const isDescribed = ({ blocks }: Part) => {
  const outer = blocks.filter(({ depth }) => depth === 0)
  const [first] = outer
  const continuesProse = (at: number) => {
    const before = outer[at - 1]
    return before?.type === "item" || (before?.type === "paragraph" && /[:：]$/.test(before.text))
  }
  return (
    first?.type === "paragraph" &&
    /[.!?](?:\s|$)|[。！？]/.test(first.text) &&
    outer.every(({ type }, at) => type !== "row" && (type !== "item" || continuesProse(at)))
  )
}

/** The headings of a to-do file that is written as a few sentences for each task, or none if it is not. */
const describedTasks = (candidates: ReadonlyArray<Candidate>, marked: ReadonlySet<Part>) => {
  const leaves = candidates
    .map(({ part }) => part)
    .filter(
      ({ children, headings }) =>
        children.length === 0 && !groupTitle.test(headings.at(-1) ?? "") && !headings.slice(1).some(isAside)
    )
  const described = leaves.filter((part) => marked.has(part) || isDescribed(part)).length
  return new Set(described > 1 && described * 3 >= leaves.length * 2 ? leaves : [])
}

export interface HeadingTasks {
  readonly entries: ReadonlyArray<ListEntry>
  /** The parts that belong to those tasks, and so hold no tasks of their own. */
  readonly taken: ReadonlySet<Part>
}

/** `listed` is the work that the file has as checkboxes and rows. */
export const headingTasks = (
  parts: ReadonlyArray<Part>,
  listed: ReadonlyArray<ListEntry>,
  source: SourceText,
  lines: ReadonlyArray<string>
): HeadingTasks => {
  const hasOneTitle = parts.filter(({ heading }) => heading?.level === 1).length === 1
  const candidates = parts
    .filter(({ heading }) => heading !== undefined && !(heading.level === 1 && hasOneTitle))
    .flatMap((part) => candidateOf(part, source))
  const stating = candidates.filter(({ fields }) => fields.status !== undefined)
  const known = stating.filter(({ fields }) => readStatus(fields.status ?? "", source.options.status_map) !== "unknown")
  // In an API's manual, "Status: 404" is no state of work.
  const statesWork = known.length * 2 >= stating.length || namesTasks(source.path)
  const names = new Set(listed.flatMap(({ label, fields }) => [label, fields.id, fields.title]))
  const withWork = new Set(listed.map(({ headings }) => headings))
  const isPlanning = namesPlanning(source.path)

  const isTask = ({ part, title, label, hasId, fields, mark }: Candidate) => {
    // Such a heading gives the details of a row or a checkbox.
    if ((hasId && names.has(fields.id ?? label)) || names.has(title)) return false
    const within = partsWithin(part)
    const states = statesWork && fields.status !== undefined
    if (within.some(({ headings }) => withWork.has(headings))) {
      const boxes = within.flatMap((inner) => inner.boxes)
      return states && hasId && boxes.length > 0 && boxes.every((box) => box.label === null) && !groupTitle.test(title)
    }
    const hasCriteria = within.some(({ criteria }) => criteria.length > 0)
    if (groupTitle.test(part.headings.at(-1) ?? "") && (listed.length > 0 || !states)) return false
    if (states) return hasId || stating.length > 1 || (listed.length === 0 && namesTasks(source.path))
    if (hasId && hasCriteria) return true
    if (listed.length > 0) return false
    if (hasId) return isPlanning || mark !== undefined
    if (isOnlyBullets(part) && label === null) return false
    const isUnderStatus = statusNamed(part.parent?.headings.at(-1) ?? "") !== undefined
    return isPlanning && (mark !== undefined || hasCriteria || (isUnderStatus && part.parent?.heading?.level !== 1))
  }
  const plainly = new Set(candidates.filter(isTask).map(({ part }) => part))

  const holdsTasks = (part: Part) => part.children.flatMap(partsWithin).some((inner) => plainly.has(inner))

  /** Where only finished tasks are marked, the open ones are known by their company. */
  const isAmongTasks = ({ part, label }: Candidate) => {
    const siblings = part.parent?.children ?? []
    const tasks = siblings.filter((sibling) => plainly.has(sibling))
    // Beside milestones that hold tasks, an unnumbered section is an introduction or an appendix.
    const isAlike =
      label !== null ? tasks.length > 0 : tasks.filter((task) => !holdsTasks(task)).length * 2 >= siblings.length
    const isGroup = holdsTasks(part) || groupTitle.test(part.headings.at(-1) ?? "")
    return listed.length === 0 && isPlanning && isAlike && !isGroup
  }
  // Giving some of its tasks a status must not make the others vanish.
  const hasOnlyMarks = candidates.every(
    ({ part, hasId, mark }) =>
      !plainly.has(part) ||
      (!hasId && part.children.length === 0 && (mark !== undefined || stating.some((it) => it.part === part)))
  )
  const isBareList = listed.length === 0 && hasOnlyMarks && namesTasks(source.path) && !parts.some(isOnlyBullets)
  const isNumbered = ({ label, part }: Candidate) => label !== null && part.children.length === 0
  const described = describedTasks(isBareList && !candidates.some(isNumbered) ? candidates : [], plainly)
  const chosen = candidates.filter(
    (it) => plainly.has(it.part) || isAmongTasks(it) || (isBareList && isNumbered(it)) || described.has(it.part)
  )

  const entries = new Map<Part | undefined, ListEntry>()
  const ownParts = new Set(chosen.map(({ part }) => part))
  const taken = new Set<Part>()
  const partsOf = (part: Part): ReadonlyArray<Part> => [
    part,
    ...part.children.flatMap((child) => (ownParts.has(child) ? [] : partsOf(child)))
  ]
  for (const { part, title, label, fields, mark } of chosen) {
    const own = partsOf(part)
    for (const inner of own) taken.add(inner)
    const criteria = own.flatMap((inner) => inner.criteria)
    const byTicks = criteria.length > 0 && criteria.every(({ box }) => box === "[x]") ? "[x]" : undefined
    const headings = part.parent?.headings ?? []
    // Where the other tasks state a status, one that states none is unknown.
    const unstated = known.length * 2 > chosen.length ? undefined : (byTicks ?? "[ ]")
    const remark = fields.depends_on === undefined ? splitDependencies(title).names : undefined
    Object.assign(fields, {
      title,
      status: fields.status ?? mark ?? statusUnder(headings.slice(hasOneTitle ? 1 : 0)) ?? unstated
    })
    if (remark) fields.depends_on = remark
    if (isOptional(title)) fields.tags = [fields.tags ?? [], "optional"].flat().join(",")
    addDetails(fields, own, lines)
    entries.set(part, {
      line: part.heading?.line ?? 1,
      endLine: lastLineOf(part),
      fields,
      label,
      box: null,
      headings,
      parent: entries.get(part.parent) ?? null,
      comments: [...(part.heading?.comments ?? [])],
      remarked: remark !== undefined
    })
  }
  return { entries: [...entries.values()], taken }
}
