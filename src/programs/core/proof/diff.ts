import { structuredPatch } from "diff"
import * as Effect from "effect/Effect"
import { Git } from "../../../services/Git.ts"
import type { Landing, Proof } from "../../../services/domain/proof/proof.ts"
import { withholdCredentials } from "../../../services/domain/secrets/screen.ts"
import { withTexts } from "./findings.ts"

/** The work's changes as a unified diff, with the files of its concerns first. */
export const diffOfProof = Effect.fnUntraced(function* (
  { changes, concerns, branch }: Proof,
  landing: Landing | undefined
) {
  const versions = yield* (yield* Git).versions
  if (!versions || !changes) return { lines: [], missing: [] }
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
  const lines = texts.flatMap(({ path, before, after }) => {
    if (before === undefined || after === undefined) return []
    const header = [`--- ${before === null ? "/dev/null" : path}`, `+++ ${after === null ? "/dev/null" : path}`]
    const patch = `${before}${after}`.includes("\0")
      ? undefined
      : structuredPatch(path, path, before ?? "", after ?? "", "", "", { context: 3, timeout: 1000 })
    const hunks = patch?.hunks.flatMap((hunk) => [
      `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
      ...hunk.lines
    ])
    return [...header, ...(hunks ?? ["(binary, or too different to compare)"])]
  })
  return {
    lines: lines.length === 0 ? [] : withholdCredentials(lines.join("\n")).split(/\r?\n/),
    missing: texts.flatMap(({ path, before, after }) => (before === undefined || after === undefined ? path : []))
  }
})
