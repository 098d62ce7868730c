// From single documents to the lists that they make up: a tool's folder, a folder of tasks, or sibling files.
import { posix } from "node:path"
import type { AdapterName } from "../../sources/manifest.ts"
import { covers, isCompanion, isPattern } from "../../sources/source-paths.ts"
import { readStatus } from "../../sources/vocabulary.ts"
import { namesTasks, wordsOfName } from "./list-names.ts"
import type { Sniffed } from "./sniff.ts"
import { newerPlaceOf, toolListOf } from "./trackers.ts"

export interface List {
  /** A file, a folder or a pattern. */
  readonly path: string
  readonly adapter: AdapterName
  readonly files: ReadonlyArray<Sniffed>
  /** It lies where its tool keeps it. */
  readonly isTool?: true
}

export const addTo = <A>(groups: Map<string, Array<A>>, key: string, value: A) => {
  const group = groups.get(key)
  if (group) group.push(value)
  else groups.set(key, [value])
}

const groupBy = <A>(values: ReadonlyArray<A>, keyOf: (value: A) => string | undefined) => {
  const groups = new Map<string, Array<A>>()
  for (const value of values) {
    const key = keyOf(value)
    if (key !== undefined) addTo(groups, key, value)
  }
  return groups
}

const isMarkdown = ({ path }: Sniffed) => /\.(?:md|markdown)$/i.test(path)
const isMember = ({ path }: Sniffed) => !isCompanion(posix.basename(path))
const holdsWork = ({ form, items }: Sniffed) => (form === "list" || form === "task") && items > 0
const mostly = <A>(values: ReadonlyArray<A>, test: (value: A) => boolean) =>
  values.length > 0 && values.filter(test).length * 2 >= values.length

const namesItems = (folder: string) => namesTasks(folder) || /\b(?:issues|stories|bugs)\b/.test(wordsOfName(folder))

/** Documents that each state a status are tasks. Plans state one too, but their work is in their checkboxes. */
export const areTasks = (folder: string, files: ReadonlyArray<Sniffed>) => {
  const members = files.filter((file) => isMarkdown(file) && isMember(file))
  const tasks = members.filter(({ form }) => form === "task")
  const arePlans =
    !namesItems(folder) && mostly(members, (file) => !file.hasFrontMatter && !file.isGuess && file.items > 2)
  const isMost = mostly(members, ({ form }) => form === "task")
  // Where the folder's name says what its files are, the older ones may well lack a status.
  const isNamed = namesItems(folder) && (isMost || tasks.filter((file) => file.hasFrontMatter).length > 1)
  return isNamed || (isMost && !arePlans && tasks.length > 1)
}

/** `tasks/open` and `tasks/done` are two parts of one folder of tasks. */
const taskFolderOf = (path: string) => {
  const folder = posix.dirname(path)
  const name = posix.basename(folder)
  const isPart = readStatus(name) !== "unknown" || /^_?archived?$/i.test(name)
  const parent = posix.dirname(folder)
  return isPart && (namesItems(parent) || /\b(?:work|board|items)\b/.test(wordsOfName(parent))) ? parent : folder
}

const taskFolders = (files: ReadonlyArray<Sniffed>): ReadonlyArray<List> =>
  [...groupBy(files.filter(isMarkdown), ({ path }) => taskFolderOf(path))].flatMap(([folder, own]) => {
    if (folder === "." || !areTasks(folder, own)) return []
    const below = files.filter((file) => isMarkdown(file) && file.path.startsWith(`${folder}/`))
    const isWhole = below.length === own.length || (namesItems(folder) && areTasks(folder, below))
    const members = (isWhole ? below : own).filter((file) => file.form === "task" && isMember(file))
    return [{ path: isWhole ? folder : `${folder}/*.md`, adapter: "markdown-tasks-v1", files: members }]
  })

const holdsLists = (folder: string) =>
  namesItems(folder) ||
  /\b(?:active|current|plans|sprints|phases|epics|milestones|iterations)\b|计划|迭代/.test(wordsOfName(folder))

/** The patterns that a file may share with its siblings, most telling first. */
const siblingPatterns: ReadonlyArray<(path: string) => string | undefined> = [
  (path) => (/^.+\/[^/]+\/[^/]+$/.test(path) ? path.replace(/[^/]+(?=\/[^/]+$)/, "*") : undefined),
  (path) => (holdsLists(posix.dirname(path)) ? path.replace(/[^/]+(?=\.\w+$)/, "*") : undefined),
  (path) => path.replace(/(?<=(?:^|\/)\p{L}[^/\d]*)\d[^/]*(?=\.\w+$)/u, "*")
]

/** `isNamed` picks out the files that also stand for themselves, though they have siblings. */
export const listsAmong = (
  documents: ReadonlyArray<Sniffed>,
  backlogFolder: string | undefined,
  isNamed: (path: string) => boolean
): ReadonlyArray<List> => {
  const places = new Map(documents.flatMap(({ path }) => toolListOf(path) ?? []).map((list) => [list.path, list]))
  if (backlogFolder !== undefined) places.set(backlogFolder, { path: backlogFolder, adapter: "backlog-md-v1" })
  const lists: Array<List> = []
  let rest = documents
  const take = (found: ReadonlyArray<List>) => {
    lists.push(...found)
    const taken = new Set(found.flatMap(({ files }) => files))
    rest = rest.filter((file) => !taken.has(file))
  }
  take(
    [...places.values()]
      // beads and Task Master may leave their older file beside the new one.
      .filter(({ path }) => newerPlaceOf(path) === path || !places.has(newerPlaceOf(path)))
      .map((list) => ({ ...list, isTool: true, files: documents.filter(({ path }) => covers(list.path, path)) }))
  )
  rest = rest.filter(({ path }) => !/(?:^|\/)\.(?:beads|taskmaster)\//.test(path))
  const ungrouped = rest
  take(taskFolders(rest))
  for (const [at, patternOf] of siblingPatterns.entries()) {
    const groups = groupBy(rest, ({ path, form }) => {
      const pattern = form === "list" || form === "task" ? patternOf(path) : undefined
      return pattern !== undefined && isPattern(pattern) && covers(pattern, path) ? pattern : undefined
    })
    take(
      [...groups].flatMap(([path, files]): ReadonlyArray<List> => {
        const areOneEach = at === 0 && mostly(files, (file) => file.hasFrontMatter === true)
        const members = areOneEach ? files : files.filter(holdsWork)
        const [first, second] = members
        return first && second
          ? [{ path, adapter: areOneEach ? "markdown-tasks-v1" : first.adapter, files: members }]
          : []
      })
    )
  }
  const alone = new Set(rest)
  const singles = ungrouped.filter((file) => holdsWork(file) && (alone.has(file) || isNamed(file.path)))
  return [...lists, ...singles.map((file) => ({ path: file.path, adapter: file.adapter, files: [file] }))]
}

/** The folders in which at least half of the documents are decision records. */
export const decisionFoldersAmong = (documents: ReadonlyArray<Sniffed>) => {
  const folders = [
    ...groupBy(
      documents.filter((file) => isMarkdown(file) && isMember(file)),
      ({ path }) => posix.dirname(path)
    )
  ]
  const holding = folders.filter(([folder, files]) => folder !== "." && files.some(({ form }) => form === "decision"))
  const below = (folder: string) =>
    folders.flatMap(([other, files]) => (`${other}/`.startsWith(`${folder}/`) ? files : []))
  const isPure = (folder: string) =>
    below(folder).filter(({ form }) => form === "decision").length * 2 > below(folder).length
  const names = holding.map(([folder]) => folder)
  return { pure: names.filter(isPure), mixed: names.filter((folder) => !isPure(folder)) }
}
