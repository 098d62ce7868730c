import type { Diagnostic } from "../../services/domain/sources/facts.ts"
import { fencedLines } from "./markdown/syntax/fences.ts"

/** The first Git conflict marker. In Markdown, one inside a code fence is an example. */
export const conflictMarker = (path: string, text: string, isLedger = false): Diagnostic | undefined => {
  for (const { index } of text.matchAll(/^(<{7}|>{7})( |\r?$)/gm)) {
    const lines = text.slice(0, index).split(/\r\n?|\n/)
    if (/\.(md|markdown)$/i.test(path) && fencedLines(lines).at(-1)) continue
    return {
      rule: "conflict_marker",
      message: "The file holds an unresolved merge conflict.",
      repair: isLedger
        ? "Keep the work of both sides, and see what is left to decide: awr source resolve --accept"
        : "Combine the two sides, and remove the <<<<<<<, ======= and >>>>>>> lines.",
      line: lines.length,
      column: 1
    }
  }
  return undefined
}
