// The ways in which an item could show another status, best first. Rereading the file decides among them.
import type { WorkStatus } from "../../../../../services/domain/sources/facts.ts"
import { setComment } from "../comments.ts"
import type { Item, WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { boxFor, setBox } from "./boxes.ts"
import { isMarked, type Mark, marksFor, marksInUse, noMark, setMark } from "./marks.ts"
import { isOpen, plainWord, restatements, statedStatus } from "./words.ts"

export type Way = (editor: LineEditor) => void

const both =
  (first: Way, second: Way): Way =>
  (editor) => {
    first(editor)
    second(editor)
  }

const visibleWays = (list: WorkList, item: Item, status: WorkStatus): ReadonlyArray<Way> => {
  const marking =
    (mark: Mark): Way =>
    (editor) =>
      setMark(list, editor, item, mark)
  const boxing =
    (box: string): Way =>
    (editor) =>
      setBox(editor, item, box)
  const stated = statedStatus(list, list.saved, item)
  const wordings = (stated ? restatements(list, item, stated.value, status) : []).map(
    (text): Way =>
      (editor) =>
        statedStatus(list, editor, item)?.write(text)
  )
  if (item.shape === "row" && stated) return wordings
  if (item.shape === "heading" && stated) {
    // A mark in the heading must not contradict the line below it.
    const remarked = marking(marksInUse(list, item, status)[0] ?? noMark)
    return wordings.flatMap((wording) => [both(wording, remarked), wording])
  }

  const withWording = (ways: ReadonlyArray<Way>) =>
    stated ? wordings.flatMap((wording) => ways.map((way) => both(wording, way))) : ways
  const boxes = list.items.flatMap(({ shape, entry }) => (shape === "list" ? [entry.box] : []))
  // Some lists give a box only to what is finished.
  const boxesOnlyTicks =
    item.shape === "list" && boxes.includes(null) && boxes.includes("[x]") && !boxes.includes("[ ]")
  const box = item.shape === "list" ? boxFor(list, status) : undefined
  if (item.entry.box === null) {
    const ticking = boxesOnlyTicks && status === "completed" && box !== undefined ? [boxing(box)] : []
    return withWording([...ticking, ...marksFor(list, item, status).map(marking), ...(stated ? [marking(noMark)] : [])])
  }
  if (box !== undefined) {
    const unboxing = boxesOnlyTicks && isOpen(status) ? [boxing("")] : []
    return withWording([...unboxing, boxing(box), both(marking(noMark), boxing(box))])
  }
  const open = boxing(boxFor(list, "planned") ?? "[ ]")
  const marks = marksInUse(list, item, status).filter(isMarked).slice(0, 2)
  return withWording([...(stated ? [open] : []), ...marks.map((mark) => both(marking(mark), open))])
}

export const waysToShow = (list: WorkList, item: Item, status: WorkStatus): ReadonlyArray<Way> => {
  const ways = visibleWays(list, item, status)
  if (item.entry.commented?.status === undefined) return ways
  const commenting =
    (word: string | null): Way =>
    (editor) =>
      setComment(editor, item, "status", word)
  return [...ways.map((way) => both(way, commenting(null))), commenting(plainWord(status, false))]
}
