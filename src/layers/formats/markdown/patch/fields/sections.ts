// The fields of a task that has a heading: the lines of its section.
import { titleOf } from "../../items/keys.ts"
import { partsWithin } from "../../outline.ts"
import { labelledText, oneLine } from "../../syntax/text.ts"
import { bodyOf, type HeadingItem, type WorkList } from "../list.ts"
import type { LineEditor } from "../text/editor.ts"
import { escapeText } from "../text/escape.ts"
import { findLabelled } from "../text/labelled.ts"
import { itemStart, leadLike, replaceMembers } from "../text/lists.ts"
import {
  type Field,
  isAnyLabel,
  isLabelOf,
  labelFor,
  type LabelledField,
  leadIn,
  membersOf,
  sourceFor,
  type Value
} from "./values.ts"

/** A labelled line, with a bullet if the file's others have one. */
export const labelledLine = (list: WorkList, field: LabelledField, source: string): string => {
  const headings = list.items.filter(({ shape }) => shape === "heading").slice(0, 50)
  const { bullet, gap } = itemStart(leadIn(list, headings, isAnyLabel(list)) ?? "")
  return bullet + gap + labelFor(list, field) + source
}

/** A section's text is read as it is written, so a summary can stand there only if it needs no escapes. */
const isProse = (text: string) => escapeText(text) === text && labelledText(text) === undefined && !text.startsWith("|")

/** The lines that state a field; or nothing, if such lines would not be read. */
export const sectionLinesFor = (list: WorkList, field: Field, value: Value): ReadonlyArray<string> | undefined => {
  const members = membersOf(value)
  if (field === "goals") return undefined
  if (field === "summary") return members.every(isProse) ? members : undefined
  if (field !== "acceptance") return [labelledLine(list, field, sourceFor(list, field, value, "line"))]
  return [labelFor(list, field).trimEnd(), "", ...members.map((criterion) => `- ${escapeText(criterion)}`)]
}

export const addToSection = (
  list: WorkList,
  editor: LineEditor,
  item: HeadingItem,
  field: Field,
  lines: ReadonlyArray<string>
): void => {
  const { line } = findLabelled(list.saved, bodyOf(list, item), isAnyLabel(list)) ?? {}
  const block = item.part.blocks.find((it) => line !== undefined && it.line <= line && line <= it.endLine)
  const joins =
    block !== undefined && block.type !== "row" && block.depth === 0 && field !== "summary" && field !== "acceptance"
  // After its first line of fields, unless that line opens the criteria.
  if (joins && !findLabelled(list.saved, block, isLabelOf(list, "acceptance")))
    return editor.insertAfter(block.endLine, lines)
  editor.insertAfter(item.part.endLine, ["", ...lines])
}

const rewriteCriteria = (list: WorkList, editor: LineEditor, item: HeadingItem, wanted: ReadonlyArray<string>) => {
  const body = bodyOf(list, item)
  const members = partsWithin(item.part)
    .flatMap(({ boxes, criteria, blocks }) => [
      ...[...boxes, ...criteria].map((box) => ({
        line: box.line,
        endLine: box.titleEnd ?? box.line,
        value: titleOf(box)
      })),
      ...blocks.flatMap((block) => ("text" in block ? { ...block, value: oneLine(block.text) } : []))
    ])
    .filter(({ line, value }) => line <= body.endLine && item.work.acceptance.includes(value))
    .sort((a, b) => a.line - b.line)
  const last = members.at(-1)
  if (last) {
    replaceMembers(editor, members, wanted, leadLike(editor.line(last.line)).replace(/^\s*$/, "- "))
    return true
  }
  const inline = findLabelled(editor, body, isLabelOf(list, "acceptance"))
  if (inline?.lead === undefined) return false
  // The reader takes the rest of the paragraph as the criterion.
  const block = partsWithin(item.part)
    .flatMap(({ blocks }) => blocks)
    .find(({ endLine }) => endLine >= inline.line)
  editor.remove(inline.line + 1, block?.endLine ?? inline.line)
  if (wanted.length === 1) inline.write(escapeText(wanted.join()))
  else {
    const { indent, bullet, gap } = itemStart(inline.lead)
    const lead = `${indent}${" ".repeat(bullet.length + gap.length)}- `
    editor.set(inline.line, inline.lead.trimEnd())
    editor.insertAfter(
      inline.line,
      wanted.map((criterion) => lead + escapeText(criterion))
    )
  }
  return true
}

/** False if the section does not state the field. Its summary is its opening prose. */
export const rewriteSection = (
  list: WorkList,
  editor: LineEditor,
  item: HeadingItem,
  field: Field,
  value: Value
): boolean => {
  if (field === "acceptance") return rewriteCriteria(list, editor, item, membersOf(value))
  if (field === "summary") {
    // A paragraph above a list introduces that list.
    const prose = item.part.blocks.find(
      (block, at, blocks) =>
        block.type === "paragraph" &&
        block.depth === 0 &&
        blocks[at + 1]?.type !== "item" &&
        ![...item.part.criteria, ...item.part.boxes].some(
          ({ line }) => line > block.endLine && line <= block.endLine + 2
        ) &&
        !block.text.split("\n").some(labelledText)
    )
    const lines = sectionLinesFor(list, field, value)
    if (!prose || !lines) return false
    editor.remove(prose.line, prose.endLine)
    editor.insertAfter(prose.endLine, lines)
    return true
  }
  const found = findLabelled(editor, bodyOf(list, item), isLabelOf(list, field))
  // An emptied line stays, since it may be what makes the heading a task.
  found?.write(sourceFor(list, field, value, found.place) || (list.isChinese ? "无" : "none"))
  return found !== undefined
}
