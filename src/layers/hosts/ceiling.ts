import * as Effect from "effect/Effect"
import type { Channel } from "../../services/ClientHooks.ts"
import { Tokenizer } from "../../services/Tokenizer.ts"
import { abridgeSections, splitText } from "../../services/domain/hosts/abridge.ts"
import type { Dialect } from "./dialect.ts"
import { dialectOf } from "./hosts.ts"

const ceilingTokens = 10_000
/** Room for the line that numbers a part. */
const labelRoom = 100

/** Parts arrive in the order in which their handlers finish, so each says which it is. */
const partsOf = (text: string, { limit }: Dialect) => {
  if (limit.characters === undefined || text.length <= limit.characters) return [text]
  const pieces = splitText(text, limit.characters - labelRoom)
  return pieces.map((piece, at) => `AWR context, part ${at + 1} of ${pieces.length}:\n${piece}`)
}

export const fitCeiling = Effect.fnUntraced(function* <E, R>(
  { client, part = 1, parts = 1, max_bytes = dialectOf(client).limit.bytes ?? Infinity }: Channel,
  versions: ReadonlyArray<Effect.Effect<string, E, R>>
) {
  const dialect = dialectOf(client)
  const tokenizer = yield* Tokenizer
  const fits = Effect.fnUntraced(function* (text: string) {
    const pieces = partsOf(text, dialect)
    return (
      Buffer.byteLength(text) <= max_bytes &&
      pieces.length <= parts &&
      (yield* tokenizer.fits(pieces.join("\n"), ceilingTokens))
    )
  })

  let text = ""
  for (const version of versions) {
    text = yield* version
    if (yield* fits(text)) return partsOf(text, dialect)[part - 1]
  }
  let [enough, tooMuch] = [0, Buffer.byteLength(text)]
  while (tooMuch - enough > 1) {
    const middle = Math.floor((enough + tooMuch) / 2)
    if (yield* fits(abridgeSections(text, middle))) enough = middle
    else tooMuch = middle
  }
  return partsOf(abridgeSections(text, enough), dialect)[part - 1]
})
