// A command's output, as it is shown.
import { stripVTControlCharacters } from "node:util"
import { findSecrets, withholdCredentials } from "../secrets/screen.ts"

export const endOf = (output: string, most: { readonly lines: number; readonly characters: number }) =>
  withholdCredentials(stripVTControlCharacters(output))
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .slice(-most.lines)
    .join("\n")
    .slice(-most.characters)
    .toWellFormed()

/** For output that is read later, and by others: it also leaves out each line that only may hold a secret. */
export const screenedEndOf = (output: string, most: Parameters<typeof endOf>[1]) => {
  const text = endOf(output, { lines: Infinity, characters: Infinity })
  const doubtful = new Set(findSecrets(text).flatMap(({ category, line }) => (category === "credential" ? [] : line)))
  const kept = text
    .split("\n")
    .map((line, at) => (doubtful.has(at + 1) ? "[withheld: this line may hold a secret]" : line))
  return endOf(kept.join("\n"), most)
}

/** So that none of it can pass for AWR's own words. */
export const quotedOutput = (output: string) => output.replace(/^/gm, "| ")
