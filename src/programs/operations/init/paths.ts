// Paths from the command line, as the project-relative paths of a manifest.
import { posix, resolve } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { ledgerAdapter } from "../../../services/domain/intake/entries.ts"
import { backlogParts, trackerFiles } from "../../../services/domain/intake/trackers.ts"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { exists, pathFrom } from "../project-files.ts"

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

/** A tool's folder stands for the file in it, and Backlog.md's `tasks` for the folder around it. */
const ledgerInFolder = Effect.fnUntraced(function* (folder: string) {
  const present = (names: ReadonlyArray<string>) =>
    Effect.filter(
      names.map((name) => posix.join(folder, name)),
      exists
    )
  const [file] = yield* present([...Object.values(trackerFiles).flat(), "tasks.md"])
  if (file !== undefined) return file
  if (
    (yield* present(backlogParts)).length > 0 ||
    (/(^|\/)\.?backlog$/.test(folder) && (yield* present(["config.yml"])).length > 0)
  )
    return folder
  return posix.basename(folder) === "tasks" ? posix.dirname(folder) : undefined
})

const locateLedger = Effect.fnUntraced(function* (given: string) {
  const { kind, path } = yield* locate("--ledger", given, ["file", "directory"])
  const ledger = kind === "directory" ? yield* ledgerInFolder(path) : ledgerAdapter(path) && path
  if (ledger !== undefined) return ledger
  return yield* new InvalidInput({
    message: `${path} is not in a ledger format that AWR reads.`,
    hint: "Give a Markdown table or checklist (.md), a YAML ledger (.yaml), beads' .jsonl, Task Master's .json or a Backlog.md folder."
  })
})

export const locateLedgers = (given: ReadonlyArray<string> = []) =>
  Effect.map(Effect.forEach(given, locateLedger), distinct)
