// A command's output, as it is shown.
import { stripVTControlCharacters } from "node:util"
import { findSecrets, withholdCredentials } from "../secrets/screen.ts"
import { clip } from "./wording.ts"

export const endOf = (output: string, most: { readonly lines: number; readonly characters: number }) =>
  withholdCredentials(stripVTControlCharacters(output))
    .trimEnd()
    .split(/\r\n|\r|\n/)
    .slice(-most.lines)
    .join("\n")
    .slice(-most.characters)
    .toWellFormed()

export interface Extent {
  readonly lines: number
  readonly characters: number
  /** Test runners end with totals, so part of the room goes to the first lines that say what failed. */
  readonly isFailure?: boolean
}

const namesFailure =
  /^\s*(?:not ok\b|(?:--- )?FAIL|ERROR\b|[●✕✖✗×]|E {3}|\w*Error\b|error\b|Expected\b|Received\b)|panicked at/

const excerpt = (output: string, most: Extent) => {
  const end = endOf(output, most)
  if (!most.isFailure || end === output) return end
  const half = { lines: Math.floor(most.lines / 2), characters: Math.floor(most.characters / 2) }
  const shortEnd = endOf(output, { lines: most.lines - half.lines - 1, characters: half.characters })
  const telling = output
    .slice(0, -shortEnd.length)
    .split("\n")
    .flatMap((line) => (namesFailure.test(line) ? clip(line, half.characters / 2) : []))
    .slice(0, half.lines)
  if (half.lines < 2 || telling.every((line) => end.includes(line))) return end
  return [
    telling
      .join("\n")
      .slice(0, half.characters - 3)
      .toWellFormed(),
    "…",
    shortEnd
  ].join("\n")
}

/** For output that is read later, and by others: it also leaves out each line that only may hold a secret. */
export const screenedEndOf = (output: string, most: Extent) => {
  const text = endOf(output, { lines: Infinity, characters: Infinity })
  const doubtful = new Set(findSecrets(text).flatMap(({ category, line }) => (category === "credential" ? [] : line)))
  const kept = text
    .split("\n")
    .map((line, at) => (doubtful.has(at + 1) ? "[withheld: this line may hold a secret]" : line))
  return excerpt(kept.join("\n"), most)
}

/** So that none of it can pass for AWR's own words. */
export const quotedOutput = (output: string) => output.replace(/^/gm, "| ")
