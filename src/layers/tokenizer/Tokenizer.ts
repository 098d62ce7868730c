import * as Effect from "effect/Effect"
import * as Layer from "effect/Layer"
import { Freshness } from "../../services/Call.ts"
import { Tokenizer } from "../../services/Tokenizer.ts"
import { sha256 } from "../../services/domain/hash.ts"
import { IndexFile } from "../index/IndexFile.ts"
import { perCall } from "../lifetimes.ts"

/**
 * o200k_base never joins a line break to a following character other than white space or a slash.
 * So a text's count is exactly the sum over these pieces, and a piece need only be counted once.
 */
const piecesOf = (text: string) => text.split(/(?<=\n)(?=[^\s/])/)

const vocabulary = Effect.promise(() => import("gpt-tokenizer/encoding/o200k_base"))
const specialTokensAsText = { disallowedSpecial: new Set<string>() }

const sum = (counts: ReadonlyArray<number>) => counts.reduce((total, count) => total + count, 0)

const makeTokenizer = (indexFile: IndexFile["Type"]) => {
  const known = new Map<string, number>()
  const unknownIn = (pieces: ReadonlyArray<string>) => [...new Set(pieces.filter((piece) => !known.has(piece)))]

  // Remembered counts only save time, so a failure to read or keep them is no failure.
  const recall = Effect.fnUntraced(function* (pieces: ReadonlyArray<string>) {
    const byHash = new Map(unknownIn(pieces).map((piece) => [sha256(piece), piece]))
    if (byHash.size === 0) return
    const rows = yield* (yield* indexFile.open).query(
      (sql) => sql<{ hash: string; count: number }>`
          SELECT hash, count FROM tokens WHERE hash IN (SELECT value FROM json_each(${JSON.stringify([...byHash.keys()])}))`
    )
    for (const { hash, count } of rows) known.set(byHash.get(hash) ?? "", count)
  }, Effect.ignore)

  const remember = Effect.fnUntraced(function* (pieces: ReadonlyArray<string>) {
    if ((yield* Freshness) !== "source_refresh") return
    const counts = JSON.stringify(pieces.map((piece) => [sha256(piece), known.get(piece)]))
    yield* (yield* indexFile.open).query(
      (sql) => sql`INSERT OR IGNORE INTO tokens SELECT value ->> 0, value ->> 1 FROM json_each(${counts})`
    )
  }, Effect.ignore)

  /** No token is shorter than a byte, so this is never too low. */
  const atMost = (pieces: ReadonlyArray<string>) =>
    sum(pieces.map((piece) => known.get(piece) ?? Buffer.byteLength(piece)))

  const count = Effect.fnUntraced(function* (text: string) {
    const pieces = piecesOf(text)
    yield* recall(pieces)
    const uncounted = unknownIn(pieces)
    if (uncounted.length > 0) {
      const { countTokens } = yield* vocabulary
      for (const piece of uncounted) known.set(piece, countTokens(piece, specialTokensAsText))
      yield* remember(uncounted)
    }
    return atMost(pieces)
  })

  const fits = Effect.fnUntraced(function* (text: string, budget: number) {
    if (Buffer.byteLength(text) <= budget) return true
    const pieces = piecesOf(text)
    yield* recall(pieces)
    return atMost(pieces) <= budget || (yield* count(text)) <= budget
  })

  return Tokenizer.of({ count, fits })
}

export const TokenizerLive = Layer.scoped(
  Tokenizer,
  Effect.gen(function* () {
    const indexFile = yield* IndexFile
    // The counts in memory go with the call, or a server's would grow without end.
    const ofCall = yield* perCall(Effect.sync(() => makeTokenizer(indexFile)))
    return Tokenizer.of({
      count: (text) => Effect.flatMap(ofCall, ({ count }) => count(text)),
      fits: (text, budget) => Effect.flatMap(ofCall, ({ fits }) => fits(text, budget))
    })
  })
)
