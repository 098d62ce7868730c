// Blob IDs do not outlive a rebase or another task's edit. A few of a change's lines do.
import { sha256 } from "../hash.ts"
import { memoized } from "../memo.ts"
import type { ProvenChange } from "./proof.ts"
import { squashed } from "./test-cases.ts"

const marksPerSide = 4

export const isMost = (count: number, of: ReadonlyArray<unknown>) => count * 2 > of.length

/** The lines that say something, each under its text without layout. */
export type Lines = ReadonlyMap<string, string>

export const distinctLines = (text: string): Lines =>
  new Map(text.split("\n").flatMap((line) => (/[\p{L}\p{N}]/u.test(line) ? [[squashed(line), line] as const] : [])))

export const linesOnlyIn = (lines: Lines, others: Lines): Lines =>
  new Map([...lines].filter(([line]) => !others.has(line)))

export const hashOfLine = (line: string) => sha256(line).slice(0, 8)

export const longestMarks = (sign: "+" | "-", lines: Lines) =>
  [...lines.keys()]
    .sort((a, b) => b.length - a.length)
    .slice(0, marksPerSide)
    .map((line) => sign + hashOfLine(line))

/** The longest lines that the change added, and the longest that it removed. */
export const marksOf = (before: string, after: string) => {
  const [was, is] = [distinctLines(before), distinctLines(after)]
  return [...longestMarks("+", linesOnlyIn(is, was)), ...longestMarks("-", linesOnlyIn(was, is))].join(" ")
}

export const marksBySign = memoized(({ marks = "" }: ProvenChange) => {
  const signed = (sign: string) => marks.split(" ").flatMap((mark) => (mark.startsWith(sign) ? mark.slice(1) : []))
  return { added: signed("+"), removed: signed("-") }
})

/** It only takes something away, so a version from before that was ever there looks just like it. */
export const isRemoval = (change: ProvenChange) => {
  const { added, removed } = marksBySign(change)
  return change.after === null || (added.length === 0 && removed.length > 0)
}

/** Whether a version of a file has the change in it. */
export type Shows = (change: ProvenChange, blob: string | null | undefined) => boolean

export const showsIn = (contents: ReadonlyMap<string, Buffer>): Shows => {
  // The versions of a file share nearly all of their lines.
  const known = new Map<string, string>()
  const hashOnce = (line: string) => {
    const hash = known.get(line) ?? hashOfLine(squashed(line))
    known.set(line, hash)
    return hash
  }
  const hashesIn = memoized((content: Buffer) => new Set(content.toString().split("\n").map(hashOnce)))
  return (change, blob) => {
    if (blob === change.after || blob === change.before) return blob === change.after
    const content = blob ? contents.get(blob) : undefined
    if (!content || change.after === null) return false
    const { added, removed } = marksBySign(change)
    const found = (marks: ReadonlyArray<string>) => marks.filter((mark) => hashesIn(content).has(mark)).length
    return isRemoval(change) ? found(removed) === 0 : isMost(found(added), added)
  }
}
