// Changes a written list by as little as it takes, so that the entries that stay keep their comments and form.
import { type Collection, entriesOf, type Entry, type Node } from "../syntax/tree.ts"
import { type Editor, requireUnmarked, writtenEntries } from "./editor.ts"
import { indented, type Manner, renderInline, renderMember } from "./render.ts"

const mannerOf = (list: Collection, around: Manner): Manner => {
  const last = writtenEntries(list).at(-1)?.value
  return { ...around, flow: list.flow, quotes: last?.kind === "scalar" ? last.style : around.quotes }
}

export const appendMembers = (editor: Editor, list: Collection, values: ReadonlyArray<unknown>, around: Manner) => {
  const manner = mannerOf(list, around)
  if (list.flow)
    return editor.extendFlow(
      list,
      values.map((value) => renderInline(value, manner))
    )
  const lines = values.flatMap((value) => renderMember(value, manner))
  editor.insertLines(editor.nextLine(list.end), indented(lines, list.indent))
}

/** A member of the new list: its value, and the old entry that already says it. */
interface Member {
  readonly value: unknown
  readonly kept: Entry | undefined
}

const rewriteFlow = (editor: Editor, list: Collection, members: ReadonlyArray<Member>, manner: Manner) => {
  const slots = writtenEntries(list)
  const texts = members.map(({ value, kept }) =>
    kept ? editor.text.slice(kept.value.start, kept.value.end) : renderInline(value, manner)
  )
  slots.forEach(({ value }, index) => {
    const text = texts[index]
    if (text !== undefined) return editor.splice(value.start, value.end, text)
    const from = slots[index - 1]?.value.end ?? list.start + 1
    const comments = editor.text.slice(from, value.start)
    editor.splice(from, value.end, comments.includes("#") ? comments.replace(/^\s*,/, "") : "")
  })
  if (texts.length > slots.length) editor.extendFlow(list, texts.slice(slots.length))
  const end = slots.at(-1)?.value.end ?? list.end
  const comma = /^\s*,/.exec(editor.text.slice(end, list.end))
  if (comma && texts.length === 0) editor.splice(end, end + comma[0].length, "")
}

const rewriteBlock = (editor: Editor, list: Collection, members: ReadonlyArray<Member>, manner: Manner) => {
  const linesOf = ({ start, value }: Entry) => [editor.lineStart(start), editor.nextLine(value.end)] as const
  const kept = new Set(members.map((member) => member.kept))
  const old = [...entriesOf(list)]
  let next = 0
  let at = editor.lineStart(old[0]?.start ?? list.start)
  const dropUpTo = (index: number) => {
    for (const entry of old.slice(next, index)) editor.splice(...linesOf(entry), "")
    next = index
  }
  for (const member of members) {
    const slot = old[next]
    const index = member.kept ? old.indexOf(member.kept, next) : -1
    if (member.kept && index >= 0) {
      dropUpTo(index)
      next++
      at = linesOf(member.kept)[1]
    } else if (member.kept) editor.splice(at, at, editor.text.slice(...linesOf(member.kept)))
    else if (slot?.value.kind === "scalar" && !kept.has(slot)) {
      editor.replace(list, slot, member.value, manner)
      next++
      at = linesOf(slot)[1]
    } else editor.insertLines(at, indented(renderMember(member.value, manner), list.indent))
  }
  dropUpTo(old.length)
}

/** Whether a list is changed member by member. Otherwise it is replaced, so that `[]` stays `[]`. */
export const isRewritable = (list: Node, members: ReadonlyArray<unknown>, { json }: Manner): boolean =>
  list.kind === "list" && (json ? list.parts.length > 0 && members.length > 0 : list.flow || members.length > 0)

/** `says` gives the text that an old member stands for. A block list must be left with a member. */
export const rewriteList = (
  editor: Editor,
  list: Collection,
  values: ReadonlyArray<unknown>,
  says: (node: Node) => string | null,
  around: Manner
) => {
  requireUnmarked(list)
  const unused = [...entriesOf(list)]
  const members = values.map((value) => {
    const index = unused.findIndex((entry) => says(entry.value) === String(value))
    return { value, kept: index < 0 ? undefined : unused.splice(index, 1)[0] }
  })
  const rewrite = list.flow ? rewriteFlow : rewriteBlock
  rewrite(editor, list, members, mannerOf(list, around))
}
