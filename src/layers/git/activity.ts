// What has happened in a checkout since a commit, cheaply enough for a hook. Paths start at the top of the checkout.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import * as fs from "node:fs"
import { join } from "node:path"
import { MiB } from "../../services/domain/limits.ts"
import type { Activity } from "../../services/domain/proof/history.ts"
import { mergeBaseOf } from "./history.ts"
import { outputLines, outputRecords, type RunGit } from "./process.ts"

const mostCommits = 1000
const mostCounted = { files: 50, bytes: MiB }

const statOf = Option.liftThrowable((path: string) => fs.lstatSync(path))
const lineCount = Option.liftThrowable((path: string) => {
  const bytes = fs.readFileSync(path)
  return bytes.includes(0) ? null : bytes.toString("latin1").split(/^/m).length - Number(bytes.length === 0)
})

export const activityIn = Effect.fnUntraced(function* (git: RunGit, top: string, since: string | null, within: string) {
  // After a rebase or a change of branch, what the two still share is the start.
  const fork = since === null ? undefined : yield* mergeBaseOf(git, since, "HEAD")
  const hasHead = fork !== undefined || (yield* Effect.isSuccess(git(["rev-parse", "--verify", "HEAD"])))
  const nothing = Effect.succeed(Buffer.alloc(0))
  const [log, tracked, others] = yield* Effect.all(
    [
      fork ? git(["log", `-${mostCommits}`, "--no-show-signature", "--format=%h %s", `${fork}..HEAD`, "--"]) : nothing,
      hasHead ? git(["diff-index", "--numstat", "-z", "--no-renames", "--no-ext-diff", fork ?? "HEAD", "--"]) : nothing,
      git(["ls-files", "-z", "--others", "--exclude-standard", ...(hasHead ? [] : ["--cached"]), "--", within])
    ],
    { concurrency: 3 }
  )
  const numberOf = (count: string | undefined) => (count === "-" ? null : Number(count))
  const file = (path: string) => ({ path, stats: Option.getOrUndefined(statOf(join(top, path))) })
  const edited = outputRecords(tracked).flatMap((record) => {
    const [added, removed, ...path] = record.split("\t")
    return added === "0" && removed === "0"
      ? []
      : { ...file(path.join("\t")), added: numberOf(added), removed: numberOf(removed) }
  })
  const created = outputRecords(others)
    .filter((path) => !path.endsWith("/"))
    .map((path, at) => {
      const { stats } = file(path)
      const isCounted = at < mostCounted.files && stats?.isFile() && stats.size <= mostCounted.bytes
      return { path, stats, added: isCounted ? Option.getOrNull(lineCount(join(top, path))) : null, removed: 0 }
    })
  return {
    commits: outputLines(log).map((line) => ({
      id: line.slice(0, line.indexOf(" ")),
      subject: line.slice(line.indexOf(" ") + 1)
    })),
    files: [...edited, ...created].map(({ stats, ...change }) => ({ ...change, changedAt: stats?.ctimeMs ?? null }))
  } satisfies Activity
})
