// One settings file's change: worked out in full before any is written, so that a faulty file stops them all.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { dirname, join } from "node:path"
import { Files } from "../../../services/Files.ts"
import { Git } from "../../../services/Git.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { decodeText } from "../../../services/domain/decode.ts"
import { fingerprint, sha256 } from "../../../services/domain/hash.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { Edit } from "../../../services/domain/setup/edit.ts"
import { ignoreAll } from "../../../services/domain/sources/manifest.ts"
import { exists, pathFrom } from "../project/files.ts"

const originsFolder = ".awr/clients"

/**
 * What was there but empty before an install, which the installed file no longer shows. It holds no settings.
 * Without it, as in a clone, whatever an uninstall leaves empty is removed.
 */
const Origin = Schema.parseJson(
  Schema.Struct({
    blank: Schema.NullOr(Schema.String),
    hollows: Schema.Record({ key: Schema.String, value: Schema.String }),
    folders: Schema.Array(Schema.String)
  })
)
type Origin = typeof Origin.Type

export interface Target {
  readonly root: string
  readonly path: string
  readonly edit: Edit
  /** Leave the file alone if Git tracks it. */
  readonly spareTracked: boolean
}

export interface Step extends Target {
  readonly change: FileChange
  readonly note?: string
  /** The whole file, or undefined where there is none. */
  readonly before: string | undefined
  readonly after: string | undefined
  readonly origin: Origin
}

const originFile = ({ root, path }: Target) => join(root, originsFolder, `${sha256(path).slice(0, 16)}.json`)

/** The folders of a relative path, innermost first. */
const foldersOf = (path: string): ReadonlyArray<string> =>
  /^[./]*$/.test(dirname(path)) ? [] : [dirname(path), ...foldersOf(dirname(path))]

const open = Effect.fnUntraced(function* (target: Target) {
  const files = yield* Files
  const shown = pathFrom((yield* Workspace).root, join(target.root, target.path))
  const bytes = (yield* exists(shown)) ? yield* files.read(shown, limits.sourceBytes) : undefined
  const text = bytes ? yield* decodeText(shown, bytes) : ""
  const bom = bytes && bytes.length > Buffer.byteLength(text) ? "\uFEFF" : ""
  const noted = yield* Effect.option(files.readText(originFile(target), limits.sourceBytes))
  const origin = Option.getOrUndefined(Option.flatMap(noted, Schema.decodeOption(Origin)))
  return { shown, text, bom, before: bytes && bom + text, origin }
})

const stepOf = Effect.fnUntraced(function* (
  target: Target,
  { shown, before }: { readonly shown: string; readonly before: string | undefined },
  after: string | undefined,
  origin: Origin,
  byHand: string | null
) {
  const spared = after !== before && target.spareTracked && (yield* (yield* Git).isTracked(shown))
  const written = before === undefined ? "create" : after === undefined ? "remove" : "update"
  const action = spared ? "by_hand" : after === before ? "none" : written
  const change = { path: shown, action, holds: target.edit.holds, add_by_hand: spared ? byHand : null } as const
  return { ...target, change, before, after: spared ? before : after, origin }
})

export const planAddition = Effect.fnUntraced(function* (target: Target) {
  const { root, path, edit } = target
  const file = yield* open(target)
  const { text, hollows = {}, note } = yield* edit.add(file.shown, file.text)
  const repeated = Either.getOrElse(edit.remove(file.shown, file.text, {}), () => file.text) !== file.text
  const origin = (repeated ? file.origin : undefined) ?? {
    blank: file.text.trim() === "" ? (file.before ?? null) : null,
    hollows,
    folders: repeated ? [] : yield* Effect.filter(foldersOf(path), (folder) => exists(join(root, folder)))
  }
  const alone = (yield* edit.add(file.shown, "")).text
  return { ...(yield* stepOf(target, file, file.bom + text, origin, alone)), note } satisfies Step
})

export const planRemoval = Effect.fnUntraced(function* (target: Target) {
  const file = yield* open(target)
  const { origin = { blank: null, hollows: {}, folders: [] } } = file
  const text = yield* target.edit.remove(file.shown, file.text, origin.hollows)
  const after = text === file.text ? file.before : text === "" ? (origin.blank ?? undefined) : file.bom + text
  return (yield* stepOf(target, file, after, origin, null)) satisfies Step
})

/** A symlink could lead to the user's global settings, which are not this project's to change. */
export const confineTarget = Effect.fnUntraced(function* ({ root, path }: Target) {
  const nearest = yield* Effect.findFirst(
    [path, ...foldersOf(path)].map((part) => join(root, part)),
    exists
  )
  if (Option.isSome(nearest)) yield* (yield* Files).confine(nearest.value, [root])
})

const write = Effect.fnUntraced(function* ({ change: { path }, before, after }: Step) {
  const files = yield* Files
  if (after === undefined) return yield* files.remove(path)
  yield* before === undefined ? files.create(path, after) : files.replace(path, after, fingerprint(before))
})

export const applyAddition = Effect.fnUntraced(function* (step: Step) {
  if (step.after === step.before) return
  const files = yield* Files
  yield* files.overwrite(join(step.root, originsFolder, ".gitignore"), ignoreAll)
  yield* files.overwrite(originFile(step), Schema.encodeSync(Origin)(step.origin))
  yield* write(step)
})

export const applyRemoval = Effect.fnUntraced(function* (step: Step) {
  if (step.after === step.before) return
  const files = yield* Files
  yield* write(step)
  for (const folder of foldersOf(step.path)) {
    if (!step.origin.folders.includes(folder)) yield* files.removeFolder(join(step.root, folder))
  }
  yield* files.remove(originFile(step))
  const origins = join(step.root, originsFolder)
  if ((yield* exists(origins)) && (yield* files.list(origins)).every(({ name }) => name === ".gitignore")) {
    yield* files.removeFolder(origins, { contents: true })
  }
})

export const FileChange = Schema.Struct({
  path: Schema.String,
  /** `by_hand`: the project is local and Git tracks the file, so it is left as it is. */
  action: Schema.Literal("create", "update", "remove", "none", "by_hand"),
  holds: Schema.String,
  add_by_hand: Schema.NullOr(Schema.String)
})

export type FileChange = typeof FileChange.Type

export const isWritten = ({ action }: FileChange) => action !== "none" && action !== "by_hand"
