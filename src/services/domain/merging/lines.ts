// Three-way merges of one value and of one line.
import { diffArrays } from "diff"
import * as Option from "effect/Option"
import { isDeepStrictEqual } from "node:util"
import { mapThree, type Three } from "./versions.ts"

/** None if the sides changed it differently. */
export const mergeValue = <A>({ base, ours, theirs }: Three<A>): Option.Option<A> => {
  if (base === ours || isDeepStrictEqual(base, ours)) return Option.some(theirs)
  return isDeepStrictEqual(base, theirs) || isDeepStrictEqual(ours, theirs) ? Option.some(ours) : Option.none()
}

const stamp = /(?<=(?:updated|modified)\w{0,5}\W{1,6})\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?/i

/** A time without a zone is taken as UTC, so that every machine picks the same one. */
const timeOf = (written: string) => Date.parse(written.replace(/[T ](\d\d:\d\d[\d:.]*)$/, "T$1Z"))

export const stampIn = (text: string | null | undefined): string | undefined => stamp.exec(text ?? "")?.[0]

export const withLaterStamp = (lines: Three<string | undefined>): Three<string | undefined> => {
  const { base, ours, theirs } = mapThree(lines, stampIn)
  if (!ours || !theirs || ours === base || theirs === base) return lines
  return mapThree(lines, (line) => line?.replace(stamp, timeOf(theirs) > timeOf(ours) ? theirs : ours))
}

// A date, a version or a path is one word, so that its halves never come from different sides.
const wordsOf = (line: string) => line.match(/[\p{L}\p{N}]+(?:[-_.:/+][\p{L}\p{N}]+)*|\s+|./gu) ?? []

const editsOf = (base: Array<string>, line: string) => {
  const edits: Array<{ start: number; end: number; text: string }> = []
  let at = 0
  for (const { value, added, removed } of diffArrays(base, wordsOf(line))) {
    const end = added ? at : at + value.length
    if (added || removed) {
      const { start = at, text = "" } = (edits.at(-1)?.end === at && edits.pop()) || {}
      edits.push({ start, end, text: added ? text + value.join("") : text })
    }
    at = end
  }
  return edits
}

export const mergeWords = ({ base, ours, theirs }: Three<string>): Option.Option<string> => {
  const words = wordsOf(base)
  const edits = [...editsOf(words, ours), ...editsOf(words, theirs)].sort((a, b) => a.start - b.start || a.end - b.end)
  let [merged, at] = ["", 0]
  for (const [index, edit] of edits.entries()) {
    const last = edits[index - 1]
    if (isDeepStrictEqual(last, edit)) continue
    const isRival = last?.start === edit.end && !(last.text.startsWith(",") && edit.text.startsWith(","))
    if (edit.start < at || isRival) return Option.none()
    merged += words.slice(at, edit.start).join("") + edit.text
    at = edit.end
  }
  return Option.some(merged + words.slice(at).join(""))
}
