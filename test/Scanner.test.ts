import * as CommandExecutor from "@effect/platform/CommandExecutor"
import { it } from "@effect/vitest"
import * as Effect from "effect/Effect"
import * as Fiber from "effect/Fiber"
import * as Layer from "effect/Layer"
import * as Stream from "effect/Stream"
import * as TestClock from "effect/TestClock"
import { execFileSync } from "node:child_process"
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { afterEach, beforeEach, describe, expect, onTestFinished, vi } from "vitest"
import { FilesLive } from "../src/layers/files/Files.ts"
import { ScannerLive } from "../src/layers/scanner/Scanner.ts"
import { gitLimits, observeGit, ProcessesLive } from "../src/layers/git/commands.ts"
import { GitLive } from "../src/layers/git/Git.ts"
import { Git } from "../src/services/Git.ts"
import { takeInventory } from "../src/layers/scanner/inventory.ts"
import { walk } from "../src/layers/scanner/walk.ts"
import { WorkspaceLive } from "../src/layers/workspace/Workspace.ts"
import { fingerprint } from "../src/services/domain/hash.ts"
import { limits } from "../src/services/domain/limits.ts"
import { Scanner } from "../src/services/Scanner.ts"

const folderWith = (files: Record<string, string>) => {
  const root = mkdtempSync(join(tmpdir(), "awr-scan-"))
  onTestFinished(() => rmSync(root, { recursive: true, force: true }))
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    writeFileSync(join(root, path), text)
  }
  return root
}

const empty = (...paths: Array<string>) => Object.fromEntries(paths.map((path) => [path, ""]))

const within = (root: string) =>
  Effect.provide(
    ScannerLive.pipe(
      Layer.provideMerge(GitLive),
      Layer.provideMerge(FilesLive),
      Layer.provideMerge(WorkspaceLive({ project: root, cwd: root, env: {} }))
    )
  )

const inventoryOf = (root: string) => within(root)(Effect.flatMap(Scanner, (scanner) => scanner.inventory))
const gitStateOf = (root: string) => within(root)(Effect.flatMap(Git, (git) => git.status))

const git = (root: string, ...words: Array<string>) =>
  execFileSync("git", ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", ...words], {
    cwd: root,
    encoding: "utf8",
    env: { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1" }
  }).trim()

beforeEach(() => {
  vi.stubEnv("GIT_CONFIG_GLOBAL", join(tmpdir(), "awr-no-git-config"))
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1")
  vi.stubEnv("GIT_CEILING_DIRECTORIES", tmpdir())
})
afterEach(() => void vi.unstubAllEnvs())

describe("the inventory", () => {
  it.effect("sizes every file and hashes only documents", () =>
    Effect.gen(function* () {
      const { files } = yield* inventoryOf(folderWith({ "src/a.ts": "code", "Notes.MD": "text" }))
      expect(files).toEqual([
        { path: "Notes.MD", size: 4, fingerprint: fingerprint("text") },
        { path: "src/a.ts", size: 4, fingerprint: null }
      ])
    })
  )

  it.effect("says what it passed over and why, and looks into known hidden folders", () =>
    Effect.gen(function* () {
      const root = folderWith({
        ".gitignore": "out/\n",
        ...empty(".kiro/specs/a/tasks.md", ".kiro/settings/x.json", ".cache/x.md", "node_modules/x/TODO.md"),
        ...empty("out/TODO.md", "tls.pem", "lib/.git", "lib/TODO.md", "build")
      })
      symlinkSync(root, join(root, "loop"))
      const { files, skipped } = yield* inventoryOf(root)
      expect(files.map(({ path }) => path)).toEqual([".kiro/specs/a/tasks.md", "build"])
      expect(Object.fromEntries(skipped.map(({ path, reason }) => [path, reason]))).toEqual({
        ".cache/": "hidden",
        ".gitignore": "hidden",
        ".kiro/settings/": "hidden",
        "lib/": "nested_project",
        loop: "symlink",
        "node_modules/": "vendor_or_build",
        "out/": "ignored",
        "tls.pem": "sensitive_name"
      })
    })
  )

  it.effect("walks exactly the files that Git does not ignore", () =>
    Effect.gen(function* () {
      const root = folderWith({
        ".gitignore": "# note\r\n*.log\r\ngen/\r\n/top.md\r\n",
        "[id]/.gitignore": "!keep.log\n!gen/\n/here.md\nany.md\ndeep/one.md\n",
        ...empty("top.md", "a.log", "A.LOG", "gen/x.md", "any.md", "local.md", "dist/x.js", "...", "[id]/top.md"),
        ...empty("[id]/keep.log", "[id]/b.log", "[id]/gen/x.md", "[id]/here.md", "[id]/deep/here.md"),
        ...empty("[id]/deep/any.md", "[id]/deep/one.md", "[id]/x/deep/one.md")
      })
      git(root, "init", "--quiet", "--template=")
      mkdirSync(join(root, ".git/info"))
      writeFileSync(join(root, ".git/info/exclude"), "local.md\n")
      const visits = yield* within(root)(Stream.runCollect(walk()))
      const walked = [...visits].flatMap(({ path, skipped }) => (skipped ? [] : [path]))
      expect(walked.sort()).toEqual(git(root, "ls-files", "--others", "--exclude-standard").split("\n").sort())
    })
  )

  it.effect("refuses one file more than its limit, by name", () =>
    Effect.gen(function* () {
      const root = folderWith(empty("a", "b/c", "b/d", ".hidden"))
      const scan = (scannedFiles: number) => within(root)(takeInventory({ ...limits, scannedFiles }))
      expect((yield* scan(3)).files).toHaveLength(3)
      expect((yield* Effect.flip(scan(2))).details).toEqual({ limit: "scanned_files", maximum: 2 })
    })
  )

  it.effect("refuses one folder more than its depth, by name", () =>
    Effect.gen(function* () {
      const nested = (depth: number) => inventoryOf(folderWith(empty(`${"d/".repeat(depth)}a.md`)))
      expect((yield* nested(limits.scanDepth)).files).toHaveLength(1)
      expect((yield* Effect.flip(nested(limits.scanDepth + 1))).details).toEqual({ limit: "scan_depth", maximum: 32 })
    })
  )

  it.effect("lists an oversized document without reading it", () =>
    Effect.gen(function* () {
      const root = folderWith({ "a.md": "12345" })
      const { files } = yield* within(root)(takeInventory({ ...limits, sourceBytes: 4 }))
      expect(files).toEqual([{ path: "a.md", size: 5, fingerprint: null }])
    })
  )
})

describe("the Git state", () => {
  it.effect("gives branch, head and the project's own dirty paths, and leaves the repository as it was", () =>
    Effect.gen(function* () {
      const root = folderWith({ "app/a b.md": "1", "app/touched.md": "1", "other.md": "1" })
      git(root, "init", "--quiet", "--initial-branch=trunk")
      expect(yield* gitStateOf(root)).toMatchObject({ state: "repository", branch: "trunk", head: null })
      git(root, "add", ".")
      git(root, "commit", "--quiet", "--message=Start")
      for (const path of ["app/a b.md", "app/新.md", "other.md"]) writeFileSync(join(root, path), "22")
      utimesSync(join(root, "app/touched.md"), 1, 1)
      const index = readFileSync(join(root, ".git/index"))
      vi.stubEnv("GIT_DIR", join(root, "another"))

      expect(yield* gitStateOf(join(root, "app"))).toEqual({
        state: "repository",
        branch: "trunk",
        head: git(root, "rev-parse", "HEAD"),
        dirty_paths: ["a b.md", "新.md"],
        dirty_total: 2
      })
      expect(readFileSync(join(root, ".git/index"))).toEqual(index)
    })
  )

  it.effect("is none without a repository and unknown without Git", () =>
    Effect.gen(function* () {
      const root = folderWith({})
      expect(yield* gitStateOf(root)).toEqual({ state: "none" })
      vi.stubEnv("PATH", root)
      expect(yield* gitStateOf(root)).toEqual({ state: "unknown", reason: "Git is not installed." })
    })
  )

  it.effect("is unknown when Git prints too much", () =>
    Effect.gen(function* () {
      const root = folderWith({})
      git(root, "init", "--quiet")
      const state = yield* Effect.provide(observeGit(root, { ...gitLimits, outputBytes: 10 }), ProcessesLive)
      expect(state).toEqual({ state: "unknown", reason: "Git printed more than the limit of 10 bytes." })
    })
  )

  it.effect("is unknown when Git stays silent, and that Git is stopped", () =>
    Effect.gen(function* () {
      const stop = vi.fn()
      const silent = CommandExecutor.makeExecutor(() =>
        Effect.andThen(
          Effect.addFinalizer(() => Effect.sync(stop)),
          Effect.never
        )
      )
      const state = yield* Effect.fork(Effect.provideService(observeGit("."), CommandExecutor.CommandExecutor, silent))
      yield* TestClock.adjust(`${gitLimits.seconds} seconds`)
      expect(yield* Fiber.join(state)).toEqual({ state: "unknown", reason: "Git did not answer within 5 seconds." })
      expect(stop).toHaveBeenCalledOnce()
    })
  )
})
