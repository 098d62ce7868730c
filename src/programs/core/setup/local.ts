// A local project: one that Git does not see.
import * as Effect from "effect/Effect"
import { basename, dirname, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { SourceConflict } from "../../../services/domain/errors.ts"
import { limits } from "../../../services/domain/limits.ts"
import { ignoreAll, ignorePath } from "../../../services/domain/sources/manifest.ts"
import { exists } from "../project/files.ts"
import type { SetupProposal } from "./propose.ts"

const ignoreText = Effect.gen(function* () {
  return (yield* exists(ignorePath)) ? yield* (yield* Files).readText(ignorePath, limits.sourceBytes) : undefined
})

const hidesAll = (text: string | undefined) => /^\*\r?$/m.test(text ?? "")

export const withLocality = Effect.fnUntraced(function* (proposal: SetupProposal, asked: boolean) {
  const { manifest, notes } = proposal
  if (asked) return { ...proposal, manifest: { ...manifest, project: { ...manifest.project, local: true } } }
  if (manifest.project.local || !hidesAll(yield* ignoreText)) return proposal
  return { ...proposal, notes: [...notes, `${ignorePath} hides the manifest from Git. Delete it, or use --local.`] }
})

/** The ignore files to create, before anything that they hide. */
export const hidingFiles = Effect.gen(function* () {
  const text = yield* ignoreText
  if (text !== undefined && !hidesAll(text)) {
    return yield* new SourceConflict({
      message: `${ignorePath} already exists and does not hide the whole folder, and init overwrites nothing.`,
      hint: "Add a line with * to it, or delete it. Then run the command again."
    })
  }
  // A linked worktree keeps its journal in the main checkout, which must stay clean as well.
  const { root, journal } = yield* Workspace
  const folder = dirname(journal)
  const inMain = folder !== join(root, ".awr") && basename(folder) === ".awr"
  const isNew = inMain && !(yield* exists(folder))
  const paths = [...(text === undefined ? [ignorePath] : []), ...(isNew ? [join(folder, ".gitignore")] : [])]
  return paths.map((path) => [path, ignoreAll] as const)
})
