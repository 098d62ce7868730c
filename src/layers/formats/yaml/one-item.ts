// Rereads one item of a large ledger without the rest, where that is certain to give what a whole reading would.
import * as Either from "effect/Either"
import type { WorkFact } from "../../../services/domain/sources/facts.ts"
import type { SourceText } from "../adapter.ts"
import { readYamlLedger } from "./ledger.ts"

/** Every line lies inside a block list whose dashes stand at `indent`, and none lends a value to other items. */
const isSelfContained = (text: string, indent: string) =>
  text.startsWith(`${indent}- `) &&
  !/(^|[\s[{,])&\S|\r(?!\n)/.test(text) &&
  text
    .split("\n")
    .every((line) => /^ *(#|\r?$)/.test(line) || line.startsWith(`${indent} `) || line.startsWith(`${indent}- `))

/**
 * `before` and `after` are the whole lines from an item's dash up to the next item. Gives the items that now stand
 * there, placed as if they began the list on line 1, or nothing when only a whole reading can tell.
 */
export const rereadItem = (
  source: Omit<SourceText, "text">,
  before: string,
  after: string
): ReadonlyArray<WorkFact> | undefined => {
  const indent = /^ */.exec(before)?.[0] ?? ""
  // A prefix is added only to dependencies that the file itself holds, which takes the whole file to know.
  if (source.options.key_prefix !== undefined || !isSelfContained(before, indent) || !isSelfContained(after, indent))
    return undefined
  const facts = Either.getOrUndefined(readYamlLedger({ ...source, text: `work_items:\n${after}` }))
  if (facts?.warnings.length !== 0) return undefined
  return facts.work.map((fact) => ({
    ...fact,
    place: { ...fact.place, start_line: fact.place.start_line - 1, end_line: fact.place.end_line - 1 }
  }))
}
