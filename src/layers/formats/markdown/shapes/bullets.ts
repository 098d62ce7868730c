// A to-do list of plain bullets.
import { namesPlanning, namesTasks } from "../../../../services/domain/intake/lists/list-names.ts"
import type { SourceText } from "../../adapter.ts"
import type { ListEntry } from "../items/entry.ts"
import { splitStatus, statusUnder } from "../items/titles.ts"
import type { Part } from "../outline.ts"
import { isLegendName } from "../skipped.ts"
import type { ListBlock } from "../syntax/blocks.ts"
import { nameOf, oneLine } from "../syntax/text.ts"
import { checklistEntry, detailReader } from "./checklist.ts"
import { isAside } from "./heading-tasks.ts"

const isTodoHeading = (heading: string) =>
  /^(?:to ?dos?(?: list)?|backlog|待办(?:事项)?|待辦(?:事項)?)$/.test(nameOf(heading))

/** A dash with no space after it starts no item in Markdown, though it was typed as one. */
const typedItems = (item: ListBlock): ReadonlyArray<ListBlock> => {
  let line = item.line
  return item.text.split(/\n-(?=\p{L})/u).map((text, at) => {
    const start = line
    line += text.split("\n").length
    return { ...item, text, line: start, endLine: line - 1, comments: at === 0 ? item.comments : [] }
  })
}

/** A bullet is work where the file's name or its heading says so, or where a plan marks it with a status. */
export const bulletEntries = (
  { headings, blocks, heading }: Part,
  { path, options }: SourceText
): ReadonlyArray<ListEntry> => {
  if (headings.some((title) => isAside(title) || isLegendName(title))) return []
  const isToDo = namesTasks(path) || headings.some(isTodoHeading)
  const isPlan = namesPlanning(path)
  const inherited = heading?.level === 1 ? undefined : statusUnder(headings)
  const entries: Array<ListEntry> = []
  let details: ReturnType<typeof detailReader> | undefined
  for (const block of blocks) {
    const last = entries.at(-1)
    if (block.depth > 0 && details && last) {
      last.endLine = block.endLine
      if (block.type === "item" || block.type === "paragraph") details.add(block)
      continue
    }
    details = undefined
    for (const item of block.type === "item" && block.depth === 0 ? typedItems(block) : []) {
      const { title, status = inherited } = splitStatus(oneLine(item.text))
      if (title === "" || !(isToDo || (isPlan && status !== undefined))) continue
      const entry = checklistEntry({ ...item, text: title }, headings, null, null)
      entry.fields.status = status ?? "todo"
      entries.push(entry)
      details = detailReader(entry, options)
    }
  }
  return entries
}
