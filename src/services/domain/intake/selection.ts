// From the candidates and the user's flags to the sources to read. Whatever is left out gets a note.
import { posix } from "node:path"
import { shellWord, someOf } from "../wording.ts"
import {
  candidatesFor,
  type Choice,
  decisionFolders,
  type FileDomain,
  guides,
  possibleDecisionFolders,
  possibleLedgers
} from "./discovery.ts"
import { decisionsEntry, type Entry, headingEntry, rulesEntry } from "./entries.ts"
import type { Inventory } from "./inventory.ts"
import { ignoredTrackers, isArchivedChange, trackerLedgers } from "./trackers.ts"

export interface Wishes {
  readonly goal?: string | undefined
  readonly ledgers: ReadonlyArray<string>
  readonly decisions: ReadonlyArray<string>
}

export interface Selection {
  readonly entries: ReadonlyArray<Entry>
  readonly choices: ReadonlyArray<Choice>
  readonly notes: ReadonlyArray<string>
}

const pathsOf = (inventory: Inventory) => inventory.files.map(({ path }) => path)

const rivalry = (domain: FileDomain, candidates: ReadonlyArray<string>): ReadonlyArray<Choice> =>
  candidates.length > 1 ? [{ domain, candidates }] : []

const notRead = (what: string, paths: ReadonlyArray<string>, flag?: string) => {
  if (paths.length === 0) return []
  if (flag === undefined) return [`Not read as ${what}: ${someOf(paths, 3)}`]
  return [`Not read as ${what} without ${flag}: ${someOf(paths.map(shellWord), 3)}`]
}

export const selectLedgers = (inventory: Inventory, chosen: ReadonlyArray<string>) => {
  const paths = pathsOf(inventory).filter((path) => !isArchivedChange(path))
  const { best, guessed, passedOver } = candidatesFor("ledger", paths)
  const trackers = trackerLedgers(paths)
  // A tool's own place is surer than a fallback name, and less sure than a ledger that was made for AWR.
  const tracked = guessed && trackers.length > 0
  const found = tracked ? trackers : best
  const ledgers = chosen.length > 0 ? chosen : found
  const ignored = inventory.skipped
    .filter(({ reason }) => reason === "ignored" || reason === "symlink")
    .map(({ path }) => path)
  const others =
    ledgers.length > 0
      ? [...trackers, ...best, ...passedOver]
      : [...possibleLedgers([...paths, ...ignored]), ...ignoredTrackers(ignored)]
  const archived = pathsOf(inventory).filter((path) => isArchivedChange(path) && /\/tasks\.md$/i.test(path))
  const unread = (candidates: ReadonlyArray<string>) =>
    [...new Set(candidates)].filter((path) => !ledgers.includes(path))
  return {
    ledgers,
    choices: chosen.length > 0 || tracked ? [] : rivalry("ledger", best),
    notes: [...notRead("a ledger", unread(others), "--ledger"), ...notRead("work, being archived", unread(archived))]
  }
}

/** A feature's requirements and design lie beside its tasks, so choosing the tasks chooses them too. */
const besideLedgers = (paths: ReadonlyArray<string>, ledgers: ReadonlyArray<string>) =>
  paths.filter((path) => ledgers.some((ledger) => posix.dirname(ledger) === posix.dirname(path)))

/** `stated` says that the user or a ledger gives the goal, which outranks a file with a fallback name. */
export const selectGoals = (inventory: Inventory, ledgers: ReadonlyArray<string>, stated: boolean): Selection => {
  const { best, guessed, passedOver } = candidatesFor("goal", pathsOf(inventory))
  const beside = guessed && best.length > 1 ? besideLedgers(best, ledgers) : []
  const outranked = guessed && stated
  const taken = beside.length > 0 || (outranked && best.length > 1) ? beside : best
  return {
    entries: taken.map((path) => headingEntry("goal", outranked ? "supporting" : "primary", path)),
    choices: beside.length > 0 ? [] : rivalry("goal", taken),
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
  chosenDecisions: ReadonlyArray<string>
): Selection => {
  const paths = pathsOf(inventory)
  const plans = selectPlans(paths, ledgers)
  const rules = candidatesFor("rules", paths).best
  const decisions = chosenDecisions.length > 0 ? chosenDecisions : decisionFolders(paths)
  const otherFolders = [...new Set([...decisionFolders(paths), ...possibleDecisionFolders(paths)])].filter(
    (folder) => !decisions.some((read) => read === "." || `${folder}/`.startsWith(`${read}/`))
  )
  return {
    entries: [...rules.map(rulesEntry), ...decisions.map(decisionsEntry), ...plans.entries],
    choices: [...rivalry("rules", rules), ...plans.choices],
    notes: [...plans.notes, ...notRead("decisions", otherFolders, "--decisions")]
  }
}
