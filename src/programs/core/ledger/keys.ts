// The ledger that new work goes into, and the keys that it gets there.
import * as Effect from "effect/Effect"
import { resolve } from "node:path"
import { Journal } from "../../../services/Journal.ts"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { Workspace } from "../../../services/Workspace.ts"
import { InvalidInput, MutationConflict, NotFound } from "../../../services/domain/errors.ts"
import * as Keys from "../../../services/domain/planning/keys.ts"
import { adapterTraits, isWritable, manifestPath, type Source } from "../../../services/domain/sources/manifest.ts"
import { lineOf, type Work } from "../../../services/domain/sources/projection.ts"
import { covers, isPattern, keyPrefixOf } from "../../../services/domain/sources/source-paths.ts"
import { firstRepeat, someOf } from "../../../services/domain/text/wording.ts"
import { pathFrom } from "../project/files.ts"
import { keyWord } from "../project/lookup.ts"
import type { Snapshot } from "../project/snapshot.ts"

/** One list of a pattern, as if it had an entry of its own. */
export const listIn = (ledger: Source, path: string): Source =>
  isPattern(ledger.path) && !adapterTraits[ledger.adapter].folder
    ? { ...ledger, path, options: { ...ledger.options, key_prefix: keyPrefixOf(ledger, path) } }
    : ledger

/** The named ledger, else the only writable one, else the primary one among several. */
export const chooseLedger = Effect.fnUntraced(function* (snapshot: Snapshot, named: string | undefined) {
  const { project } = snapshot
  const ledgers = project.sources.filter(({ domain }) => domain === "ledger")
  const choose = (among: ReadonlyArray<Source>) =>
    among.length > 0
      ? `Name one with --ledger: ${someOf(among.map(({ path }) => path))}`
      : `Add a source with domain = "ledger" to ${manifestPath}.`
  if (named !== undefined) {
    const { root, cwd } = yield* Workspace
    const [found] = [cwd, root].flatMap((from) =>
      ledgers.flatMap((ledger) => {
        const path = pathFrom(root, resolve(from, named)) || "."
        return path === ledger.path || (isPattern(ledger.path) && covers(ledger.path, path)) ? listIn(ledger, path) : []
      })
    )
    return found ?? (yield* new NotFound({ message: `${named} is no ledger of this project.`, hint: choose(ledgers) }))
  }
  const writable = ledgers.filter(isWritable)
  const candidates = writable.length > 0 ? writable : ledgers
  const primary = candidates.filter(({ role }) => role === "primary")
  const [first, rival] = primary.length > 0 ? primary : candidates
  if (!first) return yield* new NotFound({ message: "This project has no ledger.", hint: choose([]) })
  if (isPattern(first.path)) {
    const last = (yield* sampleOf(snapshot, first)).findLast(({ archived }) => !archived)
    return last ? listIn(first, last.source_ref.path) : first
  }
  if (!rival || writable.length === 0) return first
  return yield* new InvalidInput({ message: "Several ledgers could take new work.", hint: choose(writable) })
})

const sampleSize = 100

/** The items at both ends of a ledger, in its order: new work is added at one or the other. */
export const sampleOf = Effect.fnUntraced(function* ({ sources }: Snapshot, ledger: Source) {
  const index = yield* SourceIndex
  const at = sources.findIndex(({ id }) => id === ledger.id)
  const start = sources.slice(0, at).reduce((total, { counts }) => total + (counts.work ?? 0), 0)
  const count = sources[at]?.counts.work ?? 0
  const page = (from: number, to: number) =>
    index.work({}, { offset: start + from, limit: to - from, inFileOrder: true })
  const head = Math.min(count, sampleSize)
  const sample = [...(yield* page(0, head)), ...(yield* page(Math.max(head, count - sampleSize), count))]
  return sample.filter(({ source_ref }) => source_ref.source_id === ledger.id && covers(ledger.path, source_ref.path))
})

/** Keys that the caller chose must be new to the list, to this checkout and to every other. */
export const requireUnused = Effect.fnUntraced(function* (keys: ReadonlyArray<string>) {
  const hint = "Choose another ID, or leave it out to get the next free one."
  const twice = firstRepeat(keys)
  if (twice !== undefined) return yield* new InvalidInput({ message: `The list has the ID ${twice} twice.`, hint })
  if (keys.length === 0) return

  const [used] = yield* (yield* SourceIndex).work({ keys }, { limit: 1 })
  if (used) {
    return yield* new MutationConflict({
      message: `${used.external_key} already exists, at ${lineOf(used)}. Nothing was written.`,
      hint: `${hint} To change that item: awr work edit ${keyWord(used.external_key)}`
    })
  }
  const { checkout } = yield* Workspace
  const reserved = (yield* (yield* Journal).list("reservation", { ids: keys })).find((it) => it.checkout !== checkout)
  if (reserved) {
    const message = `${reserved.id} was created in another checkout (${reserved.checkout}). Nothing was written.`
    return yield* new MutationConflict({ message, hint })
  }
})

const lookAhead = 200

/** The next `count` keys, past every one that is in a ledger, reserved, remembered by the journal or in `chosen`. */
export const nextKeys = Effect.fnUntraced(function* (
  ledger: Source,
  sample: ReadonlyArray<Work>,
  chosen: ReadonlyArray<string>,
  count: number
) {
  const index = yield* SourceIndex
  const journal = yield* Journal
  const patternOf = (keys: ReadonlyArray<string>) => Keys.dominantPattern(keys.map((key) => Keys.idIn(ledger, key)))
  const pattern =
    patternOf(sample.filter(Keys.setsPattern).map(({ external_key }) => external_key)) ??
    patternOf(chosen) ??
    Keys.plainPattern
  const keyOf = (number: number) => Keys.keyIn(ledger, Keys.numberedId(pattern, number))

  // The sample may have missed the highest number, so go on until a whole stretch is free.
  for (let last = pattern.highest; ;) {
    const keys = Array.from({ length: count + lookAhead }, (_, at) => keyOf(last + 1 + at))
    const taken = new Set([
      ...chosen,
      ...(yield* index.work({ keys })).map(({ external_key }) => external_key),
      ...(yield* journal.list("reservation", { ids: keys })).map(({ id }) => id),
      ...(yield* journal.list("outcome", { ids: keys })).map(({ id }) => id)
    ])
    const passed = keys.findLastIndex((key) => taken.has(key)) + 1
    if (passed === 0) return keys.slice(0, count)
    last += passed
  }
})
