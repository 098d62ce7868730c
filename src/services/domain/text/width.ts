// How many cells of a terminal a text takes.
import { eastAsianWidth } from "get-east-asian-width"
import { lazy } from "../memo.ts"

// Setting it up takes longer than a query, and only joined emoji need it.
const segmenter = lazy(() => new Intl.Segmenter())

/** Pieces that a line must not be broken within. */
export const charactersOf = (text: string): ReadonlyArray<string> =>
  /\u200d|\p{Regional_Indicator}|\p{Emoji_Modifier}/u.test(text)
    ? Array.from(segmenter().segment(text), ({ segment }) => segment)
    : (text.match(/.\p{M}*/gsu) ?? [])

const cellsOf = (character: string) => {
  if (/^(\p{Emoji_Presentation}|\p{Emoji}(\ufe0f|\p{Emoji_Modifier}))/u.test(character)) return 2
  // A mark of direction is printed as a replacement sign.
  if (/^(?!\p{Bidi_Control})[\p{M}\p{Default_Ignorable_Code_Point}]/u.test(character)) return 0
  return eastAsianWidth(character.codePointAt(0) ?? 0)
}

/** ASCII, dashes, quotes, the ellipsis and an arrow, which spare the loading of Unicode's properties. */
const allNarrow = /^[ -~\u2010-\u2027→]*$/

export const widthOf = (text: string) =>
  allNarrow.test(text) ? text.length : charactersOf(text).reduce((width, character) => width + cellsOf(character), 0)
