import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { Files } from "../../services/Files.ts"
import type { Patch } from "../../services/SourceIndex.ts"
import { decodeText } from "../../services/domain/decode.ts"
import { MutationUnsupported, placeOf, SourceConflict } from "../../services/domain/errors.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { limits } from "../../services/domain/limits.ts"
import { lineDiff } from "../../services/domain/planning/diff.ts"
import type { LedgerEdit } from "../../services/domain/planning/ledger-edit.ts"
import { receiptPath } from "../../services/domain/secrets/review.ts"
import { isWritable, manifestPath, type Source } from "../../services/domain/sources/manifest.ts"
import { patchYamlLedger } from "../formats/yaml/patch/patch.ts"
import { decodeManifest } from "./manifest.ts"

const isLocal = Effect.gen(function* () {
  const text = yield* (yield* Files).readText(manifestPath, limits.manifestBytes)
  return (yield* decodeManifest(manifestPath, text)).project.local === true
})

const leftToUser = (path: string, line: number | null, change: string) =>
  new MutationUnsupported({
    message: `AWR only reads ${path}: this project is local, so it changes nothing that Git can see.`,
    hint: `Remove local = true from ${manifestPath}, or edit that file yourself: ${change}`,
    details: { rule: "ledger_read_only", path, line }
  })

export const patchLedger = Effect.fnUntraced(function* (source: Source, indexed: string | null, edit: LedgerEdit) {
  const { path, domain, options } = source
  if (!isWritable(source)) {
    return yield* new MutationUnsupported({
      message: `AWR only reads ${path}; it writes YAML ledgers alone.`,
      hint: "Make the edit in that file yourself."
    })
  }
  const files = yield* Files
  const spared = !path.startsWith(".awr/") && (yield* isLocal)
  if (spared && edit._tag === "Update") {
    const settings = Object.entries(edit.changes).map(([field, value]) => `${field} to ${JSON.stringify(value)}`)
    return yield* leftToUser(path, null, `set ${settings.join(", ")}`)
  }
  // Authorized roots are readable, not writable.
  yield* files.confine(path)
  const bytes = yield* files.read(path, limits.sourceBytes)
  if (fingerprint(bytes) !== indexed) {
    return yield* new SourceConflict({ message: `${path} changed a moment ago.`, hint: "Run the command again." })
  }

  if (Option.isSome(yield* files.stat(receiptPath(path, indexed.replace("sha256:", ""))))) {
    return yield* new MutationUnsupported({
      message: `${path} is read under a content review, which any write would void.`,
      hint: "Replace its doubtful values with placeholders, so that it needs no review."
    })
  }

  const previous = yield* decodeText(path, bytes)
  const bom = bytes.length > Buffer.byteLength(previous) ? "\uFEFF" : ""
  const patched = yield* Either.mapLeft(
    patchYamlLedger({ path, text: previous, domain, options }, edit),
    (fault) =>
      new MutationUnsupported({
        message: `${placeOf(path, fault)}: ${fault.message}`,
        hint: fault.repair,
        details: { rule: fault.rule },
        takesOnlyStatus: fault.takesOnlyStatus
      })
  )
  if (spared) {
    const { line, diff } = lineDiff(previous, patched)
    return yield* leftToUser(path, line, [`at line ${line},`, ...diff].join("\n"))
  }
  const text = bom + patched
  return { source, before: indexed, after: fingerprint(text), previous: bom + previous, text } satisfies Patch
})
