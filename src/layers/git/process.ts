import * as Effect from "effect/Effect"
import { spawn } from "node:child_process"
import { posix } from "node:path"
import type { Repository } from "../../services/Git.ts"
import { Io } from "../../services/domain/errors.ts"

export interface GitCall {
  /** It runs to its end even if this process is killed, so that it leaves no lock and no half-made checkout. */
  readonly isWrite?: true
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
  (words, { input, env, isWrite } = {}) => {
    const run = Effect.async<Buffer, Io>((resume, signal) => {
      const git = spawn("git", [...passive, "-C", folder, ...words], {
        env: { ...process.env, ...withoutRepository, ...offline, LC_ALL: "C", ...settings, ...env },
        detached: isWrite && process.platform !== "win32",
        windowsHide: true,
        signal
      })
      const output: Array<Buffer> = []
      let complaint = ""
      const fail = (reason: string) =>
        resume(new Io({ message: `Git failed: ${reason}`, hint: "See that git status works here, and try again." }))
      git.on("error", ({ message }) => fail(message))
      git.on("close", (code, killedBy) =>
        code === 0
          ? resume(Effect.succeed(Buffer.concat(output)))
          : fail(complaint.split("\n")[0] || `it ended with ${code ?? killedBy}`)
      )
      git.stdout?.on("data", (chunk: Buffer) => output.push(chunk))
      git.stderr?.on("data", (chunk: Buffer) => (complaint ||= chunk.toString()))
      git.stdin?.on("error", () => {}).end(input)
    })
    return isWrite ? Effect.uninterruptible(run) : run
  }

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
