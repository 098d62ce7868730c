// Each file of the ledgers, with a reader for other texts than the one that it holds now.
import * as Effect from "effect/Effect"
import type { LedgerFile } from "../../../services/SourceIndex.ts"
import { SourceFault } from "../../../services/domain/errors.ts"
import type { Project } from "../../../services/domain/sources/manifest.ts"
import { loadAdapter, loadPatcher } from "../../formats/adapters.ts"
import { conflictMarker } from "../../formats/conflict-marker.ts"
import { loadSource } from "./source-files.ts"

export const ledgerFilesOf = Effect.fnUntraced(function* (project: Project) {
  const found: Array<LedgerFile> = []
  for (const source of project.sources.filter(({ domain }) => domain === "ledger")) {
    const content = yield* loadSource(project, source).pipe(
      Effect.catchAll((fault) =>
        fault.rule === "source_missing" ? Effect.succeed(undefined) : new SourceFault({ path: source.path, fault })
      )
    )
    const adapter = yield* Effect.promise(loadAdapter[source.adapter])
    const settings = content?.settings && new TextDecoder().decode(content.settings)
    for (const { path, bytes, keyPrefix } of content?.files ?? []) {
      const options = keyPrefix === undefined ? source.options : { ...source.options, key_prefix: keyPrefix }
      found.push({
        source,
        path,
        bytes,
        isMarked: conflictMarker(path, new TextDecoder().decode(bytes)) !== undefined,
        isExport: loadPatcher[source.adapter] === undefined,
        read: (text) => adapter({ path, text, domain: "ledger", options, settings })
      })
    }
  }
  return found
})
