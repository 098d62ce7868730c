// What a checkout holds now, at about the cost of `git status`.
import * as Effect from "effect/Effect"
import * as fs from "node:fs"
import { join } from "node:path"
import type { CheckoutState } from "../../services/Git.ts"
import type { Io } from "../../services/domain/errors.ts"
import { blobOf, type PathChange } from "../../services/domain/proof/capture.ts"
import { ioError } from "../files/failures.ts"
import { temporaryFolder } from "./copy.ts"
import { versionsOfFiles } from "./objects.ts"
import { gitIn, outputRecords, versionOf, type RunGit } from "./process.ts"
import { repositoryAt } from "./repository.ts"

const status = [
  ...["-c", "core.trustctime=true", "-c", "core.checkStat=default", "status", "--porcelain=v2", "-z", "--branch"],
  ...["--no-ahead-behind", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"]
]

/** `status` passes over a file that is marked assume-unchanged or skip-worktree, so it gets a copy of the index without those marks. */
const statusWithoutMarks = Effect.fnUntraced(function* (
  git: RunGit,
  top: string,
  marked: ReadonlyArray<string>,
  within: string
) {
  const GIT_INDEX_FILE = join(yield* temporaryFolder, "index")
  yield* Effect.try({
    // Git tells by the index's own time which of its entries it may trust.
    try: () => fs.cpSync(join(repositoryAt(top)?.own ?? "", "index"), GIT_INDEX_FILE, { preserveTimestamps: true }),
    catch: ioError("copy", "Git's index")
  })
  const call = { env: { GIT_INDEX_FILE }, input: marked.join("\0") }
  for (const flag of ["--no-assume-unchanged", "--no-skip-worktree"]) {
    yield* git(
      ["-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "update-index", flag, "-z", "--stdin"],
      call
    )
  }
  return yield* git([...status, "--", within], { env: call.env })
}, Effect.scoped)

interface Entry {
  readonly path: string
  readonly before: string | null
  /** The mode that Git sees in the working tree, if it tracks the file. */
  readonly mode?: string | undefined
}

/** In porcelain v2 an entry is untracked, changed or unmerged. Of an unmerged one, stage 2 is HEAD's. */
const entryOf = (record: string): Entry => {
  const fields = record.split(" ")
  const at = (index: number) => fields[index] ?? ""
  const pathFrom = (index: number) => fields.slice(index).join(" ")
  if (at(0) === "?") return { path: pathFrom(1), before: null }
  return at(0) === "u"
    ? { path: pathFrom(10), before: versionOf(at(4), at(8)), mode: at(6) }
    : { path: pathFrom(8), before: versionOf(at(3), at(6)), mode: at(5) }
}

const gitlink = "160000"

/** Paths start at `top`. The blobs of a nested repository are not stored, since its history is not followed. */
export const observeAt = (
  git: RunGit,
  top: string,
  within: string,
  stores: boolean
): Effect.Effect<CheckoutState, Io> =>
  Effect.gen(function* () {
    const [index, plain] = yield* Effect.all(
      [Effect.map(git(["ls-files", "-v", "-z", "--", within]), String), git([...status, "--", within])],
      { concurrency: 2 }
    )
    // A sparse checkout marks the files that it leaves out, and those are no change.
    const marked = [...`\0${index}`.matchAll(/\0([a-zS]) ([^\0]+)/g)].flatMap(([, tag, path = ""]) =>
      tag?.toLowerCase() !== "s" || fs.existsSync(join(top, path)) ? path : []
    )
    const records = outputRecords(marked.length > 0 ? yield* statusWithoutMarks(git, top, marked, within) : plain)
    const header = (name: string, absent: string) => {
      const value = records.find((record) => record.startsWith(`# branch.${name} `))?.split(" ")[2]
      return value === undefined || value === absent ? null : value
    }
    const listed = records.filter((record) => !record.startsWith("#")).map(entryOf)
    // A file that was taken out of the index is listed twice, first as removed.
    const entries = [...new Map(listed.toReversed().map((entry) => [entry.path, entry])).values()]
    const isRepository = ({ path, mode }: Entry) => path.endsWith("/") || mode === gitlink
    const dirty = entries.filter((entry) => !isRepository(entry))
    const versions = yield* versionsOfFiles(
      git,
      top,
      dirty.map(({ path }) => path),
      stores
    )
    const files = dirty.map(({ path, before, mode }, at): PathChange => {
      const after = versions[at] ?? null
      return { path, before, after: after && mode && Number(mode) > 0 ? versionOf(mode, blobOf(after) ?? "") : after }
    })
    const untracked = new Set(dirty.flatMap(({ path, mode }) => (mode === undefined ? path : [])))

    const submodules = fs.existsSync(join(top, ".gitmodules"))
      ? outputRecords(yield* git(["ls-files", "--stage", "-z", "--", within])).flatMap((record) =>
          record.startsWith(gitlink) ? record.slice(record.indexOf("\t") + 1) : []
        )
      : []
    const changedLinks = new Map(
      entries.filter(isRepository).map(({ path, before }) => [path.replace(/\/$/, ""), before])
    )
    const nested = new Map<string, CheckoutState | undefined>()
    for (const path of new Set([...submodules, ...changedLinks.keys()])) {
      const folder = join(top, path)
      // Another worktree of this repository is another checkout, even if it lies inside this one.
      const isNested = fs.existsSync(join(folder, ".git")) && repositoryAt(folder)?.common !== repositoryAt(top)?.common
      const state = isNested ? yield* observeAt(gitIn(folder), folder, ".", false) : undefined
      nested.set(path, state)
      if (!state) continue
      const before = changedLinks.get(path)
      if (before !== undefined) files.push({ path, before, after: state.commit && versionOf(gitlink, state.commit) })
      for (const change of state.files) files.push({ ...change, path: `${path}/${change.path}` })
      for (const inner of state.untracked) untracked.add(`${path}/${inner}`)
    }

    const paths = () => {
      const gone = new Set(files.flatMap(({ path, after }) => (after === null ? path : [])))
      const tracked = index.split("\0").map((record) => record.slice(2))
      return [
        ...new Set([
          ...tracked.filter((path) => path !== "" && !gone.has(path) && !nested.has(path)),
          ...untracked,
          ...[...nested].flatMap(([path, state]) => state?.paths().map((inner) => `${path}/${inner}`) ?? [])
        ])
      ]
    }
    return {
      commit: header("oid", "(initial)"),
      branch: header("head", "(detached)"),
      files: files.filter(({ before, after }) => before !== after),
      untracked,
      paths
    }
  })
