// Synchronous calls throughout: a command makes a handful, and the thread pool would cost more than they do.
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { Files, type FileKind } from "../../services/Files.ts"
import { Workspace } from "../../services/Workspace.ts"
import { codeOf } from "../../services/domain/causes.ts"
import { decodeText } from "../../services/domain/decode.ts"
import { RuleViolation, SourceConflict, SourceFault } from "../../services/domain/errors.ts"
import { fingerprint, sha256 } from "../../services/domain/hash.ts"
import { MiB } from "../../services/domain/limits.ts"
import { byteSize } from "../../services/domain/text/wording.ts"
import { ioError, reading } from "./failures.ts"
import { isInside, makeRoomFor, refuseLinks } from "./own-files.ts"
import { statSignature } from "./signature.ts"
import { staged } from "./staging.ts"

/** Reads a piece at a time, so that a file of any size fits in memory. */
export const hashOfFile = (path: string) => {
  const stats = fs.lstatSync(path)
  if (stats.isSymbolicLink()) return Option.some(sha256(`symlink\0${fs.readlinkSync(path)}`))
  if (!stats.isFile()) return Option.none()
  const hash = createHash("sha256")
  const buffer = Buffer.allocUnsafe(Math.min(stats.size + 1, MiB))
  const descriptor = fs.openSync(path, "r")
  try {
    for (let size; (size = fs.readSync(descriptor, buffer)) > 0;) hash.update(buffer.subarray(0, size))
  } finally {
    fs.closeSync(descriptor)
  }
  return Option.some(hash.digest("hex"))
}

const bytesFrom = (path: string, start: number, end: number) => {
  const buffer = Buffer.alloc(end - start)
  const descriptor = fs.openSync(path, "r")
  try {
    return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start))
  } finally {
    fs.closeSync(descriptor)
  }
}

const kindOf = (entry: fs.Dirent | fs.BigIntStats): FileKind =>
  entry.isFile() ? "file" : entry.isDirectory() ? "directory" : entry.isSymbolicLink() ? "symlink" : "other"

const sizeOf = Option.liftThrowable((path: string) => fs.statSync(path).size)

export const FilesLive = Layer.effect(
  Files,
  Effect.map(Workspace, ({ root }) => {
    const at = (path: string) => resolve(root, path)
    const guarded = (path: string) => refuseLinks(at(path), root)
    /** For the steps that act on a link itself, and so can be led astray only by its folders. */
    const entryAt = (path: string) => join(guarded(dirname(at(path))), basename(at(path)))

    const sizeOfRegularFile = Effect.fnUntraced(function* (path: string) {
      const stats = yield* reading(path, () => fs.statSync(guarded(path)))
      if (stats.isFile()) return stats.size
      const fault = { rule: "not_a_file", message: "This is not a regular file.", repair: "Name a file instead." }
      return yield* new SourceFault({ path, fault })
    })

    const read = Effect.fnUntraced(function* (path: string, maxBytes: number) {
      const size = yield* sizeOfRegularFile(path)
      if (size <= maxBytes) return yield* reading(path, () => fs.readFileSync(at(path)))
      const message = `The file takes ${byteSize(size)}, over its size limit of ${byteSize(maxBytes)}.`
      const fault = { rule: "size_limit", message, repair: "Split the file or make it smaller." }
      return yield* new SourceFault({ path, fault })
    })

    const readEnd = Effect.fnUntraced(function* (path: string, maxBytes: number) {
      const size = yield* sizeOfRegularFile(path)
      return { size, bytes: yield* reading(path, () => bytesFrom(at(path), Math.max(0, size - maxBytes), size)) }
    })

    const realPath = (path: string) => Effect.option(Effect.try(() => fs.realpathSync(at(path))))

    return Files.of({
      stat: (path) =>
        reading(path, () => fs.statSync(at(path), { bigint: true })).pipe(
          Effect.map((stats) =>
            Option.some({
              kind: kindOf(stats),
              size: Number(stats.size),
              signature: `${stats.size}:${stats.ino}:${stats.mtimeNs}:${stats.ctimeNs}`,
              changedAt: Number(stats.ctimeMs)
            })
          ),
          Effect.catchTag("NotFound", () => Effect.succeedNone)
        ),

      sizes: (paths) => Effect.sync(() => paths.map((path) => Option.getOrUndefined(sizeOf(`${root}/${path}`)))),

      signatures: (paths) => Effect.sync(() => paths.map((path) => statSignature(at(path)))),

      list: (path) =>
        reading(path, () =>
          fs
            .readdirSync(guarded(path), { withFileTypes: true })
            .map((entry) => ({ name: entry.name, kind: kindOf(entry) }))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
        ),

      read,
      readEnd,
      readText: (path, maxBytes) => Effect.flatMap(read(path, maxBytes), (bytes) => decodeText(path, bytes)),

      confine: Effect.fnUntraced(function* (path, otherRoots = []) {
        const real = yield* reading(path, () => fs.realpathSync(at(path)))
        const others = yield* reading(path, () =>
          otherRoots.map(at).flatMap((other) => (fs.existsSync(other) ? fs.realpathSync(other) : []))
        )
        if ([root, ...others].some((folder) => isInside(folder, real))) return real
        return yield* new RuleViolation({
          message: `${path} lies outside the project.`,
          hint: "Move it into the project. For a source, you can instead add its folder to project.authorized_roots.",
          details: { rule: "path_outside_project", path }
        })
      }),

      create: (path, content) =>
        Effect.try({
          try: () => {
            const mode = makeRoomFor(at(path), root)
            // Unlike a rename, a link fails when its target exists.
            staged(at(path), content, mode, (temporary) => fs.linkSync(temporary, at(path)))
          },
          catch: (cause) =>
            codeOf(cause) === "EEXIST" && fs.existsSync(at(path))
              ? new SourceConflict({
                  message: `${path} already exists, and AWR overwrites nothing.`,
                  hint: "Choose another path, or remove that file yourself."
                })
              : ioError("write", path)(cause)
        }),

      replace: (path, content, expected) =>
        Effect.try({
          try: () => {
            const target = fs.realpathSync(guarded(path))
            // A rename would get around a file that its owner made read-only.
            fs.accessSync(target, fs.constants.W_OK)
            return staged(target, content, 0o600, (temporary) => {
              fs.chmodSync(temporary, fs.statSync(target).mode)
              const unchanged = fingerprint(fs.readFileSync(target)) === expected
              if (unchanged) fs.renameSync(temporary, target)
              return unchanged
            })
          },
          catch: ioError("write", path)
        }).pipe(
          Effect.filterOrFail(
            (replaced) => replaced,
            () =>
              new SourceConflict({
                message: `${path} was changed by someone else meanwhile, so it was left as they saved it.`,
                hint: "Run the command again."
              })
          ),
          Effect.asVoid
        ),

      overwrite: (path, content) =>
        Effect.try({
          try: () => {
            const mode = makeRoomFor(at(path), root)
            staged(at(path), content, mode, (temporary) => fs.renameSync(temporary, at(path)))
          },
          catch: ioError("write", path)
        }),

      copy: (from, to) =>
        Effect.try({
          try: () => {
            if (!fs.lstatSync(entryAt(from)).isFile()) throw new Error(`${from} is not a regular file`)
            fs.mkdirSync(dirname(guarded(to)), { recursive: true, mode: 0o700 })
            staged(at(to), "", 0o600, (temporary) => {
              fs.copyFileSync(at(from), temporary)
              fs.chmodSync(temporary, 0o600)
              fs.appendFileSync(temporary, "", { flush: true })
              fs.renameSync(temporary, at(to))
            })
          },
          catch: ioError("write", to)
        }),

      hash: (path) =>
        Effect.catchTag(
          reading(path, () => hashOfFile(entryAt(path))),
          "NotFound",
          () => Effect.succeedNone
        ),

      remove: (path) =>
        Effect.try({ try: () => fs.rmSync(entryAt(path), { force: true }), catch: ioError("remove", path) }),

      removeFolder: (path, options) =>
        Effect.try({
          try: () => {
            if (options?.contents) return fs.rmSync(entryAt(path), { recursive: true, force: true })
            const isFolder = fs.lstatSync(entryAt(path), { throwIfNoEntry: false })?.isDirectory()
            if (isFolder && fs.readdirSync(at(path)).length === 0) fs.rmdirSync(at(path))
          },
          catch: ioError("remove", path)
        }),

      lock: (path) =>
        Effect.flatMap(
          Effect.promise(() => import("./tool-lock.ts")),
          ({ holdLock }) => holdLock(path, at(path))
        ),

      realPath
    })
  })
)
