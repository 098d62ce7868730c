// A context is a list of chunks, each taken whole or left out.
import { countBy } from "../organization/gaps.ts"
import { plural } from "../text/wording.ts"

export interface Chunk {
  /** The heading that it stands under; none for the opening lines. */
  readonly section: string
  readonly key: string
  readonly text: string
  /** Absent on mandatory text. Lower priorities are tried first; the noun names it in the footer. */
  readonly optional?: { readonly priority: number; readonly noun: string }
  /** The fact that it states, as `kind:key`. */
  readonly entity?: string
}

/**
 * Source text only ever follows a label, and its further lines are indented as Markdown code,
 * so none of it can pass for a heading or a label of the context.
 */
export const labelled = (label: string, text: string) =>
  label +
  text
    .trim()
    .split(/\r\n|[\n\r\v\f\u0085\u2028\u2029]/)
    .map((line, at) => (at === 0 || line === "" ? line : `    ${line}`))
    .join("\n")

/** A list item. Text that opens like a heading is escaped. */
export const bullet = (text: string, marker = "-") => labelled(`${marker} `, text.trim().replace(/^#+\s/, "\\$&"))

/** `unlisted` counts optional things that were too many to be offered as chunks. */
export const renderChunks = (
  chosen: ReadonlyArray<Chunk>,
  omitted: ReadonlyArray<Chunk> = [],
  unlisted: Readonly<Record<string, number>> = {}
) => {
  const body = chosen.map(({ section, text }, at) =>
    section !== "" && section !== chosen[at - 1]?.section ? `\n## ${section}\n${text}\n` : `${text}\n`
  )
  const counts = countBy(omitted, ({ optional }) => optional?.noun ?? "")
  for (const [noun, count] of Object.entries(unlisted)) if (count > 0) counts[noun] = (counts[noun] ?? 0) + count
  const footer = Object.entries(counts).map(([noun, count]) => plural(count, noun))
  return body.join("") + (footer.length > 0 ? `\nLeft out for space: ${footer.join(", ")}.\n` : "")
}
