// Synchronous calls throughout: a command makes a handful, and the thread pool would cost more than they do.
import * as Effect from "effect/Effect"
import * as Either from "effect/Either"
import * as Layer from "effect/Layer"
import * as Option from "effect/Option"
import { createHash } from "node:crypto"
import * as fs from "node:fs"
import { basename, dirname, join, resolve } from "node:path"
import { decodeText } from "../services/domain/decode.ts"
import { Io, NotFound, RuleViolation, SourceConflict, SourceFault } from "../services/domain/errors.ts"
import { fingerprint, sha256 } from "../services/domain/hash.ts"
import { MiB } from "../services/domain/limits.ts"
import { byteSize } from "../services/domain/wording.ts"
import { type FileKind, Files } from "../services/Files.ts"
import { Workspace } from "../services/Workspace.ts"
import { isInside, makeRoomFor, RefusedLink, refuseLinks } from "./own-files.ts"

const codeOf = (cause: unknown) => (cause instanceof Error && "code" in cause ? cause.code : undefined)
const isMissing = (cause: unknown) => codeOf(cause) === "ENOENT" || codeOf(cause) === "ENOTDIR"

const ioError = (verb: string, path: string) => (cause: unknown) =>
  cause instanceof RefusedLink
    ? new Io({ message: `${cause.message}.`, hint: cause.hint, details: { path } })
    : new Io({
        message: `Cannot ${verb} ${path}: ${cause instanceof Error ? cause.message.split(",")[0] : String(cause)}.`,
        hint:
          codeOf(cause) === "ENOSPC" ? "Free some disk space and try again." : "Check the path and its permissions.",
        details: { path }
      })

const reading = <A>(path: string, read: () => A) =>
  Effect.try({
    try: read,
    catch: (cause) =>
      isMissing(cause)
        ? new NotFound({ message: `${path} does not exist.`, hint: "Check the path.", details: { path } })
        : ioError("read", path)(cause)
  })

const kindOf = (entry: fs.Dirent | fs.BigIntStats): FileKind =>
  entry.isFile() ? "file" : entry.isDirectory() ? "directory" : entry.isSymbolicLink() ? "symlink" : "other"

const syncFolder = (folder: string) => {
  // Windows cannot open a folder, and makes a rename durable by itself.
  if (process.platform === "win32") return
  const descriptor = fs.openSync(folder, "r")
  try {
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

const isGone = (pid: number) => {
  try {
    return !process.kill(pid, 0)
  } catch (cause) {
    return codeOf(cause) === "ESRCH"
  }
}

/** A process that is killed cannot remove what it staged, so the next writer to that folder does. */
const removeAbandoned = (folder: string) => {
  for (const name of fs.readdirSync(folder)) {
    const pid = /^\..+\.(\d+)\.awr-tmp$/.exec(name)?.[1]
    if (!pid || !isGone(Number(pid))) continue
    // In a shared folder it may be another user's, which is no reason to refuse this write.
    Either.try(() => fs.unlinkSync(join(folder, name)))
  }
}

/** Writes `content` durably beside `target`, and lets `publish` put it in place. */
const staged = <A>(target: string, content: string, mode: number, publish: (temporary: string) => A) => {
  const temporary = join(dirname(target), `.${basename(target)}.${process.pid}.awr-tmp`)
  try {
    removeAbandoned(dirname(target))
    // The name can be guessed, so whatever has it is removed rather than written through.
    fs.rmSync(temporary, { force: true })
    fs.writeFileSync(temporary, content, { flag: "wx", mode, flush: true })
    const result = publish(temporary)
    syncFolder(dirname(target))
    return result
  } finally {
    fs.rmSync(temporary, { force: true })
  }
}

const hashOfFile = (path: string) => {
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

export const FilesLive = Layer.effect(
  Files,
  Effect.map(Workspace, ({ root }) => {
    const at = (path: string) => resolve(root, path)
    const guarded = (path: string) => refuseLinks(at(path), root)
    /** For the steps that act on a link itself, and so can be led astray only by its folders. */
    const entryAt = (path: string) => join(guarded(dirname(at(path))), basename(at(path)))

    const read = Effect.fnUntraced(function* (path: string, maxBytes: number) {
      const refuse = (rule: string, message: string, repair: string) =>
        new SourceFault({ path, fault: { rule, message, repair } })
      const stats = yield* reading(path, () => fs.statSync(guarded(path)))
      if (!stats.isFile()) return yield* refuse("not_a_file", "This is not a regular file.", "Name a file instead.")
      if (stats.size > maxBytes) {
        const message = `The file takes ${byteSize(stats.size)}, over its size limit of ${byteSize(maxBytes)}.`
        return yield* refuse("size_limit", message, "Split the file or make it smaller.")
      }
      return yield* reading(path, () => fs.readFileSync(at(path)))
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

      list: (path) =>
        reading(path, () =>
          fs
            .readdirSync(guarded(path), { withFileTypes: true })
            .map((entry) => ({ name: entry.name, kind: kindOf(entry) }))
            .sort((a, b) => (a.name < b.name ? -1 : 1))
        ),

      read,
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

      realPath,

      isTracked: Effect.fnUntraced(function* (path) {
        const real = yield* realPath(path)
        if (Option.isNone(real)) return false
        const { listByGit } = yield* Effect.promise(() => import("./scanner/git.ts"))
        const listed = yield* listByGit(dirname(real.value))
        return listed.some((file) => file.tracked && file.path === basename(real.value))
      })
    })
  })
)
