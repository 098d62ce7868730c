import { structuredPatch } from "diff"
import * as Effect from "effect/Effect"
import { Git } from "../../../services/Git.ts"
import type { Landing, Proof } from "../../../services/domain/proof/proof.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { withTexts } from "./findings.ts"

/** The hunks of each changed file, screened for secrets, with the files of the concerns first. */
export const patchesOf = Effect.fnUntraced(function* (
  { changes, concerns, branch }: Pick<Proof, "changes" | "concerns" | "branch">,
  landing: Landing | undefined
) {
  const versions = yield* (yield* Git).versions
  if (!versions || !changes) return { patches: [], missing: [] }
  const flagged = new Set(concerns.flatMap(({ files }) => files))
  const ordered = changes.toSorted((a, b) => Number(flagged.has(b.path)) - Number(flagged.has(a.path)))
  const exact = yield* withTexts(versions, ordered)
  // A version that was amended before its commit is in no clone, so the committed one stands in.
  const commit =
    landing?.state === "unmerged"
      ? landing.commit
      : landing?.state === "landed"
        ? "HEAD"
        : branch && (yield* versions.resolve(branch))
  const texts = yield* Effect.forEach(exact, (change) =>
    Effect.gen(function* () {
      if (change.after !== undefined || !commit) return change
      const [after = null] = yield* versions.blobsAt([[commit, change.path]])
      const [committed] = yield* withTexts(versions, [{ path: change.path, before: null, after }])
      return { ...change, after: committed?.after ?? undefined }
    })
  )
  const patches = texts.flatMap(({ path, before, after }) => {
    if (before === undefined || after === undefined) return []
    const patch = `${before}${after}`.includes("\0")
      ? undefined
      : structuredPatch(path, path, before ?? "", after ?? "", "", "", { context: 3, timeout: 1000 })
    const hunks = patch?.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines
    ])
    const text = withholdCredentials(hunks?.join("\n") ?? "(binary, or too different to compare)")
    return { path, isNew: before === null, isDeleted: after === null, lines: text === "" ? [] : text.split(/\r?\n/) }
  })
  return {
    patches,
    missing: texts.flatMap(({ path, before, after }) => (before === undefined || after === undefined ? path : []))
  }
})

/** The same as one unified diff. */
export const diffOfProof = (proof: Proof, landing: Landing | undefined) =>
  Effect.map(patchesOf(proof, landing), ({ patches, missing }) => ({
    lines: patches.flatMap(({ path, isNew, isDeleted, lines }) => [
      `--- ${isNew ? "/dev/null" : path}`,
      `+++ ${isDeleted ? "/dev/null" : path}`,
      ...lines
    ]),
    missing
  }))
