// Paths from the command line, as the project-relative paths of a manifest.
import { relative, resolve, sep } from "node:path"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { ledgerAdapter } from "../../../services/domain/intake/entries.ts"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"

export const projectPath = (root: string, absolute: string) => relative(root, absolute).replaceAll(sep, "/") || "."

const locate = Effect.fnUntraced(function* (flag: string, given: string, kind: "file" | "directory") {
  const { root, cwd } = yield* Workspace
  const files = yield* Files
  // The root is tried second, so that the paths that a preview prints work from any folder.
  const bases = (yield* Effect.isSuccess(files.confine(cwd))) ? [cwd, root] : [root]
  const noun = kind === "file" ? "file" : "folder"
  for (const path of bases.map((base) => resolve(base, given))) {
    const stat = yield* files.stat(path)
    if (Option.isNone(stat)) continue
    if (stat.value.kind === kind) return projectPath(root, yield* files.confine(path))
    return yield* new InvalidInput({ message: `${given} is not a ${noun}.`, hint: `Give ${flag} a ${noun}.` })
  }
  return yield* new NotFound({
    message: `There is no ${noun} ${given} in ${bases[0]}.`,
    hint: `Correct ${flag}, or see what AWR finds by itself: awr init`
  })
})

const locateAll = (flag: string, given: ReadonlyArray<string>, kind: "file" | "directory") =>
  Effect.map(
    Effect.forEach(given, (path) => locate(flag, path, kind)),
    (paths) => [...new Set(paths)]
  )

export const locateDecisions = (given: ReadonlyArray<string> = []) => locateAll("--decisions", given, "directory")

export const locateLedgers = Effect.fnUntraced(function* (given: ReadonlyArray<string> = []) {
  const paths = yield* locateAll("--ledger", given, "file")
  const foreign = paths.find((path) => ledgerAdapter(path) === undefined)
  if (foreign === undefined) return paths
  return yield* new InvalidInput({
    message: `${foreign} is not in a ledger format that AWR reads.`,
    hint: "Convert it to a Markdown table or checklist (.md), or to a YAML ledger (.yaml)."
  })
})
