// Where each new item goes, which item it is modelled on, and the key that it will be read by.
import { idIn } from "../../../../services/domain/planning/keys.ts"
import type { NewWork, WorkChanges } from "../../../../services/domain/planning/ledger-edit.ts"
import { oneLine } from "../../markdown/syntax/text.ts"
import { itemsOf, itemsWithId, nestedLists, type YamlItem } from "../items.ts"
import { type Collection, type Node, take } from "../syntax/tree.ts"
import { sharedValue } from "./editor.ts"
import { type Habits, habitsOf } from "./habits.ts"
import { duplicate, hasNoId, idBeside, isSummaryToo, localChanges, titleProseOf } from "./naming.ts"
import type { PatchedLedger } from "./patched-ledger.ts"
import { isAmongTags, statusMarkOf, withStatusLabel } from "./status-marks.ts"

/** The items that a new one will stand among. */
interface Neighbours {
  readonly ledger: PatchedLedger
  readonly habits: Habits
  readonly model: YamlItem | undefined
  readonly node: Node
}

/** The list of a record's parts, which it may not have yet. */
interface PartList {
  readonly record: Collection
  readonly name: string
}

export interface PlacedItem extends Neighbours {
  /** As it is read. */
  readonly id: string
  /** As it is written: only a number within its parent, or nothing in a list without IDs. */
  readonly writtenId: string | undefined
  /** What it must say when it is read back. */
  fields: WorkChanges
  /** Its place among the new items, from 0. */
  readonly position: number
  readonly isNested: boolean
  /** Set when it goes inside an item that is already there. */
  readonly within: PartList | undefined
  readonly parts: Map<string, Array<PlacedItem>>
}

const isNumber = (id: string) => /^\d+$/.test(id)

/** Where the parts of an item go, if the ledger nests them. `outer` is absent for a parent that is new too. */
const nestingOf = ({ ledger, habits }: Neighbours, parent: string, outer: YamlItem | undefined) => {
  if (outer && outer.form !== "record") return undefined
  const nested = [...itemsOf(ledger)].filter((item) => item.parent !== null && item.form === "record")
  const siblings = nested.filter((item) => item.parent === parent)
  const model = siblings.at(-1) ?? nested[0]
  const emptyList = (outer ? [outer.entry.value] : take(habits.records, 1))
    .flatMap((record) => nestedLists(ledger, record))
    .find(({ value }) => value.kind === "list" && value.parts.length === 0)
  const usual = siblings.length > 0 || !habits.example("parent") ? model?.owner.pointer.split("/").at(-1) : undefined
  const name = siblings.length > 0 ? usual : (emptyList?.key ?? usual)
  return name === undefined ? undefined : { name, model, siblings }
}

/** The fields as a record that is shaped like its model can state them. */
const shapedFields = ({ ledger, habits, model, writtenId, fields }: PlacedItem): WorkChanges => {
  if (model === undefined) return fields
  const record = model.entry.value
  const mark = statusMarkOf(ledger, habits, record)
  const prose = titleProseOf(ledger, model)
  const title = fields.title && (prose || writtenId === undefined) ? oneLine(fields.title) : fields.title
  return {
    ...fields,
    title,
    ...(mark?.flag && fields.status === "ready" && { status: "planned" }),
    ...(mark?.label &&
      isAmongTags(ledger, record, mark.label) && {
        tags: withStatusLabel(fields.tags ?? [], mark.label, habits, fields.status ?? "planned")
      }),
    ...(title &&
      isSummaryToo(ledger, model, prose) && { summary: [title, fields.summary].filter(Boolean).join("\n\n") })
  }
}

export const placeItems = (top: Neighbours, requested: ReadonlyArray<NewWork>): ReadonlyArray<PlacedItem> => {
  const { ledger } = top
  const placed = new Map<string, PlacedItem>()
  const partLists = new Map<string, PartList>()
  // An item that others name gets an ID even in a list without any, so that rewording it breaks nothing.
  const named = new Set(requested.flatMap(({ fields }) => [fields.parent, ...(fields.depends_on ?? [])]))

  for (const { key, isChosen, fields } of requested) {
    const asked = idIn(ledger, key)
    const newOuter = placed.get(idIn(ledger, fields.parent ?? ""))
    const parent = newOuter?.id ?? (fields.parent && idIn(ledger, fields.parent))
    const [outer] = parent && !newOuter ? itemsWithId(ledger, parent) : []
    const nesting = parent && (outer || newOuter) ? nestingOf(top, parent, outer) : undefined
    const model = nesting?.model ?? top.model

    const numbering = () => {
      const isNumbered = nesting?.model?.numbered || (isNumber(asked) && !isNumber(nesting?.model?.id ?? ""))
      if (!nesting || !isNumbered) return undefined
      const numberOf = (id: string) => (id.startsWith(`${parent}.`) ? Number(id.slice(`${parent}.`.length)) || 0 : 0)
      const taken = [...nesting.siblings, ...placed.values()].map(({ id }) => numberOf(id))
      const number = isChosen ? numberOf(asked) : Math.max(0, ...taken) + 1
      return number > 0 ? { id: `${parent}.${number}`, writtenId: String(number) } : undefined
    }
    const titling = () =>
      model && hasNoId(ledger, model) && fields.title && !isChosen && !named.has(key) && nesting?.siblings.length !== 0
        ? { id: idBeside(ledger, model, oneLine(fields.title)), writtenId: undefined }
        : undefined
    const { id, writtenId } = numbering() ?? titling() ?? { id: asked, writtenId: asked }
    const [existing] = itemsWithId(ledger, id)
    if (existing || placed.has(asked) || [...placed.values()].some((other) => other.id === id))
      throw duplicate(existing?.entry.value ?? ledger.document.root, id)

    if (nesting && outer?.borrowed) throw sharedValue(outer.entry.value)
    if (nesting && outer?.entry.value.kind === "map" && !partLists.has(outer.id))
      partLists.set(outer.id, { record: outer.entry.value, name: nesting.name })
    const habits = model === top.model ? top.habits : habitsOf(ledger, model, top.node)
    const within = outer && partLists.get(outer.id)
    const item = {
      ...top,
      model,
      habits,
      id,
      writtenId,
      fields,
      position: placed.size,
      isNested: !!nesting,
      within,
      parts: new Map()
    }
    if (nesting) newOuter?.parts.set(nesting.name, [...(newOuter.parts.get(nesting.name) ?? []), item])
    placed.set(asked, item)
  }

  const ids = new Map(Array.from(placed, ([asked, { id }]) => [asked, id]))
  for (const item of placed.values()) item.fields = localChanges(ledger, shapedFields(item), ids)
  return [...placed.values()]
}
