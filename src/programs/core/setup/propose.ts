// Builds a setup from what the project holds.
import * as Effect from "effect/Effect"
import { basename } from "node:path"
import { Workspace } from "../../../services/Workspace.ts"
import { placeOf } from "../../../services/domain/errors.ts"
import { candidatesFor, intakePaths } from "../../../services/domain/intake/discovery.ts"
import type { Setup } from "../../../services/domain/intake/draft.ts"
import { headingEntry, ledgerEntry, manifestOf, type ProposedSource } from "../../../services/domain/intake/entries.ts"
import type { Inventory } from "../../../services/domain/intake/inventory.ts"
import type { List } from "../../../services/domain/intake/lists/lists.ts"
import { chooseLists } from "../../../services/domain/intake/lists/ranking.ts"
import type { Mappings } from "../../../services/domain/intake/mappings.ts"
import { selectGoals, selectGuidance } from "../../../services/domain/intake/selection.ts"
import {
  goalsMarkdown,
  intakeGoalAnchor,
  mostReviewTasks,
  starterLedger
} from "../../../services/domain/intake/starters.ts"
import { covers } from "../../../services/domain/sources/source-paths.ts"
import { someOf } from "../../../services/domain/text/wording.ts"
import { findLists, type FoundLists } from "./lists/find-lists.ts"
import { notesOnLists, passedOverLists, withPassedOver, type PassedOver } from "./lists/passed-over.ts"
import { ledgerEntries, readAlone, readSetup, refuseIdleMappings, type Reading } from "./lists/sources.ts"

type ReadSources = Reading["sources"]

export interface Wishes {
  readonly goal?: string | undefined
  readonly ledgers: ReadonlyArray<Pick<List, "path" | "adapter">>
  readonly decisions: ReadonlyArray<string>
  readonly mappings: Mappings
  readonly allowWrites?: boolean | undefined
  readonly checks?: ReadonlyArray<string> | undefined
  readonly prepare?: string | undefined
}

export interface SetupProposal extends Setup {
  readonly reading: Reading
  readonly notes: ReadonlyArray<string>
  readonly passed_over?: ReadonlyArray<PassedOver>
  /** The user's own manifest as they wrote it. */
  readonly manifestText?: string
}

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

/** The goals, plans, rules and decisions that go with these ledgers. One that was only found never stops the setup. */
export const proseFor = Effect.fnUntraced(function* (
  inventory: Inventory,
  found: FoundLists,
  ledgers: ReadonlyArray<string>,
  { decisions, goalIsStated }: { readonly decisions: ReadonlyArray<string>; readonly goalIsStated: boolean }
) {
  const goals = selectGoals(inventory, ledgers, goalIsStated)
  const guidance = selectGuidance(inventory, ledgers, decisions, found.decisions)
  // A file that is read as a ledger is not also prose.
  const selected = [...goals.entries, ...guidance.entries].filter(
    ({ path }) => !ledgers.some((ledger) => covers(ledger, path))
  )
  const isBinding = ({ domain, path }: ProposedSource) =>
    domain === "rules" || decisions.includes(path) || (domain === "goal" && !candidatesFor("goal", [path]).guessed)

  const entries: Array<ProposedSource> = []
  const notes = [...goals.notes, ...guidance.notes]
  for (const entry of selected) {
    const fault = isBinding(entry) ? undefined : (yield* readAlone([entry]))[0]?.fault
    if (!fault) entries.push(entry)
    // As supporting prose it loses only the section with the finding.
    else if (fault.category) entries.push({ ...entry, role: "supporting" })
    else notes.push(`Left out ${placeOf(entry.path, fault)}: ${fault.message} ${fault.repair}`)
  }
  return { entries, notes, choices: [...goals.choices, ...guidance.choices] }
})

export const propose = Effect.fnUntraced(function* (inventory: Inventory, wishes: Wishes) {
  const { goal, decisions, mappings } = wishes
  const found = yield* findLists(inventory, mappings)
  const { taken, areRivals } = wishes.ledgers.length > 0 ? { taken: [], areRivals: false } : chooseLists(found.ranked)
  const lists = [...wishes.ledgers, ...taken.map(({ list }) => list)]
  // Only ledgers that are read together can collide: of rivals, one will remain.
  const ledgers = yield* ledgerEntries(lists, mappings, areRivals ? undefined : [])
  yield* refuseIdleMappings(ledgers, mappings)
  const paths = ledgers.map(({ path }) => path)

  const ledgerHasGoals =
    goalHolders(yield* readAlone(ledgers.filter(({ adapter }) => adapter === "yaml-ledger-v1"))).length > 0
  const prose = yield* proseFor(inventory, found, paths, {
    decisions,
    goalIsStated: ledgerHasGoals || goal !== undefined
  })
  const headings = yield* readAlone(prose.entries.filter(({ adapter }) => adapter === "markdown-heading-v1"))
  const lacksGoal =
    !ledgerHasGoals &&
    goalHolders(headings).length === 0 &&
    !prose.entries.some(({ path }) => path === intakePaths.goal)
  const starter = ledgers.length === 0 ? yield* starterLedgerFor(headings, lacksGoal) : undefined
  const sources = [
    ...(starter ? [ledgerEntry({ path: intakePaths.ledger, adapter: "yaml-ledger-v1" })] : ledgers),
    ...(lacksGoal ? [headingEntry("goal", "primary", intakePaths.goal)] : []),
    ...prose.entries
  ]
  const setup: Setup = {
    manifest: yield* withPassedOver(manifestOf(basename((yield* Workspace).root).trim() || "project", sources), found),
    generated_files: {
      ...(lacksGoal && { [intakePaths.goal]: goalsMarkdown(goal) }),
      ...(starter && { [intakePaths.ledger]: starter.text })
    },
    choices: [...(areRivals ? [{ domain: "ledger" as const, candidates: paths }] : []), ...prose.choices]
  }

  const reading = yield* readSetup(setup)
  const goalFiles = reading.sources
    .filter(({ role, domain, facts }) => role === "primary" && (domain === "goal" || facts.goals.length > 0))
    .map(({ path }) => path)
  const unusedGoal = `--goal is not used: goals come from ${someOf(goalFiles) || "the ledger"}. Add it there.`
  return {
    ...setup,
    reading,
    passed_over: passedOverLists(found, paths),
    notes: [
      ...(goal !== undefined && !lacksGoal ? [unusedGoal] : []),
      ...notesOnLists(inventory, found, paths),
      ...prose.notes,
      ...(starter?.notes ?? [])
    ]
  } satisfies SetupProposal
})
