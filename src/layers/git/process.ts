import * as Effect from "effect/Effect"
import { execFile } from "node:child_process"
import { posix } from "node:path"
import type { Repository } from "../../services/Git.ts"
import { Io } from "../../services/domain/errors.ts"
import { MiB } from "../../services/domain/limits.ts"

export interface GitCall {
  readonly input?: string
  readonly env?: Readonly<Record<string, string>>
}

/** Runs Git in one folder, and gives what it printed. */
export type RunGit = (words: ReadonlyArray<string>, call?: GitCall) => Effect.Effect<Buffer, Io>

// A plain `status` would rewrite the index and start the repository's file monitor.
const passive = ["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]

// Inside a Git hook these name the hook's repository, which need not be the project's.
const withoutRepository = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined }

// A partial clone would otherwise go to the network for a missing object.
const offline = { GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" }

export const gitIn =
  (folder: string, settings: GitCall["env"] = {}): RunGit =>
  (words, { input, env } = {}) =>
    Effect.async<Buffer, Io>((resume, signal) => {
      const options = {
        env: { ...process.env, ...withoutRepository, ...offline, LC_ALL: "C", ...settings, ...env },
        encoding: "buffer",
        maxBuffer: 1024 * MiB,
        windowsHide: true,
        signal
      } as const
      const git = execFile("git", [...passive, "-C", folder, ...words], options, (cause, output, complaint) => {
        if (!cause) return resume(Effect.succeed(output))
        const message = `Git failed: ${complaint.toString().split("\n")[0] || cause.message}`
        resume(new Io({ message, hint: "See that git status works here, and try again." }))
      })
      git.stdin?.on("error", () => {}).end(input)
    })

export const outputRecords = (output: Buffer) => output.toString().split("\0").filter(Boolean)
export const outputLines = (output: Buffer) => output.toString().split("\n").filter(Boolean)

export const versionOf = (mode: string, blob: string) =>
  Number(mode) === 0 ? null : mode === "100644" ? blob : `${blob} ${mode}`

/** Between Git's paths, which start at the top of the checkout, and the project's. */
export const pathsOf = ({ prefix }: Repository) => ({
  fromTop: (path: string) =>
    prefix === ""
      ? path
      : path.startsWith(`${prefix}/`)
        ? path.slice(prefix.length + 1)
        : posix.relative(`/${prefix}`, `/${path}`),
  toTop: (path: string) => posix.join("/", prefix, path).slice(1)
})
