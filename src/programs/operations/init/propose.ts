// Builds a setup from what the project holds. Names pick the files; reading them settles the rest.
import { basename } from "node:path"
import * as Effect from "effect/Effect"
import { InvalidInput, placeOf } from "../../../services/domain/errors.ts"
import { intakePaths } from "../../../services/domain/intake/discovery.ts"
import type { Setup } from "../../../services/domain/intake/draft.ts"
import { type Entry, headingEntry, ledgerEntry, manifestOf } from "../../../services/domain/intake/entries.ts"
import type { Inventory } from "../../../services/domain/intake/inventory.ts"
import { keyPrefixes } from "../../../services/domain/intake/key-prefixes.ts"
import { type Mappings, mapsAnything, takesFieldMap, withMappings } from "../../../services/domain/intake/mappings.ts"
import { selectGoals, selectGuidance, selectLedgers, type Wishes } from "../../../services/domain/intake/selection.ts"
import {
  goalsMarkdown,
  intakeGoalAnchor,
  mostReviewTasks,
  starterLedger
} from "../../../services/domain/intake/starters.ts"
import { someOf } from "../../../services/domain/wording.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"

export type Reading = Effect.Effect.Success<ReturnType<SourceIndex["Type"]["preview"]>>
type ReadSources = Reading["sources"]

export interface Proposal extends Setup {
  readonly reading: Reading
  readonly notes: ReadonlyArray<string>
  /** The user's own manifest as they wrote it, when no flag has changed it. */
  readonly manifestText?: string
}

export const readSetup = ({ manifest, generated_files }: Setup) =>
  Effect.flatMap(SourceIndex, (index) => index.preview(manifest, generated_files))

const readAlone = Effect.fnUntraced(function* (entries: ReadonlyArray<Entry>) {
  if (entries.length === 0) return []
  return (yield* (yield* SourceIndex).preview(manifestOf("preview", entries), {})).sources
})

const ledgerEntries = Effect.fnUntraced(function* (
  paths: ReadonlyArray<string>,
  mappings: Mappings,
  mayCollide: boolean
) {
  const entryOf = (path: string, prefix?: string) => ({ ...withMappings(ledgerEntry(path, prefix), mappings), path })
  const keys = new Map<string, ReadonlyArray<string>>()
  for (const path of paths) {
    const sources = mayCollide ? yield* readAlone([entryOf(path)]) : []
    keys.set(
      path,
      sources.flatMap(({ facts }) => facts.work.map((item) => item.external_key))
    )
  }
  const prefixes = keyPrefixes(keys)
  return paths.map((path) => entryOf(path, prefixes.get(path)))
})

/** A file that cannot be read may well hold goals, so none is generated in its place. */
const goalHolders = (sources: ReadSources) =>
  sources.filter(
    ({ role, domain, adapter, fault, facts }) =>
      role === "primary" &&
      (domain === "goal" || adapter === "yaml-ledger-v1") &&
      (fault !== null || facts.goals.length > 0)
  )

const starterLedgerFor = Effect.fnUntraced(function* (prose: ReadSources, goalIsGenerated: boolean) {
  const primary = prose.filter(({ role }) => role === "primary")
  const goals = goalIsGenerated
    ? [intakeGoalAnchor]
    : primary.flatMap(({ facts }) => facts.goals.map((goal) => goal.external_key))
  const headings = primary.flatMap(({ path, facts }) =>
    facts.plans.filter((plan) => !plan.external_key.endsWith("#preamble")).map(({ title }) => ({ title, path }))
  )
  const { stringify } = yield* Effect.promise(() => import("yaml"))
  return {
    text: stringify(starterLedger(goals.length === 1 ? goals[0] : undefined, headings), { lineWidth: 0 }),
    notes:
      headings.length > mostReviewTasks
        ? [`Only the first ${mostReviewTasks} of ${headings.length} plan headings get a review task.`]
        : []
  }
})

const compose = Effect.fnUntraced(function* (
  inventory: Inventory,
  wishes: Wishes,
  ledgers: ReadonlyArray<Entry>,
  ledgerHasGoals: boolean
) {
  const ledgerPaths = ledgers.map(({ path }) => path)
  const goals = selectGoals(inventory, ledgerPaths, ledgerHasGoals || wishes.goal !== undefined)
  const guidance = selectGuidance(inventory, ledgerPaths, wishes.decisions)
  // A file that the user named as a ledger is not also prose.
  const found = [...goals.entries, ...guidance.entries].filter(({ path }) => !ledgerPaths.includes(path))
  const prose = yield* readAlone(found.filter(({ adapter }) => adapter === "markdown-heading-v1"))
  const leftOut = prose.flatMap(({ role, path, fault }) =>
    role === "supporting" && fault && !fault.category ? [{ path, fault }] : []
  )

  const lacksGoal =
    !ledgerHasGoals && goalHolders(prose).length === 0 && !found.some(({ path }) => path === intakePaths.goal)
  const starter = ledgers.length === 0 ? yield* starterLedgerFor(prose, lacksGoal) : undefined
  const setup: Setup = {
    manifest: manifestOf(basename((yield* Workspace).root).trim() || "project", [
      ...(starter ? [ledgerEntry(intakePaths.ledger)] : ledgers),
      ...(lacksGoal ? [headingEntry("goal", "primary", intakePaths.goal)] : []),
      ...found.filter((entry) => !leftOut.some(({ path }) => path === entry.path))
    ]),
    generated_files: {
      ...(lacksGoal && { [intakePaths.goal]: goalsMarkdown(wishes.goal) }),
      ...(starter && { [intakePaths.ledger]: starter.text })
    },
    choices: [...goals.choices, ...guidance.choices]
  }
  const notes = [
    ...goals.notes,
    ...guidance.notes,
    ...leftOut.map(({ path, fault }) => `Left out ${placeOf(path, fault)}: ${fault.message} ${fault.repair}`),
    ...(starter?.notes ?? [])
  ]
  return { ...setup, notes, reading: yield* readSetup(setup) } satisfies Proposal
})

export const propose = Effect.fnUntraced(function* (inventory: Inventory, wishes: Wishes, mappings: Mappings) {
  const selected = selectLedgers(inventory, wishes.ledgers)
  if (selected.ledgers.length === 0 && mapsAnything(mappings)) {
    return yield* new InvalidInput({
      message: "No ledger was found, so --status-map and --field-map have nothing to apply to.",
      hint: "Name the file that lists the work with --ledger PATH."
    })
  }
  // Only ledgers that are read together can collide: of rivals, one will remain.
  const together = selected.ledgers.length > 1 && selected.choices.length === 0
  const ledgers = yield* ledgerEntries(selected.ledgers, mappings, together)
  if (mappings.field_map !== undefined && !ledgers.some(takesFieldMap)) {
    return yield* new InvalidInput({
      message: `--field-map does not apply to ${someOf(selected.ledgers)}, whose tool fixes the fields.`,
      hint: "Leave it out. It is for Markdown and YAML ledgers."
    })
  }

  // Most YAML ledgers hold their goals. Assuming so spares the usual project a second reading of its largest file.
  const mayHoldGoals = ledgers.some(({ adapter }) => adapter === "yaml-ledger-v1")
  const first = yield* compose(inventory, wishes, ledgers, mayHoldGoals)
  const mistaken = mayHoldGoals && !goalHolders(first.reading.sources).some(({ domain }) => domain === "ledger")
  const proposal = mistaken ? yield* compose(inventory, wishes, ledgers, false) : first

  const goalFiles = proposal.reading.sources
    .filter(({ role, domain, facts }) => role === "primary" && (domain === "goal" || facts.goals.length > 0))
    .map(({ path }) => path)
  const unusedGoal = wishes.goal !== undefined && !(intakePaths.goal in proposal.generated_files)
  return {
    ...proposal,
    choices: [...selected.choices, ...proposal.choices],
    notes: [
      ...(unusedGoal
        ? [`--goal is not used: goals come from ${someOf(goalFiles) || "the ledger"}. Add it there.`]
        : []),
      ...selected.notes,
      ...proposal.notes
    ]
  } satisfies Proposal
})
