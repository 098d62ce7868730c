// The lists that were found and not taken. None vanishes silently.
import * as Effect from "effect/Effect"
import * as Schema from "effect/Schema"
import type { Inventory } from "../../../../services/domain/intake/inventory.ts"
import { namesPlanning } from "../../../../services/domain/intake/lists/list-names.ts"
import { convincing, type Ranked, whyLost } from "../../../../services/domain/intake/lists/ranking.ts"
import { isSniffable } from "../../../../services/domain/intake/lists/sniff.ts"
import {
  beadsExportNote,
  isToolFolder,
  lacksBeadsExport,
  toolListOf
} from "../../../../services/domain/intake/lists/trackers.ts"
import { notRead } from "../../../../services/domain/intake/selection.ts"
import type { Manifest } from "../../../../services/domain/sources/manifest.ts"
import { covers } from "../../../../services/domain/sources/source-paths.ts"
import { shellWord } from "../../../../services/domain/text/wording.ts"
import type { FoundLists } from "./find-lists.ts"
import { newSources } from "./new-sources.ts"

/** Whether any of a list's files lies outside these places. */
export const isOutside =
  (places: ReadonlyArray<string>) =>
  ({ list }: Ranked) =>
    !places.includes(list.path) && list.files.some(({ path }) => !places.some((place) => covers(place, path)))

export const passedOverLists = ({ ranked }: FoundLists, ledgers: ReadonlyArray<string>): ReadonlyArray<PassedOver> => {
  const [best] = ranked
  const winner = ranked.find(({ list }) => ledgers.includes(list.path))
  const isOverruled = ledgers.length > 0 && best !== winner
  return ranked.filter(isOutside(ledgers)).map((other) => ({
    path: other.list.path,
    items: other.counts.items,
    open: other.counts.open,
    exact: other.counts.exact,
    reason:
      isOverruled && other.score >= (winner?.score ?? convincing) ? "another list was chosen" : whyLost(other, winner),
    flag: `--ledger ${shellWord(other.list.path)}`
  }))
}

export const notesOnLists = ({ files, skipped }: Inventory, found: FoundLists, ledgers: ReadonlyArray<string>) => {
  const ignored = skipped.filter(({ reason }) => reason === "ignored" || reason === "symlink").map(({ path }) => path)
  const mayBeList = (path: string) =>
    isToolFolder(path) || toolListOf(path) !== undefined || (isSniffable(path) && namesPlanning(path))
  const empty = found.empty.filter((path) => !ledgers.includes(path))
  const otherFormats = files
    .map(({ path }) => path)
    .filter((path) => /(?:^|\/)(?:todos?|tasks|backlog)(?:\.(?:txt|rst|org|adoc))?$/i.test(path))
  return [
    ...(lacksBeadsExport([...files, ...skipped].map(({ path }) => path)) ? [beadsExportNote] : []),
    ...notRead(
      "a ledger, being ignored or a link,",
      ignored.filter((path) => mayBeList(path) && !ledgers.some((it) => it.startsWith(path))),
      "--ledger"
    ),
    ...(ledgers.length === 0 ? notRead("a ledger, showing no work,", empty, "--ledger") : []),
    ...(ledgers.length === 0 ? notRead("a ledger, being neither Markdown, YAML nor JSON", otherFormats) : [])
  ]
}

/** Records what `status` or `init --update` would otherwise take for new. */
export const withPassedOver = Effect.fnUntraced(function* (manifest: Manifest, { ranked }: FoundLists) {
  const { passed_over: earlier = [] } = manifest.project
  const read = manifest.sources.flatMap(({ path, locator }) => path ?? locator?.replace("project://", "") ?? [])
  const lists = ranked
    .filter((it) => it.score >= convincing && isOutside([...read, ...earlier])(it))
    .map(({ list }) => list.path)
  const known = [...earlier, ...lists]
  const passed_over = [...known, ...(yield* newSources([...read, ...known]))]
  return passed_over.length === 0 ? manifest : { ...manifest, project: { ...manifest.project, passed_over } }
})

export const PassedOver = Schema.Struct({
  path: Schema.String,
  items: Schema.Number,
  open: Schema.Number,
  /** False where the counts are estimates. */
  exact: Schema.Boolean,
  reason: Schema.String,
  flag: Schema.String
})

export type PassedOver = typeof PassedOver.Type
