// The goals, plans, rules and decisions to read. Whatever is left out gets a note.
import { posix } from "node:path"
import { covers, isPattern } from "../sources/source-paths.ts"
import { shellWord, someOf } from "../text/wording.ts"
import {
  candidatesFor,
  type Choice,
  decisionFolders,
  type FileDomain,
  guides,
  possibleDecisionFolders
} from "./discovery.ts"
import { decisionsEntry, headingEntry, type ProposedSource, rulesEntry } from "./entries.ts"
import type { Inventory } from "./inventory.ts"
import type { decisionFoldersAmong } from "./lists/lists.ts"
import { isSetAside } from "./lists/ranking.ts"

export interface Selection {
  readonly entries: ReadonlyArray<ProposedSource>
  readonly choices: ReadonlyArray<Choice>
  readonly notes: ReadonlyArray<string>
}

/** The documents of one feature among many are not the project's. A task's context names and quotes them. */
const pathsOf = (inventory: Inventory, ledgers: ReadonlyArray<string>) => {
  const features = ledgers.map(posix.dirname).filter(isPattern)
  return inventory.files
    .map(({ path }) => path)
    .filter((path) => !features.some((it) => covers(it, posix.dirname(path))))
}

const rivalry = (domain: FileDomain, candidates: ReadonlyArray<string>): ReadonlyArray<Choice> =>
  candidates.length > 1 ? [{ domain, candidates }] : []

export const notRead = (what: string, paths: ReadonlyArray<string>, flag?: string) => {
  if (paths.length === 0) return []
  if (flag === undefined) return [`Not read as ${what}: ${someOf(paths, 3)}`]
  return [`Not read as ${what} without ${flag}: ${someOf(paths.map(shellWord), 3)}`]
}

/** A feature's requirements and design lie beside its tasks, so choosing the tasks chooses them too. */
const besideLedgers = (paths: ReadonlyArray<string>, ledgers: ReadonlyArray<string>) =>
  paths.filter((path) => ledgers.some((ledger) => posix.dirname(ledger) === posix.dirname(path)))

/** `stated` says that the user or a ledger gives the goal, which outranks a file with a fallback name. */
export const selectGoals = (inventory: Inventory, ledgers: ReadonlyArray<string>, stated: boolean): Selection => {
  const { best, guessed, passedOver } = candidatesFor("goal", pathsOf(inventory, ledgers))
  const beside = guessed && best.length > 1 ? besideLedgers(best, ledgers) : []
  const outranked = guessed && stated
  // Several files with a fallback name each describe a part of the project, and none is worth a question.
  const taken = guessed && best.length > 1 ? beside : best
  return {
    entries: taken.map((path) => headingEntry("goal", outranked ? "supporting" : "primary", path)),
    choices: guessed ? [] : rivalry("goal", taken),
    notes: notRead("goals", [...best.filter((path) => !taken.includes(path)), ...passedOver])
  }
}

const selectPlans = (paths: ReadonlyArray<string>, ledgers: ReadonlyArray<string>): Selection => {
  const { best, guessed, passedOver } = candidatesFor("plan", paths)
  // A plan is optional, so a crowd of design notes is no reason to stop and ask.
  const taken = guessed && best.length > 1 ? besideLedgers(best, ledgers) : best
  return {
    entries: [
      ...taken.map((path) => headingEntry("plan", "primary", path)),
      ...guides(paths).map((path) => headingEntry("plan", "supporting", path))
    ],
    choices: guessed ? [] : rivalry("plan", taken),
    notes: notRead("a plan", [...best.filter((path) => !taken.includes(path)), ...passedOver])
  }
}

/** The plans, rules and decisions: sources that a project may do without. */
export const selectGuidance = (
  inventory: Inventory,
  ledgers: ReadonlyArray<string>,
  chosenDecisions: ReadonlyArray<string>,
  byContent: ReturnType<typeof decisionFoldersAmong>
): Selection => {
  const paths = pathsOf(inventory, ledgers)
  const plans = selectPlans(paths, ledgers)
  const rules = candidatesFor("rules", paths).best
  const all = [...new Set([...decisionFolders(paths), ...byContent.pure.filter((folder) => !isSetAside(folder))])]
  const found = all.filter((folder) => !all.some((outer) => folder.startsWith(`${outer}/`)))
  const decisions = chosenDecisions.length > 0 ? chosenDecisions : found
  const otherFolders = [
    ...new Set([
      ...found,
      ...byContent.mixed.filter((folder) => !found.some((it) => it.startsWith(`${folder}/`))),
      ...possibleDecisionFolders(paths)
    ])
  ].filter((folder) => !decisions.some((read) => read === "." || `${folder}/`.startsWith(`${read}/`)))
  return {
    entries: [...rules.map(rulesEntry), ...decisions.map(decisionsEntry), ...plans.entries],
    choices: [...rivalry("rules", rules), ...plans.choices],
    notes: [...plans.notes, ...notRead("decisions", otherFolders, "--decisions")]
  }
}
