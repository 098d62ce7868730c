// Blob IDs do not outlive a rebase or another task's edit. A few of a change's lines do.
import { sha256 } from "../hash.ts"
import { memoized } from "../memo.ts"
import type { ProvenChange } from "./proof.ts"
import { squashed } from "./test-cases.ts"

const marksPerSide = 4

const hashOfLine = (line: string) => sha256(line).slice(0, 8)
const distinctLines = (text: string) =>
  new Set(
    text
      .split("\n")
      .map(squashed)
      .filter((line) => /[\p{L}\p{N}]/u.test(line))
  )

/** The longest lines that the change added, or else those that it removed. */
export const marksOf = (before: string, after: string) => {
  const [was, is] = [distinctLines(before), distinctLines(after)]
  const longest = (sign: string, lines: ReadonlySet<string>, others: ReadonlySet<string>) =>
    [...lines]
      .filter((line) => !others.has(line))
      .sort((a, b) => b.length - a.length)
      .slice(0, marksPerSide)
      .map((line) => sign + hashOfLine(line))
      .join(" ")
  return longest("+", is, was) || longest("-", was, is)
}

const hashesIn = memoized((content: Buffer) => new Set([...distinctLines(content.toString())].map(hashOfLine)))

/** Whether a version of a file has the change in it. */
export type Shows = (change: ProvenChange, blob: string | null | undefined) => boolean

export const showsIn =
  (contents: ReadonlyMap<string, Buffer>): Shows =>
  ({ before, after, marks }, blob) => {
    if (blob === after || blob === before) return blob === after
    const content = blob ? contents.get(blob) : undefined
    if (!content || !marks || after === null) return false
    const sought = marks.split(" ")
    const found = sought.filter((mark) => hashesIn(content).has(mark.slice(1))).length
    return marks.startsWith("+") ? found * 2 >= sought.length : found === 0
  }
