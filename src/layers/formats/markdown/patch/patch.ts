// Writes to a markdown-ledger-v1 file. What a line means depends on the whole file, so there are several drafts.
import * as Either from "effect/Either"
import { type Draft, type Patcher, type PatchFault, unverified, verifying, type Writer } from "../../patcher.ts"
import { readMarkdownLedger } from "../ledger.ts"
import { abridging } from "./abridged.ts"
import { appendDrafts } from "./append/append.ts"
import { openList } from "./list.ts"
import { updateDrafts } from "./update.ts"

/** Each draft costs a reading, so none is tried twice. */
function* distinct(drafts: Iterable<Draft>): Generator<Draft> {
  const seen = new Set<string>()
  for (const draft of drafts) {
    const written = `${draft.unheld?.join()}\n${draft.files[0]?.text}`
    if (!seen.has(written)) yield draft
    seen.add(written)
  }
}

const inOrder = (drafts: Iterable<Draft>): Either.Either<Draft, PatchFault> => {
  const fallbacks = distinct(drafts)
  const first = fallbacks.next()
  return first.done
    ? Either.left(unverified("the file has no place for it"))
    : Either.right({ ...first.value, fallbacks })
}

const markdownWriter: Writer = {
  update: (ledger, { external_key }, changes, work) =>
    Either.flatMap(openList(ledger, work), (list) => {
      const item = list.items.find(({ work }) => work.external_key === external_key)
      return inOrder(item ? updateDrafts(list, item, changes) : [])
    }),
  append: (ledger, items, work) => Either.flatMap(openList(ledger, work), (list) => inOrder(appendDrafts(list, items)))
}

export const markdownPatcher: Patcher = abridging(verifying(readMarkdownLedger, markdownWriter))
