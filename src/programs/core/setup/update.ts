// What `init` would add to the manifest of a project that is already set up.
import * as Effect from "effect/Effect"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { intakePaths } from "../../../services/domain/intake/discovery.ts"
import type { Inventory } from "../../../services/domain/intake/inventory.ts"
import { chooseLists, convincing, type Ranked } from "../../../services/domain/intake/lists/ranking.ts"
import { withMappings } from "../../../services/domain/intake/mappings.ts"
import { limits } from "../../../services/domain/limits.ts"
import { manifestPath } from "../../../services/domain/sources/manifest.ts"
import { covers } from "../../../services/domain/sources/source-paths.ts"
import { withChecks } from "./checks.ts"
import { findLists, type FoundLists } from "./lists/find-lists.ts"
import { isOutside, notesOnLists, passedOverLists, withPassedOver } from "./lists/passed-over.ts"
import { ledgerEntries, readSetup, refuseIdleMappings, withWritesAllowed } from "./lists/sources.ts"
import { proseFor, type SetupProposal, type Wishes } from "./propose.ts"

/** The lists that convince, or would win today. Of two that share a file, the better. */
const newLists = ({ ranked }: FoundLists, known: ReadonlyArray<string>) => {
  const { taken } = chooseLists(ranked.filter(({ list }) => list.path !== intakePaths.ledger))
  const lists: Array<Ranked["list"]> = []
  for (const found of ranked.filter((it) => it.score >= convincing || taken.includes(it)).filter(isOutside(known))) {
    if (!lists.some(({ files }) => files.some((file) => found.list.files.includes(file)))) lists.push(found.list)
  }
  return lists
}

/** Without `discover`, only what the flags name is added. */
export const proposeUpdate = Effect.fnUntraced(function* (inventory: Inventory, wishes: Wishes, discover: boolean) {
  const index = yield* SourceIndex
  const manifestText = yield* (yield* Files).readText(manifestPath, limits.manifestBytes)
  const written = yield* index.decodeManifest(manifestPath, manifestText)
  const { sources, passedOver = [] } = yield* index.project
  const { mappings, decisions } = wishes
  if (wishes.allowWrites && written.project.local) {
    return yield* new InvalidInput({
      message: "This project is local, so AWR changes nothing that Git can see.",
      hint: `Remove local = true from ${manifestPath} first.`
    })
  }
  const found = yield* findLists(inventory, mappings)

  const readAsWork = sources.filter(({ domain }) => domain === "ledger").map(({ path }) => path)
  const named = wishes.ledgers.map(({ path }) => path)
  const isRead = (path: string) => readAsWork.some((ledger) => covers(ledger, path))
  const lists =
    named.length > 0 || !discover
      ? wishes.ledgers.filter(({ path }) => !isRead(path))
      : newLists(found, [...readAsWork, ...passedOver])
  const ledgers = yield* ledgerEntries(
    lists,
    mappings,
    written.sources.filter(({ domain }) => domain === "ledger")
  )
  const paths = [...readAsWork, ...ledgers.map(({ path }) => path)]

  const isMapped = (path = "") =>
    readAsWork.includes(path) &&
    (named.length > 0 ? named.some((it) => covers(path, it)) : path !== intakePaths.ledger || paths.length === 1)
  const kept = written.sources.map((entry, at) => (isMapped(sources[at]?.path) ? withMappings(entry, mappings) : entry))
  yield* refuseIdleMappings([...kept.filter((_, at) => isMapped(sources[at]?.path)), ...ledgers], mappings)

  const prose = yield* proseFor(inventory, found, paths, { decisions, goalIsStated: true })
  const known = [...sources.map(({ path }) => path), ...passedOver.filter((path) => !decisions.includes(path))]
  const inDoubt = prose.choices.flatMap(({ candidates }) => candidates)
  const others = prose.entries.filter(
    ({ path }) =>
      (discover || decisions.includes(path)) && !inDoubt.includes(path) && !known.some((it) => covers(it, path))
  )

  const added = [...ledgers, ...others]
  const stillPassed = written.project.passed_over?.filter((path) => !added.some((entry) => entry.path === path))
  const project = { ...written.project, ...(stillPassed && { passed_over: stillPassed }) }
  const entries = [...kept, ...added].map(wishes.allowWrites ? withWritesAllowed : (entry) => entry)
  const extended = yield* withChecks({ ...written, project, sources: entries }, wishes.checks, wishes.prepare)
  const manifest = discover ? yield* withPassedOver(extended, found) : extended
  const setup = { manifest, generated_files: {}, choices: [] }
  const proposal: SetupProposal = {
    ...setup,
    manifestText,
    reading: yield* readSetup(setup),
    passed_over: discover ? passedOverLists(found, paths) : [],
    notes: discover ? [...notesOnLists(inventory, found, paths), ...prose.notes] : []
  }
  const remapped = sources.filter((_, at) => JSON.stringify(entries[at]) !== JSON.stringify(written.sources[at]))
  const hasNewChecks =
    extended.verify?.commands.length !== written.verify?.commands.length ||
    extended.verify?.prepare !== written.verify?.prepare
  return { proposal, hasNewChecks, changed: [...remapped, ...added].map(({ path }) => path) }
})
