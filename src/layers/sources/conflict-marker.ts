import type { Diagnostic } from "../../services/domain/facts.ts"

/** The first Git conflict marker. In Markdown, one inside a code fence is an example. */
export const conflictMarker = (path: string, text: string): Diagnostic | undefined => {
  for (const { index } of text.matchAll(/^(<{7}|>{7})( |\r?$)/gm)) {
    const before = text.slice(0, index)
    const fences = /\.(md|markdown)$/i.test(path) ? (before.match(/^ {0,3}(```|~~~)/gm)?.length ?? 0) : 0
    if (fences % 2 === 1) continue
    return {
      rule: "conflict_marker",
      message: "The file holds an unresolved merge conflict.",
      repair: "Keep one side and remove the <<<<<<<, ======= and >>>>>>> lines.",
      line: before.split("\n").length,
      column: 1
    }
  }
  return undefined
}
