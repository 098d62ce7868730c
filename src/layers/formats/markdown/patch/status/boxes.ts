// The boxes that a checklist has for a status.
import type { WorkStatus } from "../../../../../services/domain/sources/facts.ts"
import { byFrequency, type Item, type WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { boxIn, itemStart } from "../text/lists.ts"
import { isOpen, itemsWith } from "./words.ts"

const definition = /(\[[^\]\p{L}\p{N}\s]\uFE0F?\])[`*]*\s*(?:[-=:：|–—→]+|means)?\s*\**([\p{L}' -]+)/gu

/** What the file says that its boxes mean, as in "`[~]` = in progress". */
const legendOf = ({ lines, items, statusOf }: WorkList) => {
  const itemLines = new Set(items.map(({ entry }) => entry.line))
  const defined = lines.flatMap((line, at) => (itemLines.has(at + 1) ? [] : [...line.matchAll(definition)]))
  return new Map(
    defined
      .map(([, box = "", words = ""]) => [box, statusOf(words)] as const)
      .filter(([, meant]) => meant !== "unknown")
  )
}

/** Any checklist can be ticked and reopened. For another status it must already have a box. */
export const boxFor = (list: WorkList, status: WorkStatus): string | undefined => {
  const boxed = list.items.filter(({ entry }) => entry.box !== null)
  const inUse = byFrequency(
    itemsWith(boxed, status).map(({ entry }) => boxIn(itemStart(list.saved.line(entry.line)).rest))
  )
  const meaningOf = (box: string) => list.statusOf(box.replace(/\s/g, "").replace(/^\[(\w{2,})\]$/, "$1"))
  // Kiro's `[~]` is open too, but says that the task is queued.
  if (isOpen(status)) return inUse.find((box) => box !== "[~]" && isOpen(meaningOf(box))) ?? "[ ]"
  if (status === "completed") return inUse.find((box) => meaningOf(box) === status) ?? "[x]"
  const legend = legendOf(list)
  const mapped = Object.keys(list.source.options.status_map ?? {}).filter((word) => /^\[.\]$/u.test(word))
  return [...inUse, ...legend.keys(), ...mapped].find(
    (box) => meaningOf(box) === status && (mapped.includes(box) || (legend.get(box) ?? status) === status)
  )
}

/** An empty `box` takes the item's away. */
export const setBox = (editor: LineEditor, { entry }: Item, box: string): void => {
  const { indent, bullet, gap, rest } = itemStart(editor.line(entry.line))
  const text = entry.box === null ? ` ${rest}` : rest.slice(boxIn(rest).length)
  editor.set(entry.line, indent + bullet + gap + (box === "" ? text.trimStart() : box + text))
}
