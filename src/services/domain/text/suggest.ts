import { distance } from "fastest-levenshtein"

/** More than this many, all equally near, are no better than a guess. */
const mostOffered = 3

const sortedLetters = (word: string) => [...word].sort().join("")

/** Swapped letters count as less of a slip than two wrong ones, and an unfinished word as less than one. */
const slipsBetween = (typed: string, word: string) => {
  if (typed.replace(/^-+/, "").length > 2 && word.startsWith(typed)) return 0.5
  const slips = distance(typed, word)
  return slips === 2 && sortedLetters(typed) === sortedLetters(word) ? 1 : slips
}

/** Those of `known` that `typed` may be a slip for, in any letter case. */
export const nearest = (typed: string, known: ReadonlyArray<string>) => {
  let least = typed.length > 4 ? 2 : typed.length > 1 ? 1 : 0
  let found: Array<string> = []
  for (const word of known) {
    const slips = slipsBetween(typed.toLowerCase(), word.toLowerCase())
    if (slips < least) [least, found] = [slips, []]
    if (slips === least) found.push(word)
  }
  return found.length > mostOffered ? [] : found
}

export const offer = (words: ReadonlyArray<string>) => (words.length > 0 ? `Did you mean ${words.join(" or ")}? ` : "")

/** A sentence that offers the nearest of `known`, or nothing when none is near. */
export const didYouMean = (typed: string, known: ReadonlyArray<string>) => offer(nearest(typed, known))
