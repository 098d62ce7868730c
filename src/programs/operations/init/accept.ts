// Writes a proposal. The manifest comes last, so an interrupted run leaves no project and can simply be repeated.
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { InvalidInput, SourceConflict } from "../../../services/domain/errors.ts"
import { hashOf } from "../../../services/domain/hash.ts"
import { stamped } from "../../../services/domain/intake/entries.ts"
import { limits } from "../../../services/domain/limits.ts"
import { intakeFolder, type Manifest, manifestPath } from "../../../services/domain/manifest.ts"
import { Files } from "../../../services/Files.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { exists } from "../project-files.ts"
import { hidingFiles } from "./local.ts"
import type { Proposal } from "./propose.ts"

/** Keeps the user's comments and layout whenever adding a key or two is all that their manifest needs. */
const manifestToml = Effect.fnUntraced(function* (manifest: Manifest, written: string | undefined) {
  const index = yield* SourceIndex
  const { stringify } = yield* Effect.promise(() => import("smol-toml"))
  const [key, local] = [stringify({ external_key: manifest.project.external_key }).trim(), "local = true"]
  for (const added of [[], [key], [local], [key, local]]) {
    const text = written?.replace(
      /^[ \t]*\[project\].*(\r?\n)/m,
      (header, end: string) => header + added.map((line) => line + end).join("")
    )
    if (text === undefined) continue
    const decoded = yield* Effect.option(index.decodeManifest(manifestPath, text))
    if (Option.exists(decoded, (same) => hashOf(same) === hashOf(manifest))) return text
  }
  return stringify(manifest)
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
export const accept = Effect.fnUntraced(function* (proposal: Proposal) {
  const files = yield* Files
  const { ulid } = yield* Effect.promise(() => import("ulid"))
  const manifest = stamped(proposal.manifest, ulid(), yield* Clock.currentTimeMillis)
  const toml = yield* manifestToml(manifest, proposal.manifestText)
  if (Buffer.byteLength(toml) > limits.manifestBytes) {
    return yield* new InvalidInput({
      message: `The manifest would exceed its limit of ${limits.manifestBytes} bytes.`,
      hint: "Choose fewer sources or mappings."
    })
  }
  yield* (yield* SourceIndex).decodeManifest(manifestPath, toml)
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
