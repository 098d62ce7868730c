// Checks new dependencies against the project.
import * as Effect from "effect/Effect"
import { SourceIndex } from "../../../services/SourceIndex.ts"
import { InvalidInput, NotFound } from "../../../services/domain/errors.ts"
import { keyIn } from "../../../services/domain/planning/keys.ts"
import { cycleThrough } from "../../../services/domain/planning/links.ts"
import type { Source } from "../../../services/domain/sources/manifest.ts"
import { shortKey, type Work } from "../../../services/domain/sources/projection.ts"
import { shellWord } from "../../../services/domain/text/wording.ts"
import { suggestWork } from "../project/lookup.ts"

/** The work with this key, or with this ID in the ledger. The ledger's own comes first, as it does when read. */
export const existingKey = Effect.fnUntraced(function* (ledger: Source | undefined, name: string) {
  const keys = ledger ? [keyIn(ledger, name), name] : [name]
  const found = yield* (yield* SourceIndex).work({ keys })
  return keys.find((key) => found.some(({ external_key }) => external_key === key))
})

/** Only a whole key or title will do: a mistyped T-1 must not become a dependency on T-10. */
export const keyByName = Effect.fnUntraced(function* (name: string) {
  const index = yield* SourceIndex
  const [spelled, twin] = yield* index.work({ spelledId: name }, { limit: 2 })
  if (spelled && !twin) return spelled.external_key
  const similar = yield* index.work({ resembling: name }, { limit: 200, inFileOrder: true })
  const same = (text: string) => text.toLowerCase() === name.toLowerCase()
  const [only, other] = similar.filter(({ external_key, title }) => same(shortKey(external_key)) || same(title))
  if (only && !other) return only.external_key
  return yield* new NotFound({
    message: `The dependency "${name}" ${only ? "matches several work items" : "is no known work"}. Nothing was written.`,
    hint: `${only ? "" : yield* suggestWork(name)}Find its key: awr search ${shellWord(name)}`
  })
})

/** Past this depth, one query for everything costs less than one for each step of a chain. */
const deepestWalk = 200

/** `added` holds the dependencies that each item is to gain. */
export const requireNoCycle = Effect.fnUntraced(function* (added: ReadonlyMap<string, ReadonlyArray<string>>) {
  const index = yield* SourceIndex
  const edges = new Map(added)
  const starts = [...added].flatMap(([key, needs]) => (needs.length > 0 ? [key] : []))
  const learn = (items: ReadonlyArray<Work>) =>
    items
      .filter(({ external_key }) => !edges.has(external_key))
      .flatMap(({ external_key, depends_on }) => {
        const needs = depends_on.flatMap(({ key, required }) => (required ? [key] : []))
        edges.set(external_key, needs)
        return needs
      })

  // A cycle can pass through other work only if some of it depends on these items.
  const dependents = yield* Effect.forEach(added.keys(), (key) => index.countWork({ dependsOn: key }))
  let frontier = dependents.some((count) => count > 0) ? [...added.values()].flat() : []
  for (let depth = 0; frontier.length > 0; depth += 1) {
    const keys = frontier.filter((key) => !edges.has(key))
    frontier = keys.length === 0 ? [] : learn(yield* index.work(depth < deepestWalk ? { keys } : {}))
    if (depth === deepestWalk) break
  }

  for (const start of starts) {
    const cycle = cycleThrough(start, edges)?.map(shortKey)
    if (!cycle) continue
    const shown = cycle.length > 8 ? [...cycle.slice(0, 4), "…", ...cycle.slice(-3)] : cycle
    return yield* new InvalidInput({
      message: `That would make a dependency cycle: ${shown.join(" → ")}. Nothing was written.`,
      hint: "Drop one of these dependencies.",
      details: { rule: "dependency_cycle", cycle: shown }
    })
  }
})
