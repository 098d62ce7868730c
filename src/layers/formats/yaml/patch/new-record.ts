// The fields of a new item, under its neighbours' names.
import { entryNamed, type Node } from "../syntax/tree.ts"
import { blankWork, newField, outstanding } from "./changes.ts"
import { writtenEntries } from "./editor.ts"
import { isSummaryToo, titleProseOf } from "./naming.ts"
import type { PlacedItem } from "./new-items.ts"
import type { Fields } from "./render.ts"
import { flagValue, isAmongTags, mirroringFlag, statusMarkOf } from "./status-marks.ts"
import { unwritable } from "./update.ts"

const statedFields = ({ ledger, habits, model, id, writtenId, fields, isNested, parts }: PlacedItem): Fields => {
  const record = model?.entry.value
  const mark = record && statusMarkOf(ledger, habits, record)
  const flag = mark?.flag ?? (record && mirroringFlag(ledger, record))
  const isMarked = mark?.flag || (record && mark?.label && isAmongTags(ledger, record, mark.label))
  const prose = model && fields.title ? titleProseOf(ledger, model) : undefined
  const isProseShared = model && isSummaryToo(ledger, model, prose)
  // A title that is the key too is still to be written where no ID is.
  const stated = outstanding({ ...blankWork(id), title: writtenId === undefined ? "" : id }, fields)
  return [
    ...stated.flatMap((change): Fields => {
      if (change === "title" && prose) return [[prose.key, isProseShared ? fields.summary : fields.title]]
      const isImplied =
        (change === "status" && isMarked) ||
        (change === "summary" && isProseShared) ||
        (change === "parent" && isNested)
      return isImplied ? [] : [newField(habits, fields, change)]
    }),
    ...(flag ? [[flag.key, flagValue(flag, fields.status === "completed")] as const] : []),
    ...Array.from(parts, ([name, items]) => [name, items.map(recordOf)] as const)
  ]
}

const isNumber = (node: Node) => node.kind === "scalar" && node.style === "plain" && /^\d+$/.test(node.text ?? "")

const emptyLike = (node: Node): unknown => {
  if (node.kind !== "scalar") return node.kind === "list" ? [] : {}
  return node.style !== "plain" ? "" : /^(?:true|false)$/.test(node.text ?? "") ? false : null
}

/** A JSON list's own tool may count on the keys that all its records have, so a new one has them too. */
const likeNeighbours = ({ ledger, habits, model, position }: PlacedItem, stated: Fields): Map<string, unknown> => {
  if (!ledger.isJson || model?.form !== "record") return new Map(stated)
  const given = new Map(stated)
  const siblings = writtenEntries(model.owner).map(({ value }) => value)
  const usual = writtenEntries(model.entry.value).flatMap(({ key, value }): Fields => {
    if (given.has(key)) return [[key, given.get(key)]]
    const values = siblings.flatMap((record) => entryNamed(record, key)?.value ?? [])
    if (values.length < siblings.length) return []
    // Ralph takes the lowest number first, so new work goes last.
    const isRank = key === habits.example("priority")?.key && values.every(isNumber)
    const rankOf = (node: Node) => (node.kind === "scalar" ? Number(node.text) : 0)
    const ranks = isRank ? values.map(rankOf) : []
    const isOrder = new Set(ranks).size === ranks.length
    return [[key, isRank ? Math.max(...ranks) + (isOrder ? position + 1 : 0) : emptyLike(value)]]
  })
  return new Map([...usual, ...stated])
}

const bareStatus = ({ habits, id, fields, node }: PlacedItem) => {
  const homeless = outstanding(blankWork(id), fields).filter((change) => change !== "status")
  if (homeless.length > 0) throw unwritable(node, id, "status", homeless)
  return habits.statusWord(fields.status ?? "planned")
}

/** The item as the value under its ID in a map. */
export const entryOf = (item: PlacedItem): unknown => {
  if (item.model?.form === "status") return bareStatus(item)
  const { habits, ledger, model, id } = item
  const repeatsId = ledger.isJson && model && ledger.find(model.entry.value, "id").length > 0
  return likeNeighbours(item, [...(repeatsId ? [[habits.nameOf("id"), id] as const] : []), ...statedFields(item)])
}

/** The item as a member of a list. */
export const recordOf = (item: PlacedItem): Map<string, unknown> => {
  const { habits, writtenId, model } = item
  const id: Fields = writtenId === undefined ? [] : [[habits.nameOf("id"), habits.asWritten("id", writtenId)]]
  const fields: Fields = model?.form === "status" ? [[habits.nameOf("status"), bareStatus(item)]] : statedFields(item)
  return likeNeighbours(item, [...id, ...fields])
}
