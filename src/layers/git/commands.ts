import * as NodeCommandExecutor from "@effect/platform-node/NodeCommandExecutor"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import * as Command from "@effect/platform/Command"
import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import type { Age, GitState } from "../../services/domain/intake/inventory.ts"
import { limits, MiB } from "../../services/domain/limits.ts"

export const ProcessesLive = Layer.provide(NodeCommandExecutor.layer, NodeFileSystem.layer)

export const gitLimits = { seconds: 5, outputBytes: 16 * MiB }

const unknown = (reason: string): GitState => ({ state: "unknown", reason })

// Inside a Git hook these name the hook's repository, which need not be the project's.
const withoutRepository = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined }

const collect = <E>(output: Stream.Stream<Uint8Array, E>, maxBytes: number) =>
  output.pipe(
    Stream.mapAccumEffect(0, (bytes, piece) =>
      bytes + piece.length > maxBytes
        ? Effect.fail(unknown(`Git printed more than the limit of ${maxBytes} bytes.`))
        : Effect.succeed([bytes + piece.length, piece] as const)
    ),
    Stream.runCollect,
    Effect.map((pieces) => Buffer.concat([...pieces]).toString())
  )

/** Gives Git's output, or fails with the state that its refusal implies. */
export const askGit = Effect.fnUntraced(function* (root: string, maxBytes: number, ...words: ReadonlyArray<string>) {
  // A plain `status` would rewrite the index and start the repository's file monitor.
  const command = Command.make("git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", root, ...words)
  const environment = { ...process.env, ...withoutRepository, LC_ALL: "C" }
  const git = yield* Command.start(Command.env(command, environment, { extendEnv: false }))
  const [output, complaint, exitCode] = yield* Effect.all(
    [collect(git.stdout, maxBytes), collect(git.stderr, maxBytes), git.exitCode],
    { concurrency: "unbounded" }
  )
  if (exitCode === 0) return output
  return yield* Effect.fail<GitState>(
    complaint.includes("not a git repository")
      ? { state: "none" }
      : unknown(`Git failed: ${complaint.split("\n")[0] || `exit code ${exitCode}`}`)
  )
}, Effect.scoped)

/** In porcelain v2, a changed, unmerged or untracked entry has this many fields before its path. */
const beforePath = /^(1( \S+){7}|u( \S+){9}|\?) /

const readStatus = (status: string, prefix: string): GitState => {
  const records = status.split("\0")
  const header = (name: string, absent: string) => {
    const value = records.find((record) => record.startsWith(`# branch.${name} `))?.split(" ")[2]
    return value === undefined || value === absent ? null : value
  }
  const dirty = records
    .filter((record) => beforePath.test(record))
    .map((record) => record.replace(beforePath, "").slice(prefix.length) || "./")
  return {
    state: "repository",
    branch: header("head", "(detached)"),
    head: header("oid", "(initial)"),
    dirty_paths: dirty.slice(0, limits.sample),
    dirty_total: dirty.length
  }
}

const statusWords = [
  "status",
  "--porcelain=v2",
  "--branch",
  "--no-renames",
  "--untracked-files=normal",
  "-z",
  "--",
  "."
]

export const observeGit = (root: string, { seconds, outputBytes } = gitLimits) =>
  Effect.gen(function* () {
    const prefix = yield* askGit(root, outputBytes, "rev-parse", "--show-prefix")
    return readStatus(yield* askGit(root, outputBytes, ...statusWords), prefix.replace(/\n$/, ""))
  }).pipe(
    Effect.timeoutFail({
      duration: `${seconds} seconds`,
      onTimeout: () => unknown(`Git did not answer within ${seconds} seconds.`)
    }),
    Effect.catchAll((failure) => {
      if ("state" in failure) return Effect.succeed(failure)
      const absent = failure._tag === "SystemError" && failure.reason === "NotFound"
      return Effect.succeed(unknown(absent ? "Git is not installed." : `Git could not be run: ${failure.message}`))
    })
  )

export const listByGit = (root: string) => {
  const list = (tracked: boolean, ...flags: ReadonlyArray<string>) =>
    Effect.map(askGit(root, limits.sourceBytes, "ls-files", "-z", ...flags), (paths) =>
      paths.split("\0").flatMap((path) => (path === "" ? [] : { path, tracked }))
    )
  return Effect.all([
    list(true, "--cached", "--recurse-submodules"),
    list(false, "--others", "--exclude-standard")
  ]).pipe(
    Effect.map((lists) => lists.flat()),
    Effect.timeout("60 seconds"),
    Effect.orElseSucceed(() => []),
    Effect.provide(ProcessesLive)
  )
}

const answerOrNothing = (root: string, ...words: ReadonlyArray<string>) =>
  askGit(root, gitLimits.outputBytes, ...words).pipe(
    Effect.timeout(`${gitLimits.seconds} seconds`),
    Effect.orElseSucceed(() => ""),
    Effect.provide(ProcessesLive)
  )

export const trackedDocuments = (root: string) => {
  const patterns = ["md", "markdown", "yaml", "yml", "json", "jsonl"].map((ending) => `:(icase)*.${ending}`)
  return Effect.map(answerOrNothing(root, "ls-files", "-z", "--", ...patterns), (paths) =>
    paths.split("\0").filter(Boolean)
  )
}

const recentCommits = 300

export const agesByGit = Effect.fnUntraced(function* (root: string) {
  const flags = ["-z", "--name-only", "--no-renames", "--no-show-signature", "--relative", "--format=%x01%ct"]
  const commits = (yield* answerOrNothing(root, "log", `-${recentCommits}`, ...flags)).split("\x01").slice(1)
  const newest = Number.parseInt(commits[0] ?? "")
  const ages = new Map<string, Age>()
  let oldest: Age | undefined
  for (const [at, commit] of commits.entries()) {
    const [time = "", ...paths] = commit.split(/\0\n?/)
    oldest = { commits: at, days: Math.max(0, newest - Number(time)) / 86_400 }
    for (const path of paths) if (!ages.has(path)) ages.set(path, oldest)
  }
  // A file that these commits do not show is older than all of them, or not tracked.
  const tracked = new Set(commits.length === recentCommits ? yield* trackedDocuments(root) : [])
  return (path: string) => ages.get(path) ?? (tracked.has(path) ? oldest : undefined)
})
