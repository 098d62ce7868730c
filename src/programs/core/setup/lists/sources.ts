// The manifest entries for the lists that were chosen.
import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../../services/SourceIndex.ts"
import { InvalidInput } from "../../../../services/domain/errors.ts"
import type { Setup } from "../../../../services/domain/intake/draft.ts"
import { ledgerEntry, manifestOf, type ProposedSource } from "../../../../services/domain/intake/entries.ts"
import { keyPrefixes } from "../../../../services/domain/intake/lists/key-prefixes.ts"
import type { List } from "../../../../services/domain/intake/lists/lists.ts"
import {
  type Mappings,
  mapsAnything,
  takesFieldMap,
  withMappings
} from "../../../../services/domain/intake/mappings.ts"
import type { SourceEntry } from "../../../../services/domain/sources/manifest.ts"
import { someOf } from "../../../../services/domain/text/wording.ts"

export type Reading = Effect.Effect.Success<ReturnType<SourceIndex["Type"]["preview"]>>

export const readSetup = ({ manifest, generated_files }: Pick<Setup, "manifest" | "generated_files">) =>
  Effect.flatMap(SourceIndex, (index) => index.preview(manifest, generated_files))

export const readAlone = Effect.fnUntraced(function* (entries: ReadonlyArray<SourceEntry>) {
  if (entries.length === 0) return []
  return (yield* readSetup({ manifest: manifestOf("preview", entries), generated_files: {} })).sources
})

/** `beside` holds the ledgers that keep their keys, and is absent if these lists will not be read together. */
export const ledgerEntries = Effect.fnUntraced(function* (
  lists: ReadonlyArray<Pick<List, "path" | "adapter">>,
  mappings: Mappings,
  beside: ReadonlyArray<SourceEntry> | undefined
) {
  const entryOf = (list: (typeof lists)[number], prefix?: string): ProposedSource => ({
    ...withMappings(ledgerEntry(list, prefix), mappings),
    path: list.path
  })
  const mayCollide = beside !== undefined && lists.length + beside.length > 1
  const read = mayCollide ? yield* readAlone([...beside, ...lists.map((list) => entryOf(list))]) : []
  const prefixes = keyPrefixes(
    new Map<string, ReadonlyArray<string>>([
      ...lists.map(({ path }) => [path, []] as const),
      ...read.map(({ path, facts }) => [path, facts.work.map(({ external_key }) => external_key)] as const)
    ])
  )
  return lists.map((list) => entryOf(list, prefixes.get(list.path)))
})

export const refuseIdleMappings = (ledgers: ReadonlyArray<SourceEntry>, mappings: Mappings) => {
  if (ledgers.length === 0 && mapsAnything(mappings)) {
    return new InvalidInput({
      message: "No ledger was found, so --status-map and --field-map have nothing to apply to.",
      hint: "Name the file that lists the work with --ledger PATH."
    })
  }
  if (mappings.field_map === undefined || ledgers.some(takesFieldMap)) return Effect.void
  return new InvalidInput({
    message: `--field-map does not apply to ${someOf(ledgers.flatMap(({ path }) => path ?? []))}, whose tool fixes the fields.`,
    hint: "Leave it out. It is for Markdown, YAML and JSON ledgers."
  })
}

export const withWritesAllowed = (entry: SourceEntry): SourceEntry =>
  entry.domain === "ledger" ? { ...entry, write: true } : entry
