// Proposals that come from a file of the user's instead of from discovery.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidInput } from "../../../services/domain/errors.ts"
import { readDraft } from "../../../services/domain/intake/draft.ts"
import type { Inventory } from "../../../services/domain/intake/inventory.ts"
import { type Mappings, mapsAnything, withMappings } from "../../../services/domain/intake/mappings.ts"
import { limits } from "../../../services/domain/limits.ts"
import { refuseSecrets } from "../project/files.ts"
import { readSetup } from "./lists/sources.ts"
import type { SetupProposal } from "./propose.ts"

const readGiven = Effect.fnUntraced(function* (path: string, maxBytes: number) {
  return yield* (yield* Files).readText(resolve((yield* Workspace).cwd, path), maxBytes)
})

export const fromManifest = Effect.fnUntraced(function* (path: string, mappings: Mappings) {
  const text = yield* readGiven(path, limits.manifestBytes)
  const written = yield* (yield* SourceIndex).decodeManifest(path, text)
  if (mapsAnything(mappings) && !written.sources.some(({ domain }) => domain === "ledger")) {
    return yield* new InvalidInput({
      message: `${path} names no ledger, so --status-map and --field-map have nothing to apply to.`,
      hint: 'Add a source with domain = "ledger" to it.'
    })
  }
  const manifest = { ...written, sources: written.sources.map((entry) => withMappings(entry, mappings)) }
  const setup = { manifest, generated_files: {}, choices: [] }
  return { ...setup, notes: [], reading: yield* readSetup(setup), manifestText: text } satisfies SetupProposal
})

export const fromDraft = Effect.fnUntraced(function* (path: string, inventory: Inventory) {
  const setup = yield* readDraft(path, yield* readGiven(path, limits.sourceBytes), inventory.files)
  yield* refuseSecrets(setup)
  return { ...setup, notes: [], reading: yield* readSetup(setup) } satisfies SetupProposal
})
