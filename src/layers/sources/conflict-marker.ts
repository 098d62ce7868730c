import type { Diagnostic } from "../../services/domain/facts.ts"

/** Only a bare fence of the same kind, and at least as long, closes one. */
const endsInFence = (markdown: string) =>
  [...markdown.matchAll(/^ {0,3}(`{3,}(?!.*`)|~{3,})(.*)/gm)].reduce(
    (open, [, fence = "", rest = ""]) =>
      open === "" ? fence : fence.startsWith(open) && rest.trim() === "" ? "" : open,
    ""
  ) !== ""

/** The first Git conflict marker. In Markdown, one inside a code fence is an example. */
export const conflictMarker = (path: string, text: string): Diagnostic | undefined => {
  for (const { index } of text.matchAll(/^(<{7}|>{7})( |\r?$)/gm)) {
    const before = text.slice(0, index)
    if (/\.(md|markdown)$/i.test(path) && endsInFence(before)) continue
    return {
      rule: "conflict_marker",
      message: "The file holds an unresolved merge conflict.",
      repair: "Keep one side and remove the <<<<<<<, ======= and >>>>>>> lines.",
      line: before.split(/\r\n?|\n/).length,
      column: 1
    }
  }
  return undefined
}
