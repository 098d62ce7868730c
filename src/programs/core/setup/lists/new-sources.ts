// What has appeared in the usual places since the manifest was written. It is cheap enough for every `status`.
import * as Effect from "effect/Effect"
import { Files } from "../../../../services/Files.ts"
import { candidatesFor, decisionFolders } from "../../../../services/domain/intake/discovery.ts"
import { namesPlanning, namesTasks } from "../../../../services/domain/intake/lists/list-names.ts"
import { featurePatterns, toolListOf } from "../../../../services/domain/intake/lists/trackers.ts"
import { MiB } from "../../../../services/domain/limits.ts"
import { withholdCredentials } from "../../../../services/domain/secrets/screen.ts"
import { covers, isCompanion } from "../../../../services/domain/sources/source-paths.ts"
import { filesMatching } from "../../../../services/matching.ts"

const toolPlaces = [
  ...featurePatterns,
  ".beads/issues.jsonl",
  ".taskmaster/tasks/tasks.json",
  "backlog/config.yml",
  ".backlog/config.yml"
]

const namesIn = (folder: string): Effect.Effect<ReadonlyArray<string>, never, Files> =>
  Effect.flatMap(Files, (files) => files.list(folder)).pipe(
    Effect.map((entries) => entries.map(({ name }) => (folder === "." ? name : `${folder}/${name}`))),
    Effect.orElseSucceed(() => [])
  )

const holdsOpenWork = Effect.fnUntraced(
  function* (path: string) {
    const { sniff } = yield* Effect.promise(() => import("../../../../services/domain/intake/lists/sniff.ts"))
    const { open, isGuess } = sniff(path, yield* (yield* Files).read(path, MiB))
    return open > 0 && (namesTasks(path) || !isGuess)
  },
  Effect.orElseSucceed(() => false)
)

/** `known` holds the paths that the manifest reads or has passed over. */
export const newSources = Effect.fnUntraced(function* (known: ReadonlyArray<string>) {
  const isNew = (path: string) => !known.some((place) => covers(place, path))
  const top = yield* namesIn(".")
  const paths = [...top, ...(top.includes("docs") ? yield* namesIn("docs") : [])].filter(isNew)

  const places = toolPlaces.filter((place) => top.includes(place.split("/", 1)[0] ?? "") && !known.includes(place))
  const toolFiles = yield* Effect.forEach(places, (place) => Effect.orElseSucceed(filesMatching(place), () => []))
  const isListName = (path: string) =>
    namesPlanning(path) && /\.(md|ya?ml|json)$/i.test(path) && !isCompanion(path.replace("docs/", ""))
  const folders = decisionFolders(paths.map((path) => `${path}/any.md`))
  return [
    ...new Set(toolFiles.flat().flatMap((path) => (isNew(path) ? (toolListOf(path)?.path ?? []) : []))),
    ...(yield* Effect.filter(paths.filter(isListName), holdsOpenWork)),
    ...(["rules", "goal"] as const).flatMap((domain) => {
      const { best, guessed } = candidatesFor(domain, paths)
      return guessed ? [] : best
    }),
    ...(yield* Effect.filter(folders, (folder) =>
      Effect.map(namesIn(folder), (names) => decisionFolders(names).length > 0)
    ))
  ].map(withholdCredentials)
})
