// The ID of a new item, in the pattern of its neighbours.
import { dominantPattern, idIn, numberedId } from "../../../../../services/domain/planning/keys.ts"
import type { NewWork } from "../../../../../services/domain/planning/ledger-edit.ts"
import type { Item, WorkList } from "../list.ts"

export const idOf = ({ entry }: Item): string | undefined => entry.label ?? entry.fields.id

const stemOf = (id: string) => id.replace(/\d+[a-z]?$/, "")

export interface Neighbours {
  /** The item that the new one stands beside, or else under. */
  readonly model: Item | undefined
  /** Set for the first part of an item, if that item has an ID. */
  readonly parentId: string | undefined
  /** The ID of the item before it in its list, which may be new too. */
  readonly previousId: string | undefined
}

/** Hands out IDs, or none where the file's items have none. */
export const idGiver = (list: WorkList, added: ReadonlyArray<NewWork>) => {
  const written = list.items.flatMap((item) => idOf(item) ?? [])
  const chosen = added.flatMap(({ key, isChosen }) => (isChosen ? idIn(list.source, key) : []))
  const taken = new Set([...written, ...chosen])
  const next = (like: string) => {
    const stem = stemOf(like)
    const numbers = [...taken].filter((id) => stemOf(id) === stem).map((id) => id.replace(/[a-z]$/, ""))
    const pattern = dominantPattern(numbers) ?? { stem, width: 1, highest: 0 }
    return numberedId(pattern, pattern.highest + 1)
  }
  const numbered = written.filter((id) => /\d[a-z]?$/.test(id))
  const numbersParts = list.items.some(
    (item) => item.entry.parent && idOf(item)?.startsWith(`${item.entry.parent.label}.`)
  )

  const choose = ({ key, isChosen }: NewWork, { model, parentId, previousId }: Neighbours) => {
    const id = idIn(list.source, key)
    if (isChosen) return id
    if (parentId !== undefined && (numbersParts || /^[\d.]+$/.test(parentId))) return next(`${parentId}.1`)
    const hasIdColumn = model?.shape === "row" && (model.table.fields.has("id") || model.table.label !== undefined)
    const like = [previousId, parentId].find((it) => it !== undefined && /\d[a-z]?$/.test(it))
    if (like === undefined && !hasIdColumn && numbered.length * 2 <= list.items.length) return undefined
    const pattern = like ?? numbered.at(-1)
    if (pattern === undefined) return id
    return stemOf(pattern) === stemOf(id) && !/\.\d+$/.test(id) && !taken.has(id) ? id : next(pattern)
  }
  return (item: NewWork, neighbours: Neighbours): string | undefined => {
    const id = choose(item, neighbours)
    if (id !== undefined) taken.add(id)
    return id
  }
}
