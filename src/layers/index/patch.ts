import * as Arr from "effect/Array"
import * as Clock from "effect/Clock"
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import { isAbsolute } from "node:path"
import { Files } from "../../services/Files.ts"
import { Git } from "../../services/Git.ts"
import type { Patch } from "../../services/SourceIndex.ts"
import type { Supervisor } from "../../services/Supervisor.ts"
import type { Workspace } from "../../services/Workspace.ts"
import { decodeText } from "../../services/domain/decode.ts"
import { MutationUnsupported, placeOf, SourceFault } from "../../services/domain/errors.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { limits } from "../../services/domain/limits.ts"
import { addByHand, textToPaste } from "../../services/domain/planning/by-hand.ts"
import { lineDiff } from "../../services/domain/planning/diff.ts"
import type { FilePatch, LedgerEdit } from "../../services/domain/planning/ledger-edit.ts"
import { overtaken } from "../../services/domain/planning/overtaken.ts"
import { receiptPath } from "../../services/domain/secrets/review.ts"
import {
  adapterTraits,
  isWritable,
  manifestPath,
  type Project,
  type Source
} from "../../services/domain/sources/manifest.ts"
import { ancestors } from "../../services/domain/sources/source-paths.ts"
import type { SourceText } from "../formats/adapter.ts"
import { loadPatcher } from "../formats/adapters.ts"
import { unverified, type LedgerText, type PatchFault } from "../formats/patcher.ts"
import { capturedServices } from "../lifetimes.ts"
import { delegate } from "./delegate.ts"
import { decodeManifest } from "./manifest.ts"
import { loadSource } from "./reading/source-files.ts"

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

const refusalOf = (path: string, fault: PatchFault) =>
  new MutationUnsupported({
    message: `${placeOf(path, fault)}: ${fault.message}`,
    hint: fault.repair,
    details: { rule: fault.rule },
    takesOnlyStatus: fault.takesOnlyStatus
  })

const refuseReviewed = Effect.fnUntraced(function* ({ path, before }: FilePatch) {
  if (before === null || Option.isNone(yield* (yield* Files).stat(receiptPath(path, before.replace("sha256:", "")))))
    return
  return yield* new MutationUnsupported({
    message: `${path} is read under a content review, which any write would void.`,
    hint: "Replace its doubtful values with placeholders, so that it needs no review."
  })
})

/** Authorized roots are readable, not writable. A new file's folders may be missing too. */
const confineWrite = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const nearest = yield* Effect.findFirst(ancestors(path), (place) => Effect.map(files.stat(place), Option.isSome))
  yield* files.confine(Option.getOrElse(nearest, () => "."))
})

const mostSiblings = 40

/** The files that an edit needs. A task file takes its status words from its siblings, and a sample shows them. */
const filesFor = <File extends { readonly path: string }>(
  { adapter }: Source,
  files: ReadonlyArray<File>,
  only: string | undefined
) => {
  if (only === undefined) return files
  const [siblings, own] = Arr.partition(files, ({ path }) => path === only)
  const stride = Math.ceil(siblings.length / mostSiblings)
  return adapter === "markdown-tasks-v1" ? [...own, ...siblings.filter((_, at) => at % stride === 0)] : own
}

export interface Indexed extends Pick<SourceText, "cached" | "remembered">, Pick<LedgerText, "item"> {
  readonly project: Project
  readonly fingerprint: string | null
  /** The file of the item that is to change. */
  readonly file: string | undefined
}

/** `source` may stand for one list of a pattern. */
export const patchLedger = Effect.fnUntraced(function* (
  source: Source,
  edit: LedgerEdit,
  { project, file: itemFile, cached, remembered, ...indexed }: Indexed
) {
  const { path, domain } = source
  const whole = project.sources.find(({ id }) => id === source.id) ?? source
  const spared = !path.startsWith(".awr/") && (yield* isLocal)
  if (spared && edit._tag === "Update") {
    const settings = Object.entries(edit.changes).map(([field, value]) => `${field} to ${JSON.stringify(value)}`)
    return yield* leftToUser(path, null, `set ${settings.join(", ")}`)
  }
  const load = loadPatcher[source.adapter]
  if (!load)
    return yield* new MutationUnsupported({
      message: `AWR cannot write ${path}.`,
      hint: "Make the change with the tool that keeps it."
    })

  const content = yield* Effect.mapError(loadSource(project, whole), (fault) => new SourceFault({ path, fault }))
  if (content.fingerprint !== indexed.fingerprint) return yield* overtaken(path)

  const settings = content.settings && new TextDecoder().decode(content.settings)
  const only = itemFile ?? (adapterTraits[source.adapter].folder ? undefined : path)
  const members = filesFor(source, content.files, only)
  const files = yield* Effect.forEach(members, ({ path, bytes, keyPrefix }) =>
    Either.map(decodeText(path, bytes), (text) => ({
      path,
      text,
      domain,
      settings,
      cached,
      remembered,
      bytes,
      options: keyPrefix === undefined ? whole.options : { ...whole.options, key_prefix: keyPrefix }
    }))
  )
  const ledger = {
    path,
    files,
    settings,
    options: files[0]?.options ?? source.options,
    item: indexed.item,
    now: yield* Clock.currentTimeMillis,
    gitFolder: (yield* (yield* Git).repository)?.common
  }
  const patcher = yield* Effect.promise(load)
  const {
    unheld = [],
    keys,
    renamed,
    locks = [],
    delegation,
    ...draft
  } = yield* Either.mapLeft(patcher(ledger, edit), (fault) => refusalOf(only ?? path, fault))

  const changed = (draft.files.length > 0 ? draft.files : files.slice(0, 1)).map(({ path, text }): FilePatch => {
    const old = files.find((file) => file.path === path)
    const bom = old && old.bytes.length > Buffer.byteLength(old.text) ? "\uFEFF" : ""
    return {
      path,
      before: old ? fingerprint(old.bytes) : null,
      after: fingerprint(bom + text),
      previous: bom + (old?.text ?? ""),
      text: bom + text
    }
  })
  if (!Arr.isNonEmptyReadonlyArray(changed)) return yield* refusalOf(path, unverified("the ledger has no file"))
  if (spared) {
    const { line } = lineDiff(changed[0].previous, changed[0].text)
    return yield* leftToUser(path, line, delegation?.byHand ?? textToPaste(changed))
  }
  if (!isWritable(whole)) return yield* addByHand(path, changed, delegation?.byHand)
  yield* Effect.forEach(changed, (file) => Effect.zipRight(confineWrite(file.path), refuseReviewed(file)))
  // A cloned project can bring a link where the locks go. It cannot bring one into Git's folder.
  for (const lock of locks) if (!isAbsolute(lock)) yield* confineWrite(lock)
  const services = yield* capturedServices<Files | Supervisor | Workspace>()
  const throughTool = delegation && Effect.provide(delegate(changed[0].path, delegation), services)
  return { source, files: changed, unheld, keys, renamed, locks, throughTool } satisfies Patch
})
