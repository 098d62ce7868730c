import { closest, distance } from "fastest-levenshtein"

/** A sentence that offers the nearest of `known`, or nothing when none is near. */
export const didYouMean = (typed: string, known: ReadonlyArray<string>) => {
  const nearest = known.find((word) => typed.length > 2 && word.startsWith(typed)) ?? closest(typed, known)
  const near = nearest !== undefined && (nearest.startsWith(typed) || distance(typed, nearest) <= 2)
  return near ? `Did you mean ${nearest}? ` : ""
}
