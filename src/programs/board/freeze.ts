// The board as one file.
import * as Effect from "effect/Effect"
import * as Option from "effect/Option"
import { join } from "node:path"
import { Files } from "../../services/Files.ts"
import { SourceConflict } from "../../services/domain/errors.ts"
import { fingerprint } from "../../services/domain/hash.ts"
import { MiB } from "../../services/domain/limits.ts"
import { shellWord } from "../../services/domain/text/wording.ts"
import { documentOf, opening } from "./document.ts"
import type { Frozen, Lane } from "./model.ts"
import { readItem } from "./read/item.ts"
import { readPlan } from "./read/plan.ts"
import { readPulse } from "./read/pulse.ts"
import { readReport } from "./read/report.ts"
import { readBoardState } from "./read/state.ts"

/** Every item has a card, but each one's details take a compiled context, so only this many get them. */
export const mostDetailed = 300
const largestBoard = 256 * MiB

const readFrozen = Effect.gen(function* () {
  const state = yield* readBoardState
  const [pulse, plan] = [yield* readPulse(state), yield* readPlan(state)]
  // What needs a person or is held comes first, then the top of every lane.
  const seen: Partial<Record<Lane, number>> = {}
  const byDepth = plan.cards
    .map(({ key, lane }) => ({ key, depth: (seen[lane] = (seen[lane] ?? 0) + 1) }))
    .sort((a, b) => a.depth - b.depth)
  const planned = new Set(plan.cards.map(({ key }) => key))
  const wanted = [...pulse.cards, ...pulse.needs.flatMap(({ work }) => work ?? []), ...byDepth].map(({ key }) => key)
  const keys = [...new Set(wanted)].filter((key) => planned.has(key)).slice(0, mostDetailed)
  const items = yield* Effect.forEach(keys, (key) => readItem(state, key))
  return { pulse, plan, items, report: yield* readReport(undefined, { withOutput: false }) } satisfies Frozen
})

/** The fingerprint of the earlier board at this path, if there is one. Any other file there is refused. */
const earlierBoard = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const stat = Option.getOrUndefined(yield* files.stat(path))
  if (!stat) return undefined
  const bytes = stat.kind === "file" && stat.size <= largestBoard ? yield* files.read(path, largestBoard) : undefined
  if (bytes && new TextDecoder().decode(bytes.subarray(0, 64)).startsWith(opening)) return fingerprint(bytes)
  return yield* new SourceConflict({
    message: `${path} exists and is not a board, so it was left as it is.`,
    hint:
      stat.kind === "directory"
        ? `It is a folder. Name a file in it: awr board --html ${shellWord(join(path, "board.html"))}`
        : "Give --html another path, or remove that file yourself."
  })
})

export const freezeTo = Effect.fnUntraced(function* (path: string) {
  const files = yield* Files
  const earlier = yield* earlierBoard(path)
  const frozen = yield* readFrozen
  const html = documentOf({ frozen })
  yield* earlier ? files.replace(path, html, earlier) : files.create(path, html)
  return frozen
})
