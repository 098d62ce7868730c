// SQLite splits words at spaces, and these scripts use none. Each character becomes a word, and a query a phrase.
export const spaced = (text: string) =>
  /^[ -~\n]*$/.test(text) ? text : text.normalize("NFKC").replace(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]/gu, " $& ")

/** Every word must occur, whole or as a prefix. Quoting keeps the text from being read as query syntax. */
export const matchExpression = (text: string) =>
  text
    .split(/\s+/)
    .map((word) =>
      spaced(word)
        .replace(/[^\p{L}\p{N}\p{M}]+/gu, " ")
        .trim()
    )
    .filter((phrase) => phrase !== "")
    .map((phrase) => `"${phrase}"*`)
    .join(" ")
