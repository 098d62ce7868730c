// Writes a proposal. The manifest comes last, so an interrupted run leaves no project and can simply be repeated.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput, MutationUnsupported, SourceConflict } from "../../../services/domain/errors.ts"
import { fingerprint, hashOf } from "../../../services/domain/hash.ts"
import { stamped } from "../../../services/domain/intake/entries.ts"
import { limits } from "../../../services/domain/limits.ts"
import { intakeFolder, type Manifest, manifestPath } from "../../../services/domain/sources/manifest.ts"
import { exists } from "../project/files.ts"
import { hidingFiles } from "./local.ts"
import type { SetupProposal } from "./propose.ts"

/** Keeps the user's comments and layout, and refuses a text that would not read as the manifest that was meant. */
const manifestToml = Effect.fnUntraced(function* (manifest: Manifest, written: string | undefined) {
  const { editedManifest } = yield* Effect.promise(() => import("./manifest-text.ts"))
  const toml = editedManifest(written, manifest) ?? ""
  if (Buffer.byteLength(toml) > limits.manifestBytes) {
    return yield* new InvalidInput({
      message: `The manifest would exceed its limit of ${limits.manifestBytes} bytes.`,
      hint: "Choose fewer sources or mappings."
    })
  }
  const decoded = yield* Effect.either((yield* SourceIndex).decodeManifest(manifestPath, toml))
  if (Either.isRight(decoded) && hashOf(decoded.right) === hashOf(manifest)) return toml
  if (Either.isLeft(decoded) && (written === undefined || decoded.left.fault.category)) return yield* decoded.left
  return yield* new MutationUnsupported({
    message: "The manifest is laid out in a way that AWR cannot edit without changing more than it should.",
    hint: "Make the change by hand. To see the whole result, repeat the command with --json and without --accept."
  })
})

const stampedNow = Effect.fnUntraced(function* (manifest: Manifest, isNew: boolean) {
  const { ulid } = yield* Effect.promise(() => import("ulid"))
  return stamped(manifest, isNew ? ulid() : undefined, yield* Clock.currentTimeMillis)
})

/** Gives the manifest as it was written, or nothing if it already says all this. */
export const acceptUpdate = Effect.fnUntraced(function* ({ manifest: proposed, manifestText = "" }: SetupProposal) {
  const files = yield* Files
  const manifest = yield* stampedNow(proposed, false)
  if (hashOf(manifest) === hashOf(yield* (yield* SourceIndex).decodeManifest(manifestPath, manifestText)))
    return undefined
  const bytes = yield* files.read(manifestPath, limits.manifestBytes)
  const bom = bytes.length > Buffer.byteLength(manifestText) && bytes[0] === 0xef ? "\uFEFF" : ""
  yield* files.replace(
    manifestPath,
    bom + (yield* manifestToml(manifest, manifestText)),
    fingerprint(bom + manifestText)
  )
  return manifest
})

/** An identical file is what an interrupted run left behind. */
const stillMissing = Effect.fnUntraced(function* ([path, text]: readonly [string, string]) {
  const files = yield* Files
  if (!(yield* exists(path))) return true
  if ((yield* files.readText(path, limits.sourceBytes)) === text) return false
  return yield* new SourceConflict({
    message: `${path} already exists, and init overwrites nothing.`,
    hint: "Move it away, or name it as a source in a manifest: awr init --manifest FILE"
  })
})

/** Gives the manifest as it was written, and the paths of the new files. */
export const acceptSetup = Effect.fnUntraced(function* (proposal: SetupProposal) {
  const files = yield* Files
  const manifest = yield* stampedNow(proposal.manifest, true)
  const toml = yield* manifestToml(manifest, proposal.manifestText)
  // Either folder may be a symlink that leads out of the project.
  for (const folder of [".awr", intakeFolder]) {
    if (yield* exists(folder)) yield* files.confine(folder)
  }

  const missing = yield* Effect.filter(Object.entries(proposal.generated_files), stillMissing)
  const hiding = manifest.project.local ? yield* hidingFiles : []
  const writes = [...hiding, ...missing, [manifestPath, toml] as const]
  for (const [path, text] of writes) yield* files.create(path, text)
  return { manifest, created: writes.map(([path]) => path) }
})
