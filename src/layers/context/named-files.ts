// Finds the files that a context names without reading them.
import * as Effect from "effect/Effect"
import { posix } from "node:path"
import { companionsAmong, ruleFilePlaces } from "../../services/domain/context/companions.ts"
import { entriesOf, kindAt } from "./documents.ts"

const mostSpecs = 40

/** The spec, plan and design beside a list, OpenSpec's `specs/NAME/spec.md` and Spec Kit's `contracts/`. */
export const documentsBeside = Effect.fnUntraced(function* (list: string) {
  const folder = posix.dirname(list)
  const names = (yield* entriesOf(folder)).map(({ name }) => name)
  const beside = companionsAmong(names, posix.basename(list)).map((name) => posix.join(folder, name))
  // At the root, these folders are the whole project's.
  const holds = (name: string) => folder !== "." && names.includes(name)
  const specs = holds("specs") ? (yield* entriesOf(`${folder}/specs`)).slice(0, mostSpecs) : []
  const paths = [...beside, ...specs.map(({ name }) => `${folder}/specs/${name}/spec.md`)]
  const files = yield* Effect.filter(paths, (path) => Effect.map(kindAt(path), (kind) => kind === "file"))
  return files.length > 0 && holds("contracts") ? [...files, `${folder}/contracts/`] : files
})

/** A folder with more than this is named instead of its files. */
const mostOfAFolder = 4

const ruleFilesAt = Effect.fnUntraced(function* (path: string) {
  const kind = yield* kindAt(path)
  if (kind !== "directory") return kind === "file" ? [path] : []
  const entries = (yield* entriesOf(path)).filter(({ name }) => !name.startsWith("."))
  const isShort = entries.length <= mostOfAFolder && entries.every(({ kind }) => kind === "file")
  return isShort ? entries.map(({ name }) => `${path}/${name}`) : [`${path}/`]
})

/** Those at the root, and in each folder on the way to the list, since a package may have its own. */
export const ruleFilesFor = Effect.fnUntraced(function* (list: string) {
  const steps = list.split("/")
  const found = new Set<string>()
  for (const folder of steps.map((_, depth) => posix.join(".", ...steps.slice(0, depth)))) {
    const names = new Set((yield* entriesOf(folder)).map(({ name }) => name))
    for (const place of ruleFilePlaces.filter((place) => names.has(place.split("/")[0] ?? ""))) {
      for (const path of yield* ruleFilesAt(posix.join(folder, place))) found.add(path)
    }
  }
  return [...found]
})
