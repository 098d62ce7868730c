// The manifest names each feature's list, so a feature that is begun after `init` would pass unnoticed.
import * as Effect from "effect/Effect"
import { posix } from "node:path"
import type { Diagnostic } from "../../services/domain/facts.ts"
import { featureHomes, isFeatureList } from "../../services/domain/intake/trackers.ts"
import { limits } from "../../services/domain/limits.ts"
import { intakeFolder, manifestPath } from "../../services/domain/manifest.ts"
import type { SourceState } from "../../services/domain/projection.ts"
import { withholdCredentials } from "../../services/domain/secrets/screen.ts"
import { Files } from "../../services/Files.ts"
import { exists } from "./project-files.ts"

const unreadFeature = (path: string): Diagnostic => ({
  rule: "ledger_not_in_manifest",
  file: path,
  message: "This feature's tasks are not read.",
  repair: [
    `Add these lines to the end of ${manifestPath}:`,
    "[[sources]]",
    'domain = "ledger"',
    'role = "primary"',
    `path = ${JSON.stringify(path)}`,
    'adapter = "markdown-ledger-v1"',
    `options = { key_prefix = ${JSON.stringify(posix.basename(posix.dirname(path)))} }`
  ].join("\n")
})

const unreadIn = Effect.fnUntraced(
  function* (home: string, read: ReadonlySet<string>) {
    const lists = (yield* (yield* Files).list(home))
      .filter(({ kind }) => kind === "directory")
      .map(({ name }) => `${home}/${name}/tasks.md`)
      .filter((path) => isFeatureList(path) && !read.has(path.toLowerCase()))
    return yield* Effect.filter(lists, exists)
  },
  Effect.orElseSucceed(() => [])
)

/** A project that keeps its work in a ledger of another kind has chosen against these lists, and is not warned. */
export const withUnreadFeatures = Effect.fnUntraced(function* (sources: ReadonlyArray<SourceState>) {
  const ledgers = sources.filter(({ domain }) => domain === "ledger")
  const onlyGenerated = ledgers.every(({ path }) => path.startsWith(`${intakeFolder}/`))
  const host = onlyGenerated ? ledgers[0] : ledgers.find(({ path }) => isFeatureList(path))
  if (!host) return sources

  const read = new Set(sources.map(({ path }) => path.toLowerCase()))
  const unread = (yield* Effect.forEach(featureHomes, (home) => unreadIn(home, read))).flat()
  const warnings = [...unread.map(withholdCredentials).map(unreadFeature), ...host.warnings].slice(0, limits.sample)
  return sources.map((source) =>
    source === host ? { ...host, warnings, warning_total: host.warning_total + unread.length } : source
  )
})
