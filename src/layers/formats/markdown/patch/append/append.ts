// The drafts that add items, best first.
import type { NewWork } from "../../../../../services/domain/planning/ledger-edit.ts"
import type { Draft } from "../../../patcher.ts"
import { oneLine } from "../../syntax/text.ts"
import { nestedLead } from "../fields/details.ts"
import type { Item, WorkList } from "../list.ts"
import { referencesIn } from "../references.ts"
import { itemStart } from "../text/lists.ts"
import { idGiver, idOf } from "./ids.ts"
import { canNest, type Place, placeForPart, placeForWork } from "./places.ts"
import { type Form, forms, type NewItem, renderHeading, renderListItem, renderRow } from "./render.ts"

/** The new items that stand together, with the place that they share. */
interface Group {
  readonly place: Place
  readonly parent: Item | undefined
  readonly members: ReadonlyArray<NewWork>
}

const partsOf = (added: ReadonlyArray<NewWork>, { key }: NewWork) => added.filter(({ fields }) => fields.parent === key)

/** The parts of a later item come first, since they may end on the same line as the list around them. */
const groupsOf = (list: WorkList, added: ReadonlyArray<NewWork>, form: Form): ReadonlyArray<Group> => {
  const outer = added.filter(({ fields }) => !added.some(({ key }) => key === fields.parent))
  return [...new Set(outer.map(({ fields }) => fields.parent))]
    .map((key) => {
      const parent = list.items.find(({ work }) => work.external_key === key)
      const place = parent ? placeForPart(list, parent, form) : placeForWork(list)
      return { place, parent, members: outer.filter(({ fields }) => fields.parent === key) }
    })
    .sort((a, b) => (b.parent?.entry.line ?? 0) - (a.parent?.entry.line ?? 0))
}

const numberItems = (list: WorkList, added: ReadonlyArray<NewWork>, groups: ReadonlyArray<Group>) => {
  const give = idGiver(list, added)
  const ids = new Map<string, string | undefined>()
  const number = (members: ReadonlyArray<NewWork>, model: Item | undefined, parentId?: string, previousId?: string) => {
    for (const member of members) {
      const id = give(member, { model, parentId: previousId === undefined ? parentId : undefined, previousId })
      ids.set(member.key, id)
      previousId = id
      number(partsOf(added, member), model, id)
    }
  }
  for (const { place, parent, members } of groups) {
    const previous = place.model === parent ? undefined : place.model
    // Parts without IDs get no numbered sibling.
    const hasUnnumberedParts = parent !== undefined && previous !== undefined && idOf(previous) === undefined
    if (hasUnnumberedParts && !members.some(({ isChosen }) => isChosen)) continue
    number(members, place.model, parent && idOf(parent), previous && idOf(previous))
  }
  return ids
}

/** The lines that set an item off from the one before it: none, a blank one, or a rule. */
const separatorOf = ({ lines, items }: WorkList, model: Item | undefined): ReadonlyArray<string> => {
  if (model === undefined || model.shape === "row") return []
  const follows = (item: Item, at: number) =>
    item.shape === model.shape &&
    (item.entry.parent === null) === (model.entry.parent === null) &&
    items[at - 1]?.entry.headings === item.entry.headings
  const later =
    items.findLast((item, at) => item.entry.line <= model.entry.line && follows(item, at)) ?? items.find(follows)
  if (later === undefined) return model.shape === "heading" ? [""] : []
  const [rule = "", above = ""] = [lines[later.entry.line - 3], lines[later.entry.line - 2]]
  if (!/^[\s>]*$/.test(above)) return []
  return model.shape === "heading" && /^([-*_])\1{2,}$/.test(rule) ? [above, rule, above] : [above]
}

/** The bullets of the items that follow `line` in its list. A list that numbers every item 1 goes on so. */
const leadAfter = (list: WorkList, { model, relation }: Place, count: number) => {
  const line = model ? list.saved.line(model.entry.line) : "- "
  if (relation === "under") return nestedLead(list, line, model)
  const { indent, bullet, gap } = itemStart(line)
  const isLazy =
    list.items.filter(
      ({ entry, part }) => part === model?.part && list.saved.line(entry.line).startsWith(indent + bullet)
    ).length > 1
  const numbered = bullet.replace(/\d+/, (last) =>
    String(relation === "apart" ? count : Number(last) + (isLazy ? 0 : count))
  )
  return (relation === "apart" ? "" : indent) + numbered + (gap || " ")
}

const draftOf = (list: WorkList, added: ReadonlyArray<NewWork>, form: Form): Draft => {
  const editor = list.edit()
  const references = referencesIn(list, editor)
  const groups = groupsOf(list, added, form)
  const ids = numberItems(list, added, groups)
  const hidden = new Map<string, string>()
  const nameOf = (key: string) => {
    const item = added.find((it) => it.key === key)
    if (item === undefined) return references.nameOf(key)
    if (ids.get(key) === undefined && !hidden.has(key)) hidden.set(key, references.newId(item.fields.title ?? ""))
    return ids.get(key) ?? hidden.get(key) ?? key
  }
  const titles = new Set(list.items.map(({ work }) => work.title))
  const resolved = new Map<NewWork, NewItem["fields"]>()
  const resolve = (member: NewWork, model: Item | undefined) => {
    const { title = member.key, status = "planned", parent, depends_on } = member.fields
    // A second item of one title would take the first one's key away.
    if (titles.has(oneLine(title))) nameOf(member.key)
    titles.add(oneLine(title))
    const named = parent === undefined || canNest(model, form) ? undefined : nameOf(parent)
    resolved.set(member, { ...member.fields, title, status, parent: named, depends_on: depends_on?.map(nameOf) })
    for (const part of partsOf(added, member)) resolve(part, model)
  }
  for (const { place, members } of groups) for (const member of members) resolve(member, place.model)

  for (const { place, members } of groups) {
    const { model, relation, heading } = place
    const separator = relation === "under" && model?.shape === "list" ? [] : separatorOf(list, model)
    let count = 0
    /** `lead` is set for an item that is nested in another new one. */
    const render = (member: NewWork, level: number, lead?: string): ReadonlyArray<string> => {
      const fields = resolved.get(member) ?? { title: member.key, status: "planned" }
      const item = { fields, id: ids.get(member.key) ?? hidden.get(member.key), hidesId: hidden.has(member.key) }
      const lines =
        model?.shape === "row"
          ? renderRow(list, model, item, form)
          : model?.shape === "heading"
            ? renderHeading(list, model, item, form, level)
            : renderListItem(list, model, item, form, lead ?? leadAfter(list, place, ++count))
      const parts = partsOf(added, member)
      const inner =
        parts.length > 0 && canNest(model, form) && model?.shape !== "heading"
          ? nestedLead(list, lines[0] ?? "")
          : undefined
      return [
        ...(lead ? [] : separator),
        ...lines,
        ...parts.flatMap((part) => render(part, level + Number(canNest(model, form)), inner))
      ]
    }
    const level = Math.max((model?.part.heading?.level ?? 0) + Number(relation === "under"), (heading?.level ?? 0) + 1)
    const lines = members.flatMap((member) => render(member, level))
    if (relation !== "apart") {
      editor.insertAfter(place.after, lines)
      continue
    }
    editor.insertAfter(place.after, [
      ...(place.after > 0 ? [""] : []),
      ...(heading ? [`${"#".repeat(heading.level)} ${heading.title}`, ""] : []),
      ...(model?.shape === "row" ? list.lines.slice(model.table.header - 1, model.table.header + 1) : []),
      ...lines.slice(separator.length),
      ...(list.saved.line(place.after + 1).trim() === "" ? [] : [""])
    ])
  }
  const quotes = groups.some(({ place }) => place.model?.shape === "heading")
  return {
    files: [{ path: list.source.path, text: editor.result() }],
    quoting: quotes ? ["summary"] : [],
    defaults: { status: "planned", depends_on: [], tags: [] }
  }
}

export function* appendDrafts(list: WorkList, added: ReadonlyArray<NewWork>): Generator<Draft> {
  for (const form of forms) yield draftOf(list, added, form)
}
