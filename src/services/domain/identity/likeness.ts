// How alike two titles are, as far as that says whether they name one task.
import { distance } from "fastest-levenshtein"

const wordsOf = (title: string) =>
  title
    .normalize("NFKC")
    .toLowerCase()
    .match(/\p{Script=Han}|\d+(?:\.\d+)*|[^\P{L}\p{Script=Han}]+/gu) ?? []

/** Letter case, punctuation and emoji do not count. */
export const foldedTitle = (title: string) => wordsOf(title).join(" ") || title

const remarks = /[([（【][^)\]）】]*[)\]）】]|(?<!\S)[#@+]\S+|\d{4}-\d\d-\d\d|\s[-–—]+\s.*/g
const fillers = new Set("a an the to of for in on at and or with from into all our its".split(" "))

export interface Wording {
  readonly words: ReadonlyArray<string>
  readonly withoutRemarks: string
}

export const wordingOf = (title: string): Wording => ({
  words: wordsOf(title).filter((word) => !fillers.has(word)),
  withoutRemarks: foldedTitle(title.replace(remarks, " "))
})

/** A slip of one letter, or another ending: "recipt", "receipts". */
const isSameWord = (a: string, b: string) => {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a]
  if (a === b || /\d/.test(a + b) || short.length < 3) return a === b
  return (
    (long.startsWith(short) && /^(?:e?s|e?d|ing)$/.test(long.slice(short.length))) ||
    (short.length >= 5 && a[0] === b[0] && distance(a, b) === 1)
  )
}

/**
 * - `annotated`: a remark came or went.
 * - `reworded`: words were only added or only dropped.
 * - `similar`: a word took another's place, which is as often a sister task as the same one.
 */
export type Likeness = "annotated" | "reworded" | "similar" | "unlike"

export const likenessOf = (a: Wording, b: Wording): Likeness => {
  const lacking = (from: Wording, other: Wording) =>
    from.words.filter((word) => !other.words.some((it) => isSameWord(word, it)))
  const [dropped, added] = [lacking(a, b), lacking(b, a)]
  const shared = a.words.length - dropped.length
  const longest = Math.max(a.words.length, b.words.length)
  if (shared === 0) return "unlike"
  if (dropped.length === 0 || added.length === 0) {
    if (a.withoutRemarks === b.withoutRemarks) return "annotated"
    if (shared * 3 >= longest && (shared > 1 || longest <= 2)) return "reworded"
  }
  return shared * 2 >= Math.min(a.words.length, b.words.length) ? "similar" : "unlike"
}

export const meansTheSame = (likeness: Likeness) => likeness === "annotated" || likeness === "reworded"
