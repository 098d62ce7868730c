// Which list is the project's real one. Every point is a reason that can be printed.
import { posix } from "node:path"
import { isPattern } from "../../sources/source-paths.ts"
import { ownLedgerPoints } from "../discovery.ts"
import type { Age } from "../inventory.ts"
import { namesPlanning, namesTasks, wordsOfName } from "./list-names.ts"
import type { List } from "./lists.ts"

export interface Counts {
  readonly items: number
  readonly open: number
  /** Items whose status has no known meaning. */
  readonly unknown: number
  /** Most items have an ID of their own, as in a list that people refer to. */
  readonly hasIds?: boolean
  /** False for the rough counts of a list that was not parsed. */
  readonly exact: boolean
}

export interface ListEvidence {
  readonly list: List
  readonly counts: Counts
  /** The guides that point to it, and whether they do so in a line about work. */
  readonly pointers: ReadonlyArray<{ readonly guide: string; readonly aboutWork: boolean }>
  /** Absent where Git cannot say. */
  readonly age?: Age | undefined
}

interface Reason {
  readonly points: number
  /** What to say of a list that lost by lacking these points, or by having them taken off. */
  readonly loss: string
}

const placesAgainst: ReadonlyArray<readonly [RegExp, string]> = [
  [/\b(?:templates?|boilerplates?|skills|commands|prompts|workflows|presets|scaffolds?)\b|模板/, "a template"],
  [/\b(?:examples?|samples?|demos?|tutorials?)\b|示例/, "an example"],
  [/\b(?:fixtures?|testdata|mocks?|snapshots?|seeds?|locales?|i18n|tests|evals?)\b/, "test or program data"],
  [/\b(?:third party|vendored|external|upstream)\b/, "another project's"],
  [
    /\b(?:archives?|archived|completed|done|old|legacy|backups?|bak|history|deprecated|attic)\b|归档|历史|已完成/,
    "an archive"
  ]
]

const namesAgainst: ReadonlyArray<readonly [RegExp, string]> = [
  [/\b(?:change ?log|changes|release notes|log|journal)\b|日志/, "a log"],
  [
    /\b(?:check ?lists?|runbooks?|playbooks?|release|contributing|pull request|quickstart|qa|uat|testing|test plan|deploy(?:ment)?)\b|检查|验收|测试|部署/,
    "a review or release checklist"
  ],
  [
    /\b(?:reports?|review|audit|summary|analysis|guides?|retro\w*|research|comparison)\b|报告|总结|指南|分析/,
    "a report or guide"
  ]
]

/** The names that speak for a list: its own, unless that is a wildcard or an index, and then its folders'. */
const tellingNames = ({ path }: List) => {
  const names = path.split("/")
  const own = names.at(-1) ?? ""
  const isGeneric = /^(?:\*|readme|index|active|current)(?:\.\w+)?$/i.test(own)
  return isGeneric ? names.slice(-3, -1) : [own]
}

/** Ralph works through the `prd.json` beside its script, however deep that lies. */
const isRalphList = ({ path }: List) => /(?:^|\/)\.?ralph\/prd\.json$/i.test(path)

/** A PRD in which nothing is ticked is usually what the real list was made from. */
const areRequirements = ({ files }: List) =>
  files.length > 0 && files.every(({ path }) => /(?:^|\/)prd(?:[-_ ][^/]*)?\.md$/i.test(path))

const byName = (list: List): Reason => {
  const names = tellingNames(list)
  const isPlain = names.some(
    (name) =>
      /^prd\.json$/i.test(name) ||
      /^(?:to ?dos?|tasks|backlog|tickets|feature list|sprint status|待办|任务)$/.test(wordsOfName(name))
  )
  const folder = posix.dirname(list.path)
  const inPlanning = folder !== "." && namesPlanning(folder) ? 0.5 : 0
  const points =
    list.isTool || isRalphList(list)
      ? 6
      : isPlain
        ? 4.5
        : names.some(namesTasks)
          ? 4
          : names.some(namesPlanning)
            ? 2.5
            : inPlanning
  return { points, loss: "its name and place say less" }
}

const words = (names: ReadonlyArray<string>) => names.map(wordsOfName).join(" / ")
const placeAgainst = (path: string) => placesAgainst.find(([pattern]) => pattern.test(words(path.split("/"))))

/** Whether a path lies among templates, examples, fixtures or archives. */
export const isSetAside = (path: string) => placeAgainst(path) !== undefined

const against = ({ list, counts }: ListEvidence): Reason => {
  const names = list.path.split("/")
  const place = placeAgainst(list.path)
  if (place) return { points: -9, loss: `it looks like ${place[1]}` }
  const kind = namesAgainst.find(([pattern]) => pattern.test(words(names.slice(-2))))
  if (kind) return { points: tellingNames(list).some(namesTasks) ? -2 : -6, loss: `it looks like ${kind[1]}` }
  if (areRequirements(list) && counts.open === counts.items) return { points: -2, loss: "it looks like requirements" }
  const isFeatureNote = !list.isTool && /(?:^|\/)(?:specs|openspec)\/.+\//.test(list.path)
  const isGuide = /^(?:readme|agents|claude)\b[^/]*$/i.test(list.path)
  return { points: isFeatureNote ? -3 : isGuide ? -2 : 0, loss: "it is a document about something else" }
}

/** Instructions for agents count twice what a README does, and a line about work far more than a mention. */
const byPointers = ({ pointers }: ListEvidence): Reason => {
  const weights = pointers.map(({ guide, aboutWork }) => (/readme/i.test(guide) ? 1 : 2) * (aboutWork ? 2 : 0.75))
  const repeats = Math.min(1, Math.max(0, pointers.length - 1) / 4)
  return { points: Math.max(0, ...weights) + repeats, loss: "the project's guides point to it less" }
}

const byAge = ({ age }: ListEvidence): Reason => ({
  points: age === undefined ? 1 : 2 - Math.min(4, Math.log2(1 + Math.min(age.commits / 10, age.days / 7))),
  loss: "Git changed it less lately"
})

const reasonsFor = (evidence: ListEvidence): ReadonlyArray<Reason> => {
  const { list, counts } = evidence
  const { items, open, unknown } = counts
  const says = list.files.length === 1 ? list.files[0]?.says : undefined
  const depth = list.isTool
    ? list.path.replace(/^(?:\.kiro\/)?(?:specs|openspec|\.beads|\.taskmaster)\/.*/, "")
    : isRalphList(list)
      ? ""
      : list.path
  return [
    { points: ownLedgerPoints(list.path), loss: "another ledger was made for AWR" },
    byName(list),
    against(evidence),
    byPointers(evidence),
    byAge(evidence),
    { points: open > 0 ? 1.5 : -2, loss: "none of its work is open" },
    { points: open > 0 && open + unknown < items ? 1 : 0, loss: "nothing in it was ever finished" },
    { points: Math.min(3, Math.log2(Math.max(1, items - unknown)) / 3), loss: "it holds less work" },
    { points: counts.hasIds ? 1 : 0, loss: "its items have no IDs" },
    { points: unknown * 2 > items ? -1.5 : 0, loss: "most of its statuses are not understood" },
    {
      points: says === "current" ? 1 : says === "outdated" ? -5 : 0,
      loss: says === "outdated" ? "it calls itself outdated" : "it does not call itself the current list"
    },
    {
      points: -0.5 * Math.min(3, depth.split("/").filter((name) => !isPattern(name)).length - 1),
      loss: "it lies deeper"
    }
  ]
}

export interface Ranked extends ListEvidence {
  readonly score: number
  readonly reasons: ReadonlyArray<Reason>
}

export const rank = (found: ReadonlyArray<ListEvidence>): ReadonlyArray<Ranked> =>
  found
    .map((evidence) => {
      const reasons = reasonsFor(evidence)
      return { ...evidence, reasons, score: reasons.reduce((sum, { points }) => sum + points, 0) }
    })
    .sort((a, b) => b.score - a.score || (a.list.path < b.list.path ? -1 : 1))

/** Below this a list is not taken, even when it is the only one. */
const credible = 2
/** From this on a list is worth reading beside another. */
export const convincing = 6
/** Lists that are closer than this are rivals. */
const margin = 0.6

const overlap = (a: List, b: List) => a.files.some((file) => b.files.includes(file))

/** What to read, and whether those are rivals. The lists of tools are one project's work, so they never are. */
export const chooseLists = (ranked: ReadonlyArray<Ranked>) => {
  const [best] = ranked
  if (best === undefined || best.score < credible) return { taken: [], areRivals: false }
  if (best.list.isTool) {
    return {
      taken: ranked.filter(({ list, score }) => list.isTool && score >= Math.max(credible, best.score - 4)),
      areRivals: false
    }
  }
  const rivals = ranked.filter(({ list, score }) => best.score - score < margin && !overlap(list, best.list))
  return {
    taken: [best, ...rivals.filter((rival) => rival !== best)],
    areRivals: rivals.some((rival) => rival !== best)
  }
}

/** The reason that cost a list most, beside the winner if there is one. */
export const whyLost = ({ reasons }: Ranked, winner: Ranked | undefined) =>
  reasons
    .map(({ points, loss }, at) => ({
      loss,
      behind: Math.max(0, winner?.reasons[at]?.points ?? (at === 1 ? 1 : 0)) - points
    }))
    .reduce((worst, reason) => (reason.behind > worst.behind ? reason : worst)).loss
