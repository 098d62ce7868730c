// Paths from the command line, as the project-relative paths of a manifest.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix, resolve } from "node:path"
import { Files } from "../../../../services/Files.ts"
import { Workspace } from "../../../../services/Workspace.ts"
import { InvalidInput, NotFound } from "../../../../services/domain/errors.ts"
import { areTasks, type List } from "../../../../services/domain/intake/lists/lists.ts"
import { isSniffable } from "../../../../services/domain/intake/lists/sniff.ts"
import { toolListOf, trackerFiles } from "../../../../services/domain/intake/lists/trackers.ts"
import { isPattern } from "../../../../services/domain/sources/source-paths.ts"
import { filesMatching } from "../../../../services/matching.ts"
import { pathFrom } from "../../project/files.ts"
import { sniffFile } from "./find-lists.ts"

const locate = Effect.fnUntraced(function* (flag: string, given: string, kinds: ReadonlyArray<"file" | "directory">) {
  const { root, cwd } = yield* Workspace
  const files = yield* Files
  // The root is tried second, so that the paths that a preview prints work from any folder.
  const bases = (yield* Effect.isSuccess(files.confine(cwd))) ? [cwd, root] : [root]
  const noun = kinds.map((kind) => (kind === "file" ? "file" : "folder")).join(" or ")
  for (const path of bases.map((base) => resolve(base, given))) {
    const stat = yield* files.stat(path)
    if (Option.isNone(stat)) continue
    const kind = kinds.find((wanted) => wanted === stat.value.kind)
    if (kind) return { kind, path: pathFrom(root, yield* files.confine(path)) || "." }
    return yield* new InvalidInput({ message: `${given} is not a ${noun}.`, hint: `Give ${flag} a ${noun}.` })
  }
  return yield* new NotFound({
    message: `There is no ${noun} ${given} in ${bases[0]}.`,
    hint: `Correct ${flag}, or see what AWR finds by itself: awr init`
  })
})

const distinct = (paths: ReadonlyArray<string>) => [...new Set(paths)]

export const locateDecisions = (given: ReadonlyArray<string> = []) =>
  Effect.map(
    Effect.forEach(given, (path) => locate("--decisions", path, ["directory"])),
    (found) => distinct(found.map(({ path }) => path))
  )

type Ledger = Pick<List, "path" | "adapter">

const ledgerOfFiles = Effect.fnUntraced(function* (path: string, members: ReadonlyArray<string>) {
  const files = yield* Effect.forEach(members.filter(isSniffable), sniffFile)
  const folder = path.replace(/\/?[^/]*\*.*/, "")
  const isTasks = path !== members[0] && toolListOf(members[0] ?? "") === undefined && areTasks(folder, files)
  const adapter = isTasks ? "markdown-tasks-v1" : files[0]?.adapter
  return adapter && ({ path, adapter } satisfies Ledger)
})

/** A tool's folder stands for the file in it, and Backlog.md's `tasks` for the folder around it. */
const ledgerInFolder = Effect.fnUntraced(function* (folder: string) {
  const matching = (...patterns: ReadonlyArray<string>) =>
    Effect.map(
      Effect.forEach(patterns, (pattern) => filesMatching(posix.join(folder, pattern))),
      (found) => found.flat()
    )
  const [file] = yield* matching(...Object.values(trackerFiles).flat(), "tasks.md")
  if (file !== undefined) return yield* ledgerOfFiles(file, [file])

  const [own, below] = [yield* matching("*.md"), yield* matching("*/*.md")]
  const places = [...own, ...below, ...(yield* matching("config.yml"))].flatMap((path) => toolListOf(path) ?? [])
  const tool = places.find(({ path, adapter }) =>
    adapter === "backlog-md-v1" ? [folder, posix.dirname(folder)].includes(path) : path.startsWith(`${folder}/*/`)
  )
  if (tool) return tool
  const whole = yield* ledgerOfFiles(folder, [...own, ...below])
  if (whole?.adapter === "markdown-tasks-v1") return whole
  const lists = yield* matching("*/tasks.md")
  return yield* lists.length > 0
    ? ledgerOfFiles(posix.join(folder, "*/tasks.md"), lists)
    : ledgerOfFiles(posix.join(folder, "*.md"), own)
})

const ledgerOfPattern = Effect.fnUntraced(function* (given: string) {
  const start = given.lastIndexOf("/", given.indexOf("*")) + 1
  const { path: folder } = yield* locate("--ledger", given.slice(0, start) || ".", ["directory"])
  const pattern = posix.join(folder, given.slice(start))
  const members = yield* filesMatching(pattern)
  if (members.length > 0) return yield* ledgerOfFiles(pattern, members)
  return yield* new NotFound({
    message: `No file matches ${pattern}.`,
    hint: "A * stands for any part of one name. See what AWR finds by itself: awr init"
  })
})

const ledgerAt = Effect.fnUntraced(function* (given: string) {
  const { kind, path } = yield* locate("--ledger", given, ["file", "directory"])
  return yield* kind === "directory" ? ledgerInFolder(path) : ledgerOfFiles(path, [path])
})

const locateLedger = Effect.fnUntraced(function* (given: string) {
  const ledger = yield* isPattern(given) ? ledgerOfPattern(given) : ledgerAt(given)
  if (ledger !== undefined) return ledger
  return yield* new InvalidInput({
    message: `${given} is not in a ledger format that AWR reads.`,
    hint: "Give a Markdown, YAML or JSON file, beads' .jsonl, a folder of task files, or a pattern such as 'specs/*/tasks.md'."
  })
})

export const locateLedgers = (given: ReadonlyArray<string> = []) =>
  Effect.map(Effect.forEach(given, locateLedger), (ledgers) => [
    ...new Map(ledgers.map((it) => [it.path, it])).values()
  ])
