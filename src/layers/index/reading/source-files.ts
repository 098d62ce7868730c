// The files behind a source: how they look from outside, and what they hold.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { posix } from "node:path"
import { Files } from "../../../services/Files.ts"
import type { FileError, RuleViolation } from "../../../services/domain/errors.ts"
import { fingerprint } from "../../../services/domain/hash.ts"
import { limits } from "../../../services/domain/limits.ts"
import type { Diagnostic } from "../../../services/domain/sources/facts.ts"
import { adapterTraits, type Project, type Source } from "../../../services/domain/sources/manifest.ts"
import { isPattern } from "../../../services/domain/sources/source-paths.ts"
import { filesOfSource, settingsOf, type SourceMember } from "./source-members.ts"

export interface Content {
  readonly fingerprint: string
  readonly files: ReadonlyArray<SourceMember & { readonly bytes: Uint8Array }>
  /** The settings file of the source's tool. */
  readonly settings?: Uint8Array | undefined
}

export const isOneFile = (source: Source, { files }: Pick<Content, "files">) =>
  files.length === 1 && files[0]?.path === source.path

export const sourceContent = (source: Source, files: Content["files"], settings?: Uint8Array): Content => ({
  files,
  settings,
  fingerprint: fingerprint(
    files[0] && isOneFile(source, { files }) && !settings
      ? files[0].bytes
      : [...files, ...(settings ? [{ path: "", bytes: settings }] : [])]
          .map(({ path, bytes }) => `${path}\0${fingerprint(bytes)}`)
          .join("\0")
  )
})

/** What can be told without reading. A source that cannot be looked at has no signature. */
export const signatureOf = Effect.fnUntraced(
  function* (project: Project, source: Source) {
    const files = yield* Files
    const paths = [
      (yield* filesOfSource(project, source)).map(({ path }) => path),
      (yield* settingsOf(source)) ?? []
    ].flat()
    const stats = yield* Option.all(yield* Effect.forEach(paths, files.stat))
    return {
      signature: fingerprint(stats.map(({ signature }, at) => `${paths[at]}:${signature}`).join("\0")),
      changedAt: stats.reduce((latest, { changedAt }) => Math.max(latest, changedAt), 0)
    }
  },
  Effect.orElseSucceed(() => ({ signature: null, changedAt: 0 }))
)

const unavailable = (source: Source, error: FileError | RuleViolation): Diagnostic => {
  if (error._tag === "SourceFault") return { ...error.fault, file: error.path }
  if (error._tag !== "NotFound") return { rule: "source_unavailable", message: error.message, repair: error.hint }
  return {
    rule: "source_missing",
    message: `The ${source.domain} source does not exist.`,
    repair: "Restore it, or correct its entry in .awr/project.toml."
  }
}

export const loadSource = (project: Project, source: Source): Effect.Effect<Content, Diagnostic, Files> =>
  Effect.gen(function* () {
    const files = yield* Files
    const confine = (path: string) => files.confine(path, project.authorizedRoots)
    if (adapterTraits[source.adapter].folder && !isPattern(source.path)) yield* confine(source.path)
    const members = yield* filesOfSource(project, source)
    const settings = yield* settingsOf(source)
    // A folder that is a link out of the project is named, rather than the first file in it.
    const folders = members.flatMap(({ path }) => (path === source.path ? [] : posix.dirname(path)))
    yield* Effect.forEach(new Set(folders), confine)
    // The files of a folder or a pattern share one source's allowance.
    let allowance: number = limits.sourceBytes
    const read = Effect.fnUntraced(function* (path: string) {
      yield* confine(path)
      const bytes = yield* files.read(path, allowance)
      allowance -= bytes.length
      return bytes
    })
    const loaded = yield* Effect.forEach(members, (member) =>
      Effect.map(read(member.path), (bytes) => ({ ...member, bytes }))
    )
    return sourceContent(source, loaded, settings === undefined ? undefined : yield* read(settings))
  }).pipe(Effect.mapError((error) => unavailable(source, error)))
